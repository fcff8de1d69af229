"""Caches the text and the definitions of the few files that an answer quotes."""

from foreknow.base import textfile
from foreknow.graph.files.work_tree_text import read_bytes
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import Symbol


class FileTexts:
    """Reads each work-tree file once, on demand. Valid only while its graph is open."""

    def __init__(self, root: str, graph: CodeGraph) -> None:
        self._root = root
        self._graph = graph
        self._texts: dict[str, str] = {}
        self._lines: dict[str, list[str]] = {}
        self._symbols: dict[str, list[Symbol]] = {}

    def is_empty(self, path: str) -> bool:
        return self.content(path) == b""

    def text(self, path: str) -> str:
        """Returns the text of a file, or "" if it is binary, too large or a symbolic link."""
        if path not in self._texts:
            self._texts[path] = textfile.decode(self.content(path) or b"") or ""
        return self._texts[path]

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            text = self.text(path)
            self._lines[path] = text.removesuffix("\n").split("\n") if text else []
        return self._lines[path]

    def symbols(self, path: str) -> list[Symbol]:
        if path not in self._symbols:
            self._symbols[path] = self._graph.symbols_in(path)
        return self._symbols[path]

    def symbols_with(self, path: str, text: str) -> list[Symbol]:
        """Returns those of `symbols` whose qualified name contains a text, in any case. It spares loading the rest."""
        return self._graph.symbols_in_containing(path, text)

    def content(self, path: str) -> bytes | None:
        """Returns None for a file that is too large, and for a symbolic link, which may lead out of the repository."""
        return dict(read_bytes(self._root, [path]))[path] if self._graph.blob(path) else None
