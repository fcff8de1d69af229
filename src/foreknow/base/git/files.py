"""Lists the files of the work tree, the index and a commit, and reads blobs."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from foreknow.base.errors import GitError
from foreknow.base.git import tool_output
from foreknow.base.git.repo import Repo, collect, split_paths

REGULAR = ("100644", "100755")
# With these names excluded, git does not walk through installed packages.
_OTHERS = ("ls-files", "-z", "--others", "--exclude-standard", *(f"--exclude={name}" for name in tool_output.NAMES))
_MOST_ARGUMENTS = 100


def limiting_paths(wanted: Collection[str]) -> list[str]:
    """The paths to limit a git command to, or none if there are so many that asking about all files is quicker."""
    return sorted(wanted) if len(wanted) <= _MOST_ARGUMENTS else []


def tracked(repo: Repo, among: Sequence[str] = ()) -> list[str]:
    """Paths in the index: all, or those at or under the given ones."""
    return list(dict.fromkeys(split_paths(repo.run("ls-files", "-z", "--", *among))))


def untracked(repo: Repo, among: Sequence[str] = ()) -> list[str]:
    """Files that are neither in the index nor ignored. Nested repositories and tool output are left out."""
    return _parse_untracked(repo, repo.run(*_OTHERS, *_pathspec(among)))


def start_untracked(repo: Repo) -> Callable[[], list[str]]:
    """Starts the search for `untracked` files, and returns a function that waits for them."""
    others = repo.start(*_OTHERS)
    return lambda: _parse_untracked(repo, collect(others))


def without_output(repo: Repo, paths: Iterable[str]) -> list[str]:
    """The given untracked paths, without tool output."""
    return tool_output.without_output(repo.root, paths, lambda folder: bool(tracked(repo, [folder])))


def untracked_tops(repo: Repo, among: Sequence[str] = ()) -> list[str]:
    """As `untracked`, but a folder without tracked files is one entry that ends in `/`, even if it is empty.

    Tool output may be among them.
    """
    # Only --killed shows a folder that has taken the place of a tracked file.
    return sorted(set(split_paths(repo.run(*_OTHERS, "--killed", "--directory", *_pathspec(among)))))


def start_ignore_settings(repo: Repo) -> Callable[[], dict[str, str] | None]:
    """Starts reading the settings that affect untracked files, and returns a function that waits for them.

    It gives them by key without `core.`, or None if git fails.
    """
    keys = r"^core\.(excludesfile|ignorecase|untrackedcache)$"
    child = repo.start("config", "-z", "--type=path", "--get-regexp", keys)

    def wait() -> dict[str, str] | None:
        done = child.finish()
        entries = (entry.removeprefix("core.").partition("\n") for entry in split_paths(done.out))
        return {key: value for key, _, value in entries} if done.status in (0, 1) else None

    return wait


def tree(repo: Repo, commit: str) -> dict[str, str]:
    """The blob of each regular file in a commit."""
    blobs = {}
    for entry in split_paths(repo.run("ls-tree", "-r", "-z", "--full-tree", commit)):
        header, _, path = entry.partition("\t")
        mode, _, blob = header.split(" ")
        if mode in REGULAR:
            blobs[path] = blob
    return blobs


def is_committed(repo: Repo, path: str) -> bool:
    """Whether `repo.head` has a file or a folder at this path."""
    return bool(repo.head and repo.run("ls-tree", "--full-tree", repo.head, "--", path))


def tree_changes(repo: Repo, old: str, new: str) -> dict[str, str | None]:
    """What turns `tree(old)` into `tree(new)`: a blob for each path, or None where the file is gone."""
    fields = split_paths(repo.run("diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", old, new))
    changes: dict[str, str | None] = {}
    for header, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, blob, _ = header.split(" ")
        changes[path] = blob if mode in REGULAR else None
    return changes


def read_blobs(repo: Repo, blobs: Sequence[str], keep: int) -> Iterator[bytes | None]:
    """At most `keep` bytes of each blob, in order; None for one that this clone does not have."""
    done = 0
    try:
        for data in _contents(repo, blobs, keep):
            done += 1
            yield data
    except GitError as error:
        # In a partial clone, an older git dies at the first blob that it may not fetch.
        if "promisor" not in str(error) and "fetch" not in str(error):
            raise
        present = _present_blobs(repo, blobs[done:])
        contents = _contents(repo, [blob for blob in blobs[done:] if blob in present], keep)
        yield from (next(contents) if blob in present else None for blob in blobs[done:])


def unfetched_blobs(repo: Repo, blobs: Collection[str]) -> set[str]:
    """Which of these blobs a partial clone has not fetched."""
    try:
        is_partial = any(name.endswith(".promisor") for name in os.listdir(f"{repo.common_dir}/objects/pack"))
    except OSError:
        is_partial = False
    return set(blobs) - _present_blobs(repo, blobs) if is_partial and blobs else set()


def _present_blobs(repo: Repo, blobs: Iterable[str]) -> set[str]:
    listing = ("rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing", "--stdin")
    return set(repo.run(*listing, feed=_as_lines(blobs)).decode().split())


def _contents(repo: Repo, blobs: Sequence[str], keep: int) -> Iterator[bytes | None]:
    return _parse_batch(repo.stream("cat-file", "--batch", feed=_as_lines(blobs)), keep) if blobs else iter(())


def _as_lines(blobs: Iterable[str]) -> bytes:
    return "".join(f"{blob}\n" for blob in blobs).encode()


def _pathspec(among: Sequence[str]) -> tuple[str, ...]:
    # Given a common folder, git forgets the rest of its index, and takes a folder with a stray `.git` for a nested
    # repository though it has tracked files. A name that is never listed leaves the paths nothing in common.
    return ("--", *among, ".git") if among else ()


def _parse_untracked(repo: Repo, output: bytes) -> list[str]:
    return without_output(repo, (path for path in split_paths(output) if not path.endswith("/")))


def _parse_batch(chunks: Iterator[bytes], keep: int) -> Iterator[bytes | None]:
    """Parses the output of `cat-file --batch`, and keeps at most `keep` bytes of each object in memory."""
    buffer = bytearray()
    for chunk in chunks:
        buffer += chunk
        while (end := buffer.find(b"\n")) >= 0:
            header = bytes(buffer[:end]).split()
            del buffer[: end + 1]
            if not header[-1].isdigit():
                yield None
                continue
            size = int(header[-1])
            dropped = 0
            while len(buffer) + dropped <= size:
                dropped += max(0, len(buffer) - keep)
                del buffer[keep:]
                buffer += next(chunks)
            yield bytes(buffer[: min(size, keep)])
            del buffer[: size + 1 - dropped]
