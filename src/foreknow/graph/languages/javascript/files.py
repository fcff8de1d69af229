"""From a place without an extension, or in a build folder, to the files that it means."""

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


def without_extension(place: str) -> str:
    if is_declaration(place):
        return place.rpartition(".d.")[0]
    return place.rpartition(".")[0] if paths.suffix(place) in _PLAIN else place


def file_at(ws: Workspace, place: str, typed: bool) -> Files:
    """TypeScript looks for its own files first, even where a specifier ends in `.js`."""
    stem, suffix = place.rpartition(".")[0], paths.suffix(place)
    if suffix in _COMPILED_FROM:
        sources = [f"{stem}.{source}" for source in _COMPILED_FROM[suffix]]
        written = [place, f"{stem}.jsx"]
    else:
        sources = [f"{place}.{source}" for source in _TYPED]
        written = [f"{place}.{plain}" for plain in (*_PLAIN, *_OTHERS)]
        if ws.exists(place) and suffix:
            return (place,)
    written += [f"{place}.{source}" for source in ("js", "ts")] if suffix in _COMPILED_FROM else [place]
    found = _first(ws, sources + written if typed else written + sources)
    return found + _first(ws, written) if found and is_declaration(found[0]) else found


def _first(ws: Workspace, candidates: Iterable[str]) -> Files:
    return next(((candidate,) for candidate in candidates if ws.exists(candidate)), ())
