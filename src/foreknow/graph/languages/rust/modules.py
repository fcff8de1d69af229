"""Rust's module tree. It is built upwards from each file, so that a file's place in it depends on few other files."""

from collections.abc import Iterable, Iterator

from foreknow.base import paths
from foreknow.graph.languages.rust import cargo
from foreknow.graph.languages.rust.syntax import EXTERN, INCLUDE, LOADS_BY_PATH, MOD, PATH, import_kind
from foreknow.graph.parse.facts import CONTAINERS, Import, container_of
from foreknow.graph.resolve.workspace import Target, Targets, Workspace

Declarations = tuple[tuple[str, Import], ...]  # each `mod x;` that loads a file, with the file that it is written in

_DEEPEST_INLINE = 4


class ModuleTree:
    """Finds the parents, roots and files of modules.

    A module is a file, (path, ""), or inline, (path, qualified name).
    """

    def __init__(self, ws: Workspace) -> None:
        self._ws = ws

    def loaded_file(self, path: str, entry: Import) -> Targets:
        """The file that a `mod x;` or an `include!` loads, if it exists."""
        endings = (".rs", "/mod.rs") if import_kind(entry).form == MOD else ("",)
        folders = [paths.folder(path)] if entry.spec.startswith("./") else self._child_folders(path)
        files = (paths.join(folder, entry.spec.replace("r#", "") + end) for folder in folders for end in endings)
        return next((((file, ""),) for file in files if self._ws.exists(file)), ())

    def is_module(self, target: Target) -> bool:
        return not target[1] or self.kind(target) == "namespace"

    def kind(self, target: Target) -> str:
        definition = self._ws.definition(*target) if target[1] else None
        return definition.kind if definition else ""

    def scopes(self, path: str, context: str) -> Targets:
        """The functions around `context`, innermost first, and then its module."""
        functions = []
        while context and (kind := self.kind((path, context))) != "namespace":
            functions += [(path, context)] if kind and kind not in CONTAINERS else []
            context = container_of(context)
        return (*functions, (path, context))

    def parents(self, module: Target) -> Targets:
        """The modules that declare a module. Several files can load the same one."""
        path, inner = module
        if inner:
            return self.scopes(path, container_of(inner))[-1:]
        return tuple(self.scopes(file, import_kind(entry).scope)[-1] for file, entry in self.declarations(path))

    def ancestry(self, module: Target) -> Targets:
        """A module and all the modules that contain it, nearest first."""

        def climb() -> Targets:
            modules = [module]
            for current in modules:
                modules += [parent for parent in dict.fromkeys(self.parents(current)) if parent not in modules]
            return tuple(modules)

        return self._ws.remember(("rust ancestry", module), climb, ())

    def roots(self, path: str) -> Targets:
        """The crate roots that `crate` means in a file. A module that several test crates load has several."""

        def compute() -> Targets:
            tops = (module for module in self.ancestry((path, "")) if not self.parents(module))
            return tuple(dict.fromkeys((self._root_for(file), "") for file, _ in tops))

        return self._ws.remember(("rust roots", path), compute, ())

    def crate(self, path: str, name: str) -> Targets:
        """The root of the local library that a file knows by this name, through Cargo.toml or an `extern crate`."""
        for root, _ in self.roots(path):
            for entry in self._ws.bindings(root, name):
                if import_kind(entry).form == EXTERN:
                    return self.dependency(root, entry.spec)
        return self.dependency(path, name) if name != "self" else ()

    def dependency(self, path: str, name: str) -> Targets:
        """The root of the library that has this name in the Cargo.toml of the file's crate."""
        if name == "self":
            return self.roots(path)
        packages = (cargo.package_of(self._ws, root) for root, _ in self.roots(path))
        files = dict.fromkeys(package.crates.get(name, "") for package in packages if package)
        return tuple((file, "") for file in files if file and self._ws.exists(file))

    def declarations(self, path: str) -> Declarations:
        """The `mod` or `include!` statements that load a file."""
        return self._ws.remember(("rust declarations", path), lambda: self._find_declarations(path), ())

    def _find_declarations(self, path: str) -> Declarations:
        package = cargo.package_of(self._ws, path)
        if package and path == package.library:
            return ()
        module_path = path.removesuffix("/mod.rs").removesuffix(".rs")
        for depth, folder in enumerate(paths.ancestors(module_path)[:_DEEPEST_INLINE]):
            alias = module_path[len(folder) :].strip("/").replace("/", ".")
            found = self._declaring(path, alias, _usual_parents(folder))
            if not found and (depth == 0 or not self._ws.exists(f"{folder}/mod.rs")):
                found = self._declaring(path, alias, self._ws.files_in(folder))  # a crate root may have any name
            if found:
                return found
        by_path: dict[str, Declarations] = self._ws.remember(("rust by path",), self._loaded_by_path, {})
        return by_path.get(path, ())

    def _declaring(self, path: str, alias: str, files: Iterable[str]) -> Declarations:
        return tuple(
            (file, entry)
            for file in files
            if file.endswith(".rs") and file != path
            for entry in self._ws.bindings(file, alias) or self._ws.bindings(file, f"r#{alias}")
            if import_kind(entry).form in (MOD, PATH) and (path, "") in self.loaded_file(file, entry)
        )

    def _loaded_by_path(self) -> dict[str, Declarations]:
        """The declarations in files that load modules from unusual places, by the file that each loads."""
        by_file: dict[str, Declarations] = {}
        for file in self._ws.in_package(LOADS_BY_PATH):
            for entry in self._ws.imports(file):
                if import_kind(entry).form not in (MOD, PATH, INCLUDE):
                    continue
                for child, _ in self.loaded_file(file, entry):
                    by_file[child] = by_file.get(child, ()) + (((file, entry),) if child != file else ())
        return by_file

    def _child_folders(self, path: str) -> Iterator[str]:
        """Yields the folders of a file's submodules.

        Those of `a.rs` are in `a/`, unless it is a crate root or was loaded by `#[path]`.
        """
        folder, name = paths.folder(path), paths.stem(path)
        entries = (entry for file in _usual_parents(folder) for entry in self._ws.bindings(file, name))
        is_child = any(import_kind(entry).form == MOD for entry in entries)
        if name != "mod" and (is_child or name not in ("lib", "main")):
            yield paths.join(folder, name)
        if not is_child:
            yield folder

    def _root_for(self, top: str) -> str:
        """The crate root for a module with no parent.

        A file in `src/` that no `mod` is seen to load, because it is new or a macro loads it, belongs to the package's
        main crate.
        """
        package = cargo.package_of(self._ws, top)
        if package is None or top in package.roots:
            return top
        source = paths.join(package.folder, "src")
        usual = (package.library, f"{source}/main.rs")
        if top in usual or not top.startswith(f"{source}/") or top.startswith(f"{source}/bin/"):
            return top
        return next(filter(self._ws.exists, usual), top)


def _usual_parents(folder: str) -> list[str]:
    return [f"{folder}.rs", *(paths.join(folder, name) for name in ("mod.rs", "lib.rs", "main.rs"))]
