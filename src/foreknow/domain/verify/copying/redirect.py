"""Becomes `sitecustomize` for tests that run in a copy, so that an editable install leads to the copy.

The project's own interpreter runs this, which may be older than ours and has no foreknow.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

_HOME, _COPY = os.environ.get("FORGE_COPY_OF", ""), os.environ.get("FORGE_COPY", "")


def _in_copy(path: str) -> str:
    """Returns where the copy has, or would have, one of the project's own files. Empty for any other path."""
    real = os.path.realpath(path)
    if not (real + os.sep).startswith(_HOME + os.sep) or (real + os.sep).startswith(_COPY + os.sep):
        return ""
    inner = real[len(_HOME) :]
    prefixes = (os.path.realpath(prefix) + os.sep for prefix in (sys.prefix, sys.base_prefix))
    is_installed = any(real.startswith(prefix) and prefix.startswith(_HOME + os.sep) for prefix in prefixes)
    return "" if is_installed or "site-packages" in inner or "node_modules" in inner else _COPY + inner


class _Redirect:
    """An import finder for editable installs that map names to files through a finder of their own."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(self) + 1 :] if self in sys.meta_path else []
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec is None:
            return None
        places = spec.submodule_search_locations
        if spec.origin is None and places and any(map(_in_copy, places)):
            spec.submodule_search_locations = [_in_copy(place) or place for place in places]
        moved = _in_copy(spec.origin) if spec.origin and spec.has_location else ""
        if moved and os.path.exists(moved):
            from importlib.util import spec_from_file_location

            return spec_from_file_location(name, moved)
        if moved.endswith(".py"):  # a compiled module may have been left out
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return spec


def _install() -> None:
    sys.path[:] = [(entry and os.path.exists(entry) and _in_copy(entry)) or entry for entry in sys.path]
    sys.meta_path.insert(0, _Redirect())
    here = os.path.dirname(os.path.abspath(__file__))
    hidden = PathFinder.find_spec(__name__, [entry for entry in sys.path if os.path.abspath(entry) != here])
    if hidden and hidden.loader:
        from importlib.util import module_from_spec

        hidden.loader.exec_module(module_from_spec(hidden))


if __name__ == "sitecustomize" and _HOME and _COPY:
    _install()
