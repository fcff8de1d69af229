"""Follows a chain through declared types, with overloads, constructors and extensions: Java, Kotlin and C#."""

from collections.abc import Iterable

from foreknow.graph.languages.shared import builds
from foreknow.graph.languages.shared.members import HEAD, MemberResolver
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
from foreknow.graph.resolve.resolver import Step, unique
from foreknow.graph.resolve.workspace import Target, Targets


class TypedResolver(MemberResolver):
    suffixes: tuple[str, ...] = ()  # of the files whose declarations this language sees
    returns_receiver: frozenset[str] = frozenset()  # functions of the standard library that hand their receiver back

    # What a language says for itself.

    def visible(self, path: str, context: str, name: str) -> Targets:
        """What a simple name means outside all types."""
        raise NotImplementedError

    def qualified(self, path: str, context: str, chain: Chain) -> tuple[int, Targets]:
        """For a chain that starts with a namespace: the index of the first name in it, and what that is."""
        raise NotImplementedError

    def extensions(self, path: str, context: str, name: str) -> Targets:
        """The extensions of that name that are in scope."""
        return ()

    def opened(self, entry: Import) -> list[str]:
        """The namespaces that an import of a whole one may mean."""
        return [entry.spec] if entry.name == "*" else []

    def namespaces_of(self, target: Target) -> Iterable[str]:
        """Of a definition, or of a whole file."""
        return (self.ws.package(target[0]),)

    def stays_in_library(self, head: str, name: str) -> bool:
        """Whether a member of a library's that is not called holds something of that library too."""
        return True

    # What they share.

    def steps(self, path: str, context: str, chain: Chain) -> list[Step]:
        return self._walk(path, context, chain)[0]

    def held_by(self, path: str, context: str, chain: Chain) -> Targets | None:
        return self._walk(path, context, chain)[1]

    def opened_files(self, path: str, entry: Import, used: set[str]) -> Iterable[str]:
        """Where nothing of a namespace is seen in use, any of its files may be what the import is for."""
        opened = self.opened(entry)
        if found := [file for file in used if opened and any(map(opened.__contains__, self.namespaces_of((file, ""))))]:
            return sorted(found)
        files = [file for namespace in opened for file in self.ws.in_package(namespace) if file.endswith(self.suffixes)]
        return builds.within_reach(self.ws, path, files)

    def extensions_named(self, name: str) -> Targets:
        def look() -> Targets:
            named = (target for target in self.ws.named(name) if target[0].endswith(self.suffixes))
            return tuple(one for one in named if not one[0].endswith(".java") and self.traits(one, EXTENDS))

        return self.ws.remember((self.suffixes, "extensions", name), look, ())

    def declared_in(self, namespace: str, name: str) -> Targets:
        """The top-level definitions of a name in a namespace, in every build module."""

        def by_namespace() -> dict[str, Targets]:
            found: dict[str, Targets] = {}
            for target in self.ws.named(name):
                if target[1] == name and target[0].endswith(self.suffixes):
                    for home in self.namespaces_of(target):
                        found[home] = (*found.get(home, ()), target)
            return found

        declared: dict[str, Targets] = self.ws.remember((self.suffixes, "declared", name), by_namespace, {})
        return declared.get(namespace, ())

    def nested(self, found: Targets, names: Iterable[str]) -> Targets:
        for name in names:
            found = self.members(self.types_of(found) or (), name)
        return found

    def first(self, path: str, context: str, name: str) -> Targets:
        if name[0] == HERE:
            return self.selves(path, name[1:])
        if name[0] == SUPER:
            return unique(base for part in self.parts((path, name[1:])) for base in self.all_bases(part))
        return self.ws.remember(("first", path, context, name), lambda: self.in_scope(path, context, name), ())

    def selves(self, path: str, qualname: str) -> Targets:
        """What `this` is inside a definition."""
        return ((path, qualname),)

    def in_scope(self, path: str, context: str, name: str) -> Targets:
        around = container_of(context[1:]) if context.startswith(HEAD) else context
        while around:
            if self.kind((path, around)) in (*CONTAINERS, ""):
                found = self.members(self.selves(path, around), name)
                # In `Color Color`, the type is not the property.
                if found := tuple(one for one in found if one != (path, context) or self.kind(one) in CONTAINERS):
                    return found
            around = container_of(around)
        return self.visible(path, context.removeprefix(HEAD), name)

    def start(self, path: str, context: str, chain: Chain) -> tuple[int, Targets]:
        """The first name of a chain that is a definition: its index, and what it refers to."""
        found = self.first(path, context, chain[0])
        if found or chain[0][0] in (HERE, SUPER):
            return 0, found
        names = chain[: chain.index(CALL)] if CALL in chain else chain
        return self.qualified(path, context.removeprefix(HEAD), names)

    def _walk(self, path: str, context: str, chain: Chain) -> tuple[list[Step], Targets | None]:
        steps: list[Step] = []
        begin, found = (0, ()) if chain[0] == UNKNOWN else self.start(path, context, chain)
        held: Targets | None = None
        is_guess = False
        for at in range(begin, len(chain)):
            name, called = chain[at], chain[at + 1 : at + 2] == (CALL,)
            if name in (CALL, UNKNOWN):
                continue
            if at > begin:
                if name in ("this", "super") and held:  # `Outer.this`
                    continue
                found, is_guess = self._next(path, context, held, name)
                if not found and name in self.returns_receiver:
                    continue
                steps += [Step(name, called, ())] if is_guess else []
            if not found:
                # A library's function may return anything, but its constructor makes an object of its own.
                if at == begin:
                    is_library = name[0].isupper() or not called
                else:
                    is_library = bool(held) and not (called or is_guess) and self.stays_in_library(chain[0], name)
                held = (("", name),) if is_library else None
                continue
            ours = tuple(target for target in found if target[0] and target[1])
            built = self.constructors(ours) if called else ()
            if shown := built if name[0] in (HERE, SUPER) else ours + built:
                # Type arguments or a trailing lambda may stand between a function and its brackets.
                steps.append(Step(name, called or self.kind(shown[0]) in CALLABLES, shown))
            held = self.types_of(found)
        return steps, held

    def _next(self, path: str, context: str, held: Targets | None, name: str) -> tuple[Targets, bool]:
        """A member of the receiver, and whether one that is not found may still be this repository's."""
        if found := self.members(held or (), name):
            return found, False
        if held is None:
            return (), True
        family = {one for target in held for level in self.ancestry(target) for one in level}
        offered = self.extensions(path, context.removeprefix(HEAD), name)
        fits = [(target, self._receives(target)) for target in offered]
        found = tuple(target for target, types in fits if types is None or not family.isdisjoint(types))
        if found:
            return found, False
        # How the types of libraries derive from one another is not known.
        if any(not file for file, _ in family):
            return (), any(not file for _, types in fits for file, _ in types or ())
        return (), True

    def _receives(self, extension: Target) -> Targets | None:
        """The types that an extension is for, or None for all."""
        types: list[Target] = []
        for entry in self.traits(extension, EXTENDS):
            if not entry.name:
                return None
            chain = tuple(entry.name.split("."))
            types += self.held_by(extension[0], HEAD + extension[1], chain) or [("", simple_name(entry.name))]
        return tuple(types)
