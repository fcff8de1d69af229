"""Member lookup for Java, Kotlin and C#: in a type, in its other partial declarations, and in its bases."""

from collections.abc import Iterable
from itertools import groupby

from foreknow.graph.languages.shared.notes import OVERLOAD_SEPARATOR, tag_key
from foreknow.graph.parse.facts import CONTAINERS, Chain, Import, container_of, simple_name
from foreknow.graph.resolve.resolver import Resolver, unique
from foreknow.graph.resolve.workspace import Target, Targets

# Prefix of a context: the header of that type, where its own members are not yet in scope.
HEADER = ":"


class MemberResolver(Resolver):
    """Finds the members of types.

    A library's type is the target ("", simple name), which is enough to match extensions.
    """

    def partial_declarations(self, target: Target) -> Targets:
        """Every declaration of a type. Only a partial type in C# has several."""
        return (target,)

    def spellings(self, owner: Target, name: str) -> Iterable[str]:
        """The names under which `owner` may define what this language calls `name`."""
        return (name,)

    def expression_types(self, path: str, context: str, chain: Chain) -> Targets | None:
        """The types of an expression's value, or None if they are not known."""
        raise NotImplementedError

    def kind(self, target: Target) -> str:
        definition = self.ws.definition(*target) if target[0] else None
        return definition.kind if definition else ""

    def tags(self, target: Target, name: str) -> list[Import]:
        """The entries that `notes.tag` stored for a definition under this name."""
        return self.ws.bindings(target[0], tag_key(target[1], name))

    def member(self, owner: Target, name: str) -> Targets:
        return self.ws.remember((self, "member", owner, name), lambda: self._find_member(owner, name), ())

    def constructors(self, targets: Targets) -> Targets:
        return tuple(
            found
            for path, qualname in targets
            for name in (simple_name(qualname), "constructor")
            if self.kind(found := (path, f"{qualname}.{name}")) == "constructor"
        )

    def bases(self, target: Target) -> Targets:
        return tuple(base for base in self._resolver_for(target).all_bases(target) if base[0])

    def overridden(self, path: str, qualname: str) -> Targets:
        if "." not in qualname or self.kind((path, qualname)) not in ("method", "function", "field"):
            return ()
        bases = unique(
            base for part in self.partial_declarations((path, container_of(qualname))) for base in self.bases(part)
        )
        return self.members(bases, simple_name(qualname))

    def all_bases(self, target: Target) -> Targets:
        """The direct bases of a type, including those from libraries."""

        def compute() -> Targets:
            definition = self.ws.definition(*target)
            resolved = (
                self.expression_types(target[0], HEADER + target[1], chain)
                for chain in (definition.bases if definition else ())
            )
            return unique(base for bases in resolved for base in bases or () if base != target)

        return self.ws.remember(("all bases", target), compute, ())

    def hierarchy(self, target: Target) -> list[Targets]:
        """A type's hierarchy by level: its own declarations, then its bases, then theirs."""

        def compute() -> list[Targets]:
            levels: list[Targets] = []
            seen: set[Target] = set()
            level = self._resolver_for(target).partial_declarations(target)
            while level:
                levels.append(level)
                seen.update(level)
                bases = (
                    base
                    for declaration in level
                    if declaration[0]
                    for base in self._resolver_for(declaration).all_bases(declaration)
                )
                level = unique(base for base in bases if base not in seen)
            return levels

        return self.ws.remember(("hierarchy", target), compute, [(target,)]) if target[0] else [(target,)]

    def types_of(self, targets: Targets) -> Targets | None:
        """The types in which to look up the name that follows these definitions in a chain; None if unknown."""
        each_types = [
            self._resolver_for(target).type_of(target) if target[0] and target[1] else (target,) for target in targets
        ]
        return unique(target for types in each_types for target in types or ()) or None

    def type_of(self, target: Target) -> Targets | None:
        return self.ws.remember(("types", target), lambda: self._type_of(target), None)

    def _type_of(self, target: Target) -> Targets | None:
        path, qualname = target
        definition = self.ws.definition(path, qualname)
        if definition is None or definition.kind in CONTAINERS:
            return (target,)
        container = container_of(qualname)
        if not definition.type:
            is_of_container = definition.kind == "companion" or self.kind((path, container)) == "enum"
            return ((path, container),) if is_of_container and definition.kind != "method" else None
        chains = (
            tuple(chain)
            for is_separator, chain in groupby(definition.type, OVERLOAD_SEPARATOR.__eq__)
            if not is_separator
        )
        return unique(held for chain in chains for held in self.expression_types(path, qualname, chain) or ()) or None

    def _find_member(self, owner: Target, name: str) -> Targets:
        for level in self.hierarchy(owner):
            found = tuple(
                target
                for declaration in level
                for spelling in (self.spellings(declaration, name) if declaration[0] else ())
                if self.kind(target := (declaration[0], f"{declaration[1]}.{spelling}".lstrip(".")))
                not in ("", "constructor")
            )
            if found:
                return found
        return ()

    def _resolver_for(self, target: Target) -> "MemberResolver":
        """The resolver of the target's own language: Java and Kotlin each resolve the names in their own files."""
        resolver = self.ws.resolver(target[0])
        return resolver if isinstance(resolver, MemberResolver) else self
