"""The members of a type in Java, Kotlin and C#: its own, its other parts', and its bases'."""

from collections.abc import Iterable
from itertools import groupby

from foreknow.graph.languages.shared.notes import OR, trait_key
from foreknow.graph.parse.facts import CONTAINERS, Chain, Import, container_of, simple_name
from foreknow.graph.resolve.resolver import Resolver, unique
from foreknow.graph.resolve.workspace import Target, Targets

# Before a context: the head of that type, where its own members are not yet in scope.
HEAD = ":"


class MemberResolver(Resolver):
    """A type of a library is the target ("", its simple name), which is all that an extension needs of it."""

    def parts(self, target: Target) -> Targets:
        """Every declaration of a type."""
        return (target,)

    def spellings(self, owner: Target, name: str) -> Iterable[str]:
        """The names under which `owner` may define what this language calls `name`."""
        return (name,)

    def held_by(self, path: str, context: str, chain: Chain) -> Targets | None:
        """The types of an expression's value, or None if they are not known."""
        raise NotImplementedError

    def kind(self, target: Target) -> str:
        definition = self.ws.definition(*target) if target[0] else None
        return definition.kind if definition else ""

    def traits(self, target: Target, name: str) -> list[Import]:
        return self.ws.bindings(target[0], trait_key(target[1], name))

    def member(self, owner: Target, name: str) -> Targets:
        return self.ws.remember((self, "member", owner, name), lambda: self._member(owner, name), ())

    def constructors(self, targets: Targets) -> Targets:
        return tuple(
            found
            for path, qualname in targets
            for name in (simple_name(qualname), "constructor")
            if self.kind(found := (path, f"{qualname}.{name}")) == "constructor"
        )

    def bases(self, target: Target) -> Targets:
        return tuple(base for base in self._home(target).all_bases(target) if base[0])

    def overridden(self, path: str, qualname: str) -> Targets:
        if "." not in qualname or self.kind((path, qualname)) not in ("method", "function", "field"):
            return ()
        bases = unique(base for part in self.parts((path, container_of(qualname))) for base in self.bases(part))
        return self.members(bases, simple_name(qualname))

    def all_bases(self, target: Target) -> Targets:
        """With those of libraries."""

        def look() -> Targets:
            own = self.ws.definition(*target)
            held = (self.held_by(target[0], HEAD + target[1], chain) for chain in (own.bases if own else ()))
            return unique(base for bases in held for base in bases or () if base != target)

        return self.ws.remember(("all bases", target), look, ())

    def ancestry(self, target: Target) -> list[Targets]:
        """A type's parts, then its bases, then theirs."""

        def look() -> list[Targets]:
            levels: list[Targets] = []
            seen: set[Target] = set()
            level = self._home(target).parts(target)
            while level:
                levels.append(level)
                seen.update(level)
                bases = (base for one in level if one[0] for base in self._home(one).all_bases(one))
                level = unique(base for base in bases if base not in seen)
            return levels

        return self.ws.remember(("ancestry", target), look, [(target,)]) if target[0] else [(target,)]

    def types_of(self, targets: Targets) -> Targets | None:
        """The types whose members follow these definitions in a chain."""
        held = [self._home(target).type_of(target) if target[0] and target[1] else (target,) for target in targets]
        return unique(target for types in held for target in types or ()) or None

    def type_of(self, target: Target) -> Targets | None:
        return self.ws.remember(("types", target), lambda: self._type_of(target), None)

    def _type_of(self, target: Target) -> Targets | None:
        path, qualname = target
        own = self.ws.definition(path, qualname)
        if own is None or own.kind in CONTAINERS:
            return (target,)
        container = container_of(qualname)
        if not own.type:
            is_of_container = own.kind == "companion" or self.kind((path, container)) == "enum"
            return ((path, container),) if is_of_container and own.kind != "method" else None
        chains = (tuple(chain) for is_mark, chain in groupby(own.type, OR.__eq__) if not is_mark)
        return unique(one for chain in chains for one in self.held_by(path, qualname, chain) or ()) or None

    def _member(self, owner: Target, name: str) -> Targets:
        for level in self.ancestry(owner):
            found = tuple(
                target
                for one in level
                for spelling in (self.spellings(one, name) if one[0] else ())
                if self.kind(target := (one[0], f"{one[1]}.{spelling}".lstrip("."))) not in ("", "constructor")
            )
            if found:
                return found
        return ()

    def _home(self, target: Target) -> "MemberResolver":
        """Java and Kotlin each resolve the names in their own files."""
        resolver = self.ws.resolver(target[0])
        return resolver if isinstance(resolver, MemberResolver) else self
