"""How a language is read with tree-sitter: it subclasses `Syntax` and brings a query file.

Captures that a query file may use:

    @identifier         a name that may refer to something; also `self`, `this` and `super`
    @skip               names inside this node refer to nothing (a keyword argument, a label)
    @unshadowed         this name is never a local variable (a Java method's name)
    @member @object     this name is a member of that expression, though no accessor joins them
    @definition.KIND    a definition, with @name and any of @type, @value, @base, @signature, and @receiver for a
                        member written outside its type. Matches with the same @name merge; later patterns win.
    @extent @extended   the definition or declaration @extended begins where @extent does (decorators)
    @scope              a block or closure with its own local variables
    @local              a variable, with any of @type and @value. Outside functions and scopes, one that comes with
                        @declaration is a definition instead.
    @key                with @local: the variable holds this member of its @type or @value (destructuring)
    @field @receiver    an assignment to a member of `self`, with any of @type and @value
    @injected           a parameter that a framework supplies by name
    @returns            an expression that the function around it returns
    @expand             passed to `expand`, for shapes that a query cannot say cheaply
    @package            the file's package or namespace
    @import             passed, with the other captures of its match, to `read_imports`; names inside it are skipped
"""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from foreknow.graph.files.problems import TooSlow
from foreknow.graph.parse.chains import TreeChains
from foreknow.graph.parse.facts import Facts, Import
from foreknow.graph.parse.language_parser import LanguageParser, ParseResult, start_timer
from foreknow.graph.parse.query import (
    Captures,
    QueryMatches,
)

if TYPE_CHECKING:
    from tree_sitter import Node, Parser, Query, Tree

_ALWAYS_QUICK = 30_000  # bytes
_CHUNK = 4096


class Syntax(LanguageParser):
    queries: tuple[str, ...] = ()  # files in languages/, joined into one query
    accessors: tuple[str, ...] = (".",)  # longest first

    _tools: "tuple[Parser, Query] | None" = None

    def grammar(self) -> object:
        """The tree-sitter grammar, usually `binding(PACKAGE).language()`."""
        raise NotImplementedError

    def more_matches(self, root: "Node", source: bytes) -> Iterable[Captures]:
        """Extra matches that are cheaper to find by walking the tree. They take precedence over the query's."""
        return ()

    def expand(self, node: "Node") -> Iterable[Captures]:
        """The matches that an @expand node stands for."""
        return ()

    def read_imports(self, node: "Node", captures: Captures) -> Iterable[Import]:
        """The imports that an @import node declares."""
        raise NotImplementedError

    def refine(self, facts: Facts, root: "Node", text: str) -> Facts:
        """Adjusts the finished facts, for what a query cannot express."""
        return facts

    def read(self, source: bytes) -> ParseResult:
        tree, query = self.parse(source)
        root = tree.root_node
        matches = QueryMatches(self, query, root, source)
        chains = TreeChains(source, root, self.accessors)
        chains.read(matches.identifiers(), matches.objects)
        return ParseResult(matches, chains, lambda facts, text: self.refine(facts, root, text))

    def parse(self, source: bytes) -> "tuple[Tree, Query]":
        """The syntax tree, and the compiled query. Raises `TooSlow` if parsing takes far too long."""
        if self._tools is None:
            from tree_sitter import Language, Parser, Query

            language = Language(self.grammar())
            self._tools = Parser(language), Query(language, "\n".join(map(_query_text, self.queries)))
        parser, query = self._tools
        if len(source) < _ALWAYS_QUICK:
            return parser.parse(source), query
        # Recovery from errors can take quadratic time, and ending the input early is the way to stop it.
        is_late = start_timer(source)
        tree = parser.parse(lambda offset, _: b"" if is_late() else source[offset : offset + _CHUNK])
        if is_late():
            raise TooSlow
        return parser.parse(source, tree), query  # the same nodes, with their text at hand


def load_binding(package: str) -> Any:
    """Loads only the compiled module of a grammar package, whose `__init__` imports more than all of `forgot` does."""
    from importlib.machinery import PathFinder

    outer = PathFinder.find_spec(package)
    spec = outer and PathFinder.find_spec(f"{package}._binding", outer.submodule_search_locations or [])
    module = spec.loader.create_module(spec) if spec and spec.loader else None
    if spec is None or spec.loader is None or module is None:
        return __import__(package)
    spec.loader.exec_module(module)
    return module


def text_of(node: "Node | None") -> str:
    return "" if node is None else (node.text or b"").decode("utf-8", "replace")


def line_of(node: "Node") -> int:
    return node.start_point[0] + 1


def _query_text(name: str) -> str:
    with open(os.path.join(os.path.dirname(os.path.dirname(__file__)), "languages", name), encoding="utf-8") as file:
        return file.read()
