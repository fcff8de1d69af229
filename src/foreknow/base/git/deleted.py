"""Files that a commit deleted."""

from foreknow.base.git.repo import Repo


def last_blob(repo: Repo, path: str) -> str | None:
    """What a file held when it was last deleted or renamed, in the history of HEAD."""
    if not repo.head:
        return None
    commit = repo.run("rev-list", "--max-count=1", repo.head, "--", path).decode().strip()
    if not commit:
        return None
    fields = repo.run("diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", "--no-commit-id", commit, "--", path)
    about, _, names = fields.partition(b"\0")
    is_this_file = names == path.encode("utf-8", "surrogateescape") + b"\0"
    return about.split()[2].decode() if is_this_file and about.startswith(b":100") and about.endswith(b"D") else None
