"""A file that the user names for an output replaces nothing but an earlier output."""

import json
import os
import struct
import subprocess
import zlib
from pathlib import Path

import pytest

from foreknow.base.errors import UsageError
from foreknow.render.shared import pages
from foreknow.usecases.shared.project import open_project
from foreknow.usecases.ui import screenshots
from tests.support.folders import STORED
from tests.support.histories import record
from tests.support.host_configs import snapshot
from tests.support.projects import SCRIPTS

FILES = {"stock.py": "def count():\n    return 1\n", "order.py": "from stock import count\n\ncount()\n"}
OWN_PAGE = '<!doctype html>\n<html lang="en">\n<head>\n<title>Blast radius</title>\n'
# How the pages of release 0.1.0 start.
RELEASE_PAGES = json.loads((STORED / "0.1.0-pages.json").read_text())


def png(width, height, *extra):
    chunks = [b"IHDR" + struct.pack(">II5B", width, height, 8, 0, 0, 0, 0), *extra]
    chunks += [b"IDAT" + zlib.compress(bytes((width + 1) * height)), b"IEND"]
    framed = (struct.pack(">I", len(one) - 4) + one + struct.pack(">I", zlib.crc32(one)) for one in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@pytest.mark.parametrize("command", ["forge impact order.py", "forgot eval"])
@pytest.mark.parametrize("target", ["stock.py", "own.html", "soft.html", "hard.html", "__init__.py", "empty.html", "."])
def test_html_refuses_before_any_work(project, command, target):
    project.commit({**FILES, "own.html": OWN_PAGE, "__init__.py": "", "empty.html": ""})
    (project.root / "soft.html").symlink_to("stock.py")
    (project.root / "hard.html").hardlink_to(project.root / "stock.py")
    before = snapshot(project.root, skip=())
    done = project.run(*command.split(), "--html", target)
    assert done.status == 2 and f"cannot write the page to {target!r}" in done.err
    assert snapshot(project.root, skip=()) == before  # not even a cache was built


def test_each_page_replaces_an_earlier_one_and_links_stay_as_they_are(project):
    record(project, [["a.txt", "b.txt"], ["c.txt"]] * 40).commit(FILES)
    page, kept, link = (project.root / name for name in ("page.html", "kept.html", "link.html"))
    assert project.forge("impact", "count", "--html", page).status == 0
    first = page.read_bytes()
    page.chmod(0o640)
    kept.hardlink_to(page)
    link.symlink_to(page.name)
    assert project.forgot("eval", "--commits", "2", "--html", link).status == 0
    assert b"forgot eval" in page.read_bytes() and link.is_symlink() and kept.read_bytes() == first
    assert project.forge("impact", "count", "--html", page).status == 0
    assert (page.read_bytes(), page.stat().st_mode & 0o777) == (first, 0o640)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("command", RELEASE_PAGES)
def test_a_page_of_the_first_release_is_replaced(tmp_path, command, newline):
    (page := tmp_path / "page.html").write_bytes(RELEASE_PAGES[command].replace("\n", newline).encode())
    pages.page_output(str(page)).write(b"new")
    assert page.read_bytes() == b"new"


def test_a_file_that_appears_during_the_work_is_kept(tmp_path):
    output = pages.page_output(str(page := tmp_path / "page.html"))
    page.write_text("mine")
    with pytest.raises(UsageError, match="would replace"):
        output.write(b"new")
    assert page.read_text() == "mine"


def test_a_page_goes_to_a_stream_or_to_a_file_from_mktemp(project, tmp_path):
    project.commit(FILES)
    (made := tmp_path / "tmp.Xa3").touch()
    assert project.forge("impact", "count", "--html", made, env={"TMPDIR": str(tmp_path)}).status == 0
    assert project.forge("impact", "count", "--html", os.devnull).status == 0
    assert project.forge("impact", "count", "--html", "/dev/stdout").out.startswith(made.read_text())
    with open(project.root / "all.txt", "ab") as redirected:
        command = [SCRIPTS / "forge", "impact", "count", "--html", "/dev/stdout"]
        subprocess.run(command, cwd=project.root, stdout=redirected, check=True)
    assert (project.root / "all.txt").read_text().startswith(made.read_text())


@pytest.mark.parametrize("content", [png(64, 64), png(1280, 800, b"tEXtAuthor\0me"), b"notes"], ids=len)
def test_a_screenshot_refuses_the_place_of_another_picture_before_a_browser_is_sought(project, content):
    project.write({"page.html": "<p>hi</p>", "logo.png": content})
    done = project.forge("uicheck", "visual", "page.html", "--screenshot", "logo.png", env={"FORGE_CHROMIUM": "none"})
    assert done.status == 2 and "would replace" in done.err
    assert (project.root / "logo.png").read_bytes() == content


def test_screenshots_replace_their_own_and_spare_a_namesake_of_another_view(project):
    project.write({"shot-dark.png": png(9, 9)})
    wanted = str(project.root / "shot.png")
    for size in (20, 30):
        views = dict.fromkeys(("", "-dark", "-phone"), png(size, size))
        saved, [note] = screenshots.save(open_project(project.root), views, "page", wanted)
        assert [Path(path).name for path in saved] == ["shot.png", "shot-phone.png"] and "shot-dark" in note.detail
        assert Path(wanted).read_bytes() == png(size, size, b"tEXtSoftware\0foreknow uicheck")
    assert (project.root / "shot-dark.png").read_bytes() == png(9, 9)


def test_a_picture_like_the_first_releases_is_copied_first_and_spared_if_tracked(project):
    bare = png(1280, 800)
    project.commit({"baseline.png": bare})
    opened = open_project(project.write({"shot.png": bare}).root)
    with pytest.raises(UsageError, match="would replace"):
        screenshots.check_destination(opened, str(project.root / "baseline.png"))
    saved, [note] = screenshots.save(opened, {"": png(5, 5)}, "page", str(project.root / "shot.png"))
    assert Path(saved[0]).read_bytes() != bare == Path(note.detail.rpartition(" at ")[2]).read_bytes()
