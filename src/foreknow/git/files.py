"""Which files the work tree, the index and a commit hold, and their bytes."""

from collections.abc import Callable, Iterator, Sequence

from foreknow.errors import GitError
from foreknow.git.repo import Repo, collect, split_paths

_OTHERS = ("ls-files", "-z", "--others", "--exclude-standard")
_REGULAR = ("100644", "100755")


def tracked(repo: Repo, among: Sequence[str] = ()) -> list[str]:
    """Paths in the index: all, or those at or under the given ones."""
    return list(dict.fromkeys(split_paths(repo.run("ls-files", "-z", "--", *among))))


def untracked(repo: Repo, among: Sequence[str] = ()) -> list[str]:
    """Files that are neither in the index nor ignored. Nested repositories are left out."""
    return _files_only(repo.run(*_OTHERS, *_within(among)))


def untracked_later(repo: Repo) -> Callable[[], list[str]]:
    """Git looks for `untracked` files while the caller works."""
    others = repo.start(*_OTHERS)
    return lambda: _files_only(collect(others))


def untracked_tops(repo: Repo, among: Sequence[str] = ()) -> list[str]:
    """As `untracked`, but a folder without tracked files is one entry that ends in `/`, even if it is empty."""
    # Only --killed shows a folder that has taken the place of a tracked file.
    return sorted(set(split_paths(repo.run(*_OTHERS, "--killed", "--directory", *_within(among)))))


def ignore_settings(repo: Repo) -> Callable[[], dict[str, str] | None]:
    """What git's settings say on the search for untracked files, by key without `core.`; None if git cannot tell."""
    keys = r"^core\.(excludesfile|ignorecase|untrackedcache)$"
    child = repo.start("config", "-z", "--type=path", "--get-regexp", keys)

    def answer() -> dict[str, str] | None:
        done = child.finish()
        entries = (entry.removeprefix("core.").partition("\n") for entry in split_paths(done.out))
        return {key: value for key, _, value in entries} if done.status in (0, 1) else None

    return answer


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


def _within(among: Sequence[str]) -> tuple[str, ...]:
    # Given a common folder, git forgets the rest of its index, and takes a folder with a stray `.git` for a nested
    # repository though it has tracked files. A name that is never listed leaves the paths nothing in common.
    return ("--", *among, ".git") if among else ()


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
