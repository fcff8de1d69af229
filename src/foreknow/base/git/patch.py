"""Lists the paths in a patch file."""

from foreknow.base.git.repo import Repo, split_paths


def paths_in(repo: Repo, patch_file: str) -> list[str]:
    """The paths that a patch changes. Empty for a file that git cannot read as a patch."""
    counts = repo.start("apply", "--numstat", "-z", "--whitespace=nowarn", "--", patch_file).finish().out
    return [entry.split("\t", 2)[-1] for entry in split_paths(counts)]
