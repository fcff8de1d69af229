"""The history cache: one row for each recent commit, and a ready timeline for each recent HEAD."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

from foreknow.base.errors import CacheDamaged, DeadlinePassed
from foreknow.base.git import log
from foreknow.base.git.log import Commit
from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.store import database
from foreknow.base.store.cache_paths import cache_folders
from foreknow.base.store.database import Database, Schema, pack, reruns_on_cache_fault, unpack
from foreknow.history.timeline import HistoryLimits, Timeline

SCHEMA = Schema(
    "history",
    2,
    (
        # data: a packed Commit, since paths and names need not be text that SQLite can hold. It has no subject,
        # which may hold a secret.
        "CREATE TABLE commits (sha TEXT PRIMARY KEY, data BLOB NOT NULL)",
        # build: the limits and the shallow boundary. data: whether the boundary was reached, and Timeline.state().
        "CREATE TABLE timelines (build TEXT NOT NULL, head TEXT NOT NULL, data BLOB NOT NULL, UNIQUE (build, head))",
    ),
)
_TIMELINES_KEPT = 6
_LOOK_BACK = 32
_SPARE_COMMITS = 200
_SHARE_FOR_READING = 0.7
_BATCH = 500
_SHALLOW = Degraded("thin-history", "this clone is shallow: `git fetch --unshallow` brings the rest of its history")


class History(NamedTuple):
    """A timeline, with the reasons why it may be incomplete."""

    timeline: Timeline
    degraded: list[Degraded]


class Log(NamedTuple):
    commits: list[Commit]  # oldest first, without merges
    degraded: list[Degraded]


@reruns_on_cache_fault
def load(repo: Repo, limits: HistoryLimits, use_cache: bool = True) -> History:
    """The timeline of HEAD. Past the repository's deadline it holds the newest commits only, and says so."""
    if not repo.head:
        return History(Timeline(limits), [])
    with _open_cache(repo, use_cache) as db:
        return _current_history(db, repo, limits)


@reruns_on_cache_fault
def read_log(repo: Repo, max_commits: int, use_cache: bool = True) -> Log:
    """The newest commits of HEAD with their subjects, for replaying a history."""
    if not repo.head:
        return Log([], [])
    with _open_cache(repo, use_cache) as db:
        newest = _newest_commits(db, repo, max_commits, log.shallow_boundary(repo))
    return newest._replace(commits=_with_subjects(repo, newest.commits))


@reruns_on_cache_fault
def read_commits(repo: Repo, shas: Sequence[str], use_cache: bool = True) -> list[Commit]:
    """The commits with these ids, in the same order, with their subjects."""
    with _open_cache(repo, use_cache) as db:
        commits = _load_commits(db, repo, shas)
    return _with_subjects(repo, commits)


def folders(repo: Repo) -> list[str]:
    """The folders that may hold the cache. Linked work trees share them, since no work tree affects the history."""
    return cache_folders("forgot", repo.root, repo.common_dir)


def _open_cache(repo: Repo, use_cache: bool) -> AbstractContextManager[Database]:
    return database.open_cache(folders(repo) if use_cache else [], SCHEMA, repo.deadline)


def _with_subjects(repo: Repo, commits: list[Commit]) -> list[Commit]:
    subjects = log.subjects(repo, [commit.sha for commit in commits])
    return [commit._replace(subject=subject) for commit, subject in zip(commits, subjects, strict=True)]


def _current_history(db: Database, repo: Repo, limits: HistoryLimits) -> History:
    """The history of HEAD: as stored, or else extended from an ancestor's, or else rebuilt."""
    boundary = log.shallow_boundary(repo)
    build_key = " ".join([*map(str, limits), *boundary])
    if stored := _stored_history(db, build_key, repo.head):
        return stored
    # The commit that leaves the window may be a shallow clone's boundary, which a timeline does not count.
    history = (None if boundary else _extend_ancestor(db, repo, build_key)) or _rebuild(db, repo, limits, boundary)
    if history.degraded in ([], [_SHALLOW]):
        data = pack((bool(history.degraded), history.timeline.state()))
        newest = db.write("REPLACE INTO timelines VALUES (?, ?, ?)", build_key, repo.head, data)
        db.write("DELETE FROM timelines WHERE rowid <= ?", newest - _TIMELINES_KEPT)
        if newest % _TIMELINES_KEPT == 0:
            _prune(db, repo, limits, len(history.timeline.shas))
    return history


def _prune(db: Database, repo: Repo, limits: HistoryLimits, used: int) -> None:
    """Drops the commits that were rebased away or have left the window, once they are most of the cache."""
    if db.value("SELECT count(*) FROM commits") > 2 * used + _SPARE_COMMITS:
        stored = db.column("SELECT sha FROM commits ORDER BY rowid")
        kept = {*log.newest(repo, limits.max_commits), *stored[-_SPARE_COMMITS // 2 :]}
        db.write_many("DELETE FROM commits WHERE sha = ?", [(sha,) for sha in stored if sha not in kept])


def _stored_history(db: Database, build_key: str, head: str) -> History | None:
    data = db.value("SELECT data FROM timelines WHERE build = ? AND head = ?", build_key, head)
    if data is None:
        return None
    try:
        shallow, state = unpack(data)
        return History(Timeline.restore(state), [_SHALLOW] if shallow else [])
    except (LookupError, TypeError, ValueError) as error:
        raise CacheDamaged("a stored timeline has the wrong shape") from error


def _extend_ancestor(db: Database, repo: Repo, build_key: str) -> History | None:
    """An ancestor's timeline with the commits since, if those are few and none is a merge."""
    heads = set(db.column("SELECT head FROM timelines WHERE build = ?", build_key))
    line = log.linear_history(repo, _LOOK_BACK) if heads else []
    distance = next((distance for distance, sha in enumerate(line) if sha in heads), None)
    if distance is None or not (history := _stored_history(db, build_key, line[distance])):
        return None
    commits = _load_commits(db, repo, line[:distance])
    for commit in reversed(commits):
        history.timeline.append(commit)
    return history if len(commits) == distance and not history.timeline.needs_rebuild() else None


def _rebuild(db: Database, repo: Repo, limits: HistoryLimits, boundary: list[str]) -> History:
    commits, degraded = _newest_commits(db, repo, limits.max_commits, boundary)
    timeline = Timeline(limits)
    for commit in commits:
        timeline.append(commit)
    return History(timeline, degraded)


def _newest_commits(db: Database, repo: Repo, max_commits: int, boundary: list[str]) -> Log:
    listed = log.newest(repo, max_commits)
    cut = set(boundary)
    shas = [sha for sha in listed if sha not in cut]
    commits = _load_commits(db, repo, shas)
    degraded = [_SHALLOW] if len(shas) < len(listed) else []
    if len(commits) < len(shas):
        detail = f"out of time after the newest {len(commits)} of {len(shas)} commits; the next run goes on from there"
        degraded.append(Degraded(DeadlinePassed.code, detail))
    return Log(commits[::-1], degraded)


def _load_commits(db: Database, repo: Repo, shas: Sequence[str]) -> list[Commit]:
    """The commits, from the cache or else from git. At the deadline, the list ends before the first unread one."""
    known = _cached_commits(db, shas)
    if unseen := [sha for sha in shas if sha not in known]:
        db.commit()  # other runs may write while git works
        fresh = [commit._replace(subject="") for commit in _read_until_deadline(repo, unseen)]
        db.write_many("REPLACE INTO commits VALUES (?, ?)", [(new.sha, pack(tuple(new))) for new in fresh])
        db.commit()
        known.update((commit.sha, commit) for commit in fresh)
    end = next((index for index, sha in enumerate(shas) if sha not in known), len(shas))
    return [known[sha] for sha in shas[:end]]


def _cached_commits(db: Database, shas: Sequence[str]) -> dict[str, Commit]:
    known = {}
    for start in range(0, len(shas), _BATCH):
        batch = shas[start : start + _BATCH]
        for data in db.column(f"SELECT data FROM commits WHERE sha IN ({','.join('?' * len(batch))})", *batch):
            try:
                commit = Commit(*unpack(data))
            except TypeError as error:
                raise CacheDamaged("a stored commit has the wrong shape") from error
            known[commit.sha] = commit
    return known


def _read_until_deadline(repo: Repo, shas: Sequence[str]) -> list[Commit]:
    commits = []
    try:
        for commit in log.read(repo, shas, repo.deadline.share(_SHARE_FOR_READING)):
            commits.append(commit)
    except DeadlinePassed:
        return commits
    return commits
