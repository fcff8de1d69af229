"""Resolves chains of names by declared type, with overloads, constructors and extensions: Java, Kotlin and C#."""

from collections.abc import Iterable

from foreknow.graph.languages.shared import builds
from foreknow.graph.languages.shared.members import HEADER, MemberResolver
from foreknow.graph.languages.shared.notes import EXTENDS
from foreknow.graph.parse.facts import (
    CALL,
    CALLABLES,
    CONTAINERS,
    HERE,
    SUPER,
    UNKNOWN,
    Chain,
    Import,
    container_of,
    simple_name,
)
from foreknow.graph.resolve.resolver import ResolvedName, unique
from foreknow.graph.resolve.workspace import Target, Targets


class TypedResolver(MemberResolver):
    """Follows a chain one type at a time. Subclasses supply the language's scope rules."""

    suffixes: tuple[str, ...] = ()  # of the files whose declarations this language can use
    returns_receiver: frozenset[str] = frozenset()  # standard library functions that return their receiver

    # For each language to override.

    def lookup_outside_types(self, path: str, context: str, name: str) -> Targets:
        """The definitions that a simple name refers to, not counting members of the enclosing types."""
        raise NotImplementedError

    def lookup_qualified(self, path: str, context: str, chain: Chain) -> tuple[int, Targets]:
        """For a chain that starts with a namespace: the index of the first name after it, and its definitions."""
        raise NotImplementedError

    def extensions(self, path: str, context: str, name: str) -> Targets:
        """The extensions of that name that are in scope."""
        return ()

    def wildcard_namespaces(self, entry: Import) -> list[str]:
        """The namespaces that a wildcard import may mean; none for any other import."""
        return [entry.spec] if entry.name == "*" else []

    def namespaces_of(self, target: Target) -> Iterable[str]:
        """The namespaces that a definition, or a whole file, is declared in."""
        return (self.ws.package(target[0]),)

    def stays_in_library(self, head: str, name: str) -> bool:
        """Whether reading (not calling) this member of a library's type gives a value of a library's type too."""
        return True

    # Common to the three languages.

    def resolve_chain(self, path: str, context: str, chain: Chain) -> list[ResolvedName]:
        return self._walk(path, context, chain)[0]

    def expression_types(self, path: str, context: str, chain: Chain) -> Targets | None:
        return self._walk(path, context, chain)[1]

    def opened_files(self, path: str, entry: Import, used: set[str]) -> Iterable[str]:
        """The used files of an imported namespace.

        If none is seen in use, all of its files in the nearest build module.
        """
        namespaces = self.wildcard_namespaces(entry)
        if found := [
            file for file in used if namespaces and any(map(namespaces.__contains__, self.namespaces_of((file, ""))))
        ]:
            return sorted(found)
        files = [
            file for namespace in namespaces for file in self.ws.in_package(namespace) if file.endswith(self.suffixes)
        ]
        return builds.nearest_module_files(self.ws, path, files)

    def extensions_named(self, name: str) -> Targets:
        """Every extension with this name, in scope or not."""

        def compute() -> Targets:
            named = (target for target in self.ws.definitions_named(name) if target[0].endswith(self.suffixes))
            return tuple(target for target in named if not target[0].endswith(".java") and self.tags(target, EXTENDS))

        return self.ws.remember((self.suffixes, "extensions", name), compute, ())

    def declared_in(self, namespace: str, name: str) -> Targets:
        """The top-level definitions of a name in a namespace, in every build module."""

        def by_namespace() -> dict[str, Targets]:
            grouped: dict[str, Targets] = {}
            for target in self.ws.definitions_named(name):
                if target[1] == name and target[0].endswith(self.suffixes):
                    for declared_namespace in self.namespaces_of(target):
                        grouped[declared_namespace] = (*grouped.get(declared_namespace, ()), target)
            return grouped

        declared: dict[str, Targets] = self.ws.remember((self.suffixes, "declared", name), by_namespace, {})
        return declared.get(namespace, ())

    def follow_members(self, targets: Targets, names: Iterable[str]) -> Targets:
        """Looks up each name as a member of the one before, starting from `targets`."""
        for name in names:
            targets = self.members(self.types_of(targets) or (), name)
        return targets

    def resolve_first_name(self, path: str, context: str, name: str) -> Targets:
        if name[0] == HERE:
            return self.this_types(path, name[1:])
        if name[0] == SUPER:
            return unique(base for part in self.partial_declarations((path, name[1:])) for base in self.all_bases(part))
        return self.ws.remember(("first", path, context, name), lambda: self.in_scope(path, context, name), ())

    def this_types(self, path: str, qualname: str) -> Targets:
        """The types that `this` refers to inside a definition."""
        return ((path, qualname),)

    def in_scope(self, path: str, context: str, name: str) -> Targets:
        """The definitions that a simple name refers to: members of the enclosing types first, innermost first."""
        scope = container_of(context[1:]) if context.startswith(HEADER) else context
        while scope:
            if self.kind((path, scope)) in (*CONTAINERS, ""):
                found = self.members(self.this_types(path, scope), name)
                # In `Color Color`, the type is not the property.
                if found := tuple(
                    target for target in found if target != (path, context) or self.kind(target) in CONTAINERS
                ):
                    return found
            scope = container_of(scope)
        return self.lookup_outside_types(path, context.removeprefix(HEADER), name)

    def _resolve_start(self, path: str, context: str, chain: Chain) -> tuple[int, Targets]:
        """The index of the first name in a chain that is a definition, and what it refers to."""
        found = self.resolve_first_name(path, context, chain[0])
        if found or chain[0][0] in (HERE, SUPER):
            return 0, found
        names = chain[: chain.index(CALL)] if CALL in chain else chain
        return self.lookup_qualified(path, context.removeprefix(HEADER), names)

    def _walk(self, path: str, context: str, chain: Chain) -> tuple[list[ResolvedName], Targets | None]:
        """The steps of a chain, and the types of its value (None if unknown)."""
        steps: list[ResolvedName] = []
        begin, found = (0, ()) if chain[0] == UNKNOWN else self._resolve_start(path, context, chain)
        receiver: Targets | None = None
        is_guess = False
        for index in range(begin, len(chain)):
            name, called = chain[index], chain[index + 1 : index + 2] == (CALL,)
            if name in (CALL, UNKNOWN):
                continue
            if index > begin:
                if name in ("this", "super") and receiver:  # `Outer.this`
                    continue
                found, is_guess = self._member_or_extension(path, context, receiver, name)
                if not found and name in self.returns_receiver:
                    continue
                steps += [ResolvedName(name, called, ())] if is_guess else []
            if not found:
                # A library's function may return anything, but its constructor makes an object of its own.
                if index == begin:
                    is_library = name[0].isupper() or not called
                else:
                    is_library = bool(receiver) and not (called or is_guess) and self.stays_in_library(chain[0], name)
                receiver = (("", name),) if is_library else None
                continue
            in_repository = tuple(target for target in found if target[0] and target[1])
            constructors = self.constructors(in_repository) if called else ()
            if targets := constructors if name[0] in (HERE, SUPER) else in_repository + constructors:
                # Type arguments or a trailing lambda may stand between a function and its brackets.
                steps.append(ResolvedName(name, called or self.kind(targets[0]) in CALLABLES, targets))
            receiver = self.types_of(found)
        return steps, receiver

    def _member_or_extension(
        self, path: str, context: str, receiver: Targets | None, name: str
    ) -> tuple[Targets, bool]:
        """The receiver's members or extensions of this name, and whether a miss may still be in this repository."""
        if found := self.members(receiver or (), name):
            return found, False
        if receiver is None:
            return (), True
        family = {ancestor for target in receiver for level in self.hierarchy(target) for ancestor in level}
        in_scope = self.extensions(path, context.removeprefix(HEADER), name)
        candidates = [(target, self._receiver_types(target)) for target in in_scope]
        found = tuple(target for target, types in candidates if types is None or not family.isdisjoint(types))
        if found:
            return found, False
        # How the types of libraries derive from one another is not known.
        if any(not file for file, _ in family):
            return (), any(not file for _, types in candidates for file, _ in types or ())
        return (), True

    def _receiver_types(self, extension: Target) -> Targets | None:
        """The types that an extension applies to, or None for all types."""
        types: list[Target] = []
        for entry in self.tags(extension, EXTENDS):
            if not entry.name:
                return None
            chain = tuple(entry.name.split("."))
            resolved = self.expression_types(extension[0], HEADER + extension[1], chain)
            types += resolved or [("", simple_name(entry.name))]
        return tuple(types)
