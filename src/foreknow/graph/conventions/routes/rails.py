"""Rails's `config/routes.rb`: resources, namespaces, scopes, and verbs with `controller#action`."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from foreknow.base.named_tuple import NamedTuple
from foreknow.base.redact.literals import without_random_parts
from foreknow.graph.conventions.routes import resources
from foreknow.graph.conventions.routes.declared import ACTION, LISTED, Declared, declare
from foreknow.graph.conventions.routes.patterns import VERBS, spellings
from foreknow.graph.conventions.shared.controllers import action_targets
from foreknow.graph.conventions.shared.inflection import plural, singular
from foreknow.graph.languages.ruby.syntax import RubySyntax
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.parse.source import Source
from foreknow.graph.parse.syntax import text_of
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

if TYPE_CHECKING:
    from tree_sitter import Node


class _Scope(NamedTuple):
    """What the blocks around a statement say. Each name ends in `_`, and the module in `/`."""

    path: str = ""
    module: str = ""
    name: str = ""
    controller: str = ""
    member: tuple[str, str] = ("", "")  # inside a resource: the path and the name of one item
    collection: tuple[str, str] = ("", "")
    is_name_last: bool = False  # as in `preview_post`, and not `post_preview`


def scan(source: Source) -> None:
    if "routes.draw" in source.text:
        tree, _ = RubySyntax().parse(source.text.encode("utf-8", "replace"))
        _Reader(source).read(tree.root_node, _Scope())
        source.claimed += [(start, start + 300) for start in range(0, len(source.text), 300)]


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    return edges_to("route", action_targets(ws, path, *reference.parts), reference)


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", source.text))]

    def read(self, node: "Node", scope: _Scope) -> None:
        for child in node.named_children:
            if child.type == "call":
                self._read_call(child, scope)
            else:
                self.read(child, scope)

    def _read_call(self, call: "Node", scope: _Scope) -> None:
        method, block = text_of(call.child_by_field_name("method")), call.child_by_field_name("block")
        values, options = _arguments(call)
        position = self._line_starts[call.start_point[0]]
        inner = scope
        if method in ("resources", "resource"):
            for name in values:
                inner = self._resource(position, scope, name, options, method == "resources")
        elif method in (*VERBS, "match", "root"):
            self._verb(position, scope, method, values, options)
        elif method in ("member", "collection"):
            inner = _on(scope, method)
        elif method == "controller" and values:
            inner = scope._replace(controller=scope.module + values[0])
        elif method in ("namespace", "scope"):
            given = values[0] if values else ""
            implied = given if method == "namespace" else ""
            module, name = options.get("module", implied), options.get("as", implied)
            inner = scope._replace(
                path=f"{scope.path}/{options.get('path', given)}",
                module=scope.module + (f"{module}/" if module else ""),
                name=scope.name + (f"{name}_" if name else ""),
                controller=options.get("controller", scope.controller),
            )
        if block:
            self.read(block, inner)

    def _resource(self, position: int, scope: _Scope, word: str, options: dict[str, str], is_many: bool) -> _Scope:
        """Declares a resource's routes, and returns the scope of its block."""
        module = scope.module + (f"{options['module']}/" if "module" in options else "")
        controller = module + options.get("controller", word if is_many else plural(word))
        base, name = f"{scope.path}/{options.get('path', word)}", options.get("as", word)
        member = (f"{base}/:id", scope.name + singular(name)) if is_many else (base, scope.name + name)
        collection = base, scope.name + name
        for action, methods, is_member, tail in resources.ACTIONS:
            is_chosen = (
                action in options.get("only", action).split() and action not in options.get("except", "").split()
            )
            if is_chosen and (is_many or action != "index"):
                path, route_name = member if is_member else collection
                route_name = f"{tail}_{member[1]}" if tail else route_name
                self._declare(position, f"{path}/{tail}", methods, route_name, controller, action)
        return _Scope(member[0], scope.module, f"{member[1]}_", controller, member, collection)

    def _verb(self, position: int, scope: _Scope, verb: str, values: list[str], options: dict[str, str]) -> None:
        scope = _on(scope, options["on"]) if "on" in options else scope
        written = "" if verb == "root" else values[0] if values else next(iter(options), "")
        target = options.get("to") or (values[0] if verb == "root" and values else options.get(written, ""))
        controller, _, action = target.rpartition("#")
        controller = controller or options.get("controller", "")
        if not (controller or scope.controller):  # `get "photos/search"`
            controller = written.strip("/").rpartition("/")[0]
        action = options.get("action") or action or written.strip("/").rpartition("/")[2]
        word = re.sub(r"[/-]", "_", written.strip("/")) if re.fullmatch(r"[\w/-]+", written) else ""
        word = options.get("as") or ("root" if verb == "root" else word)
        name = "" if not word else f"{word}_{scope.name[:-1]}" if scope.is_name_last else scope.name + word
        methods = {"root": "get", "match": options.get("via", "").replace("all", "")}.get(verb, verb).upper()
        controller = scope.module + controller if controller else scope.controller
        self._declare(position, f"{scope.path}/{written}", methods, name, controller, action.replace("-", "_"))

    def _declare(self, position: int, written: str, methods: str, name: str, controller: str, action: str) -> None:
        name, action = without_random_parts(name, ""), without_random_parts(action, "")
        is_known = re.fullmatch(r"[\w/]+#\w+", f"{controller}#{action}")
        handlers = ((ACTION, controller, action),) if is_known else ()
        for segments in spellings(without_random_parts(written, ":part").replace("(.:format)", "")):
            declare(self._source, position, Declared(LISTED, (), segments, methods, name, handlers))
        if is_known:
            self._source.refer("routes.rails", position, controller, action)


def _on(scope: _Scope, where: str) -> _Scope:
    path, name = scope.member if where == "member" else scope.collection
    return scope._replace(path=path, name=f"{name}_", is_name_last=True)


def _arguments(call: "Node") -> tuple[list[str], dict[str, str]]:
    """The plain arguments of a call, and its options. A list's items are joined by spaces."""
    values, options = [], {}
    arguments = call.child_by_field_name("arguments")
    for argument in arguments.named_children if arguments else ():
        if argument.type == "pair":
            key = _value(argument.child_by_field_name("key")) or text_of(argument.child_by_field_name("key"))
            options[key] = _value(argument.child_by_field_name("value"))
        elif value := _value(argument):
            values.append(value)
    return values, options


def _value(node: "Node | None") -> str:
    if node is not None and node.type.endswith("array"):
        return " ".join(text_of(item).strip(":'\"") for item in node.named_children)
    if node is not None and node.type == "simple_symbol":
        return text_of(node)[1:]
    return re.sub(r"#\{[^}]*\}", ":part", text_of(node)[1:-1]) if node is not None and node.type == "string" else ""
