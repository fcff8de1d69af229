"""Which of a file's definitions a change touches, and which names it takes away. It parses nothing."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from foreknow.base.records import FileChange
from foreknow.domain.diff import line_changes
from foreknow.domain.diff.line_changes import LineChanges
from foreknow.graph.files.file_types import language_of
from foreknow.graph.index import Symbol
from foreknow.graph.parse.facts import CALLABLES, container_of, simple_name

_MOST_SYMBOLS = 25
_FEW_WORDS = 200
_OF_EVERY_OBJECT = frozenset(
    {"toString", "equals", "hashCode", "valueOf", "ToString", "Equals", "GetHashCode"}
    | {"to_s", "inspect", "hash", "initialize", "constructor"}
)
_FIELDS_APART = ("java", "rust", "php")  # there, a field never answers a call
_RE_EXPORTING = ("python", "javascript", "rust")


class DefinitionChanges(NamedTuple):
    touched: list[Symbol]  # the innermost definitions around the changed lines
    reheaded: list[Symbol]  # those whose first line changed, and that are still there
    dropped: list[Symbol]
    supplied: list[Symbol]  # members whose lines are gone, but which their type still gets from elsewhere
    uncallable: list[Symbol]  # dropped methods that leave a field of their name


def of(
    symbols: Sequence[Symbol], change: FileChange, edit: LineChanges, before: Callable[[], str], after: str
) -> DefinitionChanges:
    gone = _removed_lines(change)
    touched: dict[Symbol, None] = {}
    for hunk in change.hunks[: 2 * _MOST_SYMBOLS]:
        last = hunk.old_start + (0 if hunk.removed else 1)  # an insertion counts only inside a definition
        around = [symbol for symbol in symbols if symbol.line <= hunk.old_start and last <= symbol.end]
        if around:
            touched[around[-1]] = None
    headless = [one for one in symbols if change.status == "D" or _loses_its_name(one, gone, before)] if gone else []
    kept = set(symbols).difference(headless)
    names, methods = {one.qualname for one in kept}, {one.qualname for one in kept if one.kind in CALLABLES}
    code = set(
        line_changes.words_of(
            line for hunk in change.hunks for line in hunk.added if not line_changes.is_comment(line.strip())
        )
    )
    found = DefinitionChanges(list(touched)[:_MOST_SYMBOLS], [], [], [], [])
    for symbol in headless:
        name = simple_name(symbol.qualname)
        is_written = name in code or (len(name) < 3 and line_changes.line_holding(after, name))
        if is_written or symbol.qualname in names:
            found.reheaded.extend([symbol] if any(name in line for line in edit.removed) else [])
            is_apart = language_of(symbol.path) in _FIELDS_APART and symbol.kind == "method"
            if is_apart and symbol.qualname in names - methods and not _may_be_made(name, edit):
                found.uncallable.append(symbol)
        elif change.status != "D" and _is_supplied(symbol, gone, edit, after):
            found.supplied.append(symbol)
        else:
            found.dropped.append(symbol)
    return found._replace(reheaded=found.reheaded[:_MOST_SYMBOLS])


def withdrawn(
    symbols: Sequence[Symbol],
    change: FileChange,
    before: Callable[[], str],
    after: str,
    used: Callable[[], Collection[str]],
) -> set[str]:
    """Names that other files can no longer take from this one, though it may lose no definition.

    `used` gives the names that other files do take. It is asked only to spare a long diff a search for each word.
    """
    language = language_of(change.old_path)
    if language not in _RE_EXPORTING or change.status == "D" or not (gone := _removed_lines(change)):
        return set()
    inside = {number for one in symbols for number in range(one.line, one.end + 1) if number in gone}
    loose = [line.strip() for number, line in gone.items() if number not in inside]
    words = set(line_changes.identifiers("\n".join(loose)))
    if len(words) > _FEW_WORDS:
        words.intersection_update(used())
    found = {word for word in words if not _is_in_code(word, after)}
    found.difference_update(one.qualname for one in symbols)
    if language == "javascript" and (loose or any("export" in line for line in gone.values())):
        from foreknow.graph.languages.javascript.offered import unexported

        found |= unexported(before(), after)
    if found and "\ndef __getattr__(" in f"\n{after}":  # it may serve the names that it lists, or any
        is_open = re.search(r"\bgetattr\(|import_module\(|__import__\(", after)
        return set() if is_open else {name for name in found if not line_changes.line_holding(after, name)}
    return found


def _removed_lines(change: FileChange) -> dict[int, str]:
    return {hunk.old_start + at: line for hunk in change.hunks for at, line in enumerate(hunk.removed)}


def _loses_its_name(symbol: Symbol, gone: dict[int, str], before: Callable[[], str]) -> bool:
    """Decorators and annotations may come before the line that names it, and a constructor or a namesake after."""
    name = simple_name(symbol.qualname)
    if line_changes.line_holding(gone.get(symbol.line, ""), name):
        return True
    for number in range(symbol.line + 1, min(symbol.end, symbol.line + 12) + 1):
        if name in gone.get(number, "") and line_changes.defines(gone[number], name):
            above = (line.strip() for line in before().split("\n", number)[symbol.line - 1 : number - 1])
            return not any(line_changes.defines(line, name) for line in above if not line_changes.is_comment(line))
    return False


def _may_be_made(name: str, edit: LineChanges) -> bool:
    """Whether the new lines may declare the method, or have it generated from the field."""
    return any(re.search(rf"\b{re.escape(name)}\s*[(<]|\brecord\b|Getter|@Data\b", line) for line in edit.added)


def _is_supplied(symbol: Symbol, gone: dict[int, str], edit: LineChanges, after: str) -> bool:
    """The graph cannot see a library's base class, nor what a compiler writes."""
    holder, name = simple_name(container_of(symbol.qualname)), simple_name(symbol.qualname)
    if symbol.kind != "method" or not line_changes.line_holding(after, holder):
        return False
    if name in _OF_EVERY_OBJECT or (name.startswith("__") and name.endswith("__")):
        return True
    lines = "\n".join(gone.get(number, "") for number in range(symbol.line, symbol.end + 1))
    overrides = rf"@[Oo]verride\b|\boverride\s|(?:\bsuper(?:\([^()]*\))?|\bbase|\bparent)(?:\.|::){re.escape(name)}\b"
    if re.search(overrides, lines) or (language_of(symbol.path) == "ruby" and re.search(r"\bsuper\b", lines)):
        return True
    if language_of(symbol.path) == "go":  # an embedded type brings its methods
        return any(re.fullmatch(r"\*?(?:\w+\.)?\w+(?:\[.*\])?(?:\s+//.*)?", line) for line in edit.added) and any(
            f".{name}(" in line for line in lines.split("\n")
        )
    derived = line_changes.words_of(line for line in edit.added if "derive(" in line)
    return any(
        line.startswith("impl") and not set(derived).isdisjoint(line_changes.words_of([line])) for line in edit.removed
    )


def _is_in_code(word: str, text: str) -> bool:
    """A name in `__all__`, or in a comment, binds nothing."""
    line = line_changes.line_holding(
        text.replace(f'"{word}"', "").replace(f"'{word}'", "") if word in text else "", word
    )
    return line is not None and not line_changes.is_comment(text.split("\n", line)[line - 1].strip())
