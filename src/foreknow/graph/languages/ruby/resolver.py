"""Resolves Ruby names: requires by the load path, and constants lexically. Any file can reopen a class or module."""

import re
from collections.abc import Iterable
from functools import lru_cache

from foreknow.base import paths, roles
from foreknow.graph.languages.ruby.syntax import RELATIVE, ROOT
from foreknow.graph.languages.shared.global_names import GlobalNameResolver
from foreknow.graph.parse.facts import CONTAINERS, HERE, SUPER, UNKNOWN, Chain, Import, container_of, simple_name
from foreknow.graph.resolve.resolver import ResolvedName, unique
from foreknow.graph.resolve.workspace import Target, Targets

_REQUIRE_PATHS = re.compile(r"^[^#\n]*\.require_paths?\s*(?:=|<<|\+=)\s*(\[[^\]]*|.*)", re.MULTILINE)
_BUILT_IN = """Array BasicObject Class Comparable Date DateTime Dir Enumerable Exception FalseClass File Float Hash IO
Integer Kernel Module NilClass Numeric Object Pathname Proc Range Regexp Set String Struct Symbol Thread
Time TrueClass"""
_CORE = frozenset(_BUILT_IN.split())


class RubyResolver(GlobalNameResolver):
    def locate(self, path: str, entry: Import) -> Targets:
        spec = entry.spec if entry.spec.endswith((".rb", ".rake")) else f"{entry.spec}.rb"
        if entry.kind == RELATIVE:
            candidates = [paths.join(paths.folder(path), spec)]
        elif spec.startswith("."):  # from the working folder
            candidates = [paths.join(folder, spec) for folder in paths.ancestors(path)]
        else:
            named = (file for file in self.ws.paths_named(paths.basename(spec)) if f"/{file}".endswith(f"/{spec}"))
            candidates = [file for file in named if self._is_on_load_path(file[: -len(spec) - 1], path)]
            candidates.sort(key=lambda file: (-paths.shared_depth(file, path), file.count("/")))
        return tuple((file, "") for file in candidates if file != path and self.ws.exists(file))[:1]

    def resolve_chain(self, path: str, context: str, chain: Chain) -> list[ResolvedName]:
        head = chain[0]
        if (head[0].islower() or head[0] == "_") and not self.resolve_first_name(path, context, head):
            chain = (UNKNOWN, *chain[1:])  # a library's method, which may return anything
        steps = super().resolve_chain(path, context, chain)
        kept = []
        for index, step in enumerate(steps):
            is_scope = index + 1 < len(steps) and steps[index + 1].targets and steps[index + 1].name[0].isupper()
            targets = tuple(target for target in self._visible_from(path, step.targets) if target[1] not in _CORE)
            if step.name in ("new", "class"):
                targets = tuple(target for target in targets if step.name == "new" and self._kind(target) == "method")
            if not is_scope and (targets or not (step.targets or step.name in ("new", "class"))):
                is_call = step.called or not targets or self._kind(targets[0]) in ("method", "function")
                kept.append(ResolvedName(step.name, is_call, targets))
        return kept

    def resolve_first_name(self, path: str, context: str, name: str) -> Targets:
        if name[0] == SUPER:
            return self.bases((path, name[1:]))
        if name[0] == HERE:
            return ((path, name[1:]),) if self._kind((path, name[1:])) else self._main_definitions(path, name[1:])
        if name == ROOT:
            return (("", ROOT),)
        if not name[0].isupper():
            owners = self.resolve_first_name(path, "", HERE + context) if context else ()
            return self.members(owners, name) or self._top_level_method(path, name)
        return self.ws.remember(("ruby", path, context, name), lambda: self._lexical_constant(path, context, name), ())

    def in_namespace(self, namespace: str, name: str) -> Targets:
        return self._main_definitions("", name)

    def in_definition(self, owner: Target, name: str) -> Targets:
        if self._kind(owner) not in CONTAINERS:
            return self.members(self.type_of(owner) or (), name)
        if name == "class":
            return (owner,)
        if name == "new":
            return (*self._inherited(owner, name), owner, *self._inherited(owner, "initialize"))
        return self._inherited(owner, name) + self._inherited(owner, f"{name}=")

    def bases(self, target: Target) -> Targets:
        """The superclass and mixins.

        An `include` is inside its class, so it may name a module that is defined there.
        """
        path, qualname = target
        definition = self.ws.definition(path, qualname)
        chains = definition.bases if definition else ()
        inner = (module for chain in chains for module in self._main_definitions(path, ".".join((qualname, *chain))))
        return unique((*super().bases(target), *inner))

    def lineage(self, target: Target) -> list[Target]:
        """A class, its mixins from every file that opens it, the latest first, and then the same for its superclass."""
        by_name: dict[str, Target] = {}
        stack = [target]
        while stack:
            path, qualname = current = stack.pop()
            if path and qualname not in by_name:
                by_name[qualname] = current
                bases = [base for part in self._parts_with_bases(path, qualname) for base in self.bases(part)]
                stack += sorted(bases, key=lambda base: self._kind(base) == "trait")
        return list(by_name.values())

    def _parts_with_bases(self, path: str, qualname: str) -> Targets:
        """The definitions of a name that have a superclass or a mixin. Every file of a gem may reopen its module."""

        def compute() -> Targets:
            parts = self._all_definitions(path, qualname)
            return tuple(part for part in parts if (definition := self.ws.definition(*part)) and definition.bases)

        return self.ws.remember(("ruby parts", path, qualname), compute, ())

    def _inherited(self, owner: Target, name: str) -> Targets:
        for path, qualname in self.lineage(owner):
            lookup = self._main_definitions if name[0].isupper() else self._all_definitions
            if found := lookup(path, f"{qualname}.{name}"):
                return found
        return ()

    def _lexical_constant(self, path: str, context: str, name: str) -> Targets:
        """Looks up a constant as Ruby does.

        The order is: the enclosing modules, innermost first, then the innermost's ancestors, then the top level.
        """
        scope_paths = paths.ancestors(f"{context}.{name}".replace(".", "/"))[:-1]
        scopes = [scope.replace("/", ".") for scope in scope_paths]
        nested = (f"{scope}.{name}" for scope in scopes if self._kind((path, scope)) != "extension")
        implied: Targets = ()
        for qualname in nested:
            found = self._main_definitions(path, qualname)
            if found and self._kind(found[0]) != "extension":
                return found
            implied = implied or found
        inherited = self.members(self.bases((path, context)), name) if context else ()
        return inherited or self._main_definitions(path, name) or implied

    def _main_definitions(self, path: str, qualname: str) -> Targets:
        """The main definitions of a constant, so that using a module does not depend on every file that reopens it.

        These are the ones in a file named after it, or else the ones with content, or else the first.
        """
        if len(self._definitions_of(qualname)) < 2:
            return self._all_definitions(path, qualname)
        return self.ws.remember(("ruby main", path, qualname), lambda: self._choose_main(path, qualname), ())

    def _choose_main(self, path: str, qualname: str) -> Targets:
        if len(parts := self._all_definitions(path, qualname)) < 2:
            return parts
        real = tuple(part for part in parts if self._kind(part) != "extension")
        name = simple_name(qualname).lower()
        named = tuple(part for part in real if paths.stem(part[0]).replace("_", "").lower() == name)
        return named or tuple(filter(self._has_content, real)) or (real or parts)[:1]

    def _has_content(self, part: Target) -> bool:
        """Whether a definition does more than wrap other classes and modules."""
        definition = self.ws.definition(*part)
        inner = ((part[0], name) for name in self.ws.qualnames(part[0]) if container_of(name) == part[1])
        is_plain = definition is not None and (definition.kind not in CONTAINERS or bool(definition.bases))
        return is_plain or any(self._kind(member) not in CONTAINERS for member in inner)

    def _all_definitions(self, path: str, qualname: str) -> Targets:
        """Every definition of a name that `path` may see, including each reopening of a class or module."""
        return self._visible_from(path, self._definitions_of(qualname), strictly=False)

    def _visible_from(self, path: str, targets: Targets, strictly: bool = True) -> Targets:
        """Drops what tests define for themselves, unless `path` loads them.

        Without `strictly`, test helpers are kept.
        """
        if not any(_is_test(file) for file, _ in targets if file != path):
            return targets
        loaded = self._loaded_files(path)
        kept = tuple(target for target in targets if target[0] in loaded or not _is_test(target[0]))
        if kept and (strictly or targets[0][1].rpartition(".")[2][:1].isupper()):
            return kept
        helpers = (target for target in targets if not roles.has_test_name(target[0]) or "helper" in target[0])
        return unique((*kept, *helpers)) if _is_test(path) or not strictly else kept

    def _top_level_method(self, path: str, name: str) -> Targets:
        """The methods with this name outside any class, in the files that `path` loads."""
        defined = self._all_definitions(path, name)
        return tuple(target for target in defined if target[0] in self._loaded_files(path))

    def _loaded_files(self, path: str) -> frozenset[str]:
        """A file and all that it requires, directly or not."""

        def compute() -> frozenset[str]:
            files, seen = [path], {path}
            for file in files:
                required = [dependency for dependency in self._required(file) if dependency not in seen]
                files += required
                seen.update(required)
            return frozenset(seen)

        return self.ws.remember(("ruby loaded", path), compute, frozenset())

    def _required(self, path: str) -> Iterable[str]:
        return dict.fromkeys(file for entry in self.ws.imports(path) for file, _ in self.locate_cached(path, entry))

    def _is_on_load_path(self, root: str, path: str) -> bool:
        name, above = paths.basename(root), paths.ancestors(path)
        if name == "lib":
            return not _is_test(f"{root}/") or _is_test(path)
        if name in ("test", "spec", "") or paths.basename(paths.folder(root)) == "app":
            return root in above or (name not in ("test", "spec") and paths.folder(paths.folder(root)) in above)
        return root in self.ws.remember("ruby require paths", self._require_paths, set[str]())

    def _require_paths(self) -> set[str]:
        return {
            paths.join(paths.folder(gemspec), folder)
            for gemspec in self.ws.paths_named("*.gemspec")
            for listed in _REQUIRE_PATHS.findall(self.ws.text(gemspec))
            for folder in re.findall(r"[\w./-]+", re.sub(r"%[wW]|#.*|\.freeze", "", listed))
        }


@lru_cache(maxsize=1 << 16)
def _is_test(path: str) -> bool:
    """Whether a path is in a test folder. A folder `test` below `lib` is part of a library, and does not count."""
    return roles.in_test_folder(f"/{path}".partition("/lib/")[0] + "/")


RESOLVER = RubyResolver
