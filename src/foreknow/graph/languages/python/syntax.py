"""Parses Python without a grammar: lines and brackets show all that the graph needs, at a third of the cost."""

import re

from foreknow.graph.languages.python import statements
from foreknow.graph.languages.python.decorators import mark_fixtures
from foreknow.graph.parse.language_parser import LanguageParser, ParseResult


class PythonSyntax(LanguageParser):
    selves = frozenset({"self", "cls"})
    wrappers = frozenset(
        {"Optional", "Union", "Annotated", "Final", "ClassVar", "Type", "type", "Any", "object", "Awaitable"}
        | {"Iterator", "Generator", "AsyncIterator", "AsyncGenerator", "ContextManager", "Self", "TypeAlias"}
    )
    hoists = True
    quoted = re.compile(r'"([A-Za-z_]\w*+(?:[.:][A-Za-z_]\w*+)++)"', re.ASCII)
    # A definition starts at its first decorator.
    statements = re.compile(r"^(?:@.*\n)*(?:def|async def|class|(?:lazy )?(?:import|from)) ", re.MULTILINE)

    def read(self, source: bytes) -> ParseResult:
        return ParseResult(*statements.read(source), mark_fixtures)


def syntax(suffix: str) -> LanguageParser:
    return PythonSyntax()
