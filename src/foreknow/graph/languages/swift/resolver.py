"""Swift: a file sees its whole module and what it imports, and any of those can extend a type."""

from collections.abc import Iterable

from foreknow.base import paths, roles
from foreknow.graph.languages.shared.global_names import GlobalNames
from foreknow.graph.languages.shared.marks import is_marked
from foreknow.graph.languages.swift.modules import module_of
from foreknow.graph.languages.swift.syntax import EXPORTED, PASSING_ON, PRIVATE, PUBLIC, TESTABLE
from foreknow.graph.parse.facts import CONTAINERS, HERE, SUPER, UNKNOWN, Chain, Import, container_of, simple_name
from foreknow.graph.resolve.resolver import Step
from foreknow.graph.resolve.workspace import Target, Targets


class SwiftResolver(GlobalNames):
    def locate(self, path: str, entry: Import) -> Targets:
        return ()  # a module is no file: see `opened_files`

    def opened_files(self, path: str, entry: Import, used: set[str]) -> Iterable[str]:
        return sorted(file for file in used if entry.spec and module_of(self.ws, file).name == entry.spec)

    def steps(self, path: str, context: str, chain: Chain) -> list[Step]:
        if chain[0].isidentifier() and chain[0][0].islower() and not self.first(path, context, chain[0]):
            chain = (UNKNOWN, *chain[1:])  # a library's, which may hold anything
        kept = []
        for step in super().steps(path, context, chain):
            seen = tuple(target for target in step.targets if target[0] and self._sees(path, target))
            real = tuple(target for target in seen if self._kind(target) != "extension")
            if step.called:
                types = (target for target in real if simple_name(target[1]) == step.name or step.name[0] == HERE)
                made = self.members(tuple(target for target in types if self._kind(target) in CONTAINERS), "init")
                real += tuple(target for target in made if self._sees(path, target))
            if real or not (step.targets or step.name in ("self", "init")):
                kept.append(step._replace(targets=real))
        return kept

    def first(self, path: str, context: str, name: str) -> Targets:
        if name[0] == SUPER:
            return self.bases((path, name[1:]))
        if name[0] == HERE:
            return self.ws.remember(("swift self", path, name), lambda: self._self(path, name[1:]), ())
        while context:
            members = self.members(self.first(path, "", HERE + context), name)
            if found := tuple(target for target in members if self._sees(path, target)):
                return found
            context = container_of(context)
        return self.ws.remember(("swift", path, name), lambda: self._top(path, name), ())

    def in_namespace(self, namespace: str, name: str) -> Targets:
        return tuple(found for found in self._defined(name) if module_of(self.ws, found[0]).name == namespace)

    def in_definition(self, owner: Target, name: str) -> Targets:
        if name == "self" or (name == "init" and self._kind(owner) not in (*CONTAINERS, "type")):
            return (owner,)
        for entry in self.lineage(owner):
            found = self._defined(f"{entry[1]}.{name}")
            if own := tuple(member for member in found if self._is_part((member[0], entry[1]), entry)):
                real = tuple(member for member in own if self._kind(member) != "extension")
                return self._with_receiver(owner, real or own)
        return self.members(self.type_of(owner) or (), name)

    def type_of(self, target: Target) -> Targets | None:
        if self._kind(target) == "constructor":
            return self.first(target[0], "", HERE + container_of(target[1]))
        return super().type_of(target)

    def bases(self, target: Target) -> Targets:
        return tuple(base for base in super().bases(target) if self._kind(base) != "extension")

    def lineage(self, target: Target) -> list[Target]:
        """Conformances count from every extension, and so do extensions of a library's protocols."""
        line = [target]
        for entry in line:
            parts = self._defined(entry[1]) if self._kind(entry) in CONTAINERS else ()
            for part in (part for part in parts if self._is_part(part, entry)):
                line += [base for base in super().bases(part) if base[0] and base not in line]
        return line

    def _self(self, path: str, qualname: str) -> Targets:
        if self._kind((path, qualname)) not in ("", "extension"):
            return ((path, qualname),)
        return self.value_of(path, "", tuple(qualname.split("."))) or ((path, qualname),)

    def _is_part(self, part: Target, whole: Target) -> bool:
        """Whether a definition is that type, or extends it. The extensions of a library's type stand for the type."""
        if part == whole or self._kind(part) != "extension":
            return part == whole
        extended = self.first(part[0], "", HERE + part[1])
        return whole in extended or all(self._kind(one) == "extension" for one in (whole, *extended))

    def _top(self, path: str, name: str) -> Targets:
        seen = [target for target in self._defined(name) if self._sees(path, target)]
        real = [target for target in seen if self._kind(target) != "extension"]
        module = module_of(self.ws, path)
        if near := [target for target in real if module_of(self.ws, target[0]) == module] or real:
            own = [target for target in near if target[0] == path and is_marked(self.ws, path, PRIVATE, name)]
            nearest = max(paths.shared_depth(file, path) for file, _ in near) if len(near) > 1 else 0
            is_type = self._kind(near[0]) in CONTAINERS  # functions overload, but of two such types only one is built
            return tuple(own or (one for one in near if not is_type or paths.shared_depth(one[0], path) >= nearest))
        return tuple(seen[:1]) or ((("", name),) if name in self._imported(path) or name == module.name else ())

    def _sees(self, path: str, target: Target) -> bool:
        file, qualname = target
        if file == path:
            return True
        if is_marked(self.ws, file, PRIVATE, qualname):
            return False
        mine, theirs = module_of(self.ws, path), module_of(self.ws, file)
        if mine == theirs:
            return True
        entries = self._imported(path).get(theirs.name, [])
        if "." in qualname and (entries or self._kind((file, container_of(qualname))) != "extension"):
            return True  # a member, of a value that came from somewhere
        if not entries:  # an Xcode target is often made of several folders
            return bool(mine.project) and mine.project == theirs.project and not roles.in_test_folder(file)
        is_public = is_marked(self.ws, file, PUBLIC, qualname) or self._kind(target) == "extension"
        return any(entry.name in ("*", qualname) and (is_public or entry.kind == TESTABLE) for entry in entries)

    def _imported(self, path: str) -> dict[str, list[Import]]:
        """By module, with those that its own module or an imported one passes on."""

        def look() -> dict[str, list[Import]]:
            entries = [entry for entry in self.ws.imports(path) if entry.spec]
            names = [module_of(self.ws, path).name, *(entry.spec for entry in entries)]
            for name in names:
                passed = self.ws.remember("swift exports", self._exports, dict[str, list[Import]]()).get(name, [])
                entries += passed
                names += [entry.spec for entry in passed if entry.spec not in names]
            return {name: found for name in names if (found := [entry for entry in entries if entry.spec == name])}

        return self.ws.remember(("swift imports", path), look, {})

    def _exports(self) -> dict[str, list[Import]]:
        found: dict[str, list[Import]] = {}
        for file in self.ws.in_package(PASSING_ON):
            passed = (entry for entry in self.ws.imports(file) if entry.kind == EXPORTED)
            found.setdefault(module_of(self.ws, file).name, []).extend(passed)
        return found


RESOLVER = SwiftResolver
