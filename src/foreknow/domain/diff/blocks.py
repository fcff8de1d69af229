"""The nesting of a file's lines, read from their indentation. It needs no parser, so it serves any format."""

from collections.abc import Sequence

_FURTHEST = 3000  # lines


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def header_of(lines: Sequence[str], number: int) -> int:
    """The number of the line that opens the block around this one; 0 at the top level."""
    depth = indentation(lines[number - 1]) if 0 < number <= len(lines) else 0
    for above in range(number - 1, max(number - _FURTHEST, 0), -1) if depth else ():
        line = lines[above - 1]
        if _has_code(line) and indentation(line) < depth:
            if not line.lstrip().startswith(("{", ")")):
                return above
            depth = indentation(line) + 1  # the header began earlier
    return 0


def body_of(lines: Sequence[str], header: int) -> range:
    """The numbers of the lines in the block that a header opens; for 0, of the whole file."""
    if not header:
        return range(1, len(lines) + 1)
    depth, last = indentation(lines[header - 1]), min(len(lines), header + _FURTHEST)
    for number in range(header + 1, last + 1):
        line = lines[number - 1]
        if _has_code(line) and indentation(line) <= depth and not line.lstrip().startswith(("{", ")")):
            return range(header + 1, number)
    return range(header + 1, last + 1)


def _has_code(line: str) -> bool:
    stripped = line.strip()
    return bool(stripped) and not stripped.startswith(("#", "//")) and stripped not in ("public:", "private:")
