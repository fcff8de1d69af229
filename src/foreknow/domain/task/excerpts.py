"""Cuts excerpts out of a file's text: whole definitions, signatures and outlines. Lines count from 1."""

from collections.abc import Iterable, Sequence

from foreknow.domain.diff.terms import has
from foreknow.graph.parse.facts import Symbol, container_of, simple_name

_PREAMBLE = ("@", "#[", "# ", "//", "/*", "* ", "*/", "template")
_LONGEST_PREAMBLE = 30
_MOST_USES = 2
_LONGEST_LINE = 200
_MOST_PLACES, _AROUND = 20, 2  # lines of one file, and on each side of them
_HEAD, _SHORT_HEAD = 30, 8  # lines


def first_line(lines: Sequence[str], symbol: Symbol) -> int:
    """Returns the first line of a definition, including the comments, decorators and attributes directly above it."""
    start = min(symbol.line, len(lines) + 1)
    while start > max(1, symbol.line - _LONGEST_PREAMBLE):
        above = lines[start - 2].strip()
        is_attribute = above.startswith("[") and above.endswith("]")
        if not (above.startswith(_PREAMBLE) or above in ("*", "#") or is_attribute):
            break
        start -= 1
    return start


def outline(lines: Sequence[str], symbols: Sequence[Symbol], container: str, definition: Symbol | None = None) -> str:
    """Returns the numbered signatures of the members of `container` ("" for the file), after that of `definition`."""
    members = [symbol for symbol in symbols if container_of(symbol.qualname) == container]
    if definition:
        members = [symbol for symbol in members if definition.line <= symbol.line <= definition.end]
    rows = [f"{symbol.line}: {'    ' * bool(definition)}{_signature(lines, symbol)}" for symbol in members]
    return "\n".join([f"{definition.line}: {_signature(lines, definition)}", *rows] if definition else rows)


def signature_with_uses(lines: Sequence[str], symbol: Symbol, name: str) -> str:
    """Returns a definition's signature, and its first lines that contain `name`."""
    inside = enumerate(lines[symbol.line : symbol.end], symbol.line + 1)
    uses = [f"{number}:     {line.strip()[:_LONGEST_LINE]}" for number, line in inside if name and name in line]
    return "\n".join([f"{symbol.line}: {_signature(lines, symbol)}", *uses[:_MOST_USES]])


def lines_around(lines: Sequence[str], line: int) -> str:
    """Returns a line with the one before it and the one after it."""
    return "\n".join(text[:_LONGEST_LINE] for text in lines[max(0, line - 2) : line + 1]).strip("\n")


def lines_with(names: Sequence[str], lines: Sequence[str]) -> set[int]:
    """Returns the numbers of the lines that have any of these whole names."""
    return {number for name in names for number, line in enumerate(lines, 1) if name in line and has(name, line)}


def numbered_excerpts(lines: Sequence[str], numbers: Sequence[int], symbols: Sequence[Symbol]) -> tuple[str, str]:
    """Returns some lines alone, and with those around them. For none, the file's outline or its head stands in."""
    if numbers:
        near = {number + step for number in numbers[:_MOST_PLACES] for step in range(-_AROUND, _AROUND + 1)}
        more = [f"... and {len(numbers) - _MOST_PLACES} more lines"] * (len(numbers) > _MOST_PLACES)
        short, full = (_numbered(lines, chosen) + more for chosen in (numbers[:_MOST_PLACES], sorted(near)))
    else:
        full = outline(lines, symbols[:_HEAD], "").splitlines() or _numbered(lines, range(1, _HEAD + 1))
        short = full[:_SHORT_HEAD]
    return "\n".join(short), "\n".join(_numbered(lines, range(1, _HEAD + 1)) if len(lines) <= _HEAD else full)


def _numbered(lines: Sequence[str], numbers: Iterable[int]) -> list[str]:
    return [f"{number}: {lines[number - 1][:_LONGEST_LINE]}".rstrip() for number in numbers if 0 < number <= len(lines)]


def _signature(lines: Sequence[str], symbol: Symbol) -> str:
    """Returns a definition's text from the line with its name to the end of its parameters, joined into one line."""
    head = lines[symbol.line - 1 : min(symbol.end, symbol.line + _LONGEST_PREAMBLE)]
    start = next((index for index, line in enumerate(head) if simple_name(symbol.qualname) in line), 0)
    text = ""
    for line in head[start:]:
        text = f"{text} {line.strip()}".replace("( ", "(")
        if text.count("(") <= text.count(")") or len(text) > _LONGEST_LINE:
            break
    return text.strip()[:_LONGEST_LINE]
