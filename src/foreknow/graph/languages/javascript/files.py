"""Finds the files that a path means when its extension is missing, or is that of the compiled file."""

from collections.abc import Iterable

from foreknow.base import paths
from foreknow.graph.resolve.workspace import Workspace

Files = tuple[str, ...]  # a module: its file, or its declarations and then their implementation

_COMPILED_FROM = {"js": ("ts", "tsx", "d.ts"), "jsx": ("tsx", "ts"), "mjs": ("mts", "d.mts"), "cjs": ("cts", "d.cts")}
_PLAIN = ("js", "jsx", "mjs", "cjs")
_TYPED = ("ts", "tsx", "d.ts", "mts", "cts")
_OTHERS = ("json", "vue", "svelte")
_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")


def is_declaration(path: str) -> bool:
    return path.endswith(_DECLARATIONS)


def without_extension(path: str) -> str:
    if is_declaration(path):
        return path.rpartition(".d.")[0]
    return path.rpartition(".")[0] if paths.suffix(path) in _PLAIN else path


def file_at(ws: Workspace, path: str, typed: bool) -> Files:
    """The module at a path, trying each extension. With `typed`, TypeScript files come first, even for a `.js` path."""
    stem, suffix = path.rpartition(".")[0], paths.suffix(path)
    if suffix in _COMPILED_FROM:
        sources = [f"{stem}.{source}" for source in _COMPILED_FROM[suffix]]
        untyped = [path, f"{stem}.jsx"]
    else:
        sources = [f"{path}.{source}" for source in _TYPED]
        untyped = [f"{path}.{plain}" for plain in (*_PLAIN, *_OTHERS)]
        if ws.exists(path) and suffix:
            return (path,)
    untyped += [f"{path}.{source}" for source in ("js", "ts")] if suffix in _COMPILED_FROM else [path]
    found = _first_existing(ws, sources + untyped if typed else untyped + sources)
    return found + _first_existing(ws, untyped) if found and is_declaration(found[0]) else found


def _first_existing(ws: Workspace, candidates: Iterable[str]) -> Files:
    return next(((candidate,) for candidate in candidates if ws.exists(candidate)), ())
