"""The tree of Rust modules. It is climbed from each file, so that a file depends on few others for its place."""

from collections.abc import Iterable, Iterator

from foreknow.base import paths
from foreknow.graph.languages.rust import cargo
from foreknow.graph.languages.rust.syntax import EXTERN, INCLUDE, LOADS_BY_PATH, MOD, PATH, form_of
from foreknow.graph.parse.facts import CONTAINERS, Import, container_of
from foreknow.graph.resolve.workspace import Target, Targets, Workspace

Declarations = tuple[tuple[str, Import], ...]  # each `mod x;` that loads a file, with the file that it stands in

_DEEPEST_INLINE = 4


class Modules:
    """A module is a file, (path, ""), or is inline, (path, its qualified name)."""

    def __init__(self, ws: Workspace) -> None:
        self._ws = ws

    def loaded(self, path: str, entry: Import) -> Targets:
        """The file of a `mod x;` or an `include!`."""
        endings = (".rs", "/mod.rs") if form_of(entry).form == MOD else ("",)
        folders = [paths.folder(path)] if entry.spec.startswith("./") else self._child_folders(path)
        files = (paths.join(folder, entry.spec.replace("r#", "") + end) for folder in folders for end in endings)
        return next((((file, ""),) for file in files if self._ws.exists(file)), ())

    def is_module(self, target: Target) -> bool:
        return not target[1] or self.kind(target) == "namespace"

    def kind(self, target: Target) -> str:
        definition = self._ws.definition(*target) if target[1] else None
        return definition.kind if definition else ""

    def scopes(self, path: str, context: str) -> Targets:
        """The functions around a place, innermost first, and then its module."""
        found = []
        while context and (kind := self.kind((path, context))) != "namespace":
            found += [(path, context)] if kind and kind not in CONTAINERS else []
            context = container_of(context)
        return (*found, (path, context))

    def parents(self, module: Target) -> Targets:
        path, inner = module
        if inner:
            return self.scopes(path, container_of(inner))[-1:]
        return tuple(self.scopes(file, form_of(entry).scope)[-1] for file, entry in self.declarations(path))

    def ancestry(self, module: Target) -> Targets:
        """A module and all that it is inside of, nearest first."""

        def climb() -> Targets:
            line = [module]
            for current in line:
                line += [parent for parent in dict.fromkeys(self.parents(current)) if parent not in line]
            return tuple(line)

        return self._ws.remember(("rust ancestry", module), climb, ())

    def roots(self, path: str) -> Targets:
        """What `crate` means. A module that several test crates load has several."""

        def look() -> Targets:
            tops = (module for module in self.ancestry((path, "")) if not self.parents(module))
            return tuple(dict.fromkeys((self._root_for(file), "") for file, _ in tops))

        return self._ws.remember(("rust roots", path), look, ())

    def crate(self, path: str, name: str) -> Targets:
        """A library of this repository that a file can name, by Cargo.toml or by an `extern crate` in its root."""
        for root, _ in self.roots(path):
            for entry in self._ws.bindings(root, name):
                if form_of(entry).form == EXTERN:
                    return self.dependency(root, entry.spec)
        return self.dependency(path, name) if name != "self" else ()

    def dependency(self, path: str, name: str) -> Targets:
        if name == "self":
            return self.roots(path)
        packages = (cargo.package_of(self._ws, root) for root, _ in self.roots(path))
        files = dict.fromkeys(package.crates.get(name, "") for package in packages if package)
        return tuple((file, "") for file in files if file and self._ws.exists(file))

    def declarations(self, path: str) -> Declarations:
        return self._ws.remember(("rust declarations", path), lambda: self._declarations(path), ())

    def _declarations(self, path: str) -> Declarations:
        package = cargo.package_of(self._ws, path)
        if package and path == package.library:
            return ()
        place = path.removesuffix("/mod.rs").removesuffix(".rs")
        for depth, folder in enumerate(paths.ancestors(place)[:_DEEPEST_INLINE]):
            alias = place[len(folder) :].strip("/").replace("/", ".")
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
            if form_of(entry).form in (MOD, PATH) and (path, "") in self.loaded(file, entry)
        )

    def _loaded_by_path(self) -> dict[str, Declarations]:
        found: dict[str, Declarations] = {}
        for file in self._ws.in_package(LOADS_BY_PATH):
            for entry in self._ws.imports(file):
                for child, _ in self.loaded(file, entry) if form_of(entry).form in (MOD, PATH, INCLUDE) else ():
                    found[child] = found.get(child, ()) + (((file, entry),) if child != file else ())
        return found

    def _child_folders(self, path: str) -> Iterator[str]:
        """The modules of `a.rs` are in `a/`, unless it is a crate root or was loaded by `#[path]`."""
        folder, name = paths.folder(path), paths.stem(path)
        entries = (entry for file in _usual_parents(folder) for entry in self._ws.bindings(file, name))
        is_child = any(form_of(entry).form == MOD for entry in entries)
        if name != "mod" and (is_child or name not in ("lib", "main")):
            yield paths.join(folder, name)
        if not is_child:
            yield folder

    def _root_for(self, top: str) -> str:
        """A file in `src/` that no `mod` is seen to load, being new or loaded by a macro, is of the main crate."""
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
