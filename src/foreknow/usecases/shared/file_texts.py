"""The text and the definitions of the few files that an answer quotes, each read once."""

from foreknow.base import textfile
from foreknow.graph.files.work_tree_text import read_bytes
from foreknow.graph.index import CodeGraph, Symbol


class FileTexts:
    def __init__(self, root: str, graph: CodeGraph) -> None:
        self._root = root
        self._graph = graph
        self._lines: dict[str, list[str]] = {}
        self._symbols: dict[str, list[Symbol]] = {}

    def is_empty(self, path: str) -> bool:
        return self._read(path) == b""

    def lines(self, path: str) -> list[str]:
        """Empty also for a file that is not text, or is not read."""
        if path not in self._lines:
            text = textfile.decode(self._read(path) or b"")
            self._lines[path] = text.removesuffix("\n").split("\n") if text else []
        return self._lines[path]

    def symbols(self, path: str) -> list[Symbol]:
        if path not in self._symbols:
            self._symbols[path] = self._graph.symbols_in(path)
        return self._symbols[path]

    def _read(self, path: str) -> bytes | None:
        """None for a file that is too large, and for a link, which may lead out of the repository."""
        return read_bytes(self._root, [path])[path] if self._graph.blob(path) else None
