"""Fingerprints the code as the work tree holds it now, whether it is committed, staged or neither."""

import os
from collections.abc import Iterator, Mapping

from foreknow.base.errors import GitError
from foreknow.base.git import content_ids, tool_output
from foreknow.base.git.diff import without_filters
from foreknow.base.git.files import start_untracked
from foreknow.base.git.repo import Repo, collect, open_repo, split_paths
from foreknow.base.named_tuple import NamedTuple

_SUBMODULE = "160000"


class CodeState(NamedTuple):
    """The content of every file of the work tree at one moment."""

    head: str  # empty without git, and before the first commit
    digest: str  # of paths, modes and contents alone: staging and committing keep it, and every edit changes it
    changed: dict[str, str]  # the content id of each file that differs from HEAD; empty text for a deleted one
    git: bool
    untracked: tuple[str, ...] = ()
    entries: Mapping[str, str] = {}  # the mode and content id of every file that counts, in path order

    @property
    def files(self) -> list[str]:
        return list(self.entries)


def code_state(root: str, repo: Repo | None) -> CodeState:
    """Reads the state of the work tree. Without a repository, it takes every file that is not tool output."""
    import hashlib

    if repo:
        entries, differing, untracked = _repository_entries(repo)
    else:
        entries, differing, untracked = {path: content_ids.as_on_disk(root, path) for path in _walk(root)}, [], []
    files = sorted(path for path, entry in entries.items() if entry and _is_code_file(path))
    listing = "".join(f"{entries[path]} {path}\0" for path in files)
    digest = hashlib.sha256(listing.encode("utf-8", "surrogateescape")).hexdigest()
    changed = {path: entries.get(path, "").partition(" ")[2] for path in sorted(differing) if _is_code_file(path)}
    new = tuple(filter(_is_code_file, untracked))
    return CodeState(
        repo.head if repo else "", digest, changed, repo is not None, new, {path: entries[path] for path in files}
    )


def _is_code_file(path: str) -> bool:
    """Whether a path is part of the state. Team memory is written after a test run, and must not invalidate it."""
    return not path.startswith(".forge/") or path == ".forge/forge.config.json"


def _repository_entries(repo: Repo) -> tuple[dict[str, str], list[str], list[str]]:
    """Each path's mode and content id, the paths that differ from HEAD, and the untracked ones."""
    indexed = repo.start("ls-files", "-z", "--stage", "-v")
    others = start_untracked(repo)
    against = repo.head or repo.empty_tree()
    listing = ("diff-index", "--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=dirty", against)
    fields = split_paths(repo.run(*without_filters(repo), *listing))
    algorithm = "sha256" if len(against) == 64 else "sha1"
    at_head = {}
    for header, path in zip(fields[::2], fields[1::2], strict=True):
        mode, _, blob, _, _ = header[1:].split(" ")
        at_head[path] = f"{mode} {blob}" if blob.strip("0") else ""
    entries = {}
    for line in split_paths(collect(indexed)):
        header, _, path = line.partition("\t")
        tag, mode, blob, _ = header.split(" ")
        entries[path] = f"{mode} {blob}"
        # Git does not look at a file that is marked assume-unchanged or skip-worktree, and tests do.
        if mode == _SUBMODULE or (tag != "H" and os.path.lexists(os.path.join(repo.root, path))):
            at_head.setdefault(path, entries[path])
    untracked = dict.fromkeys(others())
    suspects, filtered = {*at_head, *untracked}, content_ids.with_filter(repo, [*entries, *untracked])
    to_read = {}
    for path in suspects | filtered:
        known = entries.get(path, "")
        if known.startswith(_SUBMODULE):
            entries[path] = _submodule_entry(repo, path) or known
        elif (known or path in untracked) and (path in suspects or os.path.lexists(os.path.join(repo.root, path))):
            to_read[path] = known
    entries |= content_ids.as_staged(repo, to_read, filtered, algorithm)
    differing = [path for path in suspects if entries.get(path, "") != at_head.get(path, "")]
    return entries, differing, list(untracked)


def _submodule_entry(repo: Repo, path: str) -> str:
    """A submodule's `MODE ID`, where the id is a digest if it has uncommitted work; "" if it cannot be read."""
    folder = os.path.join(repo.root, path)
    if not os.path.exists(os.path.join(folder, ".git")):
        return ""
    try:
        inner = open_repo(folder, repo.deadline)
        state = code_state(inner.root, inner) if inner.root != repo.root else None
    except GitError:
        return ""
    return f"{_SUBMODULE} {state.digest if state.changed else state.head}" if state else ""


def _walk(root: str) -> Iterator[str]:
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not tool_output.holds_output(os.path.join(folder, name))]
        start = os.path.relpath(folder, root).replace(os.sep, "/") + "/"
        yield from ((start + name).removeprefix("./") for name in names if name not in tool_output.NAMES)
