"""The parts of a file's text that show a definition, whole or in short. Lines count from 1."""

from collections.abc import Sequence

from foreknow.graph.index import Symbol
from foreknow.graph.parse.facts import container_of, simple_name

_PREAMBLE = ("@", "#[", "# ", "//", "/*", "* ", "*/", "template")
_LONGEST_PREAMBLE = 30
_MOST_USES = 2
_LONGEST_LINE = 200


def start_of(lines: Sequence[str], symbol: Symbol) -> int:
    """With the comment, decorators and attributes that stand right above it."""
    start = min(symbol.line, len(lines) + 1)
    while start > max(1, symbol.line - _LONGEST_PREAMBLE):
        above = lines[start - 2].strip()
        is_attribute = above.startswith("[") and above.endswith("]")
        if not (above.startswith(_PREAMBLE) or above in ("*", "#") or is_attribute):
            break
        start -= 1
    return start


def outline(lines: Sequence[str], symbols: Sequence[Symbol], container: str, itself: Symbol | None = None) -> str:
    """The signatures of what a class or a file holds, each with its line."""
    members = [one for one in symbols if container_of(one.qualname) == container]
    if itself:
        members = [one for one in members if itself.line <= one.line <= itself.end]
    rows = [f"{one.line}: {'    ' * bool(itself)}{_signature(lines, one)}" for one in members]
    return "\n".join([f"{itself.line}: {_signature(lines, itself)}", *rows] if itself else rows)


def with_use(lines: Sequence[str], symbol: Symbol, name: str) -> str:
    """A definition's signature, and the first lines in it that hold a name."""
    inside = enumerate(lines[symbol.line : symbol.end], symbol.line + 1)
    uses = [f"{number}:     {line.strip()[:_LONGEST_LINE]}" for number, line in inside if name and name in line]
    return "\n".join([f"{symbol.line}: {_signature(lines, symbol)}", *uses[:_MOST_USES]])


def around(lines: Sequence[str], line: int) -> str:
    return "\n".join(one[:_LONGEST_LINE] for one in lines[max(0, line - 2) : line + 1]).strip("\n")


def _signature(lines: Sequence[str], symbol: Symbol) -> str:
    """From the line that holds its name, past any annotations, to the end of its parameters."""
    head = lines[symbol.line - 1 : min(symbol.end, symbol.line + _LONGEST_PREAMBLE)]
    start = next((at for at, line in enumerate(head) if simple_name(symbol.qualname) in line), 0)
    text = ""
    for line in head[start:]:
        text = f"{text} {line.strip()}".replace("( ", "(")
        if text.count("(") <= text.count(")") or len(text) > _LONGEST_LINE:
            break
    return text.strip()[:_LONGEST_LINE]
