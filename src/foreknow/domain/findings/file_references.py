"""Decides whether a line refers to a file: by a path, a module's name, a template's name or a page's."""

import re
from collections.abc import Iterable

from foreknow.base import paths, roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.diff import line_changes, terms
from foreknow.domain.findings import zones
from foreknow.graph.files.file_types import language_of

EXACT = 100  # the fit of a relative path that leads to the very file
BARE = 1  # the fit of a name with neither folder nor extension
WHOLE_NAME = 2  # with its extension but no folder. Each folder that fits adds 2, so an even fit has the extension
INDEX_FILES = ("index", "__init__", "mod")
_SCRIPTS = ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts")
_C_SOURCES = ("c", "cc", "cpp")
_LEADING = r"[\w.\-/\\@~:\[\]]*$"
_LEADING_IN_QUOTES = r"""["'`]([^\s"'`{}<>=,]*/)$"""  # a route's folder may be called `(main)`
_INCLUDE = r"(?:@|\{[%{]-?\s*|<%=?\s*)(?:include|extends|import|use|forward|render|template)\b"


def name_of(path: str) -> str:
    """The name that every reference to a file has: its base name without extensions, or an index file's folder."""
    name = first_name(path)
    if name in INDEX_FILES and language_of(path) and "/" in path:
        return paths.basename(paths.folder(path))
    return name[1:] if name[:1] == "_" and name[1:2] != "_" and not language_of(path) else name  # a partial


def first_name(path: str) -> str:
    """The base name up to its first extension."""
    name = paths.basename(path)
    return name[:1] + name[1:].partition(".")[0]


def fit(line: str, referrer: str, path: str) -> int:
    """How closely a line of `referrer` spells `path`: 0 for not at all, then from `BARE` up to `EXACT`."""
    name = name_of(path)
    best = max((_fit_at(line, offset, name, referrer, path) for offset in terms.offsets(name, line)), default=0)
    if name != (first := first_name(path)):
        best = max([best, *(_fit_at(line, offset, first, referrer, path) for offset in terms.offsets(first, line))])
    return best


def best_fit(line: str, referrer: str, candidates: Iterable[str]) -> int:
    return max((fit(line, referrer, path) for path in candidates), default=0)


def loads_a_file(line: str) -> bool:
    """Whether a line imports a module, or includes a template or a style sheet."""
    return line_changes.is_import(line) or bool(re.search(rf"{_INCLUDE}|\bimport\(", line))


class _Mention(NamedTuple):
    """A file's name in a line, with what is written around it."""

    line: str
    before: str
    leading: str  # the folders or packages before the name, with `/` for a backslash
    name: str
    extensions: str
    after: str


def _mention_at(line: str, offset: int, name: str) -> _Mention:
    before, after = line[max(offset - 200, 0) : offset], line[offset + len(name) :]
    in_quotes = re.search(_LEADING_IN_QUOTES, before)
    leading = in_quotes[1] if in_quotes else re.findall(_LEADING, before)[0].replace("\\", "/")
    extensions = re.findall(r"^(?:\.[\w-]+)*", after)[0]
    return _Mention(line, before, leading, name, extensions, after[len(extensions) :])


def _fit_at(line: str, offset: int, name: str, referrer: str, path: str) -> int:
    mention = _mention_at(line, offset, name)
    is_index = name != first_name(path) and language_of(path) is not None
    own_extensions = "" if is_index else paths.basename(path).partition(name)[2]
    has_extension = bool(mention.extensions) and _is_extension(mention.extensions, own_extensions)
    if mention.after[:1] in ("/", "\\") and (language_of(referrer) != "php" or mention.extensions):
        return 0  # it is a folder's name
    if not has_extension and not _may_be_without_extension(mention, own_extensions, referrer, path):
        return 0
    folder, leading = paths.folder(paths.folder(path) if is_index else path), mention.leading
    if (leads_there := _leads_to(mention, has_extension, referrer, folder)) is not None:
        return EXACT * leads_there
    segments = [part for part in re.split(r"/+" if "/" in leading else r"\.|::?", leading) if part.strip(".@~[]")]
    package = re.match(r"from (\S+) import ", line)
    if package and language_of(path) and "/" not in leading and not segments:
        start = f"from {package[1].removesuffix('.')}."
        return _fit_at(f"{start}{name} import *", len(start), name, referrer, path)
    if depth := _common_depth(segments, folder.split("/")):
        return 2 * depth + 1 + has_extension
    if "://" in leading or (segments and not (has_extension and "/" in leading)):
        return 0
    is_a_whole_name = not (own_extensions or is_index) and leading.endswith("/") and not mention.extensions
    if has_extension or (is_a_whole_name and mention.after[:1] in "\"'"):
        return WHOLE_NAME
    return BARE * _stands_for_a_file(mention, referrer, path)


def _may_be_without_extension(mention: _Mention, own_extensions: str, referrer: str, path: str) -> bool:
    """Whether a mention that lacks the file's extension can still mean it. After a module, a member may follow."""
    written, leading = mention.extensions, mention.leading
    is_dotted = language_of(path) is not None and "/" not in leading and leading.endswith((".", "::"))
    if written and not own_extensions.startswith(f"{written}.") and not is_dotted:
        return False
    is_a_route = leading.startswith("/") and zones.zone_of(path) == zones.TEMPLATE
    return not is_a_route and _may_omit_extension(referrer, path, own_extensions.removeprefix(written))


def _leads_to(mention: _Mention, has_extension: bool, referrer: str, folder: str) -> bool | None:
    """Whether a relative path leads from the referrer to this folder. None if it may start somewhere else."""
    leading, start = mention.leading, paths.folder(referrer)
    if leading[:1] == "." and "/" not in leading and mention.line.startswith("from ."):
        ups = len(leading) - len(leading.lstrip("."))
        return paths.join(start, *[".."] * (ups - 1), *leading.split(".")) == folder
    if not (leading.startswith(("./", "../")) or (not leading and has_extension)):
        return None
    if paths.join(start, leading) == folder:
        return True
    return False if leading and loads_a_file(mention.line) else None


def _is_extension(written: str, extensions: str) -> bool:
    """Whether these are the file's extensions. TypeScript imports `a.ts` as `a.js`, and make lists `a.o`."""
    (stem, _, suffix), (real_stem, _, real_suffix) = written.rpartition("."), extensions.rpartition(".")
    is_compiled = (suffix in _SCRIPTS[:4] and real_suffix in _SCRIPTS[4:]) or (
        suffix == "o" and real_suffix in _C_SOURCES
    )
    return stem == real_stem and (suffix == real_suffix or is_compiled)


def _may_omit_extension(referrer: str, path: str, omitted: str) -> bool:
    if language_of(path) and not path.endswith(".blade.php"):
        is_plain = omitted.count(".") <= 1 or omitted == ".d.ts"
        return is_plain and (language_of(referrer) in (None, language_of(path)) or path.endswith((".java", ".kt")))
    if roles.is_doc(path) and zones.zone_of(path) != zones.TEMPLATE:
        return zones.zone_of(referrer) in (zones.DOC, zones.CONFIG, zones.TEMPLATE) or "sidebar" in referrer
    if zones.zone_of(path) == zones.STYLE:
        return zones.zone_of(referrer) == zones.STYLE
    return not omitted or zones.zone_of(path) == zones.TEMPLATE or omitted == ".json"


def _common_depth(segments: list[str], folders: list[str]) -> int:
    depth = 0
    for segment, folder in zip(segments[::-1], folders[::-1], strict=False):
        if segment.lower() != folder.lower():
            break
        depth += 1
    return depth


def _stands_for_a_file(mention: _Mention, referrer: str, path: str) -> bool:
    """Whether a bare name is written as one of a module, a template or a page."""
    line, before, after = mention.line, mention.before, mention.after
    is_quoted = before.removesuffix("/")[-1:] in ("'", '"', "`", "<") and after[:1] in ("'", '"', "`", ">")
    if language_of(path) and not path.endswith(".blade.php"):
        is_first_name = re.fullmatch(r"\s*(?:from|import|(?:pub\S* )?mod)\s+", before)
        return bool(is_first_name and language_of(path) in ("python", "rust")) or (is_quoted and loads_a_file(line))
    if roles.is_doc(path) and zones.zone_of(path) != zones.TEMPLATE:
        return is_quoted or (not before.strip(" -") and not after and zones.zone_of(referrer) == zones.DOC)
    return is_quoted
