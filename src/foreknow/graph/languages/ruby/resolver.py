"""Ruby: the load path, and constants that are global, found lexically, and open to every file."""

import re
from collections.abc import Iterable

from foreknow.base import paths, roles
from foreknow.graph.languages.ruby.syntax import RELATIVE, ROOT
from foreknow.graph.languages.shared.global_names import GlobalNames
from foreknow.graph.parse.facts import CONTAINERS, HERE, SUPER, UNKNOWN, Chain, Import, container_of, simple_name
from foreknow.graph.resolve.resolver import Step, unique
from foreknow.graph.resolve.workspace import Target, Targets

_REQUIRE_PATHS = re.compile(r"^[^#\n]*\.require_paths?\s*(?:=|<<|\+=)\s*(\[[^\]]*|.*)", re.MULTILINE)
_BUILT_IN = """Array BasicObject Class Comparable Date DateTime Dir Enumerable Exception FalseClass File Float Hash IO
Integer Kernel Module NilClass Numeric Object Pathname Proc Range Regexp Set String Struct Symbol Thread
Time TrueClass"""
_CORE = frozenset(_BUILT_IN.split())


class RubyResolver(GlobalNames):
    def locate(self, path: str, entry: Import) -> Targets:
        spec = entry.spec if entry.spec.endswith((".rb", ".rake")) else f"{entry.spec}.rb"
        if entry.kind == RELATIVE:
            places = [paths.join(paths.folder(path), spec)]
        elif spec.startswith("."):  # from the working folder
            places = [paths.join(folder, spec) for folder in paths.ancestors(path)]
        else:
            named = (file for file in self.ws.called(paths.basename(spec)) if f"/{file}".endswith(f"/{spec}"))
            places = [file for file in named if self._is_on_load_path(file[: -len(spec) - 1], path)]
            places.sort(key=lambda file: (-paths.shared_depth(file, path), file.count("/")))
        return tuple((file, "") for file in places if file != path and self.ws.exists(file))[:1]

    def steps(self, path: str, context: str, chain: Chain) -> list[Step]:
        head = chain[0]
        if (head[0].islower() or head[0] == "_") and not self.first(path, context, head):
            chain = (UNKNOWN, *chain[1:])  # a library's method, which may return anything
        found = super().steps(path, context, chain)
        kept = []
        for at, step in enumerate(found):
            is_scope = at + 1 < len(found) and found[at + 1].targets and found[at + 1].name[0].isupper()
            targets = tuple(target for target in self._seen_from(path, step.targets) if target[1] not in _CORE)
            if step.name in ("new", "class"):
                targets = tuple(target for target in targets if step.name == "new" and self._kind(target) == "method")
            if not is_scope and (targets or not (step.targets or step.name in ("new", "class"))):
                is_call = step.called or not targets or self._kind(targets[0]) in ("method", "function")
                kept.append(Step(step.name, is_call, targets))
        return kept

    def first(self, path: str, context: str, name: str) -> Targets:
        if name[0] == SUPER:
            return self.bases((path, name[1:]))
        if name[0] == HERE:
            return ((path, name[1:]),) if self._kind((path, name[1:])) else self._constant(path, name[1:])
        if name == ROOT:
            return (("", ROOT),)
        if not name[0].isupper():
            return self.members(self.first(path, "", HERE + context) if context else (), name) or self._free(path, name)
        return self.ws.remember(("ruby", path, context, name), lambda: self._lexical(path, context, name), ())

    def in_namespace(self, namespace: str, name: str) -> Targets:
        return self._constant("", name)

    def in_definition(self, owner: Target, name: str) -> Targets:
        if self._kind(owner) not in CONTAINERS:
            return self.members(self.type_of(owner) or (), name)
        if name == "class":
            return (owner,)
        if name == "new":
            return (*self._inherited(owner, name), owner, *self._inherited(owner, "initialize"))
        return self._inherited(owner, name) + self._inherited(owner, f"{name}=")

    def bases(self, target: Target) -> Targets:
        """An `include` stands inside its class, so it may name a module that is defined there."""
        path, qualname = target
        definition = self.ws.definition(path, qualname)
        chains = definition.bases if definition else ()
        inner = (found for chain in chains for found in self._constant(path, ".".join((qualname, *chain))))
        return unique((*super().bases(target), *inner))

    def lineage(self, target: Target) -> list[Target]:
        """A class, its mixins from every file that opens it, the latest first, and then the same for its superclass."""
        line: dict[str, Target] = {}
        waiting = [target]
        while waiting:
            path, qualname = current = waiting.pop()
            if path and qualname not in line:
                line[qualname] = current
                bases = [base for part in self._openings(path, qualname) for base in self.bases(part)]
                waiting += sorted(bases, key=lambda base: self._kind(base) == "trait")
        return list(line.values())

    def _inherited(self, owner: Target, name: str) -> Targets:
        for path, qualname in self.lineage(owner):
            wanted = f"{qualname}.{name}"
            if found := self._constant(path, wanted) if name[0].isupper() else self._openings(path, wanted):
                return found
        return ()

    def _lexical(self, path: str, context: str, name: str) -> Targets:
        """The modules around the name, innermost first, then the ancestors of the innermost, then the top level."""
        homes = paths.ancestors(f"{context}.{name}".replace(".", "/"))[:-1]
        opened = [home.replace("/", ".") for home in homes]
        nested = (f"{home}.{name}" for home in opened if self._kind((path, home)) != "extension")
        implied: Targets = ()
        for qualname in nested:
            found = self._constant(path, qualname)
            if found and self._kind(found[0]) != "extension":
                return found
            implied = implied or found
        inherited = self.members(self.bases((path, context)), name) if context else ()
        return inherited or self._constant(path, name) or implied

    def _constant(self, path: str, qualname: str) -> Targets:
        """Where a constant is at home: a module that every file opens is not the business of them all."""
        parts = self._openings(path, qualname)
        if len(parts) < 2:
            return parts
        real = tuple(part for part in parts if self._kind(part) != "extension")
        name = simple_name(qualname).lower()
        named = tuple(part for part in real if paths.stem(part[0]).replace("_", "").lower() == name)
        return named or tuple(filter(self._says_something, real)) or (real or parts)[:1]

    def _says_something(self, part: Target) -> bool:
        own = self.ws.definition(*part)
        inner = ((part[0], name) for name in self.ws.qualnames(part[0]) if container_of(name) == part[1])
        is_plain = own is not None and (own.kind not in CONTAINERS or bool(own.bases))
        return is_plain or any(self._kind(member) not in CONTAINERS for member in inner)

    def _openings(self, path: str, qualname: str) -> Targets:
        return self._seen_from(path, self._defined(qualname), strictly=False)

    def _seen_from(self, path: str, targets: Targets, strictly: bool = True) -> Targets:
        """Leaves out what a test defines for itself. Not `strictly`, what a helper of the tests adds is kept."""
        if not any(_is_test(file) for file, _ in targets if file != path):
            return targets
        loaded = self._loaded(path)
        kept = tuple(target for target in targets if target[0] in loaded or not _is_test(target[0]))
        if kept and (strictly or targets[0][1].rpartition(".")[2][:1].isupper()):
            return kept
        helpers = (target for target in targets if not roles.has_test_name(target[0]) or "helper" in target[0])
        return unique((*kept, *helpers)) if _is_test(path) or not strictly else kept

    def _free(self, path: str, name: str) -> Targets:
        """A method outside any class. Only a file that is required brings one."""
        defined = self._openings(path, name)
        return tuple(target for target in defined if target[0] in self._loaded(path))

    def _loaded(self, path: str) -> frozenset[str]:
        def look() -> frozenset[str]:
            files, seen = [path], {path}
            for file in files:
                required = [found for found in self._required(file) if found not in seen]
                files += required
                seen.update(required)
            return frozenset(seen)

        return self.ws.remember(("ruby loaded", path), look, frozenset())

    def _required(self, path: str) -> Iterable[str]:
        return dict.fromkeys(file for entry in self.ws.imports(path) for file, _ in self.located(path, entry))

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
            for gemspec in self.ws.called("*.gemspec")
            for listed in _REQUIRE_PATHS.findall(self.ws.text(gemspec))
            for folder in re.findall(r"[\w./-]+", re.sub(r"%[wW]|#.*|\.freeze", "", listed))
        }


def _is_test(path: str) -> bool:
    """A folder `test` below `lib` is part of a library."""
    return roles.in_test_folder(f"/{path}".partition("/lib/")[0] + "/")


RESOLVER = RubyResolver
