"""Rewrites absolute paths in scripts, build files and variables, so that they point into the copy."""

import os
import re
from collections.abc import Callable
from urllib.parse import quote

_NAME = rb"[\w.~+@%\x80-\xff-]"
# What may be glued to the front of a whole path: `file://`, or a compiler's option such as `-I`.
_GLUED = re.compile(rb"(?:%s|/)*\Z" % _NAME)
_ALLOWED_BEFORE = re.compile(rb"/{0,3}|-[A-Za-z]*")
_NEXT_NAME = re.compile(rb"/(%s+)" % _NAME)
_SPELLINGS: tuple[Callable[[str], str], ...] = (
    lambda path: quote(os.fsencode(path.replace("\\", "/")), "/:"),
    lambda path: path.replace("\\", "/"),
    lambda path: path.replace("\\", "\\\\"),
    str,
)


class Relocation:
    """A set of moved folders, each in all the ways that a file may spell its path."""

    def __init__(self) -> None:
        self._moved: dict[bytes, bytes] = {}
        self._pattern = re.compile(b"(?!)")

    def add(self, old: str, new: str) -> None:
        self._moved |= {os.fsencode(spell(old)): os.fsencode(spell(new)) for spell in _SPELLINGS}
        longest_first = sorted(self._moved, key=len, reverse=True)
        self._pattern = re.compile(b"(?:%s)(?!%s)" % (b"|".join(map(re.escape, longest_first)), _NAME))

    def is_mentioned_in(self, data: bytes) -> bool:
        """Whether the data mentions one of the original paths."""
        return any(old in data for old in self._moved)

    def rewrite_text(self, text: str) -> str:
        return os.fsdecode(self.rewrite_bytes(os.fsencode(text), True))

    def rewrite_bytes(self, data: bytes, holds_paths: bool) -> bytes:
        """Returns the data with each original path replaced.

        A root such as `/app` may also be a URL or a word, so it is replaced only before the name of something in it.
        With `holds_paths`, it is also replaced when it stands alone.
        """

        def moved(match: re.Match[bytes]) -> bytes:
            old, glued = match[0], _GLUED.search(data[max(0, match.start() - 24) : match.start()])
            is_path = bool(glued and _ALLOWED_BEFORE.fullmatch(glued[0]))
            if is_path and old.count(b"/") == 1 and old.startswith(b"/"):
                following = _NEXT_NAME.match(data, match.end())
                is_path = os.path.lexists(old + following[0]) if following else holds_paths
            return self._moved[old] if is_path else old

        return self._pattern.sub(moved, data)
