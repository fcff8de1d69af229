"""Finds the members that a change adds to a list, with their siblings, and whether another file lists those too."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.diff import blocks, line_changes, terms
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.diff.line_edits import LineEdit
from foreknow.domain.findings import zones
from foreknow.domain.findings.finding import Place

TEXT_KEYS = "the keys of texts that a file asks for"
MOST_SIBLINGS = 16
_MOST_LISTS = 6  # of one file
_MOST_LINES_TRIED = 60  # of one file
_FURTHEST = 300  # lines
_MEMBER = r"(?:--)?[^\W\d][\w-]*"
_QUOTED_MEMBER = r"[\w$@/-][\w$@/.:-]*"
_ENTRY = rf"""(?<=["'`]){_QUOTED_MEMBER}(?=["'`])|{_MEMBER}(?:(?:\.[\w-]+)+(?= ?[=:] ?\S))?"""
_VARIABLE = r"""(?i:env)[\w.:]{0,20}?[.(\[] ?["']?([A-Z][A-Z\d]*_[A-Z\d_]+)\b"""
_TEXT_KEY = r"""(?:\b(?:t|T|Ts|tc|tr|trans|translate)|\b__)[( ]["'](?:[\w-]+\.)*?([\w-]+)["']"""
_STATEMENT = r"(?:\} *)?(?:if|elif|else|for|while|return|raise|throw|try|with|assert|expect|await|yield|defer|log)"
_KEYWORDS = frozenset(
    {"def", "class", "func", "fn", "fun", "function", "const", "let", "var", "val", "static", "public", "private"}
    | {"protected", "export", "async", "void", "int", "bool", "boolean", "string", "final", "override", "self", "this"}
    | {"if", "for", "return", "end", "else", "case", "when", "default", "type", "pub", "new", "true", "false"}
)

Shape = tuple[str, str]  # what comes before a name in its line, and the mark after it


class GrownList(NamedTuple):
    added: list[str]
    line: int  # of the first that is added
    siblings: list[str]  # nearest first
    owner: str = ""  # the enum that they are cases of, or `TEXT_KEYS`


class Listing(NamedTuple):
    """How a file lists some siblings."""

    listed: list[str]  # those that it writes in one way
    last: Place  # of the nearest of them
    others: int  # how many further entries it writes in that way, among them


def grown_lists(diff: FileDiff) -> list[GrownList]:
    """The lists that gain names which the file did not have before."""
    finder = _ListFinder(diff)
    written = (edit for edit in diff.edits if edit.new and edit.new_line <= len(diff.new_text_lines))
    for edit in islice(written, _MOST_LINES_TRIED):
        if not line_changes.is_import(edit.new) or edit.new.startswith(("export", "pub ")):
            finder.read(edit)
    return [found for found in finder.grown.values() if is_a_set(found.siblings, diff.path, found.owner)][:_MOST_LISTS]


class _ListFinder:
    """Gathers the new members of one file, by the list that each joins."""

    def __init__(self, diff: FileDiff) -> None:
        self.grown: dict[object, GrownList] = {}
        self._lines = diff.new_text_lines
        self._inserted = {edit.new_line for edit in diff.edits if not edit.old}
        unchanged = (line for number, line in enumerate(self._lines, 1) if number not in diff.added_lines)
        self._text_before = "\n".join([*unchanged, *diff.removed_lines.values()])

    def read(self, edit: LineEdit) -> None:
        if edit.old:
            self.grown.update((edit.new_line, found) for found in _in_line(edit))
        else:
            self._read_lookups(edit, _VARIABLE, "")
            self._read_lookups(edit, _TEXT_KEY, TEXT_KEYS)
            self._read_entry(edit)

    def _read_lookups(self, edit: LineEdit, pattern: str, owner: str) -> None:
        """Takes in the variables or texts that a line asks for. Its siblings are those that nearby lines ask for."""
        for name in re.findall(pattern, edit.new):
            if name not in re.findall(pattern, self._text_before):
                key = pattern, "" if owner else name.partition("_")[0]
                if key not in self.grown:
                    siblings = _read_alike(pattern, self._lines, edit.new_line, self._inserted)
                    self.grown[key] = GrownList([], edit.new_line, siblings, owner)
                self.grown[key].added.append(name)

    def _read_entry(self, edit: LineEdit) -> None:
        """Takes in the first new name of a line. Its siblings stand in the same way on other lines of its block."""
        header = blocks.header_of(self._lines, edit.new_line)
        opening = self._lines[header - 1] if header else ""
        if header in self._inserted or re.match(rf"{_STATEMENT}\b", edit.new) or line_changes.is_import(opening):
            return
        entry = next((match for match in _entries(edit.new) if not terms.has(match[0], self._text_before)), None)
        if entry and len(entry[0]) > 1 and entry[0] not in _KEYWORDS:
            key = header, (shape := _shape(edit.new, *entry.span()))
            if key not in self.grown:
                enum = re.search(r"\benum (?:class )?(\w+)|class (\w+)\(.*(?:Enum|Choices)", opening)
                siblings = _siblings(self._lines, edit.new_line, header, shape, self._inserted)
                self.grown[key] = GrownList([], edit.new_line, siblings, enum[1] or enum[2] if enum else "")
            self.grown[key].added.append(entry[0])


def is_a_set(siblings: Sequence[str], path: str, owner: str = "") -> bool:
    """Whether so many names are seldom together by chance."""
    is_telling = bool(owner) or zones.zone_of(path) == zones.LOCALE or all(map(terms.is_distinctive, siblings))
    return len(siblings) >= (2 if is_telling else 3)


def listing(lines: Sequence[str], places: Mapping[str, Sequence[Place]]) -> Listing | None:
    """The largest group of siblings that stand on one line, or on lines that begin alike. `places` is by sibling."""
    groups: dict[int | Shape, dict[str, Place]] = {}
    for sibling, found in places.items():
        for place in found[:8]:
            offset = next(terms.offsets(sibling, place.text))
            # A key of a text may be written whole, after the keys of its groups.
            is_dotted = place.text[offset - 1 : offset] == "." and zones.zone_of(place.file) == zones.LOCALE
            start = 0 if is_dotted else offset
            for key in (place.line, _shape(place.text, start, offset + len(sibling))):
                groups.setdefault(key, {}).setdefault(sibling, place)
    if not groups:
        return None
    key, best = max(groups.items(), key=lambda entry: len(entry[1]))
    numbers = [place.line for place in best.values()]
    if isinstance(key, int):
        entries = set(terms.strings(lines[key - 1]))
    else:
        span = lines[min(numbers) - 1 : min(max(numbers), min(numbers) + _FURTHEST)]
        depth = blocks.indentation(span[0])
        entries = {_entry_in(line.strip(), key) for line in span if blocks.indentation(line) == depth} - {""}
    return Listing(list(best), next(iter(best.values())), len(entries - best.keys()))


def _read_alike(pattern: str, lines: Sequence[str], line: int, added: Collection[int]) -> list[str]:
    """The variables or texts that the nearest lines ask for, wherever in its line each stands."""
    near = (lines[number - 1] for number in _nearest(line) if 0 < number <= len(lines) and number not in added)
    return list(dict.fromkeys(name for other in near for name in re.findall(pattern, other[:300])))[:MOST_SIBLINGS]


def _nearest(line: int) -> Iterator[int]:
    return (line + side * distance for distance in range(1, _FURTHEST) for side in (-1, 1))


def _siblings(lines: Sequence[str], line: int, header: int, shape: Shape, added: Collection[int]) -> list[str]:
    """The names that stand as the new one does, in its block. Where names repeat, they are statements and no set."""
    block = blocks.body_of(lines, header)
    depth, found = blocks.indentation(lines[line - 1]), []
    for number in _nearest(line):
        is_peer = number in block and number not in added and blocks.indentation(lines[number - 1]) == depth
        if is_peer and (name := _entry_in(lines[number - 1].strip(), shape)) and name not in _KEYWORDS:
            found.append(name)
            if len(found) == MOST_SIBLINGS:
                break
    unique = list(dict.fromkeys(found))
    return unique if len(unique) >= 0.8 * len(found) else []


def _in_line(edit: LineEdit) -> Iterator[GrownList]:
    """Yields the list that stands on this one line, if the edit only adds to it."""
    if edit.new.count(",") + edit.new.count("|") >= 3:
        old, new = (
            Counter(text for text in terms.strings(line) if re.fullmatch(_QUOTED_MEMBER, text)) for line in edit[:2]
        )
        if old <= new and (added := [name for name in new if name not in old]):
            yield GrownList(added, edit.new_line, list(old)[:MOST_SIBLINGS])


def _entries(line: str) -> Iterator[re.Match[str]]:
    """The first few names of a line. In quotes, a name may hold dots and slashes."""
    return islice(re.finditer(_ENTRY, line[:300]), 8)


def _shape(line: str, start: int, end: int) -> Shape:
    """The last entry of a list may lack its comma, so a comma is no mark."""
    mark = line[end:].lstrip("\"'` \t")[:1]
    return "".join(line[:start].split()), "" if mark in ",;\\" else "w" if mark.isalnum() else mark


def _entry_in(line: str, shape: Shape) -> str:
    if shape[0] and not "".join(line[:300].split()).startswith(shape[0]):
        return ""
    for match in _entries(line):
        if len((found := _shape(line, *match.span()))[0]) >= len(shape[0]):
            return match[0] if found == shape else ""
    return ""
