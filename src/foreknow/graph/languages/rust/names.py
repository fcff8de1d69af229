"""What a name or a `use` path means in a Rust module: items, imports, globs, crates and macros."""

from foreknow.graph.languages.rust import cargo
from foreknow.graph.languages.rust.modules import Modules
from foreknow.graph.languages.rust.syntax import EXTERN, USE, form_of, within
from foreknow.graph.parse.facts import CONTAINERS, Import
from foreknow.graph.resolve.resolver import unique
from foreknow.graph.resolve.workspace import Target, Targets, Workspace

# Globs may import one another in circles. The path of a glob is therefore followed at one level below the question
# that needs it, and level 0 sees no globs, so that no question leads back to itself.
_TOP_LEVEL = 2
_PATH_KINDS = CONTAINERS - {"extension"} | {"type"}


class Names:
    def __init__(self, ws: Workspace, modules: Modules, level: int = _TOP_LEVEL) -> None:
        self._ws = ws
        self._modules = modules
        self._level = level
        self._below = Names(ws, modules, level - 1) if level else None

    def imported(self, path: str, entry: Import) -> Targets:
        """What an import means, and the re-exports on the way, which are all there is of `use shop::http::Uri`."""
        *way, last = self.trail(path, entry) or ((),)
        passed = (target for targets in way[1:] for target in targets if target[1] and not self._modules.kind(target))
        return (*passed, *last)

    def trail(self, path: str, entry: Import) -> tuple[Targets, ...]:
        """What each name of an import's path means."""
        key = ("rust trail", self._level, path, entry.spec, entry.alias, entry.kind)
        return self._ws.remember(key, lambda: self._trail(path, entry), ())

    def in_scope(self, path: str, context: str, name: str, but: Import | None = None, leads: bool = False) -> Targets:
        """The first name of a path. With `leads`, more names follow it, so that it is no function or constant."""
        scopes = self._modules.scopes(path, context)
        if name in ("crate", "$crate"):
            return self._modules.roots(path)
        if name in ("self", "super"):
            return scopes[-1:] if name == "self" else self._modules.parents(scopes[-1])
        for scope in scopes:
            found = self._declared(scope, name, but, True) or self.in_module(scope, name, but)
            if found and (not leads or any(map(self.holds_names, found))):
                return found
        return self._modules.crate(path, name)

    def in_module(self, module: Target, name: str, but: Import | None = None) -> Targets:
        """`but` is the import being followed, which in `use parse::parse` must not find itself."""
        if name == "super":
            return self._modules.parents(module)
        # A private import may share its name with a public macro or function, and then a path means the latter.
        found = self._declared(module, name, but, False) or self._declared(module, name, but, True)
        found = found or self._through_globs(module, name, but)
        if found or module not in self._modules.roots(module[0]):
            return found
        # `#[macro_export]` puts a macro in the crate's root.
        return tuple(macro for macro in self._macros(name) if module in self._modules.roots(macro[0]))

    def macro(self, path: str, context: str, name: str) -> Targets:
        """What `name!` or `#[name]` means."""
        macros = self._macros(name)
        found = self.in_scope(path, context, name)
        if any(self._modules.kind(target) == "macro" for target in found):
            return tuple(target for target in found if target[1] and self._modules.kind(target) in ("macro", ""))
        return self._by_position(path, macros) if macros else ()

    def holds_names(self, target: Target) -> bool:
        return not target[1] or self._modules.kind(target) in _PATH_KINDS

    def _trail(self, path: str, entry: Import) -> tuple[Targets, ...]:
        form, _, scope = form_of(entry)
        if form == EXTERN:
            return (self._modules.dependency(path, entry.spec),)
        if form != USE:
            return (self._modules.loaded(path, entry),)
        head, *rest = entry.spec.removeprefix("::").split("::")
        found = () if entry.spec.startswith("::") else self.in_scope(path, scope, head, entry, bool(rest or entry.name))
        found = found or self._modules.crate(path, head) or self._from_root(path, head, entry)
        trail = [found or (() if rest or entry.name else self._by_position(path, self._macros(head)))]
        for name in rest:
            holders = filter(self.holds_names, trail[-1])
            trail.append(unique(target for holder in holders for target in self.in_module(holder, name, entry)))
        return tuple(trail)

    def _from_root(self, path: str, name: str, but: Import) -> Targets:
        package = cargo.package_of(self._ws, path)
        roots = self._modules.roots(path) if package and package.is_2015 else ()
        return unique(target for root in roots for target in self.in_module(root, name, but))

    def _declared(self, module: Target, name: str, but: Import | None, sees_private: bool) -> Targets:
        path, qualname = module[0], within(module[1], name)
        found = [(path, qualname)] if self._modules.kind((path, qualname)) not in ("", "extension") else []
        for entry in self._ws.bindings(path, qualname):
            form, is_public, _ = form_of(entry)
            if entry is not but and (form != USE or is_public or sees_private):
                found += [(path, qualname)] if form in (USE, EXTERN) else []
                found += self.imported(path, entry)
        return unique(found)

    def _through_globs(self, module: Target, name: str, but: Import | None) -> Targets:
        """From every glob that has the name, since each may be for another platform."""
        found: list[Target] = []
        pending = [module]
        for current in pending:
            globs = self._globs(current)
            if current == module and not globs:
                break
            # Private imports are seen only from inside their module.
            inside = current in self._modules.ancestry(module)
            if current != module and (declared := self._declared(current, name, but, inside)):
                found += declared
            else:
                pending += unique(opened for opened, public in globs if (public or inside) and opened not in pending)
        return unique(found)

    def _globs(self, module: Target) -> tuple[tuple[Target, bool], ...]:
        """The modules and enums that a scope opens, each with whether it passes their names on."""
        path, scope = module
        below = self._below
        if below is None:
            return ()

        def look() -> tuple[tuple[Target, bool], ...]:
            entries = [entry for entry in self._ws.bindings(path, "*") if form_of(entry).scope == scope]
            return tuple(
                (opened, form_of(entry).is_public)
                for entry in entries
                for opened in below.imported(path, entry)
                if self.holds_names(opened)
            )

        return self._ws.remember(("rust globs", self._level, module), look, ())

    def _macros(self, name: str) -> Targets:
        def look() -> Targets:
            named = (target for target in self._ws.named(name) if target[0].endswith(".rs"))
            return tuple(target for target in named if self._modules.kind(target) == "macro")

        return self._ws.remember(("rust macros", name), look, ())

    def _by_position(self, path: str, macros: Targets) -> Targets:
        """A macro needs no import in the modules below it, nor above it as far as `#[macro_use]` carries it."""
        if not macros:
            return ()
        for file in dict.fromkeys(file for file, _ in self._modules.ancestry((path, ""))):
            if found := tuple(macro for macro in macros if file in self._macro_reach(macro[0])):
                return tuple(macro for macro in found if macro[0] == file) or found
        crates = {
            crate
            for root, _ in self._modules.roots(path)
            for entry in self._ws.imports(root)
            if form_of(entry)[:2] == (EXTERN, True)
            for crate in self._modules.dependency(root, entry.spec)
        }
        return tuple(macro for macro in macros if crates.intersection(self._modules.roots(macro[0])))

    def _macro_reach(self, path: str) -> list[str]:
        files = [path]
        for file in files:
            declarations = self._modules.declarations(file)
            files += [parent for parent, entry in declarations if form_of(entry).is_public and parent not in files]
        return files
