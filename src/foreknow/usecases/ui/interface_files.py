"""Finds and reads the interface files of a project."""

import os
import re
from collections.abc import Iterable, Sequence

from foreknow.base import paths, roles, textfile
from foreknow.base.errors import UsageError
from foreknow.base.git import files
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.domain.ui import reading, scripts
from foreknow.domain.ui.fingerprint import Fingerprint
from foreknow.domain.ui.records import ParseProblem
from foreknow.graph.files import folder, patterns
from foreknow.graph.files.work_tree_text import MAX_BYTES
from foreknow.usecases.shared.project import Project

_FOREIGN_FOLDERS = frozenset(
    {"node_modules", "site-packages", "vendor", "third_party", "dist", "build", "coverage", "htmlcov"}
)
_TAILWIND_4 = re.compile(r'"(?:@tailwindcss/(?:vite|postcss|cli)"|tailwindcss"\s*:\s*"[^\d"]*[4-9])')


class InterfaceFiles(NamedTuple):
    texts: dict[str, str]
    problems: list[ParseProblem]
    named: frozenset[str] = frozenset()  # the files that were named directly, not found in a folder


def read_named(project: Project, given: Sequence[str]) -> InterfaceFiles:
    """Reads the named files, wherever they are, and the project's own interface files in the named folders."""
    named_files, in_folders = [], []
    for name in given:
        full = os.path.join(project.start, name)
        if not os.path.exists(full):
            raise UsageError(f"{name}: no such file")
        inside = paths.relative(project.root, name, project.start)
        path = os.path.realpath(full).replace(os.sep, "/") if inside is None else inside
        if os.path.isdir(full):
            in_folders += _files_under(project, path, inside is not None)
        else:
            named_files.append(path)
    listed, asked = load(project, in_folders), load(project, named_files, True)
    return InterfaceFiles(listed.texts | asked.texts, listed.problems + asked.problems, frozenset(named_files))


def project_files(project: Project, candidates: Iterable[str], under: str = "") -> list[str]:
    """The paths without tests and built, vendored or excluded files. Only the part below `under` is considered."""

    def is_own(path: str) -> bool:
        rest = path[len(under) :].lstrip("/")
        is_test = roles.in_test_folder(rest) or (
            roles.has_test_name(rest) and paths.suffix(rest) not in ("html", "css")
        )
        return _FOREIGN_FOLDERS.isdisjoint(rest.split("/")) and ".min." not in rest and not is_test

    kept = sorted(path for path in candidates if reading.is_readable(path) and is_own(path))
    above = (paths.join(directory, ".gitattributes") for directory in _ancestor_folders(kept))
    attributes = [(file, _text_or_empty(os.path.join(project.root, file))) for file in above]
    foreign = patterns.excluded_paths(kept, project.settings.exclude, attributes)
    return [path for path in kept if path not in foreign]


def load(project: Project, wanted: Iterable[str], is_named: bool = False) -> InterfaceFiles:
    """Reads the interface files among `wanted`. With `is_named`, any that is not one is reported, and not skipped."""
    texts, problems = {}, []
    for path in wanted:
        full = os.path.join(project.root, path)
        if not is_named and (os.path.islink(full) or not os.path.isfile(full)):
            continue
        try:
            text = _read_text(full)
            if not reading.is_readable(path):
                raise ValueError(f"not an interface file; those end in {', '.join(reading.SUFFIXES)}")
        except (OSError, ValueError) as error:
            if is_named or reading.is_interface(path, ""):
                problems.append(ParseProblem(path, 0, 0, getattr(error, "strerror", None) or str(error)))
            continue
        if is_named or reading.is_interface(path, text):
            texts[path] = text
    return InterfaceFiles(texts, problems)


def style_context(project: Project, wanted: Iterable[str], minted: Fingerprint | None = None) -> reading.StyleContext:
    """The fingerprint's variables, and Tailwind's version and configuration from the folders above the files."""
    above = _ancestor_folders(wanted)
    manifests = [os.path.join(project.root, directory, "package.json") for directory in above]
    version = 4 if any(_TAILWIND_4.search(_text_or_empty(manifest)) for manifest in manifests) else 3
    known = (minted.context if minted else reading.StyleContext())._replace(tailwind=version)
    configurations = load(project, _configurations(project, above)).texts
    return reading.read(configurations, known).context if configurations else known


def _configurations(project: Project, folders: Iterable[str]) -> list[str]:
    existing = (directory for directory in folders if os.path.isdir(os.path.join(project.root, directory)))
    listed = (
        paths.join(directory, name)
        for directory in existing
        for name in sorted(os.listdir(os.path.join(project.root, directory)))
    )
    return [path for path in listed if scripts.is_tailwind_config(path) and reading.is_readable(path)]


def problem_warnings(problems: Sequence[ParseProblem]) -> list[Degraded]:
    """One warning that summarizes parse problems."""
    more = f" (and {len(problems) - 3} more)" if len(problems) > 3 else ""
    return [Degraded("unparsed", "; ".join(map(str, problems[:3])) + more)] if problems else []


def _ancestor_folders(wanted: Iterable[str]) -> list[str]:
    return sorted({"", *(ancestor for path in wanted if not os.path.isabs(path) for ancestor in paths.ancestors(path))})


def _files_under(project: Project, path: str, is_inside: bool) -> list[str]:
    if project.repo and is_inside:
        among = [path or "."]
        if listed := files.tracked(project.repo, among) + files.untracked(project.repo, among):
            return project_files(project, listed, path)
    # Without git, or in a folder that git ignores, such as one package of node_modules.
    names = folder.walk(os.path.join(project.root, path, ""), _FOREIGN_FOLDERS)
    listed = [f"{path}/{name}" if path else name for name in names]
    return project_files(project, listed, path)


def _read_text(full: str) -> str:
    if not os.path.isfile(full):
        raise ValueError("not a regular file")
    with open(full, "rb") as file:
        data = file.read(MAX_BYTES + 1)
    text = textfile.decode(data)
    if text is None or len(re.findall(r"[\x00-\x08\x0e-\x1f]", text[:2000])) > max(1, len(text[:2000]) // 50):
        raise ValueError("a binary file, not text")
    if len(data) > MAX_BYTES:
        raise ValueError(f"larger than {MAX_BYTES >> 20} MB, so it is not read")
    return text


def _text_or_empty(full: str) -> str:
    try:
        return _read_text(full)
    except (OSError, ValueError):
        return ""
