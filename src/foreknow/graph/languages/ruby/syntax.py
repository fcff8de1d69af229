"""Parses Ruby, where requires, mixins and attributes are all ordinary method calls."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.base import paths
from foreknow.graph.languages.shared.captures import make_captures
from foreknow.graph.languages.shared.unclosed import BRACKETS, extract_with_blocks_closed
from foreknow.graph.parse.facts import Definition, Facts, Import, container_of
from foreknow.graph.parse.query import Captures
from foreknow.graph.parse.syntax import Syntax, line_of, load_binding, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

RELATIVE = "relative"  # kind of import: its path starts at the folder of the requiring file
ROOT = "Object"

_VARIABLE = re.compile(r"@(?<![\w@$]@)(?<!def @)@?(?=[A-Za-z_])")
_LEADING_SCOPE = re.compile(r"""(?<![\w)\]}>"':])::(?=[A-Z])""")
_CLOSERS = BRACKETS | dict.fromkeys(("class", "module", "def", "if", "unless", "case", "while", "begin", "do"), "end")
_LOADERS = ("require", "require_relative", "require_dependency", "load", "autoload")
_MIXINS = ("include", "extend", "prepend")
_ATTRIBUTES = ("attr", "attr_reader", "attr_writer", "attr_accessor")
_METHOD_DEFINERS = ("alias_method", "define_method", "let", "let!", "subject")
_DESCRIBED = re.compile(r"\bdescribe[ (]+([A-Z][\w:]*)|(?<![.:\w])described_class\b")
_CLASS_MAKERS = re.compile(r"(?:Object::)?(?:(?:Class|Struct|Module)\.new|Data\.define)\b")
_CONSTANTS = ("constant", "scope_resolution")
_PATH_PART = re.compile(r""""([^"]*)"|'([^']*)'|([\w.]+)""")
_PATH_WORDS = {"__dir__", "__FILE__", "File.join", "File.expand_path", "File.dirname"}


class RubySyntax(Syntax):
    queries = ("ruby/ruby.scm",)
    accessors = ("&.", "::", ".")
    selves = frozenset({"self"})
    implicit_members = True
    statements = re.compile(r"^(?:class|module|def) ", re.MULTILINE)

    def grammar(self) -> object:
        return load_binding("tree_sitter_ruby").language()

    def prepare(self, text: str) -> str:
        if "described_class" in text:
            text = _with_described_classes(text)
        return _VARIABLE.sub("self.", _LEADING_SCOPE.sub(f"{ROOT}::", text))

    def expand(self, node: "Node") -> Iterator[Captures]:
        kind, name = node.type, node.child_by_field_name("name")
        if kind == "call":
            yield from _call(node)
        elif kind in ("class", "module"):
            yield _container(node, node.child_by_field_name("superclass"))
        elif kind in ("method", "singleton_method"):
            yield from _method(node)
        elif kind == "alias":
            yield make_captures({"definition.function": node, "name": name})
        elif kind in ("assignment", "operator_assignment"):
            yield from _assignment(node)
        else:
            names = (child.child_by_field_name("name") or child for child in node.named_children)
            yield from ({"local": [name]} for name in names if name.type == "identifier")

    def read_imports(self, node: "Node", captures: Captures) -> Iterator[Import]:
        argument = text_of(node)
        parts = _PATH_PART.findall(argument)
        if any(word and word not in _PATH_WORDS for _, _, word in parts):
            return
        strings = (
            re.sub(r"^#\{(__dir__|File\.dirname\(__FILE__\))\}", ".", double_quoted + single_quoted)
            for double_quoted, single_quoted, _ in parts
        )
        spec = "/".join(filter(None, strings))
        if not spec or "#{" in spec:
            return
        if "__FILE__" in argument and "dirname" not in argument:  # expand_path("../x", __FILE__) starts at the file
            spec = paths.join("file", spec)
        is_relative = (
            text_of(captures["loader"][0]) == "require_relative" or "__dir__" in argument or "__FILE__" in argument
        )
        yield Import(spec, "", "", line_of(node), RELATIVE if is_relative else "")

    def refine(self, facts: Facts, root: "Node", text: str) -> Facts:
        if repaired := extract_with_blocks_closed(self, root, text, _CLOSERS):
            return repaired
        definitions: dict[tuple[str, int], Definition] = {}
        for entry in _normalize(facts.definitions):
            # An attribute and its instance variable are one field.
            known = definitions.setdefault(key := (entry.qualname, 0 if entry.kind == "field" else entry.line), entry)
            definitions[key] = known._replace(type=known.type or entry.type)
        return facts._replace(definitions=list(definitions.values()))


def _with_described_classes(text: str) -> str:
    """Replaces RSpec's `described_class` with the constant of the latest `describe`."""
    described = "described_class"

    def replacement(match: re.Match[str]) -> str:
        nonlocal described
        described = match[1] or described
        return match[0] if match[1] else described

    return _DESCRIBED.sub(replacement, text)


def _container(node: "Node", base: "Node | None") -> Captures:
    name = node.child_by_field_name("name")
    if name is None:
        return {}
    scope = name.child_by_field_name("scope")
    kind = "class" if node.type == "class" else "trait"
    return make_captures(
        {f"definition.{kind}": node, "name": name.child_by_field_name("name") or name, "receiver": scope, "base": base}
    )


def _method(node: "Node") -> Iterator[Captures]:
    name, owner, body = (node.child_by_field_name(field) for field in ("name", "object", "body"))
    if name is None:
        return
    yield make_captures(
        {
            "definition.function": node,
            "name": name,
            "receiver": owner if owner and owner.type == "constant" else None,
            "signature": node.child_by_field_name("parameters"),
            "type": _result_name(body) if text_of(name) != "initialize" else None,
        }
    )


def _assignment(node: "Node") -> Iterator[Captures]:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if left is None:
        return
    if left.type == "identifier":
        yield make_captures({"local": left, "type": _value_name(right)})
    elif left.type == "call":
        receiver, name = left.child_by_field_name("receiver"), left.child_by_field_name("method")
        if receiver and name and receiver.type == "self":
            yield make_captures({"field": name, "receiver": receiver, "type": _value_name(right)})
    elif left.type in _CONSTANTS:
        captures = {"name": left.child_by_field_name("name") or left, "receiver": left.child_by_field_name("scope")}
        if right and right.type == "call" and _CLASS_MAKERS.match(text_of(right)):
            arguments = right.child_by_field_name("arguments")
            bases = [base for base in (arguments.named_children if arguments else ()) if base.type in _CONSTANTS]
            yield make_captures({**captures, "definition.class": node}, base=bases)
        else:
            yield make_captures({**captures, "definition.constant": node, "type": _value_name(right)})


def _result_name(body: "Node | None") -> "Node | None":
    """The name that gives a method or block its result type, taken from its last statement."""
    if body and body.type in ("body_statement", "block_body") and body.named_child_count:
        body = body.named_children[-1]
    if body and body.type in ("assignment", "operator_assignment"):
        body = body.child_by_field_name("right")
    return _value_name(body)


def _value_name(value: "Node | None") -> "Node | None":
    """The last name of a value, such as the method of a call.

    Arguments need no brackets, so the text's end would not do.
    """
    if value and value.type == "call":
        return value.child_by_field_name("method")
    return value if value and value.type in (*_CONSTANTS, "identifier", "self") else None


def _call(node: "Node") -> Iterator[Captures]:
    """Captures what a call loads, defines or mixes in."""
    method, argument_list = node.child_by_field_name("method"), node.child_by_field_name("arguments")
    if method is None or argument_list is None or not (arguments := argument_list.named_children):
        return
    name = text_of(method)
    if name in _LOADERS:
        yield {"import": [arguments[-1]], "loader": [method]}
    elif name in _ATTRIBUTES:
        yield from (
            {"definition.field": [symbol], "name": [symbol]} for symbol in arguments if symbol.type == "simple_symbol"
        )
    elif (name in _METHOD_DEFINERS or _is_model_scope(name, arguments)) and arguments[0].type == "simple_symbol":
        block = node.child_by_field_name("block")
        result = _result_name(block.child_by_field_name("body") if block else None)
        yield make_captures({"definition.function": node, "name": arguments[0], "type": result})
    elif name in _MIXINS:
        enclosing = node.parent
        while enclosing and enclosing.type not in ("class", "module", "method", "singleton_method"):
            enclosing = enclosing.parent
        if enclosing and enclosing.type in ("class", "module"):
            yield from (_container(enclosing, base) for base in arguments if base.type in _CONSTANTS)


def _is_model_scope(method: str, arguments: list["Node"]) -> bool:
    """Whether a call is Active Record's `scope :name, -> { ... }`, and not that of a routes file."""
    return method == "scope" and len(arguments) > 1 and text_of(arguments[1]).startswith(("->", "lambda"))


def _normalize(definitions: list[Definition]) -> Iterator[Definition]:
    """Adds the modules that a name like `A::B` implies, and strips the colon from names defined by a symbol."""
    known = {entry.qualname for entry in definitions}
    for entry in definitions:
        container = container_of(entry.qualname)
        while entry.kind in ("class", "trait") and container and container not in known:  # the A of `class A::B`
            known.add(container)
            yield entry._replace(qualname=container, kind="extension", bases=())
            container = container_of(container)
        yield entry._replace(qualname=entry.qualname.replace(":", ""))


def syntax(suffix: str) -> Syntax:
    return RubySyntax()
