"""Parses Swift, and marks private and public definitions for the resolver."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.graph.languages.shared.captures import make_captures
from foreknow.graph.languages.shared.marks import mark
from foreknow.graph.languages.shared.unclosed import extract_with_blocks_closed
from foreknow.graph.parse.facts import CONTAINERS, HERE, Chain, Facts, Import, Reference, container_of, simple_name
from foreknow.graph.parse.query import Captures
from foreknow.graph.parse.syntax import Syntax, line_of, load_binding, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

TESTABLE, EXPORTED = "testable", "exported"  # kinds of import
PRIVATE, PUBLIC = "private", "public"  # marks
REEXPORTING = "@_exported"  # the package of files with such an import, to find them without reading every file

_ACCESS_LEVELS = {"private": PRIVATE, "fileprivate": PRIVATE, "public": PUBLIC, "open": PUBLIC, "package": PUBLIC}
_CONDITION = re.compile(r"^[ \t]*#(?:if|elseif|else|endif|error|warning)\b.*", re.MULTILINE)
_EMPTY_TUPLE = re.compile(r"(?:(?<=\()|(?<=[:,] ))\(\)(?=[,)])")
_SIGNATURE = "signature"
_FUNCTIONS = {
    "function_declaration": "function",
    "protocol_function_declaration": "function",
    "init_declaration": "constructor",
    "subscript_declaration": "function",
}
_PROPERTIES = ("property_declaration", "protocol_property_declaration")
_CONDITIONALS = ("if_statement", "guard_statement", "while_statement")


class SwiftSyntax(Syntax):
    queries = ("swift/swift.scm",)
    selves = frozenset({"self", "Self"})
    wrappers = frozenset({"Optional", "Any", "AnyObject"})
    implicit_members = True
    statements = re.compile(r"^(?:\w+ )*(?:class|struct|enum|protocol|actor|extension|func) ", re.MULTILINE)

    def grammar(self) -> object:
        return load_binding("tree_sitter_swift").language()

    def prepare(self, text: str) -> str:
        """Removes directives, which the grammar allows in few places, and empty tuples, which it allows in none."""
        return _EMPTY_TUPLE.sub("Void", _CONDITION.sub("", text))

    def expand(self, node: "Node") -> Iterator[Captures]:
        kind = node.type
        if kind in _CONDITIONALS:
            yield from _bindings(node)
        elif kind in ("parameter", "lambda_parameter"):
            names = [child for child in node.children if child.type == "simple_identifier"]
            if names:
                yield {**make_captures({"local": names[-1], "type": _type_after(node, ":")}), "skip": names[:1]}
        elif kind == "type_parameter":
            yield make_captures({"local": node.named_children[0], "type": _type_after(node, ":")})
        elif kind == "for_statement" or (kind == "switch_pattern" and re.search(r"\b(let|var)\b", text_of(node))):
            yield from ({"local": [name]} for name in _pattern_variables(node.child_by_field_name("item") or node))
        else:
            for captures in _declarations(node):
                yield captures
                if (level := _access_level(node)) and ("name" in captures or "local" in captures):
                    yield {"import": captures.get("name") or captures["local"], level: [node]}

    def read_imports(self, node: "Node", captures: Captures) -> Iterator[Import]:
        for note in (PRIVATE, PUBLIC, _SIGNATURE):  # of a declaration, for `refine`
            if note in captures:
                declaration = captures[note][0]
                yield Import("", text_of(node).strip("`"), _signature(declaration), line_of(declaration), note)
                return
        statement = text_of(node)
        module, _, name = text_of(node.named_children[-1] if node.named_child_count else None).partition(".")
        kind = TESTABLE if "@testable" in statement else EXPORTED if "@_exported" in statement else ""
        is_scoped = any(not child.is_named and child.type != "import" for child in node.children)
        yield Import(module, name if is_scoped and name else "*", "", line_of(node), kind)

    def refine(self, facts: Facts, root: "Node", text: str) -> Facts:
        if repaired := extract_with_blocks_closed(self, root, text):
            return repaired
        facts = _without_backticks(facts) if "`" in text else facts
        notes = [entry for entry in facts.imports if not entry.spec]
        declared_levels = {(entry.name, entry.line): entry.kind for entry in notes if entry.kind != _SIGNATURE}
        signatures = {(entry.name, entry.line): entry.alias for entry in notes if entry.kind == _SIGNATURE}
        definitions = [
            entry._replace(signature=signatures.get((simple_name(entry.qualname), entry.line), ""))
            for entry in facts.definitions
        ]
        levels: dict[str, set[str]] = {}
        extensions: dict[str, str] = {}  # the level of the latest extension of each type, which its members take
        for entry in facts.definitions:
            level = declared_levels.get((simple_name(entry.qualname), entry.line), "")
            if entry.kind in CONTAINERS:
                extensions[entry.qualname] = level if entry.kind == "extension" else ""
            if entry.kind != "extension":
                levels.setdefault(entry.qualname, set()).add(level or extensions.get(container_of(entry.qualname), ""))
        marks = [mark(PRIVATE, name) for name, name_levels in levels.items() if name_levels == {PRIVATE}]
        marks += [
            mark(PUBLIC, name) for name, name_levels in levels.items() if PUBLIC in name_levels and "." not in name
        ]
        extended = [
            Reference("", tuple(entry.qualname.split(".")), entry.line, (entry.qualname,))
            for entry in facts.definitions
            if entry.kind == "extension"
        ]
        # `self` alone refers to nothing.
        references = [entry for entry in facts.references if entry.chain[0][0] != HERE or len(entry.chain) > 1]
        imports = [entry for entry in facts.imports if entry.spec]
        package = REEXPORTING if any(entry.kind == EXPORTED for entry in imports) else ""
        return Facts(package, definitions, imports + marks, references + extended, facts.broken)


def _without_backticks(facts: Facts) -> Facts:
    """Strips backticks from names. A keyword needs them where it is declared as a name, but not after a dot."""

    def plain(names: Chain) -> Chain:
        return tuple(name.replace("`", "") for name in names)

    return facts._replace(
        definitions=[
            entry._replace(qualname=entry.qualname.replace("`", ""), type=plain(entry.type))
            for entry in facts.definitions
        ],
        references=[
            Reference(context.replace("`", ""), plain(chain), line, plain(owners))
            for context, chain, line, owners in facts.references
        ],
    )


def _declarations(node: "Node") -> Iterator[Captures]:
    kind, name = node.type, node.child_by_field_name("name")
    if kind in _PROPERTIES:
        yield from _properties(node)
    elif kind == "enum_entry":
        names = node.children_by_field_name("name")
        yield from ({"definition.constant": [node], "name": [case_name]} for case_name in names)
        data = (child for part in node.children_by_field_name("data_contents") for child in part.children)
        yield from ({"skip": [label]} for label in data if label.type == "simple_identifier")
    elif kind in _FUNCTIONS:
        yield from _function(node)
    elif kind in ("typealias_declaration", "associatedtype_declaration") and name:
        yield make_captures(
            {"definition.type": node, "name": name, "type": _type_after(node, "=") or _type_after(node, ":")}
        )
    elif name and kind in ("class_declaration", "protocol_declaration"):
        keyword = text_of(node.child_by_field_name("declaration_kind"))
        parts = [child for child in name.children if child.type == "type_identifier"] or [name]
        label = {"protocol": "interface", "actor": "class"}.get(keyword, keyword)
        captures = {f"definition.{label}": node, "name": parts[-1], "receiver": parts[-2] if parts[1:] else None}
        yield make_captures(captures, base=[child for child in node.children if child.type == "inheritance_specifier"])


def _function(node: "Node") -> Iterator[Captures]:
    keywords = (child for child in node.children if child.type in ("init", "subscript"))
    if name := next(keywords, None) or node.child_by_field_name("name"):
        captures = {f"definition.{_FUNCTIONS[node.type]}": node, "name": name, "type": _type_after(node, "->")}
        yield make_captures(captures)
        yield {"import": [name], _SIGNATURE: [node]}


def _signature(node: "Node") -> str:
    """A function's parameter list, cut from its text, since no single node holds it."""
    brackets = [child.start_byte - node.start_byte for child in node.children if child.type in ("(", ")")]
    text = (node.text or b"")[brackets[0] : brackets[-1] + 1] if brackets else b""
    return " ".join(text.decode("utf-8", "replace").split())[:200]


def _properties(node: "Node") -> Iterator[Captures]:
    """The matches of a property declaration. In `let a: A = x, b = y`, each name takes the type and value after it."""
    groups: list[dict[str, Node | None]] = []
    for index, child in enumerate(node.children):
        if child.type == "pattern":
            names = list(_pattern_variables(child))
            yield from ({"local": [name], "declaration": [node]} for name in names[1:])
            groups += [{"local": name, "declaration": node} for name in names[:1]]
        elif groups and child.type == "type_annotation":
            groups[-1]["type"] = _unless_compound(child.named_children[0]) if child.named_child_count else None
        elif groups and node.field_name_for_child(index) == "value":
            groups[-1].update(_value(child))
    yield from map(make_captures, groups)


def _bindings(node: "Node") -> Iterator[Captures]:
    """The matches for each `let name = value` of a condition.

    A bare `let name` only unwraps, so it declares nothing.
    """
    name = None
    for index, child in enumerate(node.children):
        if node.field_name_for_child(index) == "bound_identifier":
            name = child
        elif child.type == "pattern":
            yield from ({"local": [variable]} for variable in _pattern_variables(child))
        elif child.type == ",":
            name = None
        elif name and child.type == "=" and (value := child.next_named_sibling):
            yield make_captures({"local": name, **_value(value)})
            name = None


def _value(node: "Node") -> "dict[str, Node | None]":
    if node.type == "as_expression":
        return {"type": _unless_compound(node.named_children[-1])}
    return {"value": node if node.type != "lambda_literal" else None}


def _pattern_variables(pattern: "Node") -> "Iterator[Node]":
    """The variables of a pattern, without the names of its enum cases."""
    for child in pattern.named_children:
        if child.type == "pattern":
            yield from _pattern_variables(child)
        elif child.type == "simple_identifier":
            before, after = child.prev_sibling, child.next_sibling
            if not (before and before.type == ".") and not (after and after.type in (".", ":", "(")):
                yield child


def _type_after(node: "Node", token: str) -> "Node | None":
    type_node = next((child.next_named_sibling for child in node.children if child.type == token), None)
    while type_node and type_node.type.endswith("modifiers"):
        type_node = type_node.next_named_sibling
    return _unless_compound(type_node) if type_node else None


def _unless_compound(type_node: "Node") -> "Node | None":
    """The type, or None for an array, tuple or function type, which lacks the members of the types that it names."""
    text = text_of(type_node)
    return None if text.startswith(("[", "(")) and not text.startswith("(any ") else type_node


def _access_level(node: "Node") -> str:
    modifiers = node.children[0].children if node.child_count and node.children[0].type == "modifiers" else ()
    return next((_ACCESS_LEVELS[word] for word in map(text_of, modifiers) if word in _ACCESS_LEVELS), "")


def syntax(suffix: str) -> Syntax:
    return SwiftSyntax()
