"""Lists commits, and reads the files that each one changed."""

import os
from collections.abc import Iterator, Sequence

from foreknow.base import process
from foreknow.base.deadline import Deadline
from foreknow.base.errors import GitError
from foreknow.base.git.repo import Repo, error_message
from foreknow.base.named_tuple import NamedTuple

PathChange = tuple[str, str, str]  # git's status letter, the path, and the old path of a rename or else ""

# What is stored under a commit's id must not change when someone runs `git replace`.
_AS_COMMITTED = "--no-replace-objects"
_READ = ("diff-tree", "--stdin", "-r", "--root", "--always", "-z", "--name-status", "--ignore-submodules=none")
# No field of a change is empty, so an empty field starts a commit.
_FORMAT = "--format=%x00%H%x00%P%x00%ct%x00%an%x00%ae%x00%s"
_HEADER_FIELDS = 7
# Comparing every deleted file with every added one is most of the cost of reading a history. Past the limit git
# still pairs files that have the same content, or the same name and similar content.
_SIMILAR_RENAMES = ("--find-renames", "-l100")
_EXACT_RENAMES = ("--find-renames=100%",)
_COMMITS_PER_STRIPE = 200
_MOST_READERS = 4


class Commit(NamedTuple):
    sha: str
    parents: tuple[str, ...]
    time: int
    author: str
    email: str
    subject: str
    changes: tuple[PathChange, ...]


def newest(repo: Repo, count: int) -> list[str]:
    """The ids of the newest commits of HEAD that are not merges, newest first."""
    limit = f"--max-count={min(count, 2**31 - 1)}"
    return repo.run(_AS_COMMITTED, "rev-list", "--no-merges", limit, repo.head, "--").decode().split()


def linear_history(repo: Repo, count: int) -> list[str]:
    """The ids of HEAD and its ancestors, newest first, up to and including the first merge or root commit."""
    output = repo.run(_AS_COMMITTED, "rev-list", "--parents", "--first-parent", f"--max-count={count}", repo.head, "--")
    line = []
    for sha, *parents in map(str.split, output.decode().splitlines()):
        line.append(sha)
        if len(parents) != 1:
            break
    return line


def subjects(repo: Repo, shas: Sequence[str]) -> list[str]:
    """The first line of each commit's message, in the given order."""
    if not shas:
        return []
    command = (_AS_COMMITTED, "rev-list", "--no-walk=unsorted", "--stdin", "--format=%x00%H%x00%s%x00")
    fields = repo.run(*command, feed="\n".join([*shas, ""]).encode()).decode("utf-8", "surrogateescape").split("\0")
    subject_by_sha = dict(zip(fields[1::3], fields[2::3], strict=True))
    return [subject_by_sha.get(sha, "") for sha in shas]


def shallow_boundary(repo: Repo) -> list[str]:
    """The commits whose parents were not cloned. Each seems to add every file."""
    try:
        with open(os.path.join(repo.common_dir, "shallow"), "rb") as file:
            return sorted(file.read().decode("latin-1").split())
    except FileNotFoundError:
        return []


def read(repo: Repo, shas: Sequence[str], deadline: Deadline) -> Iterator[Commit]:
    """Yields the given commits with their changes, roughly in the given order. A copy counts as an added file."""
    done = set()
    try:
        for commit in _read_in_parallel(repo, shas, _SIMILAR_RENAMES, deadline):
            done.add(commit.sha)
            yield commit
    except GitError:
        # A partial clone lacks the old blobs, and may not fetch them. Exact renames need none.
        yield from _read_in_parallel(repo, [sha for sha in shas if sha not in done], _EXACT_RENAMES, deadline)


def _read_in_parallel(repo: Repo, shas: Sequence[str], renames: Sequence[str], deadline: Deadline) -> Iterator[Commit]:
    # Readers take turns down the list, so a deadline cuts off its end and leaves no gaps in its start.
    stripes = [
        "\n".join(shas[start : start + _COMMITS_PER_STRIPE]) + "\n"
        for start in range(0, len(shas), _COMMITS_PER_STRIPE)
    ]
    count = min(process.cores(), _MOST_READERS, len(stripes))
    command = (_AS_COMMITTED, *_READ, *renames, _FORMAT)
    feeds = ["".join(stripes[index::count]).encode() for index in range(count)]
    readers = [repo.start(*command, feed=feed, deadline=deadline) for feed in feeds]
    parsers = [_LogParser() for _ in readers]
    for index, chunk in process.stream_outputs(readers):
        yield from parsers[index].feed(chunk)
    for reader, parser in zip(readers, parsers, strict=True):
        if reader.status:
            raise GitError(error_message(reader.err))
        yield from parser.feed(b"\0")


class _LogParser:
    """Parses git's output in chunks. A commit is returned only once the next begins, so a truncated one never is."""

    def __init__(self) -> None:
        self._rest = b""
        self._fields: list[str] = []

    def feed(self, chunk: bytes) -> list[Commit]:
        whole, end, self._rest = (self._rest + chunk).rpartition(b"\0")
        fields = self._fields
        if end:
            fields += whole.decode("utf-8", "surrogateescape").split("\0")
        commits: list[Commit] = []
        start = 0
        while True:
            try:
                stop = fields.index("", start + _HEADER_FIELDS)
            except ValueError:
                del fields[:start]
                return commits
            commits.append(_parse_commit(fields[start:stop]))
            start = stop


def _parse_commit(fields: list[str]) -> Commit:
    _, sha, parents, time, author, email, subject = fields[:_HEADER_FIELDS]
    changes = []
    rest = iter(fields[_HEADER_FIELDS:])
    for status in rest:
        letter = status.lstrip()[0]
        old_path = next(rest) if letter == "R" else ""
        changes.append((letter, next(rest), old_path))
    seconds = int(time) if time.isdecimal() else 0
    return Commit(sha, tuple(parents.split()), seconds, author, email, subject, tuple(changes))
