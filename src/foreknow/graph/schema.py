"""The SQLite tables of the code graph."""

from foreknow.base.store.database import Schema
from foreknow.graph import cache_version
from foreknow.search import words

PREFIX = "atlas-"  # of the cache's file name
_VERSION = cache_version.checksum()

# Where a file uses one definition in several ways, the edge takes the last of these kinds.
KINDS = (
    *("link", "import", "file", "runner", "string", "reference", "route", "template", "request", "call"),
    *("signal", "middleware", "inherit", "override"),
)
CODE_KINDS = frozenset({"import", "reference", "call", "inherit", "override"})  # conventions make the others
HOOK_KINDS = ("middleware", "signal")  # a framework runs the target for callers that are not known
ROUTE_TABLE = 0  # as a file id in `probes` and `pending`: the route table, which is built as a file is linked

SCHEMA = Schema(
    # One file for each version: a hook and a command may be from two releases, and would delete each other's cache.
    f"{PREFIX}{_VERSION:08x}",
    _VERSION >> 1 or 1,
    (
        # Parsed file contents, by blob id and extension, so that a revert or a branch switch parses nothing.
        """CREATE TABLE contents (
            id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE,
            problem TEXT NOT NULL, size INTEGER NOT NULL, outline BLOB, refs BLOB)""",
        # The contents that no file has now, oldest first, each with the path that last had it.
        """CREATE TABLE spare (
            number INTEGER PRIMARY KEY AUTOINCREMENT, content INTEGER NOT NULL, path BLOB NOT NULL,
            in_git INTEGER NOT NULL)""",
        "CREATE INDEX spare_by_content ON spare (content)",
        # The files of the current snapshot. A path is bytes, since it need not be UTF-8.
        """CREATE TABLE files (
            id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB NOT NULL UNIQUE, folder BLOB NOT NULL, name BLOB NOT NULL,
            key TEXT NOT NULL, content INTEGER NOT NULL, problem TEXT NOT NULL, size INTEGER NOT NULL,
            package TEXT NOT NULL)""",
        "CREATE INDEX files_by_folder ON files (folder)",
        "CREATE INDEX files_by_name ON files (name)",
        "CREATE INDEX files_by_content ON files (content)",
        "CREATE INDEX files_by_package ON files (package)",
        "CREATE INDEX files_with_problem ON files (problem) WHERE problem != ''",
        "CREATE TABLE folders (path BLOB PRIMARY KEY, name BLOB NOT NULL) WITHOUT ROWID",
        "CREATE INDEX folders_by_name ON folders (name)",
        # The contents that a resolver asked for as text; NULL where the file changed before it could be read.
        "CREATE TABLE manifests (content INTEGER PRIMARY KEY, text TEXT)",
        """CREATE TABLE symbols (
            file INTEGER NOT NULL, line INTEGER NOT NULL, qualname TEXT NOT NULL, name TEXT NOT NULL,
            kind TEXT NOT NULL, last INTEGER NOT NULL, signature TEXT NOT NULL,
            PRIMARY KEY (file, line, qualname)) WITHOUT ROWID""",
        "CREATE INDEX symbols_by_name ON symbols (name)",
        # Who has a `Registration` under each key. Its value is in the file's outline.
        """CREATE TABLE registered (
            key TEXT NOT NULL, file INTEGER NOT NULL, owner TEXT NOT NULL,
            PRIMARY KEY (key, file, owner)) WITHOUT ROWID""",
        "CREATE INDEX registered_by_file ON registered (file)",
        # `source` uses the definition `name` of `target`. An empty name is the file; target 0 marks a guess.
        """CREATE TABLE uses (
            source INTEGER NOT NULL, target INTEGER NOT NULL, name TEXT NOT NULL,
            kind INTEGER NOT NULL, line INTEGER NOT NULL, owners TEXT NOT NULL,
            PRIMARY KEY (source, target, name)) WITHOUT ROWID""",
        "CREATE INDEX uses_by_target ON uses (target, name)",
        # The same between whole files, without guesses.
        """CREATE TABLE links (
            source INTEGER NOT NULL, target INTEGER NOT NULL, imported INTEGER NOT NULL, names INTEGER NOT NULL,
            PRIMARY KEY (source, target)) WITHOUT ROWID""",
        "CREATE INDEX links_by_target ON links (target)",
        # The invalidation keys that linking each file recorded, and the files that still need linking.
        "CREATE TABLE probes (file INTEGER PRIMARY KEY, asked BLOB NOT NULL)",
        "CREATE TABLE pending (file INTEGER PRIMARY KEY)",
        *words.STATEMENTS,
    ),
    page_bytes=16384,  # large pages speed up a first build
)


def stored_path(path: str) -> bytes:
    """A path as the bytes that the tables hold. `loaded_path` reverses it."""
    return path.encode("utf-8", "surrogateescape")


def loaded_path(stored: bytes) -> str:
    return stored.decode("utf-8", "surrogateescape")
