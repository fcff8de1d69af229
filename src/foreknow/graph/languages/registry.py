"""Loads a language's parser and resolver by name, only when a file needs them."""

import sys
from typing import TYPE_CHECKING, Any

from foreknow.graph.files.file_types import language_of

if TYPE_CHECKING:
    from foreknow.graph.parse.language_parser import LanguageParser
    from foreknow.graph.resolve.resolver import Resolver

_syntaxes: "dict[str, LanguageParser]" = {}


def syntax_of(path: str) -> "LanguageParser":
    suffix = path.rpartition(".")[2]
    if suffix not in _syntaxes:
        _syntaxes[suffix] = _module(
            language_of(path), "syntax" if language_of(path) == "python" else "resolver"
        ).syntax(suffix)
    return _syntaxes[suffix]


def resolver(language: str) -> "type[Resolver]":
    found: type[Resolver] = _module(language, "resolver").RESOLVER
    return found


def _module(language: str | None, part: str) -> Any:
    name = f"foreknow.graph.languages.{language}.{part}"
    __import__(name)
    return sys.modules[name]
