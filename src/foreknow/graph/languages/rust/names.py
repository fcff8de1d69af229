"""Looks up names and `use` paths in Rust modules: items, imports, globs, crates and macros."""

from foreknow.graph.languages.rust import cargo
from foreknow.graph.languages.rust.modules import ModuleTree
from foreknow.graph.languages.rust.syntax import EXTERN, USE, import_kind, qualify
from foreknow.graph.parse.facts import CONTAINERS, Import
from foreknow.graph.resolve.resolver import unique
from foreknow.graph.resolve.workspace import Target, Targets, Workspace

# Globs may import one another in circles. The path of a glob is therefore followed at one level below the question
# that needs it, and level 0 sees no globs, so that no question leads back to itself.
_TOP_LEVEL = 2
_PATH_KINDS = CONTAINERS - {"extension"} | {"type"}


class RustNameLookup:
    """Name lookup at one glob level. Each instance holds the one for the level below."""

    def __init__(self, ws: Workspace, modules: ModuleTree, level: int = _TOP_LEVEL) -> None:
        self._ws = ws
        self._modules = modules
        self._level = level
        self._below = RustNameLookup(ws, modules, level - 1) if level else None

    def imported(self, path: str, entry: Import) -> Targets:
        """An import's definitions, and the re-exports on its path.

        For `use shop::http::Uri`, those may be all that is found.
        """
        *prefixes, last = self.resolve_segments(path, entry) or ((),)
        reexports = (
            target for targets in prefixes[1:] for target in targets if target[1] and not self._modules.kind(target)
        )
        return (*reexports, *last)

    def resolve_segments(self, path: str, entry: Import) -> tuple[Targets, ...]:
        """The targets of each segment of an import's path."""
        key = ("rust trail", self._level, path, entry.spec, entry.alias, entry.kind)
        return self._ws.remember(key, lambda: self._resolve_segments(path, entry), ())

    def in_scope(
        self, path: str, context: str, name: str, excluded: Import | None = None, is_prefix: bool = False
    ) -> Targets:
        """The targets of a path's first name.

        With `is_prefix`, more names follow, so it is not a function or a constant.
        """
        scopes = self._modules.scopes(path, context)
        if name in ("crate", "$crate"):
            return self._modules.roots(path)
        if name in ("self", "super"):
            return scopes[-1:] if name == "self" else self._modules.parents(scopes[-1])
        for scope in scopes:
            found = self._declared(scope, name, excluded, True) or self.in_module(scope, name, excluded)
            if found and (not is_prefix or any(map(self.is_path_prefix, found))):
                return found
        return self._modules.crate(path, name)

    def in_module(self, module: Target, name: str, excluded: Import | None = None) -> Targets:
        """The targets of a name in a module.

        `excluded` is the import being resolved: `use parse::parse` must not find itself.
        """
        if name == "super":
            return self._modules.parents(module)
        # A private import may share its name with a public macro or function, and then a path means the latter.
        found = self._declared(module, name, excluded, False) or self._declared(module, name, excluded, True)
        found = found or self._through_globs(module, name, excluded)
        if found or module not in self._modules.roots(module[0]):
            return found
        # `#[macro_export]` puts a macro in the crate's root.
        return tuple(macro for macro in self._macros(name) if module in self._modules.roots(macro[0]))

    def macro(self, path: str, context: str, name: str) -> Targets:
        """The macro that `name!` or `#[name]` refers to."""
        macros = self._macros(name)
        found = self.in_scope(path, context, name)
        if any(self._modules.kind(target) == "macro" for target in found):
            return tuple(target for target in found if target[1] and self._modules.kind(target) in ("macro", ""))
        return self._in_textual_scope(path, macros) if macros else ()

    def is_path_prefix(self, target: Target) -> bool:
        """Whether a path can continue after this target, as after a module or a type."""
        return not target[1] or self._modules.kind(target) in _PATH_KINDS

    def _resolve_segments(self, path: str, entry: Import) -> tuple[Targets, ...]:
        form, _, scope = import_kind(entry)
        if form == EXTERN:
            return (self._modules.dependency(path, entry.spec),)
        if form != USE:
            return (self._modules.loaded_file(path, entry),)
        head, *rest = entry.spec.removeprefix("::").split("::")
        found = () if entry.spec.startswith("::") else self.in_scope(path, scope, head, entry, bool(rest or entry.name))
        found = found or self._modules.crate(path, head) or self._from_root(path, head, entry)
        segments = [found or (() if rest or entry.name else self._in_textual_scope(path, self._macros(head)))]
        for name in rest:
            prefixes = filter(self.is_path_prefix, segments[-1])
            segments.append(unique(target for prefix in prefixes for target in self.in_module(prefix, name, entry)))
        return tuple(segments)

    def _from_root(self, path: str, name: str, excluded: Import) -> Targets:
        """Looks a name up in the crate root, where `use` paths start in the 2015 edition."""
        package = cargo.package_of(self._ws, path)
        roots = self._modules.roots(path) if package and package.is_2015 else ()
        return unique(target for root in roots for target in self.in_module(root, name, excluded))

    def _declared(self, module: Target, name: str, excluded: Import | None, sees_private: bool) -> Targets:
        path, qualname = module[0], qualify(module[1], name)
        found = [(path, qualname)] if self._modules.kind((path, qualname)) not in ("", "extension") else []
        for entry in self._ws.bindings(path, qualname):
            form, is_public, _ = import_kind(entry)
            if entry is not excluded and (form != USE or is_public or sees_private):
                found += [(path, qualname)] if form in (USE, EXTERN) else []
                found += self.imported(path, entry)
        return unique(found)

    def _through_globs(self, module: Target, name: str, excluded: Import | None) -> Targets:
        """Looks a name up through glob imports.

        Every glob that has it counts, since each may be for another platform.
        """
        found: list[Target] = []
        pending = [module]
        for current in pending:
            globs = self._globs(current)
            if current == module and not globs:
                break
            # Private imports are seen only from inside their module.
            inside = current in self._modules.ancestry(module)
            if current != module and (declared := self._declared(current, name, excluded, inside)):
                found += declared
            else:
                pending += unique(opened for opened, public in globs if (public or inside) and opened not in pending)
        return unique(found)

    def _globs(self, module: Target) -> tuple[tuple[Target, bool], ...]:
        """The modules and enums that a scope imports by glob, each with whether the import is public."""
        path, scope = module
        below = self._below
        if below is None:
            return ()

        def compute() -> tuple[tuple[Target, bool], ...]:
            entries = [entry for entry in self._ws.bindings(path, "*") if import_kind(entry).scope == scope]
            return tuple(
                (opened, import_kind(entry).is_public)
                for entry in entries
                for opened in below.imported(path, entry)
                if self.is_path_prefix(opened)
            )

        return self._ws.remember(("rust globs", self._level, module), compute, ())

    def _macros(self, name: str) -> Targets:
        def compute() -> Targets:
            named = (target for target in self._ws.definitions_named(name) if target[0].endswith(".rs"))
            return tuple(target for target in named if self._modules.kind(target) == "macro")

        return self._ws.remember(("rust macros", name), compute, ())

    def _in_textual_scope(self, path: str, macros: Targets) -> Targets:
        """The macros that `path` sees without an import: from its ancestor modules, or through `#[macro_use]`."""
        if not macros:
            return ()
        for file in dict.fromkeys(file for file, _ in self._modules.ancestry((path, ""))):
            if found := tuple(macro for macro in macros if file in self._macro_reach(macro[0])):
                return tuple(macro for macro in found if macro[0] == file) or found
        crates = {
            crate
            for root, _ in self._modules.roots(path)
            for entry in self._ws.imports(root)
            if import_kind(entry)[:2] == (EXTERN, True)
            for crate in self._modules.dependency(root, entry.spec)
        }
        return tuple(macro for macro in macros if crates.intersection(self._modules.roots(macro[0])))

    def _macro_reach(self, path: str) -> list[str]:
        """A file, and the parent files that `#[macro_use]` carries its macros up to."""
        files = [path]
        for file in files:
            declarations = self._modules.declarations(file)
            files += [parent for parent, entry in declarations if import_kind(entry).is_public and parent not in files]
        return files
