"""Gives the rows that hold each file's edges. The answer does not depend on which files were linked before."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from foreknow.base.store.database import Database, pack, unpack
from foreknow.graph.files import problems
from foreknow.graph.files.file_types import language_of
from foreknow.graph.files.snapshots import Snapshot
from foreknow.graph.resolve import manifests
from foreknow.graph.resolve.convention import Convention
from foreknow.graph.resolve.link import Linked, edge, link
from foreknow.graph.resolve.listing import Listing
from foreknow.graph.resolve.resolver import Resolver
from foreknow.graph.resolve.workspace import Workspace
from foreknow.graph.schema import loaded_path

Waiting = tuple[bytes, int, int]  # a file's stored path, its id, and the id of its content
_Row = tuple[object, ...]

# What a resolver's own mistake raises. Faults of the cache, of git and of the deadline are not among them.
_MISTAKES = (
    *(ArithmeticError, AssertionError, AttributeError, LookupError, NameError, RuntimeError),
    *(StopIteration, SyntaxError, TypeError, ValueError, re.error),
)


class Rows(NamedTuple):
    uses: list[_Row]
    links: list[_Row]
    probes: bytes
    failed: bool


class Linker:
    def __init__(
        self,
        db: Database,
        snapshot: Snapshot,
        load_resolver: Callable[[str], type[Resolver]],
        conventions: Sequence[Convention],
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

    def rows(self, waiting: Waiting) -> Rows:
        stored, file, content = waiting
        path = loaded_path(stored)
        references = unpack(self._db.value("SELECT refs FROM contents WHERE id = ?", content))
        self._workspace.begin(path)
        try:
            language = language_of(path)
            assert language is not None
            linked = link(self._resolver(language), path, references)
        except _MISTAKES as error:
            problems.show(error)
            return Rows([], [], pack(self._workspace.asked()), True)
        return Rows(*self._edges(file, linked), pack(self._workspace.asked()), False)

    def take_manifests(self) -> manifests.Texts:
        """Those that were read since the last call."""
        read, self._manifests = self._manifests, set()
        return manifests.kept_of(self._db, read)

    def close(self) -> None:
        self._workspace.close()

    def _resolver(self, language: str) -> Resolver:
        if language not in self._resolvers:
            resolver = self._resolvers[language] = self._load_resolver(language)(self._workspace)
            resolver.conventions = tuple(filter(lambda convention: language in convention.languages, self._conventions))
        return self._resolvers[language]

    def _manifest(self, path: str, content: int) -> str:
        self._manifests.add(content)
        return manifests.text(self._db, self._snapshot, path, content)

    def _edges(self, file: int, linked: Linked) -> tuple[list[_Row], list[_Row]]:
        uses: list[_Row] = [(file, 0, name, *edge(made)) for name, made in linked.guesses.items()]
        names: dict[int, int] = {}
        listed = self._listing.file
        for (path, name), made in linked.uses.items():
            if found := listed(path):  # a namespace is no file
                target = found[0]
                uses.append((file, target, name, *edge(made)))
                if target != file:
                    names[target] = names.get(target, 0) + (name != "")
        imported = {found[0] for path in linked.imported if (found := listed(path))}
        return uses, [(file, target, int(target in imported), count) for target, count in names.items()]
