"""Which files the work tree, the index and a commit hold, and their bytes."""

from collections.abc import Iterator, Sequence

from foreknow.errors import GitError
from foreknow.git.repo import Repo, collect, split_paths

_REGULAR = ("100644", "100755")


def tracked(repo: Repo, among: Sequence[str] = ()) -> list[str]:
    """Paths in the index: all, or those at or under the given ones."""
    return list(dict.fromkeys(split_paths(repo.run("ls-files", "-z", "--", *among))))


def untracked(repo: Repo, among: Sequence[str] = ()) -> list[str]:
    """Files that are neither in the index nor ignored. Nested repositories are left out."""
    return _files_only(repo.run("ls-files", "-z", "--others", "--exclude-standard", "--", *among))


def tracked_then_untracked(repo: Repo) -> Iterator[list[str]]:
    """Git looks for the second list while the caller works on the first."""
    others = repo.start("ls-files", "-z", "--others", "--exclude-standard")
    yield tracked(repo)
    yield _files_only(collect(others))


def tree(repo: Repo, commit: str) -> dict[str, str]:
    """The blob of each regular file in a commit."""
    blobs = {}
    for entry in split_paths(repo.run("ls-tree", "-r", "-z", "--full-tree", commit)):
        about, _, path = entry.partition("\t")
        mode, _, blob = about.split(" ")
        if mode in _REGULAR:
            blobs[path] = blob
    return blobs


def tree_changes(repo: Repo, old: str, new: str) -> dict[str, str | None]:
    """What turns `tree(old)` into `tree(new)`: a blob for each path, or None where the file is gone."""
    fields = split_paths(repo.run("diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", old, new))
    changes: dict[str, str | None] = {}
    for about, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, blob, _ = about.split(" ")
        changes[path] = blob if mode in _REGULAR else None
    return changes


def read_blobs(repo: Repo, blobs: Sequence[str], keep: int) -> Iterator[bytes | None]:
    """At most `keep` bytes of each blob, in order; None for one that this clone does not have."""
    done = 0
    while done < len(blobs):
        request = "".join(f"{blob}\n" for blob in blobs[done:]).encode()
        try:
            for data in _batch(repo.stream("cat-file", "--batch", feed=request), keep):
                done += 1
                yield data
        except GitError as error:
            # A partial clone dies at a blob that it may not fetch.
            if "promisor" not in str(error) and "fetch" not in str(error):
                raise
            done += 1
            yield None


def _files_only(output: bytes) -> list[str]:
    return [path for path in split_paths(output) if not path.endswith("/")]


def _batch(chunks: Iterator[bytes], keep: int) -> Iterator[bytes | None]:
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
