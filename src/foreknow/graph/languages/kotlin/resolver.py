"""Kotlin: extensions, companions and Java's getters as properties. `jvm` resolves packages and imports."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.graph.languages.kotlin import source
from foreknow.graph.languages.shared import jvm
from foreknow.graph.languages.shared.members import HEAD
from foreknow.graph.languages.shared.notes import NOTE, NotingSyntax, dotted, trait
from foreknow.graph.languages.shared.typed import EXTENDS
from foreknow.graph.parse.facts import CONTAINERS, Definition, Facts, Import, container_of
from foreknow.graph.parse.syntax import Captures, Syntax, binding, line_of, text_of
from foreknow.graph.resolve.resolver import unique
from foreknow.graph.resolve.workspace import Target, Targets

if TYPE_CHECKING:
    from tree_sitter import Node

_PRIVATE = re.compile(r"(?:@\S+ |[a-z]+ )*private (?:[a-z]+ )*?(?:fun|val|var|class|interface|object|typealias) ")
_FACADE = re.compile(r'^@file:\s*(?:kotlin\.jvm\.)?JvmName\(\s*"(\w+)"', re.MULTILINE)


class KotlinSyntax(NotingSyntax):
    queries = ("kotlin/kotlin.scm",)
    accessors = ("::", ".")
    wrappers = frozenset({"Any"})  # a smart cast usually follows
    unknowns = frozenset({"it", "field"})

    def grammar(self) -> object:
        return binding("tree_sitter_kotlin").language()

    def rewritten(self, text: str) -> str:
        return source.readable(text)

    def second_try(self, text: str) -> tuple[str, bool]:
        return source.repaired(self.rewritten(text), self.parses)

    def read_directive(self, node: "Node") -> Iterator[Import]:
        parts = {child.type: child for child in node.children}
        name, alias = dotted(text_of(parts.get("qualified_identifier"))), dotted(text_of(parts.get("identifier")))
        return jvm.directive(name, "*" in parts, alias, line_of(node))

    def expand(self, node: "Node") -> Iterator[Captures]:
        """In `cart.apply { add() }`, a call or an assignment may be to a member of the cart, or to a name in scope."""
        receiver = _receiver_of(node)
        if receiver is None or not node.named_children:
            return
        body = node.named_children[-1]
        for statement in body.named_children:
            name = statement.child(0) if statement.type in ("call_expression", "assignment") else None
            if name is not None and name.type == "identifier" and text_of(name)[:1].islower():
                yield {"member": [name], "object": [receiver], "import": body.children[:1], NOTE + "named": [name]}

    def completed(self, facts: Facts, root: "Node", text: str) -> Facts:
        generic = {"Any", *(entry.name for entry in facts.imports if entry.kind == NOTE + "generic")}
        lines = text.split("\n")
        definitions, traits = list(facts.definitions), []
        hidden: dict[str, bool] = {}
        around: list[Definition] = []
        for entry in facts.definitions:
            while around and not (around[-1].end >= entry.end and entry.qualname.startswith(around[-1].qualname + ".")):
                around.pop()
            holder = around[-1].qualname if around else ""
            if receiver := container_of(entry.qualname).removeprefix(holder).strip("."):
                receiver = "" if receiver in generic else receiver
                traits += [trait(entry.qualname, EXTENDS, receiver), trait(entry.qualname, "holder", holder)]
            if not holder:  # one public overload makes the name public
                is_private = any(map(_PRIVATE.match, lines[entry.line - 1 : entry.end]))
                hidden[entry.qualname] = hidden.get(entry.qualname, True) and is_private
            around.append(entry)
        traits += [trait(qualname, "private") for qualname, is_private in hidden.items() if is_private]
        if facade := _FACADE.search(text):
            line = text.count("\n", 0, facade.start()) + 1
            definitions.append(Definition(facade[1], "facade", line, line, (), (), ""))
        whole = Facts(dotted(facts.package), definitions, facts.imports + traits, facts.references, facts.broken)
        return super().completed(whole, root, text)


def _receiver_of(block: "Node") -> "Node | None":
    """What `this` is in a trailing lambda, for the standard library's scope functions."""
    callee = block.parent.named_children[0] if block.parent else block
    parts = callee.named_children
    if len(parts) != 2:
        return None
    if callee.type == "navigation_expression":
        return parts[0] if text_of(parts[1]) in ("apply", "run") else None
    return parts[1].named_child(0) if text_of(parts[0]) == "with" and parts[1].named_child_count == 1 else None


class KotlinResolver(jvm.JvmResolver):
    returns_receiver = frozenset({"apply", "also", "takeIf", "takeUnless", "copy"})

    def selves(self, path: str, qualname: str) -> Targets:
        """In an extension, which is named after its receiver, `this` is that receiver."""
        holder = qualname
        while holder and not self.ws.definition(path, holder):
            holder = container_of(holder)
        if holder == qualname:
            return ((path, qualname),)
        receiver = tuple(qualname.removeprefix(holder).strip(".").split("."))
        return self.ws.remember(("this", path, qualname), lambda: self.held_by(path, holder, receiver) or (), ())

    def in_scope(self, path: str, context: str, name: str) -> Targets:
        # The receiver of a bare call may be that of any lambda around it.
        return super().in_scope(path, context, name) or self.extensions(path, context.removeprefix(HEAD), name)

    def extensions(self, path: str, context: str, name: str) -> Targets:
        named = self.extensions_named(name)
        found = [target for target in named if self._is_member_of(path, context, target)]
        found += [target for entry in self.ws.bindings(path, name) for target in self.located(path, entry)]
        if named:
            packages = (self.ws.package(path), *(entry.spec for entry in self.ws.bindings(path, "*")))
            found += [target for package in packages for target in self.extensions_in(path, package, name)]
        return unique(target for target in found if self.traits(target, EXTENDS))

    def spellings(self, owner: Target, name: str) -> Iterator[str]:
        yield name
        if owner[0].endswith(".java"):
            capital = name[0].upper() + name[1:]
            yield from (f"get{capital}", f"set{capital}")

    def stays_in_library(self, head: str, name: str) -> bool:
        """A call with a trailing lambda has no brackets, so only a package or a type is sure to."""
        return name[0].isupper() or head[0].islower()

    def _is_member_of(self, path: str, context: str, extension: Target) -> bool:
        holder = self.holder(extension)
        while holder and context:
            is_type = self.kind((path, context)) in CONTAINERS
            if is_type and any((extension[0], holder) in level for level in self.ancestry((path, context))):
                return True
            context = container_of(context)
        return False


def syntax(suffix: str) -> Syntax:
    return KotlinSyntax()


RESOLVER = KotlinResolver
