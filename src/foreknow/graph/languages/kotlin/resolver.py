"""Resolves Kotlin's extensions, and Java's getters and setters as properties. `shared.jvm` resolves imports."""

from collections.abc import Iterator

from foreknow.graph.languages.shared import jvm
from foreknow.graph.languages.shared.members import HEADER
from foreknow.graph.languages.shared.notes import EXTENDS
from foreknow.graph.parse.facts import CONTAINERS, container_of
from foreknow.graph.resolve.resolver import unique
from foreknow.graph.resolve.workspace import Target, Targets


class KotlinResolver(jvm.JvmResolver):
    returns_receiver = frozenset({"apply", "also", "takeIf", "takeUnless", "copy"})

    def this_types(self, path: str, qualname: str) -> Targets:
        """The types of `this`. In an extension, whose qualified name includes its receiver, that is the receiver."""
        container = qualname
        while container and not self.ws.definition(path, container):
            container = container_of(container)
        if container == qualname:
            return ((path, qualname),)
        receiver = tuple(qualname.removeprefix(container).strip(".").split("."))
        return self.ws.remember(
            ("this", path, qualname), lambda: self.expression_types(path, container, receiver) or (), ()
        )

    def in_scope(self, path: str, context: str, name: str) -> Targets:
        # The receiver of a bare call may be that of any lambda around it.
        return super().in_scope(path, context, name) or self.extensions(path, context.removeprefix(HEADER), name)

    def extensions(self, path: str, context: str, name: str) -> Targets:
        named = self.extensions_named(name)
        found = [target for target in named if self._is_member_of(path, context, target)]
        found += [target for entry in self.ws.bindings(path, name) for target in self.locate_cached(path, entry)]
        if named:
            packages = (self.ws.package(path), *(entry.spec for entry in self.ws.bindings(path, "*")))
            found += [target for package in packages for target in self.extensions_in(path, package, name)]
        return unique(target for target in found if self.tags(target, EXTENDS))

    def spellings(self, owner: Target, name: str) -> Iterator[str]:
        yield name
        if owner[0].endswith(".java"):
            capital = name[0].upper() + name[1:]
            yield from (f"get{capital}", f"set{capital}")

    def stays_in_library(self, head: str, name: str) -> bool:
        """True only for a package or a type, since a call with a trailing lambda looks like a property read."""
        return name[0].isupper() or head[0].islower()

    def _is_member_of(self, path: str, context: str, extension: Target) -> bool:
        """Whether an extension is declared in a class around `context`, or in a base of one."""
        declaring_class = self.declaring_class(extension)
        while declaring_class and context:
            is_type = self.kind((path, context)) in CONTAINERS
            if is_type and any((extension[0], declaring_class) in level for level in self.hierarchy((path, context))):
                return True
            context = container_of(context)
        return False


RESOLVER = KotlinResolver
