"""Finds symbolic links that git checks out as text files, as it does by default on Windows."""

import os

from foreknow.base.git.repo import Repo, split_paths


def checked_out_as_text(repo: Repo, *among: str) -> dict[str, str]:
    """The target of each link that is a text file on disk. Git commits anything written to one as its new target."""
    if repo.start("config", "--type=bool", "core.symlinks").finish().out.strip() != b"false":
        return {}
    entries = (line.partition("\t") for line in split_paths(repo.run("ls-files", "-z", "--stage", "--", *among)))
    blobs = {path: header.split()[1] for header, _, path in entries if header.startswith("120000 ")}
    output = repo.run("cat-file", "--batch", feed="".join(f"{blob}\n" for blob in blobs.values()).encode())
    targets, position = {}, 0
    for path in blobs:
        start = output.index(b"\n", position) + 1
        size = output[position:start].split()[-1]  # or "missing", in a partial clone
        position = start + int(size) + 1 if size.isdigit() else start
        full = os.path.join(repo.root, path)
        if not os.path.islink(full) and not os.path.isdir(full):
            targets[path] = os.fsdecode(output[start:position][:-1])
    return targets
