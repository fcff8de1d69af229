"""Selects the changes that `anchor` and `lean` check: a session's own, or else all uncommitted work."""

from foreknow.base.errors import NoRepository
from foreknow.base.git import files
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded, FileChange
from foreknow.base.store.database import Database, Schema, open_cache, reruns_on_cache_fault
from foreknow.domain.hosts.tool_files import is_rules_file
from foreknow.domain.sessions import work
from foreknow.domain.sessions.work import SessionWork
from foreknow.graph.files.snapshots import LINK
from foreknow.graph.index import CodeGraph
from foreknow.usecases.shared.project import Project

IN_PROGRESS = "in-progress"
_SCHEMA = Schema("work", 1, ())
_MOST_ARGUMENTS = 100


def require_repo(project: Project) -> Repo:
    if project.repo is None:
        raise NoRepository(f"{project.root} is not in a git repository, so what has changed is not known")
    return project.repo


def work_to_check(project: Project, graph: CodeGraph, session: str | None) -> SessionWork:
    """The work to check, without tools' own files. If `session` is None, the environment names it."""

    @reruns_on_cache_fault
    def changes_since(repo: Repo, base: str) -> tuple[list[FileChange], list[Degraded]]:
        with open_cache(project.cache_folders, _SCHEMA, repo.deadline) as db:
            return _changes_since(db, repo, graph, base)

    own = work.session_changes(require_repo(project), session, changes_since)
    # What the graph leaves out is vendored, generated or excluded by the settings.
    changes = [
        change
        for change in own.changes
        if is_checked(change.path) and (change.status == "D" or graph.has_file(change.path))
    ]
    operation = changes and require_repo(project).operation_in_progress()
    notes = []
    if operation:
        notes.append(Degraded(IN_PROGRESS, f"a {operation} is in progress, and what it brings counts as changed"))
    return SessionWork(changes, own.scope, own.base, list(filter(is_checked, own.set_aside)), [*own.degraded, *notes])


def is_checked(path: str) -> bool:
    """Whether a file is checked at all. Hidden files and agents' rule files belong to no task."""
    return not any(part.startswith(".") for part in path.split("/")) and not is_rules_file(path)


def _changes_since(db: Database, repo: Repo, graph: CodeGraph, base: str) -> tuple[list[FileChange], list[Degraded]]:
    """The changes since `base`. The graph has just hashed every file, so git is asked about only those that differ."""
    state, stored = (graph.fingerprint(), base), db.get("changed")
    suspects = stored[1] if stored and stored[0] == state and state[0] else _differing_files(db, repo, graph, base)
    changes: list[FileChange] = []
    degraded: list[Degraded] = []
    if suspects:
        from foreknow.base.git import work_tree_diff as uncommitted

        among = suspects if len(suspects) <= _MOST_ARGUMENTS else ()
        changes, degraded = uncommitted.changes(repo, base, among)
    changed = sorted({path for change in changes for path in (change.path, change.old_path) if is_checked(path)})
    if stored != (state, changed):
        db.put("changed", (state, changed))
    return changes, degraded


def _differing_files(db: Database, repo: Repo, graph: CodeGraph, base: str) -> list[str]:
    """The files whose bytes differ from those in `base`. Git may still find them unchanged, since it converts text."""
    stored = db.get("tree")
    if not stored or stored[0] != base:
        db.put("tree", stored := (base, files.tree(repo, base) if base else {}))
    before, now = stored[1], graph.blob_ids()
    differing = [path for path, blob in now.items() if before.get(path, LINK) != blob]
    return sorted(filter(is_checked, [*differing, *(before.keys() - now.keys())]))
