"""Finds the last content of a deleted file."""

from foreknow.base.git.repo import Repo


def last_blob(repo: Repo, path: str) -> str | None:
    """The blob that a file had when it was last deleted or renamed in the history of HEAD, or None."""
    if not repo.head:
        return None
    commit = repo.run("rev-list", "--max-count=1", repo.head, "--", path).decode().strip()
    if not commit:
        return None
    fields = repo.run("diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", "--no-commit-id", commit, "--", path)
    header, _, names = fields.partition(b"\0")
    is_this_file = names == path.encode("utf-8", "surrogateescape") + b"\0"
    return header.split()[2].decode() if is_this_file and header.startswith(b":100") and header.endswith(b"D") else None
