"""C#: namespaces from the inside out, usings of every kind, partial types and extension methods."""

from collections.abc import Iterable

from foreknow.graph.languages.csharp import msbuild
from foreknow.graph.languages.csharp.syntax import ATTRIBUTE, EVERYWHERE, GLOBAL_USING, STATIC, USING
from foreknow.graph.languages.shared import builds
from foreknow.graph.languages.shared.members import HEAD
from foreknow.graph.languages.shared.typed import TypedResolver
from foreknow.graph.parse.facts import CALL, CONTAINERS, Chain, Import, container_of
from foreknow.graph.resolve.resolver import Step, unique
from foreknow.graph.resolve.workspace import Target, Targets

_HOLDERS = frozenset({"Value", "Key", "Result", "Current", "Object"})  # what a library's generic types hand back


class CSharpResolver(TypedResolver):
    suffixes = (".cs",)

    def locate(self, path: str, entry: Import) -> Targets:
        """The type that an alias or a static using names."""
        if entry.kind.startswith(USING):
            return ()
        names = tuple(entry.spec.removeprefix("global.").split("."))
        at, found = self._under(path, _enclosing(_level(entry)), names)
        return self.nested(found, names[at + 1 :])

    def bound(self, path: str, entry: Import) -> Targets:
        return self.located(path, entry)

    def implied(self, path: str) -> Targets:
        return tuple(target for target in self._global_files(path) if target[0] != path)

    def opened(self, entry: Import) -> list[str]:
        return _meanings(entry) if entry.kind.startswith(USING) else []

    def opened_files(self, path: str, entry: Import, used: set[str]) -> Iterable[str]:
        # Projects add shims to the framework's namespaces, which a using of those is seldom for.
        is_framework = entry.spec.partition(".")[0] in ("System", "Microsoft")
        return [file for file in super().opened_files(path, entry, used) if file in used or not is_framework]

    def namespaces_of(self, target: Target) -> Iterable[str]:
        several = self.traits((target[0], target[1].partition(".")[0]), "namespace")
        return [entry.name for entry in several] or super().namespaces_of(target)

    def stays_in_library(self, head: str, name: str) -> bool:
        return name not in _HOLDERS

    def parts(self, target: Target) -> Targets:
        path, qualname = target
        top = qualname.partition(".")[0]
        if not self.traits((path, top), "partial"):
            return (target,)
        project = builds.manifests_of(self.ws, path)
        files = (file for home in self.namespaces_of(target) for file, _ in self.declared_in(home, top))
        others = (file for file in files if builds.manifests_of(self.ws, file) == project)
        return unique([target, *((file, qualname) for file in others if self.ws.definition(file, qualname))])

    def selves(self, path: str, qualname: str) -> Targets:
        return self.parts((path, qualname))

    def steps(self, path: str, context: str, chain: Chain) -> list[Step]:
        if chain[0] == ATTRIBUTE:
            *before, name, _ = chain[1:]
            suffixed = super().steps(path, context, (*before, f"{name}Attribute", CALL))
            is_found = any(step.targets and step.name == f"{name}Attribute" for step in suffixed)
            return suffixed if is_found else super().steps(path, context, chain[1:])
        return super().steps(path, context, chain)

    def in_scope(self, path: str, context: str, name: str) -> Targets:
        found = super().in_scope(path, context, name)
        if found and self.kind(found[0]) not in CONTAINERS:
            # Members and types are spelled alike, so in `Color Color` the name is both.
            types = self.visible(path, context.removeprefix(HEAD), name)
            return unique((*found, *(target for target in types if self.kind(target) in CONTAINERS)))
        return found

    def visible(self, path: str, context: str, name: str) -> Targets:
        for level in self._levels(path, context):
            if found := self._types(path, level, name):
                return found
            if aliases := self._usings(path, level, name):
                return self.located(path, aliases[0])
            if found := unique(
                one for entry in self._usings(path, level, "*") for one in self._from(path, entry, name)
            ):
                return self._nearest(path, found)
        return ()

    def qualified(self, path: str, context: str, chain: Chain) -> tuple[int, Targets]:
        if chain[0] == "global":
            at, found = self._under(path, [""], chain[1:])
            return (at + 1, found) if found else (0, ())
        levels = self._levels(path, context)
        for alias in (entry for level in levels for entry in self._usings(path, level, chain[0])):
            at, found = self._under(path, _meanings(alias), chain[1:])
            return (at + 1, found) if found else (0, ())
        return self._under(path, levels, chain)

    def extensions(self, path: str, context: str, name: str) -> Targets:
        named = self.extensions_named(name)
        levels = self._levels(path, context) if named else []
        usings = [entry for level in levels for entry in self._usings(path, level, "*")]
        opened = {*levels, *(namespace for entry in usings for namespace in self.opened(entry))}
        classes = {target for entry in usings for target in self.located(path, entry)}
        twins: dict[Chain, list[Target]] = {}
        for target in named:
            homes = tuple(self.namespaces_of(target))
            if not opened.isdisjoint(homes) or (target[0], container_of(target[1])) in classes:
                twins.setdefault((*homes, target[1]), []).append(target)
        return tuple(target for same in twins.values() for target in self._nearest(path, tuple(same)))

    def _levels(self, path: str, context: str) -> list[str]:
        """The namespaces around a definition, innermost first."""
        return list(dict.fromkeys(level for home in self.namespaces_of((path, context)) for level in _enclosing(home)))

    def _types(self, path: str, namespace: str, name: str) -> Targets:
        # A function among top-level statements is its file's own.
        declared = (one for one in self.declared_in(namespace, name) if one[0] == path or self.kind(one) != "function")
        found = self._nearest(path, tuple(declared))
        return unique(part for target in found for part in self.parts(target))

    def _nearest(self, path: str, found: Targets) -> Targets:
        return builds.nearest(self.ws, path, found, by_folder=False)

    def _under(self, path: str, namespaces: list[str], names: Chain) -> tuple[int, Targets]:
        for namespace in namespaces:
            for at, name in enumerate(names):
                if found := self._types(path, ".".join((namespace, *names[:at])).lstrip("."), name):
                    return at, found
        return 0, ()

    def _from(self, path: str, entry: Import, name: str) -> Targets:
        if entry.kind.startswith(STATIC):
            return self.members(self.located(path, entry), name)
        return next((found for namespace in _meanings(entry) if (found := self._types(path, namespace, name))), ())

    def _usings(self, path: str, level: str, alias: str) -> list[Import]:
        """The usings that stand in one namespace and bind a name, or with "*" open something."""
        own = [entry for entry in self.ws.bindings(path, alias) if _level(entry) == level]
        return own if level else own + self._global_usings(path).get(alias, [])

    def _global_files(self, path: str) -> Targets:
        project = builds.manifests_of(self.ws, path)
        return tuple(one for one in self.ws.named(GLOBAL_USING) if builds.manifests_of(self.ws, one[0]) == project)

    def _global_usings(self, path: str) -> dict[str, list[Import]]:
        project = builds.manifests_of(self.ws, path)

        def look() -> dict[str, list[Import]]:
            files = (file for file, _ in self._global_files(path))
            written = (entry for file in files for entry in self.ws.imports(file) if entry.kind.endswith(EVERYWHERE))
            found: dict[str, list[Import]] = {}
            for entry in (*written, *msbuild.usings(self.ws, project)):
                found.setdefault(entry.alias or "*", []).append(entry)
            return found

        return self.ws.remember(("global usings", project), look, {})


def _level(entry: Import) -> str:
    return entry.kind.partition(" ")[2].removeprefix(EVERYWHERE)


def _enclosing(namespace: str) -> list[str]:
    names = namespace.split(".") if namespace else []
    return [".".join(names[:size]) for size in range(len(names), -1, -1)]


def _meanings(entry: Import) -> list[str]:
    """A using inside a namespace may be relative to it, or to one around it."""
    if entry.spec.startswith("global."):
        return [entry.spec.removeprefix("global.")]
    return [f"{level}.{entry.spec}".lstrip(".") for level in _enclosing(_level(entry))]


RESOLVER = CSharpResolver
