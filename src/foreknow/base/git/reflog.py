"""Reads the reflog, to tell commits that were made in this work tree from those that were pulled or checked out."""

from foreknow.base.git.repo import Repo

_MOST_MOVES = 500


def before_own_commits(repo: Repo, since: str) -> str:
    """Where HEAD stood before the commits that were made in this work tree after it was at `since`.

    That is `since` itself, unless a pull, a checkout or the like came later: what those bring is nobody's work here.
    """
    if repo.head == since or not repo.head:
        return repo.head
    log = repo.start("log", "--walk-reflogs", f"--max-count={_MOST_MOVES}", "--format=%H %gs", "HEAD", "--").finish()
    moves = [line.partition(" ")[::2] for line in log.out.decode("latin-1").split("\n") if line]
    if not moves or moves[0][0] != repo.head:  # no such log is kept
        is_ancestor = not since or not repo.start("merge-base", "--is-ancestor", since, repo.head).finish().status
        return since if is_ancestor else repo.head
    for (commit, action), (before, _) in zip(moves, [*moves[1:], ("", "")], strict=True):
        is_own = action.startswith(("commit:", "commit (amend):", "commit (initial):", "revert:"))
        if commit == since or not (is_own or commit == before):
            return commit
    return moves[-1][0] if since else ""
