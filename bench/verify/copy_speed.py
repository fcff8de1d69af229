"""Times the copy that `verify --baseline` and `imagine --run` make, beside `cp -a` of the same folder.

    python -m bench.copy_speed CLONE

Install the clone's dependencies first. Times are median CPU seconds, and include removing the copy.
"""

import os
import sys
import tempfile
from pathlib import Path

from bench.shared import arguments
from bench.shared.timing import measure, medians

_MAKE_COPY = Path(__file__).with_name("make_copy.py")


def main() -> None:
    parser = arguments.parser(__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    sizes = [path.lstat().st_size for path in options.clone.rglob("*") if ".git" not in path.parts and path.is_file()]
    print(f"{len(sizes):,} files, {sum(sizes) >> 20:,} MB")
    with tempfile.TemporaryDirectory() as folder:
        peer = ["sh", "-c", 'cp -a . "$0" && rm -rf "$0"', os.path.join(folder, "copy")]
        for name, command in (("foreknow", [sys.executable, _MAKE_COPY]), ("cp -a", peer)):
            runs = [measure(command, options.clone) for _ in range(options.runs)]
            if failed := [run.err for run in runs if run.status]:
                sys.exit(failed[0])
            print(f"{name}: {medians(runs)[1]:.1f} s")
