"""The only source from which resolvers and conventions may learn about other files.

Each lookup records an invalidation key, and a file is linked again when a change affects one of its keys. So a
resolver must not read other files by any other route, and must cache results only through `remember`.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Protocol, TypeVar
from zlib import crc32

from foreknow.base.store.database import Database
from foreknow.graph.files.file_types import language_of
from foreknow.graph.parse.facts import Chain, Definition, Import, Registration
from foreknow.graph.resolve.invalidation_keys import ROUTES_KEY, SHIFT, basename_key, lookup_key, partial_key
from foreknow.graph.resolve.listing import Listing
from foreknow.graph.resolve.outline import IMPORTS, NAMES, PACKAGE, Outline, load_outline
from foreknow.graph.schema import loaded_path

Value = TypeVar("Value")
# A definition is (path, qualified name), a whole file (path, ""), and a namespace of several files ("", its name).
Target = tuple[str, str]
Targets = tuple[Target, ...]

_MAX_DEPTH = 50  # of nested `remember` calls, well inside Python's recursion limit
_MAX_CUTS = 500
_MAX_UNBUNDLED_KEYS = 8
_NAMED = partial_key("named", "")


class PeerResolver(Protocol):
    """What a convention, or the resolver of another file, may ask of a file's resolver. See `Resolver`."""

    def locate_cached(self, path: str, entry: Import) -> Targets: ...

    def is_reexported(self, entry: Import) -> bool: ...

    def declared(self, path: str, name: str) -> Targets: ...

    def from_wildcards(self, path: str, name: str) -> Targets: ...

    def in_module(self, path: str, name: str) -> Targets: ...

    def in_definition(self, owner: Target, name: str) -> Targets: ...

    def value_of(self, path: str, context: str, chain: Chain) -> Targets: ...

    def resolve_chain(self, path: str, context: str, chain: Chain) -> Sequence[tuple[str, bool, Targets]]: ...

    def members(self, owners: Targets, name: str) -> Targets: ...

    def bases(self, target: Target) -> Targets: ...

    def lineage(self, target: Target) -> list[Target]: ...

    def is_open_ended(self, target: Target) -> bool: ...


class Workspace:
    def __init__(
        self,
        db: Database,
        listing: Listing,
        read: Callable[[str, int], str],
        resolver_for: Callable[[str], PeerResolver],
    ) -> None:
        """`read` gives a manifest's text from its path and content id. `resolver_for` takes a language."""
        self._keys: list[int] = []  # a nested computation's keys follow those of its caller
        self._db = db
        self._listing = listing
        self._read_manifest = read
        self._outlines: dict[str, Outline] = {}
        self._containers: dict[Target, tuple[str, int, dict[str, Definition]]] = {}
        self._resolver_for = resolver_for
        self._resolvers: dict[str, PeerResolver | None] = {}  # by path
        self._results: dict[Hashable, tuple[Any, tuple[int, ...], int]] = {}  # the result, its keys and its depth
        self._cut_results: dict[Hashable, tuple[Any, tuple[int, ...]]] = {}
        self._bundles: list[tuple[int, ...]] = []
        self._in_progress: set[Hashable] = set()
        self.linking = ""  # the path of the file being linked
        self._is_shared = False
        self._file_caches: defaultdict[object, dict[Hashable, Any]] = defaultdict(dict)
        self._cuts = 0  # how often a cycle or the depth limit cut a computation short, in this file
        self._deepest = 0  # the greatest nesting depth reached under the current computation

    def begin(self, path: str, language: str = "") -> None:
        """Starts linking a file. `language` is that of its code, which for a script or a template no path tells."""
        self._resolvers.pop(self.linking, None)
        self._resolvers[path] = self._resolver_for(language) if language else None
        self._keys, self._cut_results, self._cuts = [], {}, 0
        # Nothing depends on most files, so an outline is kept only if another file asked for it.
        if not self._is_shared:
            self._outlines.pop(self.linking, None)
        self.linking, self._is_shared = path, path in self._outlines
        self._file_caches, self._containers = defaultdict(dict), {}

    def close(self) -> None:
        """Breaks the reference cycle with the resolvers, so that memory is freed without the garbage collector."""
        self.__dict__.clear()

    def recorded_keys(self) -> set[int]:
        """The invalidation keys that were recorded since `begin`."""
        keys, expanded = set(self._keys), set[int]()
        new = keys
        while bundles := {number for number in new if number < 0} - expanded:
            expanded |= bundles
            new = set().union(*[self._bundles[-number - 1] for number in bundles])
            keys |= new
        keys -= expanded
        return keys

    def exists(self, path: str) -> bool:
        self._keys.append(lookup_key("exists", path))
        return self._listing.file(path) is not None

    def is_folder(self, folder: str) -> bool:
        self._keys.append(lookup_key("folder", folder))
        return self._listing.is_folder(folder)

    def files_in(self, folder: str) -> list[str]:
        """The paths of the files directly in a folder."""
        self._keys.append(lookup_key("children", folder))
        return self._listing.files_in(folder)

    def children(self, folder: str) -> list[str]:
        """The paths of the files and folders directly in a folder."""
        self._keys.append(lookup_key("folders in", folder))
        return sorted(self.files_in(folder) + self._listing.folders_in(folder))

    def paths_named(self, basename: str) -> list[str]:
        """The files and folders with this base name, anywhere. `*.ext` gives the files with that extension."""
        self._keys.append(basename_key(basename))
        return self._listing.paths_named(basename)

    def text(self, path: str) -> str:
        """A manifest's text, with each version number as 0.0.0; empty if it is missing or unreadable."""
        self._keys.append(lookup_key("text", path))
        ids = self._listing.file(path)
        return self._read_manifest(path, ids[1]) if ids else ""

    def package(self, path: str) -> str:
        return self._look_up(path, PACKAGE).package

    def imports(self, path: str) -> list[Import]:
        return self._look_up(path, IMPORTS).imports

    def qualnames(self, path: str) -> list[str]:
        return list(self._look_up(path, NAMES).definitions)

    def member_names(self, container: Target) -> list[str]:
        """The names directly in a container, sorted. Unlike `qualnames`, other edits of its file do not affect it."""
        outline = self._look_up(container[0], f"{container[1]}.")
        return outline.member_names.get(container[1], [])

    def definition(self, path: str, qualname: str) -> Definition | None:
        # The most frequent lookup by far, so `_look_up` is inlined.
        outline = self._outlines.get(path) or self.outline(path)
        if self._in_progress or path != self.linking:
            if (key := outline.lookup_keys.get(qualname)) is None:
                key = outline.lookup_keys[qualname] = lookup_key(path, qualname)
            self._keys.append(key)
        return outline.definitions.get(qualname)

    def first_member(self, containers: Targets, name: str) -> Targets:
        """The member with this name in the first container that has one. Cheaper than `definition` for each."""
        encoded = name.encode("utf-8", "surrogatepass")
        for container in containers:
            if container not in self._containers:
                path, prefix = container[0], f"{container[1]}."
                self._containers[container] = prefix, partial_key(path, prefix), self.outline(path).definitions
            prefix, start, definitions = self._containers[container]
            self._keys.append(crc32(encoded, start) >> SHIFT)
            if prefix + name in definitions:
                return ((container[0], prefix + name),)
        return ()

    def bindings(self, path: str, alias: str) -> list[Import]:
        """The imports that bind a name in a file, or with "*" its wildcard imports."""
        return self._look_up(path, alias).bindings.get(alias, [])

    def definitions_named(self, name: str) -> Targets:
        """Every definition with this unqualified name, in any language."""

        def compute() -> Targets:
            self._keys.append(lookup_key("named", name))
            rows = self._db.rows(
                "SELECT DISTINCT path, qualname FROM symbols CROSS JOIN files ON id = file WHERE symbols.name = ?", name
            )
            return tuple(sorted((loaded_path(path), qualname) for path, qualname in rows))

        return self.remember(("named", name), compute, ())

    def is_defined_once(self, name: str) -> bool:
        """Whether at most one definition has this unqualified name, so that a search for another can be skipped."""
        if self._listing.is_repeated(name):
            return False  # no key is recorded, so the search that follows must be right either way
        self._keys.append(crc32(name.encode("utf-8", "surrogatepass"), _NAMED) >> SHIFT)  # `lookup_key`, inlined
        return True

    def in_package(self, package: str) -> tuple[str, ...]:
        """The files that declare a package, in any language."""

        def compute() -> tuple[str, ...]:
            self._keys.append(lookup_key("package", package))
            return tuple(sorted(map(loaded_path, self._db.column("SELECT path FROM files WHERE package = ?", package))))

        return self.remember(("package", package), compute, ())

    def registered(self, key: str) -> list[tuple[str, Registration]]:
        """Every registration under a key, with its file."""
        self._keys.append(lookup_key("registered", key))
        files = self._listing.registering(key)
        return [(path, entry) for path in files for entry in self.outline(path).registrations[key]]

    def registrations(self, path: str, key: str) -> list[Registration]:
        """One file's registrations under a key."""
        return self._look_up(path, f" {key}").registrations.get(key, [])

    def routes(self) -> list[tuple[Any, ...]]:
        """The stored route table. It is one lookup, so a file is linked again only if the table itself changes."""
        self._keys.append(ROUTES_KEY)
        return self._db.get("routes") or []

    def resolver(self, path: str) -> PeerResolver | None:
        """The resolver of a file's language; None if it is neither a source file nor the one being linked."""
        if path not in self._resolvers:
            language = language_of(path)
            self._resolvers[path] = None if language is None else self._resolver_for(language)
        return self._resolvers[path]

    def remember(self, key: Hashable, compute: Callable[[], Value], in_cycle: Value) -> Value:
        """The result of `compute()`, cached under `key` together with the invalidation keys that it recorded.

        A computation that needs its own result, or is nested too deeply, gets `in_cycle` in place of it.
        """
        depth = len(self._in_progress)
        cached = self._results.get(key)
        if cached and depth + cached[2] <= _MAX_DEPTH:
            self._keys += cached[1]
            if depth + cached[2] > self._deepest:
                self._deepest = depth + cached[2]
            return cached[0]  # type: ignore[no-any-return]
        if key in self._in_progress or depth >= _MAX_DEPTH:
            self._cuts += 1
            return in_cycle
        if self._cuts > _MAX_CUTS and (partial := self._cut_results.get((key, depth))):
            self._cuts += 1
            self._keys += partial[1]
            return partial[0]  # type: ignore[no-any-return]
        start, cuts, deepest = len(self._keys), self._cuts, self._deepest
        self._deepest = depth + 1
        self._in_progress.add(key)
        try:
            value = compute()
            keys = (
                tuple(self._keys[start:])
                if len(self._keys) - start <= _MAX_UNBUNDLED_KEYS
                else self._bundle_keys(start)
            )
            # A result that was cut short depends on the order of calls, which differs between a refresh and a build.
            # So it is reused only within this file, and only if there are so many cycles that recomputing would hang.
            if cuts == self._cuts:
                self._results[key] = value, keys, self._deepest - depth
            else:
                self._cut_results[key, depth] = value, keys
            return value
        finally:
            self._in_progress.remove(key)
            if deepest > self._deepest:
                self._deepest = deepest

    def file_cache(self, resolver: object) -> dict[Hashable, Any]:
        """A cache for the rest of the current file. It is cheaper than `remember`, since it replays no keys.

        Inside a `remember` computation, which must record its own keys, it is always empty.
        """
        return {} if self._in_progress else self._file_caches[resolver]

    def own_outline(self) -> Outline | None:
        """The outline of the file being linked; None inside `remember`, whose results other files share."""
        return None if self._in_progress else self._outlines.get(self.linking)

    def outline(self, path: str) -> Outline:
        """A file's outline. It records no key, so resolvers may use it only for the file being linked."""
        if path not in self._outlines:
            ids = self._listing.file(path)
            self._outlines[path] = load_outline(self._db, ids[1]) if ids else Outline()
        return self._outlines[path]

    def _bundle_keys(self, start: int) -> tuple[int, ...]:
        """Replaces the keys from `start` on by one negative number, since every later cache hit copies them."""
        self._bundles.append(tuple(set(self._keys[start:])))
        self._keys[start:] = bundle = (-len(self._bundles),)
        return bundle

    def _look_up(self, path: str, name: str) -> Outline:
        """A file's outline, recording a lookup of this name in it."""
        outline = self._outlines.get(path) or self.outline(path)
        if path != self.linking or self._in_progress:  # a file that changes is linked again in any case
            self._keys.append(lookup_key(path, name))
        return outline
