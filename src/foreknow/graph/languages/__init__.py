"""Which module reads which files. Each has `syntax(suffix)` and `RESOLVER`, and is loaded only when needed."""

import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from foreknow.graph.dialect import Dialect
    from foreknow.graph.resolver import Resolver

_SUFFIXES = {
    "python": "py pyi pyw",
    "javascript": "js jsx mjs cjs ts tsx mts cts vue svelte",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "kotlin": "kt kts",
    "csharp": "cs",
    "c": "c h cc cpp cxx c++ hh hpp hxx h++ inl ipp tpp",
    "ruby": "rb rake gemspec ru",
    "php": "php",
    "swift": "swift",
}
_LANGUAGES = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_syntaxes: "dict[str, Dialect]" = {}


def language_of(path: str) -> str | None:
    _, dot, suffix = path.rpartition(".")
    return _LANGUAGES.get(suffix) if dot else None


def syntax_of(path: str) -> "Dialect":
    suffix = path.rpartition(".")[2]
    if suffix not in _syntaxes:
        _syntaxes[suffix] = _module(_LANGUAGES[suffix]).syntax(suffix)
    return _syntaxes[suffix]


def resolver(language: str) -> "type[Resolver]":
    found: type[Resolver] = _module(language).RESOLVER
    return found


def _module(language: str) -> Any:
    __import__(f"{__name__}.{language}")
    return sys.modules[f"{__name__}.{language}"]
