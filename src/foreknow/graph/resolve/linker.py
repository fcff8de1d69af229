"""Links files into the table rows of their edges. The result does not depend on the order of the files."""

import re
from collections.abc import Callable

from foreknow.base.named_tuple import NamedTuple
from foreknow.base.store.database import Database, unpack
from foreknow.graph.files import problems
from foreknow.graph.files.snapshots import Snapshot
from foreknow.graph.resolve import manifests
from foreknow.graph.resolve.convention import Conventions, LinkedFile
from foreknow.graph.resolve.invalidation_keys import packed
from foreknow.graph.resolve.link import FileEdges, add_edges, link, merge_uses, no_edges
from foreknow.graph.resolve.listing import Listing
from foreknow.graph.resolve.resolver import Resolver
from foreknow.graph.resolve.workspace import Workspace
from foreknow.graph.schema import loaded_path

PendingFile = tuple[bytes, int, int]  # a file's stored path, its id, and the id of its content
_Row = tuple[object, ...]

# What a bug in a resolver raises. Faults of the cache, of git and of the deadline are not among them.
_RESOLVER_BUGS = (
    *(ArithmeticError, AssertionError, AttributeError, LookupError, NameError, RuntimeError),
    *(StopIteration, SyntaxError, TypeError, ValueError, re.error),
)


class LinkedRows(NamedTuple):
    """What is stored for one linked file."""

    uses: list[_Row]
    links: list[_Row]
    lookup_keys: bytes  # the packed invalidation keys
    failed: bool


class Linker:
    def __init__(
        self,
        db: Database,
        snapshot: Snapshot,
        load_resolver: Callable[[str], type[Resolver]],
        conventions: Conventions,
        preload: bool,
    ) -> None:
        """`load_resolver` takes a language. `preload` loads the whole listing, which pays if many files are linked."""
        self._db = db
        self._snapshot = snapshot
        self._load_resolver = load_resolver
        self._conventions = conventions
        self._resolvers: dict[str, Resolver] = {}  # by language
        self._listing = Listing(db)
        if preload:
            self._listing.load()
        self._workspace = Workspace(db, self._listing, self._manifest, self._resolver)
        self._manifests: set[int] = set()

    def rows(self, pending: PendingFile) -> LinkedRows:
        """Links one file. If its resolver has a bug, the result has no edges and is marked as failed."""
        stored, file, content = pending
        path = loaded_path(stored)
        facts = LinkedFile(path, *unpack(self._db.value("SELECT refs FROM contents WHERE id = ?", content)))
        self._workspace.begin(path, facts.language)
        try:
            linked = link(self._resolver(facts.language), path, facts.references) if facts.language else no_edges()
            add_edges(linked, self._workspace, path, self._conventions.edges(self._workspace, facts))
        except _RESOLVER_BUGS as error:
            problems.print_if_debugging(error)
            return LinkedRows([], [], packed(self._workspace.recorded_keys()), True)
        return LinkedRows(*self._edge_rows(file, linked), packed(self._workspace.recorded_keys()), False)

    def route_table(self) -> tuple[list[_Row] | None, bytes]:
        """The project's routes, or None after a bug, and the packed invalidation keys of the lookups that gave them."""
        self._workspace.begin("")
        try:
            routes = self._conventions.route_table(self._workspace)
        except _RESOLVER_BUGS as error:
            problems.print_if_debugging(error)
            return None, packed(self._workspace.recorded_keys())
        return routes, packed(self._workspace.recorded_keys())

    def take_manifests(self) -> manifests.Texts:
        """The manifest texts that were read since the last call."""
        read, self._manifests = self._manifests, set()
        return manifests.cached_texts(self._db, read)

    def close(self) -> None:
        self._workspace.close()

    def _resolver(self, language: str) -> Resolver:
        if language not in self._resolvers:
            resolver = self._resolvers[language] = self._load_resolver(language)(self._workspace)
            resolver.conventions = self._conventions
        return self._resolvers[language]

    def _manifest(self, path: str, content: int) -> str:
        self._manifests.add(content)
        return manifests.text(self._db, self._snapshot, path, content)

    def _edge_rows(self, file: int, linked: FileEdges) -> tuple[list[_Row], list[_Row]]:
        uses: list[_Row] = [(file, 0, name, *merge_uses(occurrences)) for name, occurrences in linked.guesses.items()]
        name_counts: dict[int, int] = {}
        ids_of = self._listing.file
        for (path, name), occurrences in linked.uses.items():
            if ids := ids_of(path):  # a namespace is no file
                target = ids[0]
                uses.append((file, target, name, *merge_uses(occurrences)))
                if target != file:
                    name_counts[target] = name_counts.get(target, 0) + (name != "")
        imported = {ids[0] for path in linked.imported if (ids := ids_of(path))}
        return uses, [(file, target, int(target in imported), count) for target, count in name_counts.items()]
