"""Base resolver for C, PHP, Ruby and Swift, where any file may define any qualified name without an import."""

from foreknow.graph.parse.facts import HERE, container_of, simple_name
from foreknow.graph.resolve.resolver import Resolver
from foreknow.graph.resolve.workspace import Target, Targets


class GlobalNameResolver(Resolver):
    """Finds definitions by searching the whole graph for their qualified name."""

    def _definitions_of(self, qualname: str) -> Targets:
        """Every definition of a qualified name in this language, regardless of visibility."""

        def compute() -> Targets:
            named = self.ws.definitions_named(simple_name(qualname))
            return tuple(target for target in named if target[1] == qualname and self.ws.resolver(target[0]) is self)

        return self.ws.remember((self, qualname), compute, ())

    def _with_receiver(self, owner: Target, members: Targets) -> Targets:
        """Adds `owner` if an inherited member returns its own object: the result is then the subclass, not the base."""
        for path, qualname in members:
            definition, container = self.ws.definition(path, qualname), container_of(qualname)
            if definition and definition.type == (HERE + container,) and container != owner[1]:
                return (*members, owner)
        return members

    def _kind(self, target: Target) -> str:
        definition = self.ws.definition(*target)
        return definition.kind if definition else ""
