"""Loads a language's parser and resolver, only when a file needs them.

Each language is a folder with the same two entry points: `syntax.py` has `syntax(suffix)`, which returns the parser,
and `resolver.py` has `RESOLVER`, the resolver class. Parsing never imports a resolver, since the commit check has
little time. A language imports `shared`, but no other language.
"""

import sys
from typing import TYPE_CHECKING, Any

from foreknow.graph.files.file_types import language_of

if TYPE_CHECKING:
    from foreknow.graph.parse.language_parser import LanguageParser
    from foreknow.graph.resolve.resolver import Resolver

_parsers: "dict[str, LanguageParser]" = {}  # by file suffix


def syntax_of(path: str) -> "LanguageParser":
    """The parser for a source file. Files with the same suffix share one."""
    suffix = path.rpartition(".")[2]
    if suffix not in _parsers:
        _parsers[suffix] = _load(language_of(path), "syntax").syntax(suffix)
    return _parsers[suffix]


def resolver(language: str) -> "type[Resolver]":
    resolver_class: type[Resolver] = _load(language, "resolver").RESOLVER
    return resolver_class


def _load(language: str | None, module: str) -> Any:
    name = f"foreknow.graph.languages.{language}.{module}"
    __import__(name)
    return sys.modules[name]
