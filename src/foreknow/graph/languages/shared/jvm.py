"""Resolves packages and imports for Java and Kotlin, including each language's use of the other's declarations."""

import re
from collections.abc import Iterable, Iterator

from foreknow.graph.languages.shared import builds
from foreknow.graph.languages.shared.notes import EXTENDS
from foreknow.graph.languages.shared.typed import TypedResolver
from foreknow.graph.parse.facts import Chain, Import, container_of
from foreknow.graph.resolve.resolver import unique
from foreknow.graph.resolve.workspace import Target, Targets

KOTLIN = (".kt", ".kts")
_ACCESSOR = re.compile(r"(?:get|set|is)([A-Z])(.*)")


class JvmResolver(TypedResolver):
    """Java's resolver, and the base of Kotlin's."""

    suffixes = (".java", *KOTLIN)

    def locate(self, path: str, entry: Import) -> Targets:
        """The definitions that an import's dotted name refers to. For a member that is not found, its class."""
        names = tuple(entry.spec.split("."))
        index, found = self.lookup_qualified(path, "", names)
        if not found and len(names) == 1 and entry.name != "*":
            return self.top_level_in(path, "", entry.spec)
        extensions = self.extensions_in(path, container_of(entry.spec), names[-1]) if entry.name != "*" else ()
        return unique((*self.follow_members(found, names[index + 1 :]), *extensions))

    def imported_files(self, path: str, entry: Import) -> Iterable[str]:
        found = self.lookup_qualified(path, "", tuple(entry.spec.split(".")))[1] or self.locate_cached(path, entry)
        return (file for file, _ in found)

    def resolve_import(self, path: str, entry: Import) -> Targets:
        return self.locate_cached(path, entry)

    def lookup_outside_types(self, path: str, context: str, name: str) -> Targets:
        entries = self.ws.bindings(path, name)
        found = unique(target for entry in entries for target in self.locate_cached(path, entry))
        if found := tuple(target for target in found if not self.tags(target, EXTENDS)):
            return found
        if self.ws.definition(path, name):
            return ((path, name),)
        if entries:  # a library's import hides the package's own class
            return ()
        if found := self.top_level_in(path, self.ws.package(path), name):
            return found
        for entry in self.ws.bindings(path, "*"):
            owners = self.types_of(self.locate_cached(path, entry))
            if found := self.members(owners, name) if owners else self.top_level_in(path, entry.spec, name):
                return found
        return ()

    def lookup_qualified(self, path: str, context: str, chain: Chain) -> tuple[int, Targets]:
        for index in range(1, len(chain)):
            if found := self.top_level_in(path, ".".join(chain[:index]), chain[index]):
                return index, found
        return 0, ()

    def top_level_in(self, path: str, package: str, name: str) -> Targets:
        """The top-level definitions of a name in a package that `path` can see, from the nearest build module."""
        found = self.declared_in(package, name)
        if not found and name.endswith("Kt"):
            # Java knows the top level of `util.kt` as the class UtilKt.
            stems = dict.fromkeys((name[:-2], name[0].lower() + name[1:-2]))
            files = (file for stem in stems for file in self.ws.paths_named(f"{stem}.kt"))
            found = tuple((file, "") for file in files if self.ws.package(file) == package)
        found = tuple(target for target in found if target[0] == path or not self.tags(target, "private"))
        # In one Kotlin module, several may be right: overloads, or an `expect` and each of its `actual`s.
        return builds.nearest(self.ws, path, found, by_folder=not all(file.endswith(KOTLIN) for file, _ in found))

    def extensions_in(self, path: str, package: str, name: str) -> Targets:
        """The Kotlin extensions with this name in a package, or in an object that is given by its full name."""
        extensions = []
        for target in self.extensions_named(name):
            declared_in = f"{self.ws.package(target[0])}.{self.declaring_class(target)}".strip(".")
            if declared_in == package.removesuffix(".Companion") and (
                target[0] == path or not self.tags(target, "private")
            ):
                extensions.append(target)
        return tuple(extensions)

    def declaring_class(self, extension: Target) -> str:
        """The qualified name of the class in which an extension is declared; empty at the top level."""
        return "".join(entry.name for entry in self.tags(extension, "holder")[:1])

    def type_of(self, target: Target) -> Targets | None:
        return ((target[0], ""),) if self.kind(target) == "facade" else super().type_of(target)

    def member(self, owner: Target, name: str) -> Targets:
        if found := super().member(owner, name):
            return found
        path, qualname = owner
        if not path.endswith(KOTLIN):
            # An accessor that nothing declares was generated from its field, as Lombok does.
            accessor = _ACCESSOR.fullmatch(name)
            fields = super().member(owner, accessor[1].lower() + accessor[2]) if accessor else ()
            return tuple(target for target in fields if self.kind(target) == "field")
        if qualname:
            return (owner,) if name in ("Companion", "INSTANCE") else ()
        # To Java, an extension is a static method of its file.
        named = (target for spelling in self.spellings(owner, name) for target in self.ws.definitions_named(spelling))
        return tuple(target for target in named if target[0] == path and self.tags(target, EXTENDS))

    def spellings(self, owner: Target, name: str) -> Iterator[str]:
        yield name
        if owner[0].endswith(KOTLIN) and (accessor := _ACCESSOR.fullmatch(name)):
            yield accessor[1].lower() + accessor[2]
