"""Parses C and C++: directives first, then the remaining code with the grammar that the file needs."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.graph.languages.c.declarations import (
    BUILDS,
    DECLARES,
    EXPORTS,
    PLAIN_ENUM,
    STATIC,
    TAG,
    declaration_captures,
)
from foreknow.graph.languages.c.macros import remove_macro_uses
from foreknow.graph.languages.c.preprocessor import Preprocessed, preprocess
from foreknow.graph.languages.shared.marks import mark
from foreknow.graph.languages.shared.unclosed import extract_with_blocks_closed
from foreknow.graph.parse.facts import CALL, QUOTED, Definition, Facts, Import, Reference, container_of, simple_name
from foreknow.graph.parse.query import Captures
from foreknow.graph.parse.syntax import Syntax, line_of, load_binding, text_of

if TYPE_CHECKING:
    from tree_sitter import Node, Query, Tree

GLOBAL = "__global"  # written before a leading `::`
USING, INNER_USING = "using", "inner using"  # the second is in a function, so includers do not see it

_CPP = re.compile(
    rb"::|_cast<|\b(?:class\s+\w|namespace\b[\w\s]*\{|template\s*<|(?:public|private|protected):|using\s+\w)"
)
_LEADING_SCOPE = re.compile(r"(?<![\w>)])::(?=\w)")
_DISAMBIGUATOR = re.compile(r"template(?:(?<=[.:>]template)|(?<=extern template)) +(?=\w)")
_TAG_ARGUMENT = re.compile(r"struct (?<=[(,\s]struct )(?=\w+,)")  # container_of(p, struct tag, member)
_LOOP_MACRO = re.compile(r"\n[ \t]+(?!(?:if|for|while|switch)\b)\w++ ?\([^;{}\n]*\)(?= \{)")
_LONE_UNSIGNED = re.compile(r"unsigned(?<!\wunsigned)(?=\(| \{)")  # the grammar wants `int` after it
_RETURN_ARROW = re.compile(r"(?<=\s)->(?=\s)")


class _CGrammar(Syntax):
    queries: tuple[str, ...] = ("c/c.scm",)

    def grammar(self) -> object:
        return load_binding("tree_sitter_c").language()


class _CppGrammar(Syntax):
    queries = ("c/c.scm", "c/cpp.scm")

    def grammar(self) -> object:
        return load_binding("tree_sitter_cpp").language()


_C_PARSER, _CPP_PARSER = _CGrammar(), _CppGrammar()  # shared by all suffixes, since a query is slow to compile


class CSyntax(Syntax):
    """Chooses the grammar by suffix. A `.h` file is parsed as C unless it contains C++ syntax."""

    accessors = ("->", "::", ".")
    supers = frozenset()
    wrappers = frozenset({"unique_ptr", "shared_ptr", "weak_ptr", "optional", "reference_wrapper"})
    implicit_members = True

    def __init__(self, suffix: str) -> None:
        self._suffix = suffix
        self._directives = Preprocessed("", [], [], [])  # of the file being read, from `prepare` to `refine`

    def prepare(self, text: str) -> str:
        self._directives = preprocess(text)
        code, macro_references = remove_macro_uses(_LEADING_SCOPE.sub(f"{GLOBAL}::", self._directives.code))
        self._directives.references.extend(macro_references)
        code = _TAG_ARGUMENT.sub("", code)
        if self._suffix == "c":
            return _LOOP_MACRO.sub(r"\g<0>;", code)
        code = _LONE_UNSIGNED.sub("int", _DISAMBIGUATOR.sub("", code))
        return _RETURN_ARROW.sub("->/**/", code)  # so that a trailing return type is not taken for a member

    def parse(self, source: bytes) -> "tuple[Tree, Query]":
        is_c = self._suffix == "c" or (self._suffix == "h" and not _CPP.search(source))
        return (_C_PARSER if is_c else _CPP_PARSER).parse(source)

    def expand(self, node: "Node") -> Iterator[Captures]:
        return declaration_captures(node)

    def read_imports(self, node: "Node", captures: Captures) -> Iterator[Import]:
        if TAG in captures:
            yield Import("", text_of(captures[TAG][0]), text_of(node), line_of(node), TAG)
        elif BUILDS in captures:
            yield Import("", _dotted_name(captures[BUILDS][0]), "", line_of(node), BUILDS)
        elif label := next((label for label in (DECLARES, EXPORTS, STATIC) if label in captures), ""):
            yield Import("", text_of(node), "", 0, label)
        elif node.named_child_count:
            yield _read_using(node)

    def refine(self, facts: Facts, root: "Node", text: str) -> Facts:
        if repaired := extract_with_blocks_closed(self, root, text):
            return repaired
        tags = {(entry.alias, entry.line): entry.name for entry in facts.imports if entry.kind == TAG}
        definitions = [*_normalize(facts.definitions, tags), *self._directives.definitions]
        static = {entry.name for entry in facts.imports if entry.kind == STATIC}
        linkable = [entry for entry in facts.imports if entry.kind in (DECLARES, EXPORTS) and entry.name not in static]
        imports = [mark(entry.kind, entry.name) for entry in linkable]
        imports += [entry for entry in facts.imports if entry.spec] + self._directives.imports
        exported = {entry.name for entry in linkable if entry.kind == EXPORTS}
        # A body depends on its declarations.
        bodies = [
            Reference(container_of(entry.qualname), (QUOTED, name), entry.line, (entry.qualname,))
            for entry in facts.definitions
            if (name := simple_name(entry.qualname)) in exported
        ]
        constructor_calls = [
            Reference("", (*entry.name.split("."), CALL), entry.line, ())
            for entry in facts.imports
            if entry.kind == BUILDS and entry.name and self._suffix != "c"
        ]
        references = [
            *facts.references,
            *bodies,
            *_assign_owners(self._directives.references + constructor_calls, facts.definitions),
        ]
        return facts._replace(
            definitions=definitions, imports=imports, references=references, broken=_has_serious_error(root)
        )


def _has_serious_error(root: "Node") -> bool:
    """Whether a syntax error may have hidden something.

    Valid code has errors within one line where a macro takes a type.
    """
    faulty = [root] if root.has_error else []
    for node in faulty:
        if (node.is_error and node.end_point[0] > node.start_point[0]) or (node.is_missing and node.type == "}"):
            return True
        faulty += [child for child in node.children if child.has_error]
    return False


def _read_using(node: "Node") -> Import:
    """The import for a `using` or a namespace alias.

    `spec` is what it names, `name` is the namespace that it is written in, and `alias` is empty for `using namespace`.
    """
    spec = _dotted_name(node.named_children[-1])
    opens = node.type == "using_declaration" and node.children[1].type in ("namespace", "enum")
    alias = "" if opens else text_of(node.child_by_field_name("name")) or simple_name(spec)
    namespaces, kind, ancestor = [], USING, node.parent
    while ancestor is not None:
        name = ancestor.child_by_field_name("name")
        if ancestor.type == "namespace_definition" and name and ancestor.children[0].type != "inline":
            namespaces.append(_dotted_name(name))
        kind = INNER_USING if ancestor.type == "compound_statement" else kind
        ancestor = ancestor.parent
    return Import(spec, ".".join(reversed(namespaces)), alias, line_of(node), kind)


def _dotted_name(node: "Node") -> str:
    """A qualified name, up to its template arguments."""
    name = re.search(r"\w+(?:\s*::\s*\w+)*", text_of(node))
    return ".".join(re.findall(r"\w+", name[0])) if name else ""


def _normalize(definitions: list[Definition], tags: dict[tuple[str, int], str]) -> Iterator[Definition]:
    """Adds implied namespaces, sets struct tags as types, and drops the fields of unnamed structs."""
    known = {entry.qualname for entry in definitions}
    for entry in definitions:
        container = container_of(entry.qualname)
        while entry.kind == "namespace" and container and container not in known:  # the a of `namespace a::b`
            known.add(container)
            yield entry._replace(qualname=container)
            container = container_of(container)
        if tag := tags.get((simple_name(entry.qualname), entry.line)):
            yield entry._replace(type=(tag,))
        elif entry.kind == PLAIN_ENUM:
            yield entry._replace(kind="enum")
        elif entry.kind != "field" or "." in entry.qualname:  # else its struct has no name
            yield entry


def _assign_owners(references: list[Reference], definitions: list[Definition]) -> Iterator[Reference]:
    """Gives each reference without an owner to the outermost function, or else the innermost definition, around it."""
    by_line: dict[int, Definition] = {}
    for entry in definitions if references else ():
        if entry.line not in by_line or by_line[entry.line].kind not in ("function", "method"):
            by_line.update(dict.fromkeys(range(entry.line, entry.end + 1), entry))
    for reference in references:
        enclosing = by_line.get(reference.line)
        if reference.owners or enclosing is None:
            yield reference._replace(owners=reference.owners or ("",))
        else:
            context = enclosing.qualname if enclosing.kind == "namespace" else container_of(enclosing.qualname)
            yield reference._replace(context=context, owners=(enclosing.qualname,))


def syntax(suffix: str) -> Syntax:
    return CSyntax(suffix)
