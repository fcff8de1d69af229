"""For languages in which any file may define any qualified name, so that no import says where one is."""

from foreknow.graph.parse.facts import HERE, container_of, simple_name
from foreknow.graph.resolve.resolver import Resolver
from foreknow.graph.resolve.workspace import Target, Targets


class GlobalNames(Resolver):
    def _defined(self, qualname: str) -> Targets:
        """Every definition of a qualified name in this language, whoever can see it."""

        def look() -> Targets:
            named = self.ws.named(simple_name(qualname))
            return tuple(found for found in named if found[1] == qualname and self.ws.resolver(found[0]) is self)

        return self.ws.remember((self, qualname), look, ())

    def _with_receiver(self, owner: Target, members: Targets) -> Targets:
        """An inherited method that returns its own object gives back the subclass, not the class that defines it."""
        for path, qualname in members:
            definition, home = self.ws.definition(path, qualname), container_of(qualname)
            if definition and definition.type == (HERE + home,) and home != owner[1]:
                return (*members, owner)
        return members

    def _kind(self, target: Target) -> str:
        definition = self.ws.definition(*target)
        return definition.kind if definition else ""
