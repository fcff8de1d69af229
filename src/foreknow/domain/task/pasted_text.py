"""Splits a task into the author's prose and pasted text: code, logs and stack traces."""

import re

from foreknow.base.named_tuple import NamedTuple

# The characters to read at each end. The request comes before or after a long paste, so the middle is skipped.
HEAD, TAIL = 12_000, 4_000
_FENCE = "```"
_MACHINE_LINE = re.compile(r"""\s*(?:>>> |\.\.\. |\$ |File "|at \S+ ?\(|Traceback |\[?\d{2,4}[-:/]\d\d|[-+]{3} |@@)""")
_LIST_ITEM = re.compile(r"\s*(?:[-*]|\d+[.)]) ")


class TaskParts(NamedTuple):
    prose: str
    pasted: str
    unread: int  # the number of characters skipped in the middle


def split(task: str) -> TaskParts:
    """Returns the prose and the pasted text. Fenced blocks count as pasted, and HTML comments are dropped."""
    unread = max(0, len(task) - HEAD - TAIL)
    pieces = [(task, False)]
    if unread:
        # Cut at a line or word boundary: half a log line would look like prose, and half a name like another name.
        head, tail = task[:HEAD], task[-TAIL:]
        head = head.rpartition("\n")[0] or head.rpartition(" ")[0]
        tail = tail.partition("\n")[2].strip() or tail.partition(" ")[2]
        pieces = [(head, False), (tail, _FENCE in tail and (task.count(_FENCE) - tail.count(_FENCE)) % 2 == 1)]
    prose: list[str] = []
    pasted: list[str] = []
    for piece, starts_fenced in pieces:
        for index, block in enumerate(re.sub(r"(?s)<!--.{0,2000}?-->", " ", piece).split(_FENCE)):
            if (index % 2 == 1) != starts_fenced:
                pasted.append(block)
                continue
            for line in filter(str.strip, block.splitlines()):
                (pasted if _is_pasted(line, is_first=not prose and not pasted) else prose).append(line)
    return TaskParts("\n".join(prose), "\n".join(pasted), unread)


def _is_pasted(line: str, is_first: bool) -> bool:
    """Whether an unfenced line looks like code or program output."""
    if _MACHINE_LINE.match(line):
        return True
    if is_first or _LIST_ITEM.match(line):
        return False
    if line.startswith(("    ", "\t")) or line.rstrip().endswith(("{", "}", ");", "):")):
        return True
    words = line.split()
    return 3 * sum(word.strip(".,:;!?").isalpha() for word in words) < len(words)
