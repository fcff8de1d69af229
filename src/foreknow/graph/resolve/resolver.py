"""Resolves chains of names to definitions. Each language subclasses `Resolver` and says how it finds modules.

A result may also include the re-exports that it passed through, as (path, alias), since users depend on those too.
"""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from foreknow.base.named_tuple import NamedTuple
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
from foreknow.graph.resolve.convention import Conventions
from foreknow.graph.resolve.workspace import Target, Targets, Workspace


class ResolvedName(NamedTuple):
    """One name of a chain, and what it refers to."""

    name: str
    called: bool
    targets: Targets  # empty where the receiver's type is unknown, so that only a guess can be made


class Ancestry(NamedTuple):
    family: Targets  # a lineage, without the re-exports that it passed through
    has_no_library_base: bool


_NO_ANCESTRY = Ancestry((), True)
_NEW = tuple.__new__  # spares a Python call for each step


class Resolver:
    """Name resolution for one language. The module `workspace` has the rules for lookups and caching."""

    open_types = False  # whether other files can add members to a type (Go methods, Rust impls, extensions)
    conventions: Conventions  # the linker sets it

    def __init__(self, workspace: Workspace) -> None:
        self.ws = workspace

    # The methods that a language overrides.

    def locate(self, path: str, entry: Import) -> Targets:
        """The files or namespaces that an import's `spec` names; empty for a library."""
        raise NotImplementedError

    def imported_files(self, path: str, entry: Import) -> Iterable[str]:
        """The files that an import depends on directly, before re-exports are followed."""
        return (file for file, _ in self.locate_cached(path, entry) if file)

    def opened_files(self, path: str, entry: Import, used: set[str]) -> Iterable[str]:
        """For an import of a whole namespace, the files that count as imported, given those that `path` uses."""
        return ()

    def ambient(self, path: str, name: str) -> Targets:
        """What a name refers to in a file that neither defines nor imports it, as within a Go package."""
        return ()

    def in_namespace(self, namespace: str, name: str) -> Targets:
        """A member of a namespace that `locate` or `ambient` returned."""
        return ()

    def in_module(self, path: str, name: str) -> Targets:
        """What other files get when they import a name from this one."""
        return self.declared(path, name) or self.from_wildcards(path, name)

    def is_reexported(self, entry: Import) -> bool:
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
            for path, qualname in self.ws.definitions_named(name)
            if simple_name(container_of(qualname)) == type_name
            and self.ws.resolver(path) is self
            and owner in self.value_of(path, "", tuple(container_of(qualname).split(".")))
        )

    # The resolution that all languages share.

    def resolve_chain(self, path: str, context: str, chain: Chain) -> list[ResolvedName]:
        """What each name of a chain refers to. Names that belong to a library are left out."""
        return self._follow(path, context, chain, None, False)[0]

    def value_of(self, path: str, context: str, chain: Chain) -> Targets:
        """What the last name of a chain refers to."""
        return self._follow(path, context, chain)[1] or ()

    def resolve_first_name(self, path: str, context: str, name: str) -> Targets:
        """What the first name of a chain refers to. `context` is the container whose members are in scope."""
        if name[0] == HERE:
            definition = self.ws.definition(path, name[1:])
            extended = (
                self.value_of(path, "", tuple(name[1:].split(".")))
                if not definition or definition.kind == "extension"
                else ()
            )
            return (*extended, (path, name[1:])) if definition else extended
        if name[0] == SUPER:
            return self.bases((path, name[1:]))
        while context:
            if members := self.members(self.resolve_first_name(path, "", HERE + context), name):
                return members
            context = container_of(context)
        return self.ws.remember(("top", path, name), lambda: self.top_level(path, name), ())

    def injected(self, path: str, name: str) -> Targets:
        """What the conventions supply for a name that is marked `INJECTED`, given without its mark."""
        return self.conventions.injected(self.ws, path, name)

    def top_level(self, path: str, name: str) -> Targets:
        """What a name refers to at a file's top level: its own, then from wildcard imports, then ambient."""
        if declared := self.declared(path, name):
            return declared
        return self.from_wildcards(path, name, own=True) or self.ambient(path, name)

    def declared(self, path: str, name: str) -> Targets:
        """What a file itself defines or imports under a name."""
        definition = self.ws.definition(path, name)
        entries = self.ws.bindings(path, name)
        if not entries and (definition is None or definition.kind == "extension"):
            return ()
        return unique([(path, name), *(target for entry in entries for target in self.resolve_import(path, entry))])

    def resolve_import(self, path: str, entry: Import) -> Targets:
        """What the name that an import binds refers to."""
        if not entry.spec:
            return () if entry.name == entry.alias else self.value_of(path, "", tuple(entry.name.split(".")))
        modules = self.locate_cached(path, entry)
        return self.members(modules, entry.name) if entry.name not in ("", "*") else modules

    def locate_cached(self, path: str, entry: Import) -> Targets:
        """The cached result of `locate`."""
        key = ("located", path, entry.spec, entry.name, entry.kind)
        return self.ws.remember(key, lambda: self.locate(path, entry), ()) if entry.spec else ()

    def from_wildcards(self, path: str, name: str, own: bool = False) -> Targets:
        """What wildcard imports bring in under a name: with `own` for the file itself, else for its importers."""
        modules: Targets = self.ws.remember(("opened", path, own), lambda: tuple(self._wildcard_modules(path, own)), ())
        for module in modules:
            file, inner = module
            resolver = self.ws.resolver(file) if file and not inner else None
            if targets := resolver.declared(file, name) if resolver else self.member(module, name):
                return targets
        return ()

    def members(self, owners: Targets, name: str) -> Targets:
        """The members with this name of any of the owners."""
        if len(owners) == 1:
            return self.member(owners[0], name)
        targets: Targets = ()
        for owner in owners:
            targets += self.member(owner, name)
        return unique(targets) if len(targets) > 1 else targets

    def member(self, owner: Target, name: str) -> Targets:
        """A member of a namespace, a module or a definition, looked up by the resolver of the owner's language."""
        path, qualname = owner
        if not path:
            return self.ws.remember((self, qualname, name), lambda: self.in_namespace(qualname, name), ())
        return self.ws.remember(("member", path, qualname, name), lambda: self._find_member(owner, name), ())

    def _find_member(self, owner: Target, name: str) -> Targets:
        resolver = self.ws.resolver(owner[0])
        if resolver is None:
            return ()
        return resolver.in_definition(owner, name) if owner[1] else resolver.in_module(owner[0], name)

    def in_definition(self, owner: Target, name: str) -> Targets:
        """A member of a type, of its bases, or of the type that a variable holds or a function returns."""
        family = self._ancestry(owner).family
        if self.open_types or type(self).added_members is not Resolver.added_members:
            for entry in family:
                if targets := self.ws.first_member((entry,), name) or self.added_members(entry, name):
                    return targets
        elif targets := self.ws.first_member(family, name):
            return targets
        return self.members(types, name) if (types := self.type_of(owner)) else ()

    def type_of(self, target: Target) -> Targets | None:
        """The type that a definition holds or returns: empty for a library's type, None if it is unknown."""
        path, qualname = target
        definition = self.ws.definition(path, qualname)
        if definition is None or not definition.type:
            return None
        chain = definition.type
        return self.ws.remember(("type", target), lambda: self._resolve_in_header(target, chain), None)

    def bases(self, target: Target) -> Targets:
        """The direct base types of a definition."""
        definition = self.ws.definition(*target)
        if definition is None or not definition.bases:
            return ()
        chains = definition.bases
        return self.ws.remember(
            ("bases", target),
            lambda: unique([base for chain in chains for base in self._resolve_in_header(target, chain) or ()]),
            (),
        )

    def lineage(self, target: Target) -> list[Target]:
        """A definition, then its bases, nearest first."""
        return self._with_bases([target])

    def _has_no_library_base(self, target: Target) -> bool:
        """Whether no class in a lineage has its bases in a library."""
        if type(self).lineage is Resolver.lineage:
            return self._ancestry(target).has_no_library_base
        return all(map(self._extends_repository, self.lineage(target)))

    def _with_bases(self, lineage: list[Target]) -> list[Target]:
        for current in lineage:
            resolver = self.ws.resolver(current[0]) if current[1] else None
            for base in resolver.bases(current) if resolver else ():
                lineage += [] if base in lineage else [base]
        return [entry for entry in lineage if entry[0] and entry[1]]

    def _ancestry(self, owner: Target) -> Ancestry:
        """The cached lineage of a definition. Many classes have the same bases, which are walked once for all."""

        def compute() -> Ancestry:
            parents = self._definitions_among(self.bases(owner))
            above, no_library_base = self.ws.remember(("above", parents), lambda: walk_bases(parents), _NO_ANCESTRY)
            family = unique((owner, *above)) if owner in above else (owner, *above)
            return Ancestry(family, no_library_base and self._extends_repository(owner))

        def walk_bases(parents: Targets) -> Ancestry:
            above = self._definitions_among(self._with_bases(list(parents)))
            return Ancestry(above, all(map(self._extends_repository, above)))

        return self.ws.remember(("ancestry", owner), compute, None) or Ancestry((owner,), True)

    def _definitions_among(self, targets: Iterable[Target]) -> Targets:
        return tuple([target for target in targets if target[0] and self.ws.definition(*target)])

    def _extends_repository(self, target: Target) -> bool:
        """Whether a definition has no bases, or has one in this repository."""
        definition = self.ws.definition(*target)
        return not definition or not definition.bases or self._is_in_repository(self.bases(target))

    def _resolve_in_header(self, target: Target, chain: Chain) -> Targets | None:
        """Resolves a definition's base or type. In `class A(A)`, the base is a different A."""
        path, qualname = target
        context = container_of(qualname)
        if chain[0] == simple_name(qualname):
            context = container_of(context)
        return self._follow(path, context, chain, target)[1]

    def _wildcard_modules(self, path: str, own: bool) -> Iterator[Target]:
        """The modules whose names wildcard imports bring into a file, nearest first."""
        files, seen = [path], {(path, "")}
        for file in files:
            resolver = self.ws.resolver(file)
            for entry in self.ws.bindings(file, "*") if resolver else ():
                if resolver is None or not ((own and file == path) or resolver.is_reexported(entry)):
                    continue
                for module in resolver.locate_cached(file, entry):
                    if module not in seen:
                        seen.add(module)
                        files += [module[0]] if module[0] and not module[1] else []
                        yield module

    def _follow(
        self, path: str, context: str, chain: Chain, excluded: Target | None = None, wants_value: bool = True
    ) -> tuple[list[ResolvedName], Targets | None]:
        """The resolved names of a chain, and its value.

        The value is a tuple of targets, which is empty for something of a library, or None if it is unknown.
        """
        steps = []
        current: Targets | None = None
        cache, last = self.ws.file_cache(self), len(chain) - 1
        index = -1
        for name in chain:
            index += 1
            if name == CALL:
                if index == last and not wants_value:
                    break
                # A library's function may return anything, but calling a library's class gives a library's object.
                if current is not None and not chain[index - 1][:1].isupper() and not self._is_in_repository(current):
                    current = None
                continue
            called = index < last and chain[index + 1] == CALL
            if index == 0:
                if name != UNKNOWN and (current := cache.get((path, context, name))) is None:
                    current = cache[path, context, name] = self.resolve_first_name(path, context, name)
                if excluded and current:
                    current = tuple(target for target in current if target != excluded)
                if current and (called or name[0] not in (HERE, SUPER)):
                    steps.append(_NEW(ResolvedName, (name, called, current)))
                elif not current and name[0] in (HERE, INJECTED):
                    current = None
            elif current is None:
                steps.append(_NEW(ResolvedName, (name, called, ())))
            elif current:
                if (members := cache.get((current, name))) is None:
                    members = cache[current, name] = self.members(current, name)
                current = members or (None if self._any_may_have_more_members(current, cache) else ())
                if current != ():
                    steps.append(_NEW(ResolvedName, (name, called, members)))
        return steps, current

    def _any_may_have_more_members(self, targets: Targets, cache: dict[Hashable, Any]) -> bool:
        if (answer := cache.get(targets)) is None:
            answer = cache[targets] = any(map(self._may_have_more_members, targets))
        return bool(answer)

    def _is_in_repository(self, targets: Targets) -> bool:
        for path, name in reversed(targets):  # noqa: SIM110 (re-exports come first, and `any` is slower)
            if not path or not name or self.ws.definition(path, name):
                return True
        return False

    def _may_have_more_members(self, target: Target) -> bool:
        """The cached `is_open_ended`, by the resolver of the target's language."""
        resolver = self.ws.resolver(target[0]) if target[1] else None
        return resolver is not None and self.ws.remember(("open", target), lambda: resolver.is_open_ended(target), True)

    def is_open_ended(self, target: Target) -> bool:
        """Whether a definition may have members in this repository that a lookup on it does not find."""
        definition = self.ws.definition(*target)
        if definition is None:
            return False
        if definition.kind in CONTAINERS:
            return self._has_no_library_base(target)  # a subclass may have it, but a library's base is likelier
        types = self.type_of(target)
        return types is None or any(map(self._may_have_more_members, types))


def unique(targets: Iterable[Target]) -> Targets:
    """The targets in order, without repeats."""
    listed = tuple(targets)
    return listed if len(listed) < 2 or len(set(listed)) == len(listed) else tuple(dict.fromkeys(listed))
