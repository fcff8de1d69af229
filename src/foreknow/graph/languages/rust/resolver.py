"""Resolves Rust paths through modules and crates, and the members that impl blocks and traits give a type."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from foreknow.graph.languages.rust.modules import ModuleTree
from foreknow.graph.languages.rust.names import RustNameLookup
from foreknow.graph.languages.rust.syntax import DATA, import_kind
from foreknow.graph.parse.facts import CALL, HERE, INJECTED, QUOTED, Chain, Import, container_of, simple_name
from foreknow.graph.resolve.resolver import ResolvedName, Resolver, unique
from foreknow.graph.resolve.workspace import Target, Targets, Workspace

# These return their receiver's type (looking through Option, Mutex and so on), unless the type defines its own.
_SAME_TYPE = frozenset(
    {"await", "unwrap", "expect", "unwrap_or", "unwrap_or_default", "unwrap_or_else", "map_err", "ok", "ok_or"}
    | {"ok_or_else", "context", "with_context", "as_ref", "as_mut", "as_deref", "borrow", "borrow_mut", "lock"}
    | {"clone", "cloned", "to_owned", "default", "from", "try_from", "from_str"}
)
_TYPES = ("struct", "enum", "trait", "type")


class RustResolver(Resolver):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._modules = ModuleTree(workspace)
        self._names = RustNameLookup(workspace, self._modules)

    def locate(self, path: str, entry: Import) -> Targets:
        return self._names.imported(path, entry)

    def resolve_import(self, path: str, entry: Import) -> Targets:
        return self._names.imported(path, entry)

    def imported_files(self, path: str, entry: Import) -> Iterable[str]:
        """The file of the last module in the import's path."""
        for targets in reversed(self._names.resolve_segments(path, entry)):
            if modules := [file for file, inner in targets if self._modules.is_module((file, inner))]:
                return modules
        return ()

    def implied(self, path: str) -> Targets:
        entries = (entry for entry in self.ws.bindings(path, "") if import_kind(entry).form == DATA)
        return unique(target for entry in entries for target in self._modules.loaded_file(path, entry))

    def resolve_first_name(self, path: str, context: str, name: str) -> Targets:
        return self.ws.remember(("rust first", path, context, name), lambda: self._first(path, context, name), ())

    def in_module(self, path: str, name: str) -> Targets:
        return self._names.in_module((path, ""), name)

    def in_definition(self, owner: Target, name: str) -> Targets:
        kind = self._modules.kind(owner)
        if kind == "namespace":
            return self._names.in_module(owner, name)
        holders = (owner, *self._impls(owner)) if kind in _TYPES else (owner,) if kind == "extension" else ()
        if found := self._defined_in(holders, name):
            return found
        if found := self._defined_in((trait for holder in holders for trait in self.lineage(holder)[1:]), name):
            return found
        if name == "await" and (outputs := self._defined_in(holders, "Output")):  # of `impl Future`
            return outputs
        if name in _SAME_TYPE and kind in ("struct", "enum", "trait"):
            return (owner,)
        if kind == "constant" and self._modules.kind(enum := (owner[0], container_of(owner[1]))) == "enum":
            return self.member(enum, name)
        pointees = self._defined_in(holders, "Target")  # of `impl Deref`
        return self.members(unique(held for target in (owner, *pointees) for held in self.type_of(target) or ()), name)

    def resolve_chain(self, path: str, context: str, chain: Chain) -> list[ResolvedName]:
        if len(chain) == 1 and chain[0][0] == HERE:
            extended = self._implemented_type((path, chain[0][1:]))
            return [ResolvedName(chain[0], False, extended)] if extended else []
        if chain[0] == QUOTED:
            chain = chain[1:]
        elif chain[0][0] == INJECTED and chain[0] != "$crate":
            chain = (*chain, CALL)
        steps = super().resolve_chain(path, context, chain)
        kept = [used for step in steps if (used := self._without_modules(step, step.name == chain[-1]))]
        named = {step.name for step in steps}
        methods = (name for name, after in pairwise(chain[1:]) if after == CALL)
        # A trait may add a method to a library's type, or to every type.
        return kept + [
            ResolvedName(name, True, ())
            for name in methods
            if name not in named and self._is_trait_method(path, context, name)
        ]

    def _first(self, path: str, context: str, name: str) -> Targets:
        if name[0] == HERE:
            definition = path, name[1:]
            return unique((*self._implemented_type(definition), definition))
        if name[0] == INJECTED and name != "$crate":
            return self._names.macro(path, context, name[1:])
        found = self._names.in_scope(path, context, name)
        # After `use glob::glob`, the name is a function and still a crate.
        return found if any(map(self._names.is_path_prefix, found)) else (*found, *self._modules.crate(path, name))

    def _without_modules(self, step: ResolvedName, is_last: bool) -> ResolvedName | None:
        """Drops from a step the modules that a path only passes through, and functions that share a name with one."""
        if step.name in _SAME_TYPE and all(simple_name(inner) != step.name for _, inner in step.targets):
            return None if step.targets else step
        targets = tuple(target for target in step.targets if not self._modules.is_module(target))
        if targets == step.targets:
            return self._without_derive(step)
        if not (step.called or is_last):
            targets = tuple(target for target in targets if not self._modules.kind(target))
        return step._replace(targets=targets) if targets else None

    def _without_derive(self, step: ResolvedName) -> ResolvedName:
        """Drops a derive macro from a step that also has the trait of the same name."""
        kinds = [self._modules.kind(target) for target in step.targets] if len(step.targets) > 1 else []
        if "trait" not in kinds:
            return step
        return step._replace(
            targets=tuple(target for target, kind in zip(step.targets, kinds, strict=True) if kind != "macro")
        )

    def _implemented_type(self, impl: Target) -> Targets:
        """The type that an impl block is for, resolved from the block's name."""
        if self._modules.kind(impl) != "extension":
            return ()
        path, qualname = impl
        scope = self._modules.scopes(path, container_of(qualname))[0][1]
        return self.value_of(path, scope, tuple(qualname[len(scope) :].strip(".").split(".")))

    def _impls(self, owner: Target) -> Targets:
        def compute() -> Targets:
            named = (target for target in self.ws.definitions_named(simple_name(owner[1])) if target[0].endswith(".rs"))
            return tuple(impl for impl in named if owner in self._implemented_type(impl))

        return self.ws.remember(("rust impls", owner), compute, ())

    def _defined_in(self, holders: Iterable[Target], name: str) -> Targets:
        members = ((path, f"{holder}.{name}") for path, holder in holders)
        return unique(member for member in members if self.ws.definition(*member))

    def _is_trait_method(self, path: str, context: str, method: str) -> bool:
        """Whether a trait that is in scope has this method."""
        traits: Targets = self.ws.remember(("rust traits", method), lambda: tuple(self._traits_with(method)), ())
        return any(
            trait in self.resolve_first_name(path, context, name)
            for trait in traits
            for name in (simple_name(trait[1]), "_")
        )

    def _traits_with(self, method: str) -> Iterator[Target]:
        holders = (
            (path, container_of(qualname))
            for path, qualname in self.ws.definitions_named(method)
            if path.endswith(".rs")
        )
        return (holder for holder in holders if self._modules.kind(holder) == "trait")


RESOLVER = RustResolver
