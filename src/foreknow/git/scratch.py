"""What a copy of the work tree needs from git. The user's repository is only read."""

import os

from foreknow import process
from foreknow.git import diff, files
from foreknow.git.repo import Repo, open_repo, split_paths

_LARGEST_BLOB = 1 << 30


def ignored(repo: Repo) -> list[str]:
    """Ignored files, and wholly ignored folders with a `/` at the end."""
    return split_paths(repo.run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"))


def as_it_was(repo: Repo, commit: str) -> dict[str, tuple[str, bytes | None] | None]:
    """For each file that differs from a commit: its mode and bytes there, or None if it was not there."""
    touched = {path for change in diff.uncommitted(repo, commit) for path in (change.path, change.old_path)}
    touched.update(files.untracked(repo))
    entries = {}
    for entry in split_paths(repo.run("ls-tree", "-r", "-z", "--full-tree", commit)):
        about, _, path = entry.partition("\t")
        if path in touched:
            entries[path] = about.split(" ")
    blobs = {path: entry for path, entry in entries.items() if entry[1] == "blob"}
    contents = files.read_blobs(repo, [blob for _, _, blob in blobs.values()], _LARGEST_BLOB)
    then = {path: (entry[0], data) for (path, entry), data in zip(blobs.items(), contents, strict=True)}
    return dict.fromkeys(sorted(touched - entries.keys())) | then


def make_repository(repo: Repo, folder: str, commit: str) -> None:
    """Tests may ask git about their tree. This one borrows the objects and the tags, and shares nothing else."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    algorithm = ["--object-format=sha256"] * (len(commit) == 64)
    if process.run(["git", "init", "--quiet", "--template=", *algorithm, folder], env).status or not commit:
        return
    own = os.path.join(folder, ".git")
    with open(os.path.join(own, "objects", "info", "alternates"), "wb") as file:
        file.write(os.fsencode(os.path.join(repo.common_dir, "objects")) + b"\n")
    with open(os.path.join(own, "packed-refs"), "wb") as file:
        file.write(repo.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"))
    with open(os.path.join(own, "HEAD"), "w", encoding="ascii") as head:
        head.write(f"{commit}\n")
    if os.path.isfile(shallow := os.path.join(repo.common_dir, "shallow")):
        with open(shallow, "rb") as source, open(os.path.join(own, "shallow"), "wb") as file:
            file.write(source.read())
    copy = open_repo(folder)
    if copy.git_dir == os.path.realpath(own):
        copy.start("-c", f"core.hooksPath={os.devnull}", "read-tree", commit).finish()
