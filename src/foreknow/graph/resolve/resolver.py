"""Follows a chain of names to definitions. Each language subclasses `Resolver` and says how it finds modules.

A result may also hold the re-exports that it passed through, as (path, alias), since its users depend on those too.
"""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any, NamedTuple

from foreknow.graph.parse.facts import (
    CALL,
    CONTAINERS,
    HERE,
    INJECTED,
    SUPER,
    UNKNOWN,
    Chain,
    Import,
    container_of,
    simple_name,
)
from foreknow.graph.resolve.convention import Convention
from foreknow.graph.resolve.workspace import Target, Targets, Workspace


class Step(NamedTuple):
    name: str
    called: bool
    targets: Targets  # empty where the receiver's type is unknown, so that only a guess can be made


class Ancestry(NamedTuple):
    family: Targets  # a lineage, without the re-exports that it passed through
    is_all_ours: bool


_NO_ANCESTRY = Ancestry((), True)
_NEW = tuple.__new__  # spares a Python call for each step


class Resolver:
    open_types = False  # whether other files can add members to a type (Go methods, Rust impls, extensions)
    conventions: tuple[Convention, ...] = ()  # those that apply to this language; the linker sets them

    def __init__(self, workspace: Workspace) -> None:
        self.ws = workspace

    # What a language says for itself.

    def locate(self, path: str, entry: Import) -> Targets:
        """The files or namespaces that an import's `spec` names; nothing for a library."""
        raise NotImplementedError

    def imported_files(self, path: str, entry: Import) -> Iterable[str]:
        """The direct import edges, before re-exports are followed."""
        return (file for file, _ in self.located(path, entry) if file)

    def opened_files(self, path: str, entry: Import, used: set[str]) -> Iterable[str]:
        """The direct import edges of a whole namespace, given the files that `path` turned out to use."""
        return ()

    def ambient(self, path: str, name: str) -> Targets:
        """What a name means in a file that neither defines nor imports it, as within a Go package."""
        return ()

    def in_namespace(self, namespace: str, name: str) -> Targets:
        """A member of a namespace that `locate` or `ambient` gave."""
        return ()

    def in_module(self, path: str, name: str) -> Targets:
        """What other files get when they take a name from this one."""
        return self.declared(path, name) or self.from_wildcards(path, name)

    def passes_on(self, entry: Import) -> bool:
        """Whether the importers of a file also see what this wildcard import brings into it."""
        return True

    def implied(self, path: str) -> Targets:
        """What a file depends on without naming it."""
        return ()

    def overridden(self, path: str, qualname: str) -> Targets:
        """What a member overrides or implements."""
        container, _, name = qualname.rpartition(".")
        if not container or self.ws.is_defined_once(name):
            return ()
        bases = self.bases((path, container))
        return self.members(bases, name) if bases else ()

    def added_members(self, owner: Target, name: str) -> Targets:
        """Members of a type that are defined outside its own definition."""
        if not self.open_types:
            return ()
        type_name = simple_name(owner[1])
        return tuple(
            (path, qualname)
            for path, qualname in self.ws.named(name)
            if simple_name(container_of(qualname)) == type_name
            and self.ws.resolver(path) is self
            and owner in self.value_of(path, "", tuple(container_of(qualname).split(".")))
        )

    # What all languages share.

    def steps(self, path: str, context: str, chain: Chain) -> list[Step]:
        """What each name of a chain refers to. Names that belong to a library are left out."""
        return self._follow(path, context, chain, None, False)[0]

    def value_of(self, path: str, context: str, chain: Chain) -> Targets:
        """What the last name of a chain refers to."""
        return self._follow(path, context, chain)[1] or ()

    def first(self, path: str, context: str, name: str) -> Targets:
        """What the first name of a chain refers to."""
        if name[0] == HERE:
            own = self.ws.definition(path, name[1:])
            extended = self.value_of(path, "", tuple(name[1:].split("."))) if not own or own.kind == "extension" else ()
            return (*extended, (path, name[1:])) if own else extended
        if name[0] == SUPER:
            return self.bases((path, name[1:]))
        while context:
            if found := self.members(self.first(path, "", HERE + context), name):
                return found
            context = container_of(context)
        return self.ws.remember(("top", path, name), lambda: self.top_level(path, name), ())

    def injected(self, path: str, name: str) -> Targets:
        """What the language's conventions supply for a name that is marked `INJECTED`, given without its mark."""
        return unique(target for convention in self.conventions for target in convention.injected(self.ws, path, name))

    def top_level(self, path: str, name: str) -> Targets:
        if found := self.declared(path, name):
            return found
        return self.from_wildcards(path, name, own=True) or self.ambient(path, name)

    def declared(self, path: str, name: str) -> Targets:
        """What a file itself defines or imports under a name."""
        own = self.ws.definition(path, name)
        entries = self.ws.bindings(path, name)
        if not entries and (own is None or own.kind == "extension"):
            return ()
        return unique([(path, name), *(target for entry in entries for target in self.bound(path, entry))])

    def bound(self, path: str, entry: Import) -> Targets:
        """What an import's alias stands for."""
        if not entry.spec:
            return () if entry.name == entry.alias else self.value_of(path, "", tuple(entry.name.split(".")))
        modules = self.located(path, entry)
        return self.members(modules, entry.name) if entry.name not in ("", "*") else modules

    def located(self, path: str, entry: Import) -> Targets:
        key = ("located", path, entry.spec, entry.name, entry.kind)
        return self.ws.remember(key, lambda: self.locate(path, entry), ()) if entry.spec else ()

    def from_wildcards(self, path: str, name: str, own: bool = False) -> Targets:
        """With `own`, as the file itself sees it; without, as its importers do."""
        opened: Targets = self.ws.remember(("opened", path, own), lambda: tuple(self._opened(path, own)), ())
        for module in opened:
            file, inner = module
            resolver = self.ws.resolver(file) if file and not inner else None
            if found := resolver.declared(file, name) if resolver else self.member(module, name):
                return found
        return ()

    def members(self, owners: Targets, name: str) -> Targets:
        if len(owners) == 1:
            return self.member(owners[0], name)
        found: Targets = ()
        for owner in owners:
            found += self.member(owner, name)
        return unique(found) if len(found) > 1 else found

    def member(self, owner: Target, name: str) -> Targets:
        path, qualname = owner
        if not path:
            return self.ws.remember((self, qualname, name), lambda: self.in_namespace(qualname, name), ())
        return self.ws.remember(("member", path, qualname, name), lambda: self._look_in(owner, name), ())

    def _look_in(self, owner: Target, name: str) -> Targets:
        resolver = self.ws.resolver(owner[0])
        if resolver is None:
            return ()
        return resolver.in_definition(owner, name) if owner[1] else resolver.in_module(owner[0], name)

    def in_definition(self, owner: Target, name: str) -> Targets:
        """A member of a type, of its bases, or of the type that a variable holds or a function returns."""
        family = self._ancestry(owner).family
        if self.open_types or type(self).added_members is not Resolver.added_members:
            for entry in family:
                if found := self.ws.first_member((entry,), name) or self.added_members(entry, name):
                    return found
        elif found := self.ws.first_member(family, name):
            return found
        return self.members(held, name) if (held := self.type_of(owner)) else ()

    def type_of(self, target: Target) -> Targets | None:
        """What a definition holds or returns: nothing for a type of a library, None if it is not known."""
        path, qualname = target
        definition = self.ws.definition(path, qualname)
        if definition is None or not definition.type:
            return None
        held = definition.type
        return self.ws.remember(("type", target), lambda: self._beside(target, held), None)

    def bases(self, target: Target) -> Targets:
        definition = self.ws.definition(*target)
        if definition is None or not definition.bases:
            return ()
        chains = definition.bases
        return self.ws.remember(
            ("bases", target),
            lambda: unique([base for chain in chains for base in self._beside(target, chain) or ()]),
            (),
        )

    def lineage(self, target: Target) -> list[Target]:
        """A definition, then its bases, nearest first."""
        return self._with_bases([target])

    def _is_all_ours(self, target: Target) -> bool:
        """Whether no class in a lineage has its bases in a library."""
        if type(self).lineage is Resolver.lineage:
            return self._ancestry(target).is_all_ours
        return all(map(self._extends_ours, self.lineage(target)))

    def _with_bases(self, line: list[Target]) -> list[Target]:
        for current in line:
            resolver = self.ws.resolver(current[0]) if current[1] else None
            for base in resolver.bases(current) if resolver else ():
                line += [] if base in line else [base]
        return [entry for entry in line if entry[0] and entry[1]]

    def _ancestry(self, owner: Target) -> Ancestry:
        """Most classes have the same bases as many others, so these are walked once for all of them."""

        def look() -> Ancestry:
            parents = self._definitions_among(self.bases(owner))
            above, all_ours = self.ws.remember(("above", parents), lambda: walk(parents), _NO_ANCESTRY)
            family = unique((owner, *above)) if owner in above else (owner, *above)
            return Ancestry(family, all_ours and self._extends_ours(owner))

        def walk(parents: Targets) -> Ancestry:
            above = self._definitions_among(self._with_bases(list(parents)))
            return Ancestry(above, all(map(self._extends_ours, above)))

        return self.ws.remember(("ancestry", owner), look, None) or Ancestry((owner,), True)

    def _definitions_among(self, targets: Iterable[Target]) -> Targets:
        return tuple([target for target in targets if target[0] and self.ws.definition(*target)])

    def _extends_ours(self, target: Target) -> bool:
        own = self.ws.definition(*target)
        return not own or not own.bases or self._is_ours(self.bases(target))

    def _beside(self, target: Target, chain: Chain) -> Targets | None:
        """Resolves a chain that is part of a definition. In `class A(A)`, the second A is another."""
        path, qualname = target
        context = container_of(qualname)
        if chain[0] == simple_name(qualname):
            context = container_of(context)
        return self._follow(path, context, chain, target)[1]

    def _opened(self, path: str, own: bool) -> Iterator[Target]:
        """The modules whose names wildcard imports bring into a file, nearest first."""
        files, seen = [path], {(path, "")}
        for file in files:
            resolver = self.ws.resolver(file)
            for entry in self.ws.bindings(file, "*") if resolver else ():
                if resolver is None or not ((own and file == path) or resolver.passes_on(entry)):
                    continue
                for module in resolver.located(file, entry):
                    if module not in seen:
                        seen.add(module)
                        files += [module[0]] if module[0] and not module[1] else []
                        yield module

    def _follow(
        self, path: str, context: str, chain: Chain, but: Target | None = None, wants_value: bool = True
    ) -> tuple[list[Step], Targets | None]:
        """The current value is a tuple of targets, empty for something of a library, or None for an unknown."""
        steps = []
        current: Targets | None = None
        known, last = self.ws.known_here(self), len(chain) - 1
        at = -1
        for name in chain:
            at += 1
            if name == CALL:
                if at == last and not wants_value:
                    break
                # A library's function may return anything, but its class makes an object of its own.
                if current is not None and not chain[at - 1][:1].isupper() and not self._is_ours(current):
                    current = None
                continue
            called = at < last and chain[at + 1] == CALL
            if at == 0:
                if name != UNKNOWN and (current := known.get((path, context, name))) is None:
                    current = known[path, context, name] = self.first(path, context, name)
                if but and current:
                    current = tuple(target for target in current if target != but)
                if current and (called or name[0] not in (HERE, SUPER)):
                    steps.append(_NEW(Step, (name, called, current)))
                elif not current and name[0] in (HERE, INJECTED):
                    current = None
            elif current is None:
                steps.append(_NEW(Step, (name, called, ())))
            elif current:
                if (found := known.get((current, name))) is None:
                    found = known[current, name] = self.members(current, name)
                current = found or (None if self._any_holds_more(current, known) else ())
                if current != ():
                    steps.append(_NEW(Step, (name, called, found)))
        return steps, current

    def _any_holds_more(self, targets: Targets, known: dict[Hashable, Any]) -> bool:
        if (found := known.get(targets)) is None:
            found = known[targets] = any(map(self._may_hold_more, targets))
        return bool(found)

    def _is_ours(self, targets: Targets) -> bool:
        for path, name in reversed(targets):  # noqa: SIM110 (re-exports come first, and `any` is slower)
            if not path or not name or self.ws.definition(path, name):
                return True
        return False

    def _may_hold_more(self, target: Target) -> bool:
        """Whether a member that was not found may still be one of this repository's."""
        resolver = self.ws.resolver(target[0]) if target[1] else None
        return resolver is not None and self.ws.remember(("open", target), lambda: resolver.is_open_ended(target), True)

    def is_open_ended(self, target: Target) -> bool:
        """Whether a definition may have members in this repository that a lookup on it does not find."""
        definition = self.ws.definition(*target)
        if definition is None:
            return False
        if definition.kind in CONTAINERS:
            return self._is_all_ours(target)  # a subclass may have it, unless a library's base class more likely does
        held = self.type_of(target)
        return held is None or any(map(self._may_hold_more, held))


def unique(targets: Iterable[Target]) -> Targets:
    listed = tuple(targets)
    return listed if len(listed) < 2 or len(set(listed)) == len(listed) else tuple(dict.fromkeys(listed))
