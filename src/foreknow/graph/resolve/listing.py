"""Looks up the graph's files, folders and names on demand, so that a small refresh never loads them all."""

from collections.abc import Iterable, Iterator

from foreknow.base import paths
from foreknow.base.store.database import Database
from foreknow.graph.schema import loaded_path, stored_path


class Listing:
    """Cached lookups. Make a new one when any file changes."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._files: dict[str, tuple[int, int] | None] = {}
        self._repeated: dict[str, bool] = {}
        self._folders: set[str] = set()
        self._called: dict[str, list[str]] = {}
        self._is_loaded = False
        self._registered_keys: set[str] = set()
        self._lists: dict[tuple[str, str], list[str]] = {}

    def load(self) -> None:
        """Loads everything at once, which is quicker when many files are linked."""
        self._files = {loaded_path(row[0]): row[1:] for row in self._db.rows("SELECT path, id, content FROM files")}
        repeated = self._db.column("SELECT name FROM symbols GROUP BY name HAVING count(*) > 1")
        self._repeated = dict.fromkeys(repeated, True)
        self._folders = set(map(loaded_path, self._db.column("SELECT path FROM folders")))
        for path in sorted({*self._files, *self._folders}):
            self._called.setdefault(path.rpartition("/")[2], []).append(path)
        self._registered_keys = set(self._db.column("SELECT DISTINCT key FROM registered"))
        self._is_loaded = True

    def is_repeated(self, name: str) -> bool:
        """Whether several definitions have this unqualified name."""
        if not self._is_loaded and name not in self._repeated:
            self._repeated[name] = bool(self._db.value("SELECT 1 FROM symbols WHERE name = ? LIMIT 1 OFFSET 1", name))
        return self._repeated.get(name, False)

    def file(self, path: str) -> tuple[int, int] | None:
        """A file's id, and the id of its content."""
        if not self._is_loaded and path not in self._files:
            rows = self._db.rows("SELECT id, content FROM files WHERE path = ?", stored_path(path))
            self._files[path] = rows[0] if rows else None
        return self._files.get(path)

    def is_folder(self, folder: str) -> bool:
        if self._is_loaded:
            return not folder or folder in self._folders
        return not folder or bool(self._paths("SELECT path FROM folders WHERE path = ?", folder))

    def files_in(self, folder: str) -> list[str]:
        return list(self._paths("SELECT path FROM files WHERE folder = ?", folder))

    def folders_in(self, folder: str) -> list[str]:
        sql = "SELECT path FROM folders WHERE substr(path, 1, length(path) - length(name)) = ?"
        return self._paths(sql, f"{folder}/" if folder else "")

    def paths_named(self, name: str) -> list[str]:
        """The files and folders with this base name, or for `*.ext` the files with that extension."""
        if name.startswith("*."):
            return self._paths("SELECT path FROM files WHERE substr(path, -length(?1)) = ?1", name[1:])
        if self._is_loaded:
            return self._called.get(name, [])
        return self._paths(
            "SELECT path FROM files WHERE name = ?1 UNION SELECT path FROM folders WHERE name = ?1", name
        )

    def registering(self, key: str) -> list[str]:
        """The files that have a registration under a key."""
        if self._is_loaded and key not in self._registered_keys:
            return []
        sql = (
            "SELECT DISTINCT path FROM registered CROSS JOIN files ON id = file WHERE registered.key = CAST(? AS TEXT)"
        )
        return self._paths(sql, key)

    def _paths(self, sql: str, subject: str) -> list[str]:
        if (sql, subject) not in self._lists:
            self._lists[sql, subject] = sorted(map(loaded_path, self._db.column(sql, stored_path(subject))))
        return self._lists[sql, subject]


def add_folders(db: Database, path: str) -> Iterator[str]:
    """Stores the folders that a new file adds, and yields them."""
    for folder in paths.ancestors(path)[:-1]:
        if db.value("SELECT 1 FROM folders WHERE path = ?", stored_path(folder)):
            return
        db.write("INSERT INTO folders VALUES (?, ?)", stored_path(folder), stored_path(paths.basename(folder)))
        yield folder


def add_all_folders(db: Database, files: Iterable[str]) -> None:
    """Stores the folders of these files, in a graph that has none yet."""
    with db.inserting("folders") as add:
        add((stored_path(folder), stored_path(paths.basename(folder))) for folder in sorted(paths.folders_of(files)))


def remove_folders(db: Database, path: str) -> Iterator[str]:
    """Deletes the folders that a removed file leaves empty, and yields them."""
    for folder in paths.ancestors(path)[:-1]:
        stored = stored_path(folder)
        if db.value("SELECT 1 FROM files WHERE path > ? AND path < ?", stored + b"/", stored + b"0"):  # 0 follows /
            return
        db.write("DELETE FROM folders WHERE path = ?", stored)
        yield folder
