"""Resolves C# names: nested namespaces, every kind of using, partial types and extension methods."""

from collections.abc import Iterable

from foreknow.graph.languages.csharp import msbuild
from foreknow.graph.languages.csharp.syntax import ATTRIBUTE, EVERYWHERE, GLOBAL_USING, STATIC, USING
from foreknow.graph.languages.shared import builds
from foreknow.graph.languages.shared.members import HEADER
from foreknow.graph.languages.shared.typed import TypedResolver
from foreknow.graph.parse.facts import CALL, CONTAINERS, Chain, Import, container_of
from foreknow.graph.resolve.resolver import ResolvedName, unique
from foreknow.graph.resolve.workspace import Target, Targets

# Members of a library's generic types that return the type argument, which may be a type of this repository.
_UNWRAPPING_MEMBERS = frozenset({"Value", "Key", "Result", "Current", "Object"})


class CSharpResolver(TypedResolver):
    suffixes = (".cs",)

    def locate(self, path: str, entry: Import) -> Targets:
        """The type that an alias or a static using names."""
        if entry.kind.startswith(USING):
            return ()
        names = tuple(entry.spec.removeprefix("global.").split("."))
        index, found = self._lookup_under(path, _enclosing(_written_in(entry)), names)
        return self.follow_members(found, names[index + 1 :])

    def resolve_import(self, path: str, entry: Import) -> Targets:
        return self.locate_cached(path, entry)

    def implied(self, path: str) -> Targets:
        return tuple(target for target in self._global_files(path) if target[0] != path)

    def wildcard_namespaces(self, entry: Import) -> list[str]:
        return _candidate_namespaces(entry) if entry.kind.startswith(USING) else []

    def opened_files(self, path: str, entry: Import, used: set[str]) -> Iterable[str]:
        # Projects add shims to the framework's namespaces, but a using of those is seldom meant for the shims.
        is_framework = entry.spec.partition(".")[0] in ("System", "Microsoft")
        return [file for file in super().opened_files(path, entry, used) if file in used or not is_framework]

    def namespaces_of(self, target: Target) -> Iterable[str]:
        tagged = self.tags((target[0], target[1].partition(".")[0]), "namespace")
        return [entry.name for entry in tagged] or super().namespaces_of(target)

    def stays_in_library(self, head: str, name: str) -> bool:
        return name not in _UNWRAPPING_MEMBERS

    def partial_declarations(self, target: Target) -> Targets:
        path, qualname = target
        outermost = qualname.partition(".")[0]
        if not self.tags((path, outermost), "partial"):
            return (target,)
        project = builds.manifests_of(self.ws, path)
        files = (file for namespace in self.namespaces_of(target) for file, _ in self.declared_in(namespace, outermost))
        others = (file for file in files if builds.manifests_of(self.ws, file) == project)
        return unique([target, *((file, qualname) for file in others if self.ws.definition(file, qualname))])

    def this_types(self, path: str, qualname: str) -> Targets:
        return self.partial_declarations((path, qualname))

    def resolve_chain(self, path: str, context: str, chain: Chain) -> list[ResolvedName]:
        if chain[0] == ATTRIBUTE:
            *before, name, _ = chain[1:]
            suffixed = super().resolve_chain(path, context, (*before, f"{name}Attribute", CALL))
            is_found = any(step.targets and step.name == f"{name}Attribute" for step in suffixed)
            return suffixed if is_found else super().resolve_chain(path, context, chain[1:])
        return super().resolve_chain(path, context, chain)

    def in_scope(self, path: str, context: str, name: str) -> Targets:
        found = super().in_scope(path, context, name)
        if found and self.kind(found[0]) not in CONTAINERS:
            # Members and types are spelled alike, so in `Color Color` the name is both.
            types = self.lookup_outside_types(path, context.removeprefix(HEADER), name)
            return unique((*found, *(target for target in types if self.kind(target) in CONTAINERS)))
        return found

    def lookup_outside_types(self, path: str, context: str, name: str) -> Targets:
        for namespace in self._namespaces_around(path, context):
            if found := self._top_level_in(path, namespace, name):
                return found
            if aliases := self._usings(path, namespace, name):
                return self.locate_cached(path, aliases[0])
            if found := unique(
                target
                for entry in self._usings(path, namespace, "*")
                for target in self._lookup_through_using(path, entry, name)
            ):
                return self._nearest(path, found)
        return ()

    def lookup_qualified(self, path: str, context: str, chain: Chain) -> tuple[int, Targets]:
        if chain[0] == "global":
            index, found = self._lookup_under(path, [""], chain[1:])
            return (index + 1, found) if found else (0, ())
        namespaces = self._namespaces_around(path, context)
        for alias in (entry for namespace in namespaces for entry in self._usings(path, namespace, chain[0])):
            index, found = self._lookup_under(path, _candidate_namespaces(alias), chain[1:])
            return (index + 1, found) if found else (0, ())
        return self._lookup_under(path, namespaces, chain)

    def extensions(self, path: str, context: str, name: str) -> Targets:
        named = self.extensions_named(name)
        namespaces = self._namespaces_around(path, context) if named else []
        usings = [entry for enclosing in namespaces for entry in self._usings(path, enclosing, "*")]
        opened = {*namespaces, *(namespace for entry in usings for namespace in self.wildcard_namespaces(entry))}
        classes = {target for entry in usings for target in self.locate_cached(path, entry)}
        by_full_name: dict[Chain, list[Target]] = {}
        for target in named:
            declared_in = tuple(self.namespaces_of(target))
            if not opened.isdisjoint(declared_in) or (target[0], container_of(target[1])) in classes:
                by_full_name.setdefault((*declared_in, target[1]), []).append(target)
        return tuple(
            target for duplicates in by_full_name.values() for target in self._nearest(path, tuple(duplicates))
        )

    def _namespaces_around(self, path: str, context: str) -> list[str]:
        """The namespaces around a definition, innermost first."""
        declared_in = self.namespaces_of((path, context))
        return list(dict.fromkeys(outer for namespace in declared_in for outer in _enclosing(namespace)))

    def _top_level_in(self, path: str, namespace: str, name: str) -> Targets:
        """The top-level definitions of a name in a namespace, from the nearest project, with all partial parts."""
        # A function among top-level statements is private to its file.
        declared = (
            target
            for target in self.declared_in(namespace, name)
            if target[0] == path or self.kind(target) != "function"
        )
        found = self._nearest(path, tuple(declared))
        return unique(part for target in found for part in self.partial_declarations(target))

    def _nearest(self, path: str, found: Targets) -> Targets:
        return builds.nearest(self.ws, path, found, by_folder=False)

    def _lookup_under(self, path: str, namespaces: list[str], names: Chain) -> tuple[int, Targets]:
        """Resolves a dotted name relative to each namespace in turn.

        Returns the index of the type's name, and the type.
        """
        for namespace in namespaces:
            for index, name in enumerate(names):
                if found := self._top_level_in(path, ".".join((namespace, *names[:index])).lstrip("."), name):
                    return index, found
        return 0, ()

    def _lookup_through_using(self, path: str, entry: Import, name: str) -> Targets:
        if entry.kind.startswith(STATIC):
            return self.members(self.locate_cached(path, entry), name)
        attempts = (self._top_level_in(path, namespace, name) for namespace in _candidate_namespaces(entry))
        return next(filter(None, attempts), ())

    def _usings(self, path: str, namespace: str, alias: str) -> list[Import]:
        """The usings written in one namespace that bind `alias`. With "*", those that open a namespace or a class."""
        in_file = [entry for entry in self.ws.bindings(path, alias) if _written_in(entry) == namespace]
        return in_file if namespace else in_file + self._global_usings(path).get(alias, [])

    def _global_files(self, path: str) -> Targets:
        """The files in the project of `path` that have a global using."""
        project = builds.manifests_of(self.ws, path)
        return tuple(
            target
            for target in self.ws.definitions_named(GLOBAL_USING)
            if builds.manifests_of(self.ws, target[0]) == project
        )

    def _global_usings(self, path: str) -> dict[str, list[Import]]:
        """A project's global usings from source and MSBuild files, by alias ("*" for those with none)."""
        project = builds.manifests_of(self.ws, path)

        def compute() -> dict[str, list[Import]]:
            files = (file for file, _ in self._global_files(path))
            written = (entry for file in files for entry in self.ws.imports(file) if entry.kind.endswith(EVERYWHERE))
            by_alias: dict[str, list[Import]] = {}
            for entry in (*written, *msbuild.project_usings(self.ws, project)):
                by_alias.setdefault(entry.alias or "*", []).append(entry)
            return by_alias

        return self.ws.remember(("global usings", project), compute, {})


def _written_in(entry: Import) -> str:
    """The namespace that a using is written in; empty at the top of a file and for a global using."""
    return entry.kind.partition(" ")[2].removeprefix(EVERYWHERE)


def _enclosing(namespace: str) -> list[str]:
    """A namespace and each one around it, ending with the global namespace."""
    names = namespace.split(".") if namespace else []
    return [".".join(names[:size]) for size in range(len(names), -1, -1)]


def _candidate_namespaces(entry: Import) -> list[str]:
    """The full names that a using may mean, since it may be relative to any namespace around it."""
    if entry.spec.startswith("global."):
        return [entry.spec.removeprefix("global.")]
    return [f"{namespace}.{entry.spec}".lstrip(".") for namespace in _enclosing(_written_in(entry))]


RESOLVER = CSharpResolver
