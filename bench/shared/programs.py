"""The programs that the speed benchmarks run: ours, a peer's, and a bare start of Python to compare with."""

import compileall
import subprocess
import sys
from pathlib import Path

import foreknow

FORGE = Path(sys.executable).with_name("forge")
FORGOT = Path(sys.executable).with_name("forgot")
BARE_START = (sys.executable, "-c", "import json, sqlite3, subprocess")
MAX_BARE_STARTS = 8  # the CPU time that a warm query may take
MAX_BARE_STARTS_FOR_A_TASK = 6


def byte_compile() -> None:
    """Compiles the package. pip does so for what it installs, but not for an editable checkout."""
    compileall.compile_dir(Path(foreknow.__file__).parent, quiet=1)


def install_peer(requirement: str, folder: Path) -> Path:
    """Installs `NAME==VERSION` in a new environment, and returns the path of its program NAME."""
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", requirement], check=True)
    return folder / "bin" / requirement.partition("==")[0]
