"""Runs a command without the settings of the user or the machine that could change its result."""

import os
import subprocess
import sys
import tempfile

_IS_PINNED = "FOREKNOW_BENCH_PINNED"
_PINNED = {
    _IS_PINNED: "1",
    "PYTHONHASHSEED": "0",
    # The number of threads decides the order of floating-point sums.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "TZ": "UTC",
}


def is_pinned() -> bool:
    return _IS_PINNED in os.environ


def rerun_pinned() -> int:
    """Runs this command again in the pinned environment, and returns its exit status.

    It takes a new process, because Python reads the hash seed only at start-up.
    """
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "FORGE_"))}
    with tempfile.TemporaryDirectory() as empty:
        no_user_files = {"XDG_CONFIG_HOME": empty, "FORGE_HOME": empty}
        return subprocess.call([sys.executable, *sys.orig_argv[1:]], env=inherited | _PINNED | no_user_files)
