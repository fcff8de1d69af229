"""Resolves Swift names. A file sees its whole module and the modules it imports, and any of those can extend a type."""

from collections.abc import Iterable

from foreknow.base import paths, roles
from foreknow.graph.languages.shared.global_names import GlobalNameResolver
from foreknow.graph.languages.shared.marks import is_marked
from foreknow.graph.languages.swift.modules import module_of
from foreknow.graph.languages.swift.syntax import EXPORTED, PRIVATE, PUBLIC, REEXPORTING, TESTABLE
from foreknow.graph.parse.facts import CONTAINERS, HERE, SUPER, UNKNOWN, Chain, Import, container_of, simple_name
from foreknow.graph.resolve.resolver import ResolvedName
from foreknow.graph.resolve.workspace import Target, Targets


class SwiftResolver(GlobalNameResolver):
    def locate(self, path: str, entry: Import) -> Targets:
        return ()  # a module is not a file: see `opened_files`

    def opened_files(self, path: str, entry: Import, used: set[str]) -> Iterable[str]:
        return sorted(file for file in used if entry.spec and module_of(self.ws, file).name == entry.spec)

    def resolve_chain(self, path: str, context: str, chain: Chain) -> list[ResolvedName]:
        if chain[0].isidentifier() and chain[0][0].islower() and not self.resolve_first_name(path, context, chain[0]):
            chain = (UNKNOWN, *chain[1:])  # a library's value, which may be of any type
        kept = []
        for step in super().resolve_chain(path, context, chain):
            visible = tuple(target for target in step.targets if target[0] and self._is_visible(path, target))
            real = tuple(target for target in visible if self._kind(target) != "extension")
            if step.called:
                types = (target for target in real if simple_name(target[1]) == step.name or step.name[0] == HERE)
                initializers = self.members(
                    tuple(target for target in types if self._kind(target) in CONTAINERS), "init"
                )
                real += tuple(target for target in initializers if self._is_visible(path, target))
            if real or not (step.targets or step.name in ("self", "init")):
                kept.append(step._replace(targets=real))
        return kept

    def resolve_first_name(self, path: str, context: str, name: str) -> Targets:
        if name[0] == SUPER:
            return self.bases((path, name[1:]))
        if name[0] == HERE:
            return self.ws.remember(("swift self", path, name), lambda: self._self_type(path, name[1:]), ())
        while context:
            members = self.members(self.resolve_first_name(path, "", HERE + context), name)
            if found := tuple(target for target in members if self._is_visible(path, target)):
                return found
            context = container_of(context)
        return self.ws.remember(("swift", path, name), lambda: self._top_level_name(path, name), ())

    def in_namespace(self, namespace: str, name: str) -> Targets:
        return tuple(target for target in self._definitions_of(name) if module_of(self.ws, target[0]).name == namespace)

    def in_definition(self, owner: Target, name: str) -> Targets:
        if name == "self" or (name == "init" and self._kind(owner) not in (*CONTAINERS, "type")):
            return (owner,)
        for entry in self.lineage(owner):
            found = self._definitions_of(f"{entry[1]}.{name}")
            if members := tuple(member for member in found if self._is_part_of((member[0], entry[1]), entry)):
                real = tuple(member for member in members if self._kind(member) != "extension")
                return self._with_receiver(owner, real or members)
        return self.members(self.type_of(owner) or (), name)

    def type_of(self, target: Target) -> Targets | None:
        if self._kind(target) == "constructor":
            return self.resolve_first_name(target[0], "", HERE + container_of(target[1]))
        return super().type_of(target)

    def bases(self, target: Target) -> Targets:
        return tuple(base for base in super().bases(target) if self._kind(base) != "extension")

    def lineage(self, target: Target) -> list[Target]:
        """A type, then its bases.

        Conformances declared in any extension count, as do extensions of a library's protocols.
        """
        ancestors = [target]
        for entry in ancestors:
            parts = self._definitions_of(entry[1]) if self._kind(entry) in CONTAINERS else ()
            for part in (part for part in parts if self._is_part_of(part, entry)):
                ancestors += [base for base in super().bases(part) if base[0] and base not in ancestors]
        return ancestors

    def _self_type(self, path: str, qualname: str) -> Targets:
        """The type of `self` in a definition. In an extension, that is the extended type."""
        if self._kind((path, qualname)) not in ("", "extension"):
            return ((path, qualname),)
        return self.value_of(path, "", tuple(qualname.split("."))) or ((path, qualname),)

    def _is_part_of(self, part: Target, whole: Target) -> bool:
        """Whether `part` is the type `whole` or extends it. A library's type is represented by its extensions."""
        if part == whole or self._kind(part) != "extension":
            return part == whole
        extended = self.resolve_first_name(part[0], "", HERE + part[1])
        return whole in extended or all(self._kind(target) == "extension" for target in (whole, *extended))

    def _top_level_name(self, path: str, name: str) -> Targets:
        """The visible top-level definitions of a name, preferring the file's own module; else the module so named."""
        visible = [target for target in self._definitions_of(name) if self._is_visible(path, target)]
        real = [target for target in visible if self._kind(target) != "extension"]
        module = module_of(self.ws, path)
        if near := [target for target in real if module_of(self.ws, target[0]) == module] or real:
            private = [target for target in near if target[0] == path and is_marked(self.ws, path, PRIVATE, name)]
            nearest = max(paths.shared_depth(file, path) for file, _ in near) if len(near) > 1 else 0
            is_type = self._kind(near[0]) in CONTAINERS  # functions overload, but of two such types only one is built
            return tuple(
                private or (target for target in near if not is_type or paths.shared_depth(target[0], path) >= nearest)
            )
        if visible:
            return (visible[0],)
        return (("", name),) if name in self._imports_by_module(path) or name == module.name else ()

    def _is_visible(self, path: str, target: Target) -> bool:
        """Whether access levels and imports let `path` use a definition."""
        file, qualname = target
        if file == path:
            return True
        if is_marked(self.ws, file, PRIVATE, qualname):
            return False
        own_module, target_module = module_of(self.ws, path), module_of(self.ws, file)
        if own_module == target_module:
            return True
        entries = self._imports_by_module(path).get(target_module.name, [])
        if "." in qualname and (entries or self._kind((file, container_of(qualname))) != "extension"):
            return True  # a value can reach this file without an import of its type's module
        if not entries:  # an Xcode target is often made of several folders
            return (
                bool(own_module.project)
                and own_module.project == target_module.project
                and not roles.in_test_folder(file)
            )
        is_public = is_marked(self.ws, file, PUBLIC, qualname) or self._kind(target) == "extension"
        return any(entry.name in ("*", qualname) and (is_public or entry.kind == TESTABLE) for entry in entries)

    def _imports_by_module(self, path: str) -> dict[str, list[Import]]:
        """A file's imports by module name, including those that its own or an imported module re-exports."""

        def compute() -> dict[str, list[Import]]:
            entries = [entry for entry in self.ws.imports(path) if entry.spec]
            names = [module_of(self.ws, path).name, *(entry.spec for entry in entries)]
            for name in names:
                reexported = self.ws.remember("swift exports", self._reexports, dict[str, list[Import]]()).get(name, [])
                entries += reexported
                names += [entry.spec for entry in reexported if entry.spec not in names]
            return {name: found for name in names if (found := [entry for entry in entries if entry.spec == name])}

        return self.ws.remember(("swift imports", path), compute, {})

    def _reexports(self) -> dict[str, list[Import]]:
        """The `@_exported` imports of each module."""
        by_module: dict[str, list[Import]] = {}
        for file in self.ws.in_package(REEXPORTING):
            reexported = (entry for entry in self.ws.imports(file) if entry.kind == EXPORTED)
            by_module.setdefault(module_of(self.ws, file).name, []).extend(reexported)
        return by_module


RESOLVER = SwiftResolver
