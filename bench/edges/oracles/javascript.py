"""JavaScript and TypeScript, against the TypeScript compiler's own module resolution for every tracked file.

It needs `node`, and the `typescript` package (version 5) in the clone's node_modules or on NODE_PATH. Workspace
packages resolve for the compiler only once the clone's dependencies are installed.
"""

import json
import shutil
import subprocess
from pathlib import Path

from bench.corpus import git

TARGET = 0.98
SOURCES = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")


def expected_edges(clone: Path) -> tuple[set[str], set[tuple[str, str]]]:
    if not shutil.which("node"):
        raise SystemExit("this oracle needs node on PATH")
    tracked = git(clone, "ls-files", "-z").split("\0")
    sources = [path for path in tracked if path.endswith(SOURCES)]
    script = Path(__file__).with_suffix(".cjs")
    done = subprocess.run(["node", script], cwd=clone, input=json.dumps(sources), capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"the compiler failed: {done.stderr.strip()}")
    graded = {*sources, *(path for path in tracked if path.endswith(".json"))}
    return graded, {(source, target) for source, target in json.loads(done.stdout)}
