"""Symbolic links that git checks out as text files, as it does by default on Windows."""

import os

from foreknow.base.git.repo import Repo, split_paths


def as_text(repo: Repo, *among: str) -> dict[str, str]:
    """Each such path with its target. Whatever is written to one, git commits as the link's new target."""
    if repo.start("config", "--type=bool", "core.symlinks").finish().out.strip() != b"false":
        return {}
    entries = (line.partition("\t") for line in split_paths(repo.run("ls-files", "-z", "--stage", "--", *among)))
    blobs = {path: about.split()[1] for about, _, path in entries if about.startswith("120000 ")}
    output = repo.run("cat-file", "--batch", feed="".join(f"{blob}\n" for blob in blobs.values()).encode())
    found, at = {}, 0
    for path in blobs:
        start = output.index(b"\n", at) + 1
        size = output[at:start].split()[-1]  # or "missing", in a partial clone
        at = start + int(size) + 1 if size.isdigit() else start
        full = os.path.join(repo.root, path)
        if not os.path.islink(full) and not os.path.isdir(full):
            found[path] = os.fsdecode(output[start:at][:-1])
    return found
