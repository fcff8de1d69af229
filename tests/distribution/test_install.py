"""Installed as a user would, away from the checkout, with nothing but the declared dependencies."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from foreknow.graph import cache_version
from tests.support import shop
from tests.support.folders import CHECKOUT
from tests.support.projects import Project

pytestmark = pytest.mark.slow

HOME = os.path.expanduser("~")  # the real one, where pip may have its index set


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"HOME": HOME})
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """The files of the checkout, edits included, as a repository of their own."""
    listed = run("git", "-C", CHECKOUT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    copy = Project(tmp_path / "source").init()
    copy.commit({name: (CHECKOUT / name).read_bytes() for name in listed if (CHECKOUT / name).is_file()})
    return copy


@pytest.mark.parametrize("way", ["wheel", "git URL"])
def test_both_checks_run_after_an_install(project, source, tmp_path, way):
    run(sys.executable, "-m", "venv", tmp_path / "env")
    scripts = tmp_path / "env" / Path(sys.executable).parent.name
    wanted = f"git+{source.root.as_uri()}"
    if way == "wheel":
        run(scripts / "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, source.root)
        [wanted] = tmp_path.glob("foreknow-*.whl")
        packaged = {f"src/{name}" for name in zipfile.ZipFile(wanted).namelist()}
        assert set(source.git("ls-files", "src").splitlines()) <= packaged
    run(scripts / "pip", "install", wanted)
    built = next((tmp_path / "env").glob(f"**/foreknow/{cache_version.BUILT_CHECKSUM}"))
    assert int(built.read_text()) == cache_version.source_checksum()

    project.commit(shop.FILES)
    task = project.run(scripts / "forge", "substrate", "Make verify_token reject an empty token", "--json").json
    assert task["likelyFiles"][0]["path"] == "src/shop/auth/token.py"
    assert project.run(scripts / "foreknow", "impact", "redirect", "--html", tmp_path / "page.html").status == 0
    assert "views.py" in (tmp_path / "page.html").read_text("utf-8")
    project.stage({"src/shop/helpers.py": shop.FILES["src/shop/helpers.py"].replace("def redirect", "def forward")})
    check = project.run(scripts / "forgot", "--json")
    assert (check.status, check.json["missing"][0]["evidence"][0]["kind"]) == (1, "leftover")
    assert project.run(scripts / "forge", "--help").status == 0  # which loads every command
