"""Cuts excerpts out of a file's text: whole definitions, signatures and outlines. Lines count from 1."""

from collections.abc import Sequence

from foreknow.graph.parse.facts import Symbol, container_of, simple_name

_PREAMBLE = ("@", "#[", "# ", "//", "/*", "* ", "*/", "template")
_LONGEST_PREAMBLE = 30
_MOST_USES = 2
_LONGEST_LINE = 200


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
