import os
import subprocess
from pathlib import Path

import pytest

from tests.clients.harness import Sandbox
from tests.support.projects import needed

MANIFEST = Path(__file__).with_name("package.json")


@pytest.fixture(scope="session")
def npm_programs():
    """The folder of the programs in package.json. They take about 2.5 GB, so they are installed once and kept."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("FORGE_CLIENTS_DIR") or cache / "foreknow-clients").resolve()
    stamp = folder / "installed.json"
    if not stamp.exists() or stamp.read_bytes() != MANIFEST.read_bytes():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / MANIFEST.name).write_bytes(MANIFEST.read_bytes())
        # CI keeps lefthook's installer from looking for a repository to put its hooks in.
        command = [needed("npm"), "install", "--no-audit", "--no-fund", "--no-package-lock"]
        subprocess.run(command, cwd=folder, env=os.environ | {"CI": "true"}, check=True)
        stamp.write_bytes(MANIFEST.read_bytes())
    return folder / "node_modules" / ".bin"


@pytest.fixture
def sandbox(npm_programs, project, tmp_path):
    return Sandbox(npm_programs, project, tmp_path / "sandbox")
