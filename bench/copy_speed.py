"""Times the copy that `verify --baseline` and `imagine --run` make, beside `cp -a` of the same folder.

    python -m bench.copy_speed CLONE

Install the clone's dependencies first. Times are median CPU seconds, and include removing the copy.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from bench.timing import measure, medians

_COPY = """
from foreknow.git.state import code_state
from foreknow.usecases.project import open_project
from foreknow.verify import copies, scratch
root, _, repo, *_ = open_project()
with scratch.folder() as folder:
    assert not copies.Copy(root, repo, code_state(root, repo).files, folder, repo.head).left_out()
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    sizes = [path.lstat().st_size for path in options.clone.rglob("*") if ".git" not in path.parts and path.is_file()]
    print(f"{len(sizes):,} files, {sum(sizes) >> 20:,} MB")
    with tempfile.TemporaryDirectory() as folder:
        peer = ["sh", "-c", 'cp -a . "$0" && rm -rf "$0"', os.path.join(folder, "copy")]
        for name, command in (("foreknow", [sys.executable, "-c", _COPY]), ("cp -a", peer)):
            runs = [measure(command, options.clone) for _ in range(options.runs)]
            if failed := [run.err for run in runs if run.status]:
                sys.exit(failed[0])
            print(f"{name}: {medians(runs)[1]:.1f} s")


if __name__ == "__main__":
    main()
