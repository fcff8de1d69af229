"""All that a resolver may know of other files.

Each question leaves a probe. A file is linked again when the answer to one of its probes may have changed, so a
resolver must learn nothing by any other route, and must keep results only through `remember`.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar
from zlib import crc32

from foreknow.base.store.database import Database
from foreknow.graph.files.file_types import language_of
from foreknow.graph.parse.facts import Definition, Import
from foreknow.graph.resolve.invalidation_keys import SHIFT, begun, of_name, probe
from foreknow.graph.resolve.listing import Listing
from foreknow.graph.resolve.outline import IMPORTS, NAMES, PACKAGE, Outline, load_outline
from foreknow.graph.schema import loaded_path

Value = TypeVar("Value")
# A definition is (path, qualified name), a whole file (path, ""), and a namespace of several files ("", its name).
Target = tuple[str, str]
Targets = tuple[Target, ...]

_DEEPEST = 50  # questions within questions, well inside Python's own limit
_MOST_CUTS = 500
_LOOSE_PROBES = 8
_NAMED = begun("named", "")


class PeerResolver(Protocol):
    """What a convention, or the resolver of another file, may ask of a file's resolver. See `Resolver`."""

    def located(self, path: str, entry: Import) -> Targets: ...

    def passes_on(self, entry: Import) -> bool: ...

    def declared(self, path: str, name: str) -> Targets: ...

    def from_wildcards(self, path: str, name: str) -> Targets: ...

    def in_module(self, path: str, name: str) -> Targets: ...

    def in_definition(self, owner: Target, name: str) -> Targets: ...

    def bases(self, target: Target) -> Targets: ...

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
        self._probes: list[int] = []  # those of each open question follow those of its asker
        self._db = db
        self._listing = listing
        self._read = read
        self._outlines: dict[str, Outline] = {}
        self._holders: dict[Target, tuple[str, int, dict[str, Definition]]] = {}
        self._resolver_for = resolver_for
        self._resolvers: dict[str, PeerResolver | None] = {}  # by path
        self._memory: dict[Hashable, tuple[Any, tuple[int, ...], int]] = {}  # the answer, its probes and its depth
        self._tangled: dict[Hashable, tuple[Any, tuple[int, ...]]] = {}
        self._bundles: list[tuple[int, ...]] = []
        self._open: set[Hashable] = set()
        self.linking = ""
        self._is_shared = False
        self._here: defaultdict[object, dict[Hashable, Any]] = defaultdict(dict)
        self._cuts = 0
        self._reached = 0  # how many questions were open at once, at most, under the current one

    def begin(self, path: str) -> None:
        """Starts the linking of a source file."""
        self._probes, self._tangled, self._cuts = [], {}, 0
        # Nothing depends on most files, so an outline is kept only if another file asked for it.
        if not self._is_shared:
            self._outlines.pop(self.linking, None)
        self.linking, self._is_shared = path, path in self._outlines
        self._here, self._holders = defaultdict(dict), {}

    def close(self) -> None:
        """Resolvers and the workspace hold each other, which would leave all of its memory to the collector."""
        self.__dict__.clear()

    def asked(self) -> tuple[int, ...]:
        """The probes that were left since `begin`."""
        found, opened = set(self._probes), set[int]()
        new = found
        while bundles := {number for number in new if number < 0} - opened:
            opened |= bundles
            new = set().union(*[self._bundles[-number - 1] for number in bundles])
            found |= new
        return tuple(found - opened)

    def exists(self, path: str) -> bool:
        self._probes.append(probe("exists", path))
        return self._listing.file(path) is not None

    def is_folder(self, folder: str) -> bool:
        self._probes.append(probe("folder", folder))
        return self._listing.is_folder(folder)

    def files_in(self, folder: str) -> list[str]:
        """The paths of the files directly in a folder."""
        self._probes.append(probe("children", folder))
        return self._listing.files_in(folder)

    def children(self, folder: str) -> list[str]:
        """The paths of the files and folders directly in a folder."""
        self._probes.append(probe("folders in", folder))
        return sorted(self.files_in(folder) + self._listing.folders_in(folder))

    def called(self, basename: str) -> list[str]:
        """The files and folders of that name, anywhere. `*.ext` gives the files with that extension."""
        self._probes.append(of_name(basename))
        return self._listing.called(basename)

    def text(self, path: str) -> str:
        """A manifest's text, with each version number as 0.0.0; empty if it is missing or unreadable."""
        self._probes.append(probe("text", path))
        found = self._listing.file(path)
        return self._read(path, found[1]) if found else ""

    def package(self, path: str) -> str:
        return self._ask(path, PACKAGE).package

    def imports(self, path: str) -> list[Import]:
        return self._ask(path, IMPORTS).imports

    def qualnames(self, path: str) -> list[str]:
        return list(self._ask(path, NAMES).definitions)

    def definition(self, path: str, qualname: str) -> Definition | None:
        # The most frequent question by far, so `_ask` is written out.
        outline = self._outlines.get(path) or self.outline(path)
        if self._open or path != self.linking:
            if (number := outline.probes.get(qualname)) is None:
                number = outline.probes[qualname] = probe(path, qualname)
            self._probes.append(number)
        return outline.definitions.get(qualname)

    def first_member(self, holders: Targets, name: str) -> Targets:
        """The member of that name of the first holder that has one: `definition` for each, at less cost."""
        spelled = name.encode("utf-8", "surrogatepass")
        for holder in holders:
            if holder not in self._holders:
                path, prefix = holder[0], f"{holder[1]}."
                self._holders[holder] = prefix, begun(path, prefix), self.outline(path).definitions
            prefix, start, definitions = self._holders[holder]
            self._probes.append(crc32(spelled, start) >> SHIFT)
            if prefix + name in definitions:
                return ((holder[0], prefix + name),)
        return ()

    def bindings(self, path: str, alias: str) -> list[Import]:
        """The imports that bind a name in a file, or with "*" its wildcard imports."""
        return self._ask(path, alias).bindings.get(alias, [])

    def named(self, name: str) -> Targets:
        """Every definition whose last name this is, in any language."""

        def look() -> Targets:
            self._probes.append(probe("named", name))
            rows = self._db.rows(
                "SELECT DISTINCT path, qualname FROM symbols CROSS JOIN files ON id = file WHERE symbols.name = ?", name
            )
            return tuple(sorted((loaded_path(path), qualname) for path, qualname in rows))

        return self.remember(("named", name), look, ())

    def is_defined_once(self, name: str) -> bool:
        """Whether no two definitions have this last name, so that a search for another is needless."""
        if self._listing.times_defined(name) > 1:
            return False  # with no probe, so the search that follows must be right either way
        self._probes.append(crc32(name.encode("utf-8", "surrogatepass"), _NAMED) >> SHIFT)  # `probe`, at less cost
        return True

    def in_package(self, package: str) -> tuple[str, ...]:
        """The files that declare a package, in any language."""

        def look() -> tuple[str, ...]:
            self._probes.append(probe("package", package))
            return tuple(sorted(map(loaded_path, self._db.column("SELECT path FROM files WHERE package = ?", package))))

        return self.remember(("package", package), look, ())

    def resolver(self, path: str) -> PeerResolver | None:
        """The resolver of a file's language; None if it is not a source file."""
        if path not in self._resolvers:
            language = language_of(path)
            self._resolvers[path] = None if language is None else self._resolver_for(language)
        return self._resolvers[path]

    def remember(self, key: Hashable, compute: Callable[[], Value], in_cycle: Value) -> Value:
        """`compute()`, once for each key. A question that leads back to itself gets `in_cycle`."""
        depth = len(self._open)
        kept = self._memory.get(key)
        if kept and depth + kept[2] <= _DEEPEST:
            self._probes += kept[1]
            if depth + kept[2] > self._reached:
                self._reached = depth + kept[2]
            return kept[0]  # type: ignore[no-any-return]
        if key in self._open or depth >= _DEEPEST:
            self._cuts += 1
            return in_cycle
        if self._cuts > _MOST_CUTS and (rough := self._tangled.get((key, depth))):
            self._cuts += 1
            self._probes += rough[1]
            return rough[0]  # type: ignore[no-any-return]
        start, cuts, reached = len(self._probes), self._cuts, self._reached
        self._reached = depth + 1
        self._open.add(key)
        try:
            value = compute()
            probes = tuple(self._probes[start:]) if len(self._probes) - start <= _LOOSE_PROBES else self._bundled(start)
            # An answer that was cut short depends on who asked, and a refresh asks in another order than a build.
            # So it serves this file at most, and only where cycles are so many that asking again would never end.
            if cuts == self._cuts:
                self._memory[key] = value, probes, self._reached - depth
            else:
                self._tangled[key, depth] = value, probes
            return value
        finally:
            self._open.remove(key)
            if reached > self._reached:
                self._reached = reached

    def known_here(self, asker: object) -> dict[Hashable, Any]:
        """A cheaper memory, for the rest of this file: its probes are left already. Within a question it is empty."""
        return {} if self._open else self._here[asker]

    def own_outline(self) -> Outline | None:
        """That of the file being linked. None within a question, whose answer other files share, with its probes."""
        return None if self._open else self._outlines.get(self.linking)

    def outline(self, path: str) -> Outline:
        """Leaves no probe: only for the file that is being linked."""
        if path not in self._outlines:
            found = self._listing.file(path)
            self._outlines[path] = load_outline(self._db, found[1]) if found else Outline()
        return self._outlines[path]

    def _bundled(self, start: int) -> tuple[int, ...]:
        """Replaces the probes from `start` on by one negative number, since every later asker copies them."""
        self._bundles.append(tuple(set(self._probes[start:])))
        self._probes[start:] = bundle = (-len(self._bundles),)
        return bundle

    def _ask(self, path: str, name: str) -> Outline:
        outline = self._outlines.get(path) or self.outline(path)
        if path != self.linking or self._open:  # a file that changes is linked again in any case
            self._probes.append(probe(path, name))
        return outline
