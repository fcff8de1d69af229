"""Resolves Python's imports and names: source roots, and packages with and without `__init__.py`."""

import sys
from collections.abc import Hashable, Iterable

from foreknow.base import paths
from foreknow.graph.languages.python import protocols
from foreknow.graph.languages.python.imports import ROOT
from foreknow.graph.parse.facts import CALL, HERE, INJECTED, QUOTED, SUPER, Chain, Import
from foreknow.graph.resolve.resolver import ResolvedName, Resolver, unique
from foreknow.graph.resolve.workspace import Target, Targets

_SOURCE_FOLDERS = ("src", "lib", "python")
_PACKAGE_FILES = ("/__init__.py", "/__init__.pyi")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


class PythonResolver(Resolver):
    def locate(self, path: str, entry: Import) -> Targets:
        dotted = entry.spec.lstrip(".")
        if dots := len(entry.spec) - len(dotted):
            return self._at(paths.join(paths.folder(path), *[".."] * (dots - 1), *dotted.split(".")))
        return self._absolute_module(paths.folder(path), dotted)

    def locate_cached(self, path: str, entry: Import) -> Targets:
        cache: dict[Hashable, Targets] = self.ws.file_cache(self)
        if (cached := cache.get((path, entry.spec))) is not None:
            return cached
        key = ("python import", paths.folder(path), entry.spec)  # the same for a whole folder
        located: Targets = self.ws.remember(key, lambda: self.locate(path, entry), ()) if entry.spec else ()
        cache[path, entry.spec] = located
        return located

    def resolve_import(self, path: str, entry: Import) -> Targets:
        cache = self.ws.file_cache(self)
        if (targets := cache.get((path, entry))) is None:
            targets = cache[path, entry] = self._resolve_import(path, entry)
        return targets

    def _resolve_import(self, path: str, entry: Import) -> Targets:
        if entry.kind == ROOT:
            # The top package of the very module that was imported, where several have its name.
            imported = self.locate_cached(path, entry)
            if not imported:  # compiled, or made by the build
                return self._absolute_module(paths.folder(path), entry.alias)
            folders = (paths.ancestors(_module_base(module))[entry.spec.count(".") - 1] for module in imported)
            return unique(package for folder in folders for package in self._at(folder))
        if not entry.spec or entry.name in ("", "*"):
            return super().resolve_import(path, entry)
        modules = self.locate_cached(path, entry)
        if (path, "") in modules:  # `from . import x` in __init__.py
            return self._submodule((path, ""), entry.name)
        return self.members(modules, entry.name)

    def imported_files(self, path: str, entry: Import) -> Iterable[str]:
        modules = self.locate_cached(path, entry)
        submodules = (
            [submodule for module in modules for submodule in self._submodule(module, entry.name)] if entry.name else []
        )
        return (file for file, _ in submodules or modules if file)

    def in_module(self, path: str, name: str) -> Targets:
        return unique((*super().in_module(path, name), *self._submodule((path, ""), name)))

    def in_namespace(self, namespace: str, name: str) -> Targets:
        return self._submodule(("", namespace), name)

    def members(self, owners: Targets, name: str) -> Targets:
        if len(owners) > 1:  # most are the re-exports that were passed on the way, and those have no members
            owners = self.ws.remember(("holders", owners), lambda: tuple(filter(self._has_members, owners)), owners)
        if len(owners) != 1:
            return super().members(owners, name)
        if (outline := self.ws.own_outline()) and owners[0][0] == self.ws.linking:
            # Mostly `self.name`, which no other file looks up, so it is not worth `remember`.
            cache = self.ws.file_cache(self)
            if (family := cache.get(("family", owners))) is None:
                definition = outline.definitions.get(owners[0][1])
                is_class = definition and definition.kind == "class" and not definition.type
                family = cache["family", owners] = self._ancestry(owners[0]).family if is_class else ()
            if family:
                return self.ws.first_member(family, name)
        return self.member(owners[0], name)

    def resolve_first_name(self, path: str, context: str, name: str) -> Targets:
        if name[0] == INJECTED:
            return self.injected(path, name[1:])
        if context and self.ws.definition(path, f"{context}.{name}"):  # a class body sees only its own names
            return unique(((path, f"{context}.{name}"), *super().resolve_first_name(path, "", name)))
        outline = self.ws.own_outline() if path == self.ws.linking else None
        if outline is None or name[0] == SUPER or "*" in outline.bindings:
            return super().resolve_first_name(path, "", name)
        # A faster equivalent of the base method, for the file being linked.
        if name[0] == HERE:
            return (
                ((path, name[1:]),) if name[1:] in outline.definitions else super().resolve_first_name(path, "", name)
            )
        if entries := outline.bindings.get(name):
            return unique([(path, name), *[target for entry in entries for target in self.resolve_import(path, entry)]])
        return ((path, name),) if name in outline.definitions else ()

    def resolve_chain(self, path: str, context: str, chain: Chain) -> list[ResolvedName]:
        """Also resolves a dotted name in a string, as in `patch("pkg.mail.send")`."""
        if chain[0] != QUOTED:
            return self._follow(path, context, chain, None, False)[0]
        targets = self._absolute_module(paths.folder(path), chain[1])
        for name in chain[2:]:
            targets = self.members(targets, name)
        return [ResolvedName(chain[-1], False, targets)] if targets else []

    def overridden(self, path: str, qualname: str) -> Targets:
        container, _, name = qualname.rpartition(".")
        if not container or self.ws.is_defined_once(name):
            return ()
        bases = self.bases((path, container))
        return (self.members(bases, name) if bases else ()) or protocols.implemented(self, path, qualname)

    def type_of(self, target: Target) -> Targets | None:
        definition = self.ws.definition(*target)
        return None if definition and definition.type[-2:] == ("TypeVar", CALL) else super().type_of(target)

    def _resolve_in_header(self, target: Target, chain: Chain) -> Targets | None:
        path, qualname = target
        if "." in qualname or chain[0] == qualname:
            return super()._resolve_in_header(target, chain)
        # Many classes of a file have the same base.
        targets = self.ws.remember(("beside", path, chain), lambda: self._follow(path, "", chain)[1], None)
        return super()._resolve_in_header(target, chain) if targets and target in targets else targets

    def _has_members(self, target: Target) -> bool:
        return not all(target) or self.ws.definition(*target) is not None

    def _absolute_module(self, folder: str, dotted: str) -> Targets:
        """The module with this absolute name, as seen from a folder. A file wins over a namespace package."""
        top = dotted.partition(".")[0]

        roots: tuple[str, ...] = self.ws.remember(("roots", folder, top), lambda: self._source_roots(folder, top), ())

        def compute() -> Targets:
            namespaces: list[Target] = []
            for root in roots:
                module = self._at(paths.join(root, *dotted.split(".")))
                if module and module[0][0]:
                    return module
                namespaces += module
            return tuple(namespaces)

        return self.ws.remember(("python", roots, dotted), compute, ()) if roots else ()

    def _source_roots(self, folder: str, top: str) -> tuple[str, ...]:
        """The folders from which a file in `folder` may import `top`, likeliest first."""
        candidates: list[str] = self.ws.remember(("homes", top), lambda: self._folders_with_module(top), [])
        if not candidates:
            return ()
        above = [folder, *paths.ancestors(folder)]
        ranked = []
        for root in candidates:
            project = paths.folder(root) if paths.basename(root) in _SOURCE_FOLDERS else root
            is_near = root in above or project in above
            if top in sys.stdlib_module_names:
                # Only a script's own folder comes before the standard library.
                if root != folder or any(map(self._is_package, above)):
                    continue
            elif not is_near and not self._is_package(paths.join(root, top)) and not self._is_project(project):
                continue
            ranked.append((not is_near, -paths.shared_depth(f"{project}/", f"{folder}/"), root.count("/"), root))
        return tuple(entry[-1] for entry in sorted(ranked))

    def _folders_with_module(self, top: str) -> list[str]:
        """The folders that hold a module or a folder of this name, and are not inside a package."""
        folders = {
            paths.folder(path) for name in (top, f"{top}.py", f"{top}.pyi") for path in self.ws.paths_named(name)
        }
        return [
            root
            for root in folders
            if not root or paths.basename(root) in _SOURCE_FOLDERS or not self._is_package(root)
        ]

    def _is_package(self, folder: str) -> bool:
        return self.ws.exists(paths.join(folder, "__init__.py"))

    def _is_project(self, folder: str) -> bool:
        return any(self.ws.exists(paths.join(folder, name)) for name in _PROJECT_FILES)

    def _at(self, place: str) -> Targets:
        """The module or package at a path without an extension."""
        return self.ws.remember(("module", place), lambda: self._find_module(place), ())

    def _find_module(self, place: str) -> Targets:
        for file in (paths.join(place, "__init__.py"), f"{place}.py", f"{place}/__init__.pyi", f"{place}.pyi"):
            if self.ws.exists(file):
                return ((file, ""),)
        return (("", place or "."),) if self.ws.is_folder(place) else ()

    def _submodule(self, module: Target, name: str) -> Targets:
        if module[0] and not f"/{module[0]}".endswith(_PACKAGE_FILES):
            return ()
        return self.ws.remember(
            ("submodule", module, name), lambda: self._at(paths.join(_module_base(module), name)), ()
        )


def _module_base(module: Target) -> str:
    """A module's path without its extension, or a package's folder."""
    file, folder = module
    if not file:
        return folder
    return paths.folder(file) if paths.stem(file) == "__init__" else file.rpartition(".")[0]


RESOLVER = PythonResolver
