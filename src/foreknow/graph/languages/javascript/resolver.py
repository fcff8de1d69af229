"""Resolves JavaScript and TypeScript names: ES and CommonJS exports, prototypes, and declared globals."""

from collections.abc import Iterable

from foreknow.base import paths
from foreknow.graph.languages.javascript.auto_imports import VIRTUAL_MODULES, auto_imported
from foreknow.graph.languages.javascript.files import is_declaration
from foreknow.graph.languages.javascript.imports import EXPORT, GLOBAL, REQUIRE
from foreknow.graph.languages.javascript.modules import ModuleFinder
from foreknow.graph.languages.javascript.nodes import EXPORTS
from foreknow.graph.languages.javascript.normalize import FILE, MODULE, WHOLE
from foreknow.graph.parse.facts import Chain, Import, container_of, simple_name
from foreknow.graph.resolve.resolver import ResolvedName, Resolver, unique
from foreknow.graph.resolve.workspace import Target, Targets, Workspace

_INDIRECT_CALLS = frozenset({"call", "apply", "bind"})
# Projects add members to these built-in globals, but a use of one is not a use of the project's declaration.
_PLATFORM = frozenset(
    {"Array", "String", "Number", "Object", "Function", "Promise", "Error", "Date", "Map", "Set", "Symbol", "JSON"}
    | {"Math", "RegExp", "Window", "Document", "Element", "HTMLElement", "Request", "Response", "NodeJS", "Intl"}
)


class JavaScriptResolver(Resolver):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._modules = ModuleFinder(workspace)

    def locate(self, path: str, entry: Import) -> Targets:
        return tuple((file, "") for file in self._modules.find(path, entry.spec, entry.kind == REQUIRE))

    def locate_cached(self, path: str, entry: Import) -> Targets:
        return super().locate_cached(path, entry._replace(name=""))  # one search serves all the names of a statement

    def imported_files(self, path: str, entry: Import) -> Iterable[str]:
        return [file for file, _ in self.locate_cached(path, entry)[:1]]

    def resolve_import(self, path: str, entry: Import) -> Targets:
        if not entry.spec:
            return super().resolve_import(path, entry)
        found = self.locate_cached(path, entry)
        if not found and entry.name and entry.spec in VIRTUAL_MODULES:
            return self._auto_imported(path, entry.name)
        if found and self.ws.resolver(found[0][0]) is not self:  # JSON, a style sheet, an image
            return found
        if not entry.name:
            return unique(target for file, _ in found for target in self._module_value(file))
        for name in entry.name.split("."):
            found = self.members(found, name)
        return found

    def resolve_first_name(self, path: str, context: str, name: str) -> Targets:
        if name[0] == FILE and "*" in name:
            files = self._modules.glob_files(path, name[1:])
            return unique(target for file in files for target in ((file, ""), *self._all_exports(file)))
        if name[0] == FILE:
            return self.locate_cached(path, Import(name[1:], "", "", 0))
        if name[0] == MODULE:
            loads = (entry for entry in self.ws.bindings(path, "") if entry.spec == name[1:])
            return self.resolve_import(path, next(loads, Import(name[1:], "", "", 0))) if name[1:] else ()
        return super().resolve_first_name(path, context, name)

    def resolve_chain(self, path: str, context: str, chain: Chain) -> list[ResolvedName]:
        if chain[-1] == WHOLE:
            steps = super().resolve_chain(path, context, chain[:-1])
            files = [file for step in steps for file, inner in step.targets if not inner]
            whole = unique(target for file in files for target in self._all_exports(file))
            return [*steps, ResolvedName(WHOLE, False, whole)] if whole else steps
        steps = []
        for step in super().resolve_chain(path, context, chain):
            if step.name in _INDIRECT_CALLS and not step.targets and steps:
                steps[-1] = steps[-1]._replace(called=True)
                continue
            steps.append(step)
            if step.called and (constructors := self._constructors(step.targets)):
                steps.append(ResolvedName("constructor", True, constructors))
        return steps

    def top_level(self, path: str, name: str) -> Targets:
        return self._module_value(path) if name == EXPORTS else self.declared(path, name) or self.ambient(path, name)

    def declared(self, path: str, name: str) -> Targets:
        """What a file defines or imports under a name.

        `export {a} from` and `export {b as a}` bind no `a` in the file.
        """
        entries = [entry for entry in self.ws.bindings(path, name) if entry.kind != EXPORT]
        return self._follow_bindings(path, name, entries) if entries or self.ws.definition(path, name) else ()

    def in_module(self, path: str, name: str) -> Targets:
        if found := self._exported(path, name):
            return found
        if name == "default":
            return self._module_value(path) if self._is_commonjs(path) else ()
        for module in self._star_exports(path):
            if found := self._exported(module, name):
                return found
        # A declaration file exports all that it declares.
        return self.declared(path, name) if is_declaration(path) else ()

    def in_definition(self, owner: Target, name: str) -> Targets:
        path, qualname = owner
        if self.ws.bindings(path, f"{qualname}.{name}"):
            return self.declared(path, f"{qualname}.{name}")
        definition = self.ws.definition(path, qualname)
        spread = self.bases(owner) if definition and definition.kind == "object" else ()
        return super().in_definition(owner, name) or self.members(spread, name)

    def ambient(self, path: str, name: str) -> Targets:
        found = tuple(
            target for target in self.ws.definitions_named(name) if target[1] == name and self._is_global(target)
        )
        if found and name not in _PLATFORM:
            project = self._project_of(path)
            return tuple(target for target in found if self._project_of(target[0]) == project)
        return self._auto_imported(path, name)

    def _module_value(self, path: str) -> Targets:
        """What `require` returns.

        An object of exports is left out, since each of its members is a definition of its own.
        """
        exports = self.declared(path, EXPORTS)
        definition = self.ws.definition(path, EXPORTS)
        return (
            ((path, ""),)
            if definition and definition.kind == "object" and len(exports) == 1
            else ((path, ""), *exports)
        )

    def _exported(self, path: str, name: str) -> Targets:
        """The definitions that a module exports under a name, not counting `export *`."""
        if entries := [entry for entry in self.ws.bindings(path, name) if entry.kind == EXPORT]:
            return self._follow_bindings(path, name, entries)
        if name in self._names_of_kind(path, EXPORT):
            return self.declared(path, name) or ((path, name),)
        return self.declared(path, f"{EXPORTS}.{name}") or self.members(self.declared(path, EXPORTS), name)

    def _follow_bindings(self, path: str, name: str, entries: list[Import]) -> Targets:
        return unique([(path, name), *(target for entry in entries for target in self.resolve_import(path, entry))])

    def _names_of_kind(self, path: str, kind: str) -> frozenset[str]:
        """The names that a file lists as exported (EXPORT) or global (GLOBAL)."""

        def compute() -> frozenset[str]:
            return frozenset(entry.name for entry in self.ws.bindings(path, "") if entry.kind == kind)

        return self.ws.remember(("js marked", path, kind), compute, frozenset())

    def _star_exports(self, path: str) -> list[str]:
        """The modules that a file re-exports with `export *`, directly or not, nearest first."""

        def compute() -> list[str]:
            files = [path]
            for file in files:
                modules = (
                    module for entry in self.ws.bindings(file, "*") for module, _ in self.locate_cached(file, entry)
                )
                files += [module for module in dict.fromkeys(modules) if module not in files]
            return files[1:]

        return self.ws.remember(("js barrelled", path), compute, [])

    def _is_commonjs(self, path: str) -> bool:
        """Whether a module has no ES export, so that its default export is its whole exports object."""
        return all(entry.kind != EXPORT for entry in self.ws.imports(path))

    def _all_exports(self, path: str) -> Targets:
        def compute() -> Targets:
            exports = list(self.declared(path, EXPORTS))
            for file in (path, *self._star_exports(path)):
                imports = self.ws.imports(file)
                names = [entry.alias or entry.name for entry in imports if entry.kind == EXPORT]
                declared = (*self.ws.qualnames(file), *(entry.alias for entry in imports))
                names += [simple_name(name) for name in declared if container_of(name) == EXPORTS]
                exports += [
                    target for name in names if name not in ("", "*") for target in self.member((path, ""), name)
                ]
            return unique(exports)

        return self.ws.remember(("js everything", path), compute, ()) if self.ws.resolver(path) is self else ()

    def _constructors(self, targets: Targets) -> Targets:
        classes = tuple(
            target for target in targets if (definition := self.ws.definition(*target)) and definition.kind == "class"
        )
        return self.members(classes, "constructor")

    def _is_global(self, target: Target) -> bool:
        path, name = target
        return path.endswith((".ts", ".tsx", ".mts", ".cts")) and name in self._names_of_kind(path, GLOBAL)

    def _project_of(self, path: str) -> str:
        config = self._modules.config_of(path)
        return paths.folder(config.path) if config else self._modules.package_of(paths.folder(path))

    def _auto_imported(self, path: str, name: str) -> Targets:
        export = auto_imported(self.ws, self._modules, path, name)
        return self.member((export[0], ""), export[1]) if export else ()


RESOLVER = JavaScriptResolver
