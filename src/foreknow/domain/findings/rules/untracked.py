"""Rule `untracked`: the change needs a file that is not added. Such a commit works for its author and nobody else."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from foreknow.base import paths
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.diff import declarations, line_changes, terms
from foreknow.domain.diff.comments import has_known_syntax, is_comment
from foreknow.domain.diff.file_diff import parse
from foreknow.domain.findings import file_references, zones
from foreknow.domain.findings.codebase import MANY, MOST_CAUSES, Codebase, Query, Suspicion
from foreknow.domain.findings.finding import BLOCK, UNTRACKED, WARN, Finding, Place, quote
from foreknow.graph.files.file_types import language_of
from foreknow.graph.parse.facts import container_of, simple_name

_MOST_LINES = 3000  # of one file
_MOST_READ = 100  # untracked files
_MOST_NAMES = 150
_MOST_NEEDED = 30
# In the other languages, a name from another file needs an import that names the file.
_SHARES_NAMES = ("go", "java", "kotlin", "csharp", "swift", "c", "ruby", "php")


class _User(NamedTuple):
    """A file of the change, or an untracked one that it needs, with its new lines of code."""

    path: str
    lines: Mapping[int, str]
    cause: Place | None = None  # of an untracked file: where the change first needs it


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    writers = [diff for diff in code.causes if diff.added_lines and zones.zone_of(diff.path) != zones.RECORD]
    writers.sort(key=lambda diff: zones.zone_of(diff.path))  # code first, since what it lacks surely breaks it
    users = [_User(diff.path, _code_lines(diff.path, diff.added_lines)) for diff in writers[:MOST_CAUSES]]
    if users := [user for user in users if user.lines]:
        queries = [Query(name, 3) for user in users for name in _new_names(code, user)][:_MOST_NAMES]
        yield Suspicion(queries, partial(_judge, code, users, queries))
    if any(zones.zone_of(diff.path) in zones.PRODUCT for diff in code.edited):
        yield Suspicion([], partial(_companions, code))


def _new_names(code: Codebase, user: _User) -> list[str]:
    """The names that a file uses for the first time, in a language where that needs no import."""
    if language_of(user.path) not in _SHARES_NAMES:
        return []
    used = Counter(terms.names(terms.without_strings("\n".join(user.lines.values()))))
    text = code.diffs[user.path].new_text or ""
    return [name for name, count in used.most_common(200) if len(name) > 2 and text.count(name) <= 2 * count]


def _may_need_a_file(code: Codebase, users: Sequence[_User], queries: Sequence[Query]) -> bool:
    """A guess from the lines. It spares most checks the search of the work tree, which is slow in a large one."""
    for user in users:
        is_code = language_of(user.path) and zones.zone_of(user.path) != zones.TEMPLATE
        for line in user.lines.values():
            is_a_name = any(" " not in text and re.search(r"\w\w", text) for text in terms.strings(line))
            if not is_code or is_a_name or file_references.loads_a_file(line):
                return True
    known = (code.files_with(query, records=True) for query in queries)
    return len(queries) == _MOST_NAMES or any(files is not None and set(files) <= code.diffs.keys() for files in known)


def _code_lines(path: str, lines: Mapping[int, str]) -> dict[int, str]:
    stripped = ((number, line.strip()) for number, line in list(lines.items())[:_MOST_LINES] if len(line) < 1000)
    has_comments = has_known_syntax(path)
    return {number: line for number, line in stripped if line and not (has_comments and is_comment(line, path))}


def _judge(code: Codebase, users: list[_User], queries: Sequence[Query]) -> Iterator[Finding]:
    waiting = list(code.untracked) if _may_need_a_file(code, users, queries) else []
    needed = 0
    for user in users:  # grows, since what an untracked file needs is needed too
        words = set(terms.names(text := "\n".join(user.lines.values()))) if waiting else set()
        named = [path for path in waiting if file_references.name_of(path) in text]
        found = {path: need for path in named[: 5 * _MOST_READ] if (need := _reference(code, user, path))}
        kin = [path for path in waiting if path not in found and _may_share_names(user, path, text)]
        kin.sort(key=lambda path: -paths.shared_depth(path, user.path))
        found |= {path: need for path in kin[:_MOST_READ] if (need := _used_name(code, user, path, words))}
        for path, (line, level, what) in found.items():
            cause = user.cause or Place(user.path, line)
            detail = f"line {line} of {quote(user.path)} {what}, and git does not track it"
            yield Finding(UNTRACKED, "file", level, detail, cause, [Place(path)], _add_command(path))
            if (needed := needed + 1) == _MOST_NEEDED:
                return
            waiting.remove(path)
            lines = dict(enumerate(code.sources.untracked_text(path).split("\n", _MOST_LINES), 1))
            users.append(_User(path, _code_lines(path, lines), cause))


def in_place_of(leftover: Finding, code: Codebase) -> Finding | None:
    """The finding about an untracked file to which a lost name has moved, in a language where that needs no import."""
    name, language = leftover.subject, language_of(leftover.because_of.file)
    kin = [path for path in code.untracked if language_of(path) == language] if language in _SHARES_NAMES else []
    for path in kin[:_MOST_READ]:
        lines = (line.strip() for line in code.sources.untracked_text(path).split("\n") if name in line)
        if any(_defines(Place(path, 0, line), name) for line in lines):
            detail = f"{quote(name)} moved to {quote(path)}, and git does not track it"
            return Finding(
                UNTRACKED, "file", leftover.level, detail, leftover.because_of, [Place(path)], _add_command(path)
            )
    return None


def _add_command(path: str) -> str:
    """A command of one line. Git reads `?` as any character, so it stands for those that cannot be typed."""
    pattern = re.sub(r"[*?\[\\`]|^:", lambda mark: "?" if mark[0] == "`" else f"\\{mark[0]}", path)
    return f"git add -- {shlex.quote(''.join(letter if letter.isprintable() else '?' for letter in pattern))}"


def _reference(code: Codebase, user: _User, path: str) -> tuple[int, str, str] | None:
    """The first line that leads to the untracked file and to no tracked one, with its level and what it does."""
    name = file_references.name_of(path)
    naming = [(number, line) for number, line in user.lines.items() if name in line]
    for number, line in sorted(naming, key=lambda entry: not file_references.loads_a_file(entry[1])):
        if not (fit := file_references.fit(line, user.path, path)):
            continue
        is_best = fit > file_references.best_fit(line, user.path, code.namesakes(path))
        if not (is_best and _is_in_reach(code, user, path, fit)):
            continue
        if file_references.loads_a_file(line) and zones.zone_of(user.path) != zones.DOC:
            return number, BLOCK, f"loads {quote(path)}"
        if not _named_it_before(code, user, path):
            return number, WARN, f"names {quote(path)}"
    return None


def _named_it_before(code: Codebase, user: _User, path: str) -> bool:
    """If so, it is a file that each user makes, such as local settings."""
    old_lines = (code.diffs[user.path].old_text or "").split("\n") if user.path in code.diffs else []
    name = file_references.name_of(path)
    return any(file_references.fit(line[:1000].strip(), user.path, path) for line in old_lines if name in line)


def _is_in_reach(code: Codebase, user: _User, path: str, fit: int) -> bool:
    """Whether a name without folders can mean this file, and not a library's or one that is made at run time."""
    if fit > file_references.WHOLE_NAME or paths.suffix(path) == "svg":
        return True
    folder = paths.folder(path)
    if fit == file_references.BARE and language_of(path):
        home = paths.folder(folder) if file_references.name_of(path) != file_references.first_name(path) else folder
        return home in (*paths.ancestors(user.path), "src", "lib")
    is_likely = fit == file_references.WHOLE_NAME or any(paths.folder(other) == folder for other in code.paths)
    return is_likely and zones.zone_of(path) != zones.RECORD


def _may_share_names(user: _User, path: str, text: str) -> bool:
    languages = {language_of(path), language_of(user.path)}
    if language_of(path) not in _SHARES_NAMES or (len(languages) > 1 and languages != {"java", "kotlin"}):
        return False
    if zones.zone_of(path) == zones.TEST and zones.zone_of(user.path) != zones.TEST:
        return False
    folder = paths.folder(path)
    return "go" not in languages or folder == paths.folder(user.path) or paths.basename(folder) in text


def _telling_names(path: str, text: str) -> Iterator[str]:
    """Yields the names that a file defines, without members that any type may have."""
    for definition in parse(path, text).definitions:
        name = simple_name(definition.qualname)
        is_telling = not container_of(definition.qualname) or terms.is_distinctive(name) or name == paths.stem(path)
        if is_telling and definition.kind not in ("namespace", "extension"):
            yield name


def _used_name(code: Codebase, user: _User, path: str, words: set[str]) -> tuple[int, str, str] | None:
    """The first line that uses a name which the untracked file defines, and no tracked file does."""
    text = code.sources.untracked_text(path)
    if words.isdisjoint(terms.names(text)):
        return None
    names = sorted(words.intersection(_telling_names(path, text)), key=lambda name: (-len(name), name))[:5]
    code.run_queries(Query(name, MANY) for name in names)
    for name in names:
        uses = (number for number, line in user.lines.items() if terms.has(name, terms.without_strings(line)))
        kin = [other for other in code.files_with(Query(name, MANY), records=True) or () if language_of(other)]
        if language_of(path) == "go":
            kin = [other for other in kin if paths.folder(other) in (paths.folder(path), paths.folder(user.path))]
        places = [place for place in code.places(name, kin) if not is_comment(place.text, place.file)]
        is_moved = _is_moved_from(code, name)
        is_known = any((not code.is_new_line(place) and not is_moved) or _defines(place, name) for place in places)
        if not is_known and (number := next(uses, 0)):
            return number, BLOCK, f"uses {quote(name)} from {quote(path)}"
    return None


def _is_moved_from(code: Codebase, name: str) -> bool:
    """Whether the change removes a definition of the name, so that its older uses need the untracked file too."""
    removed = ((diff.path, line) for diff in code.edited for line in diff.removed_lines.values() if name in line)
    return any(declarations.declares(line.strip(), name, path) for path, line in removed)


def _defines(place: Place, name: str) -> bool:
    return declarations.declares(place.text, name, place.file) and not line_changes.is_import(place.text)


def _companions(code: Codebase) -> Iterator[Finding]:
    """Yields the untracked files that tools find by their folder, and that no line names."""
    folders = code.sources.folders_named([*zones.MIGRATION_FOLDERS, "Migrations", "versions", *zones.FRAGMENT_FOLDERS])
    for path in code.sources.untracked(folders[:_MOST_READ])[:_MOST_NEEDED] if folders else ():
        kind = "migration" if zones.is_migration(path) else "entry for the changelog" * zones.is_change_fragment(path)
        is_like = zones.is_migration if kind == "migration" else zones.is_change_fragment
        if kind and not any(map(is_like, code.diffs)) and not re.search(r"\.(?:orig|bak|swp|pyc)$|~$", path):
            cause = max(code.edited, key=lambda diff: paths.shared_depth(diff.path, path))
            detail = f"{quote(path)} is a new {kind}, and git does not track it"
            yield Finding(UNTRACKED, "companion", WARN, detail, Place(cause.path), [Place(path)], _add_command(path))
