"""Splits a task into what its author wrote and what they pasted: code, logs and stack traces."""

import re
from typing import NamedTuple

# A request stands before or after a long paste, so the middle is not read.
HEAD, TAIL = 12_000, 4_000
_FENCE = "```"
_MACHINE_LINE = re.compile(r"""\s*(?:>>> |\.\.\. |\$ |File "|at \S+ ?\(|Traceback |\[?\d{2,4}[-:/]\d\d|[-+]{3} |@@)""")
_LIST_ITEM = re.compile(r"\s*(?:[-*]|\d+[.)]) ")


class Parts(NamedTuple):
    prose: str
    pasted: str
    unread: int  # characters in the middle


def split(task: str) -> Parts:
    unread = max(0, len(task) - HEAD - TAIL)
    pieces = [(task, False)]
    if unread:
        # Half a line of a log would pass for prose, and half a name for another name.
        head, tail = task[:HEAD], task[-TAIL:]
        head = head.rpartition("\n")[0] or head.rpartition(" ")[0]
        tail = tail.partition("\n")[2].strip() or tail.partition(" ")[2]
        pieces = [(head, False), (tail, _FENCE in tail and (task.count(_FENCE) - tail.count(_FENCE)) % 2 == 1)]
    prose: list[str] = []
    pasted: list[str] = []
    for piece, starts_fenced in pieces:
        for at, block in enumerate(re.sub(r"(?s)<!--.{0,2000}?-->", " ", piece).split(_FENCE)):
            if (at % 2 == 1) != starts_fenced:
                pasted.append(block)
                continue
            for line in filter(str.strip, block.splitlines()):
                (pasted if _is_pasted(line, is_first=not prose and not pasted) else prose).append(line)
    return Parts("\n".join(prose), "\n".join(pasted), unread)


def _is_pasted(line: str, is_first: bool) -> bool:
    if _MACHINE_LINE.match(line):
        return True
    if is_first or _LIST_ITEM.match(line):
        return False
    if line.startswith(("    ", "\t")) or line.rstrip().endswith(("{", "}", ");", "):")):
        return True
    words = line.split()
    return 3 * sum(word.strip(".,:;!?").isalpha() for word in words) < len(words)
