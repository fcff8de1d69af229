import os

import pytest

from foreknow.base.git import diff, files
from foreknow.base.git.repo import open_repo
from foreknow.base.records import Hunk

NAMES = ["plain.py", "with space.py", 'quo"te.py', "new\nline.py", "-dash.py", "日本.py", os.fsdecode(b"caf\xe9.py")]


@pytest.mark.parametrize("name", NAMES)
def test_staged_lines_belong_to_their_file(project, name):
    project.commit({name: "a\nb\nc\n", "z.txt": "1\n"})
    project.stage({name: "a\nB\nc\n", "z.txt": "1\n2\n"})
    found = {change.path: change.hunks for change in diff.staged(open_repo(str(project.root)))}
    assert found == {name: [Hunk(2, 2, ["b"], ["B"])], "z.txt": [Hunk(1, 2, [], ["2"])]}


def test_a_rename_with_an_edit_keeps_both_paths(project):
    body = "".join(f"line {number}\n" for number in range(20))
    project.commit({"old.py": body})
    project.stage({"old.py": None, "new.py": body + "more\n"})
    (change,) = diff.staged(open_repo(str(project.root)))
    assert (change.status, change.old_path, change.path) == ("R", "old.py", "new.py")
    assert change.hunks == [Hunk(20, 21, [], ["more"])]


def test_utf16_files_have_lines(project):
    project.commit({"a.py": "a\nb\n".encode("utf-16")})
    project.stage({"a.py": "a\nc\n".encode("utf-16")})
    assert diff.staged(open_repo(str(project.root)))[0].hunks == [Hunk(2, 2, ["b"], ["c"])]


def test_reading_the_work_tree_runs_no_filter_and_ignores_time_stamps(project, tmp_path):
    project.commit({".gitattributes": "*.py filter=spy\n", "a.py": "a\n", "b.py": "b\n"})
    project.git("config", "filter.spy.clean", f"touch {tmp_path / 'ran'}; cat")
    project.write({"a.py": "changed\n"})
    os.utime(project.root / "b.py", (1, 1))
    assert [change.path for change in diff.uncommitted(open_repo(str(project.root)))] == ["a.py"]
    assert not (tmp_path / "ran").exists()


def test_blobs_are_cut_to_size_and_may_be_missing(project):
    head = project.commit({"big": "x" * 300_000, "empty": "", "small": "abc"})
    repo = open_repo(str(project.root))
    blobs = files.tree(repo, head)
    wanted = [blobs["big"], "1" * 40, blobs["empty"], blobs["small"]]
    assert list(files.read_blobs(repo, wanted, 10)) == [b"x" * 10, None, b"", b"abc"]


def test_a_new_file_has_no_line_after_its_last_line_end(project):
    project.commit()
    project.stage({"wide.txt": "one\ntwo\n".encode("utf-16")}).write({"loose.txt": "one\ntwo\n"})
    repo = open_repo(project.root)
    for change in (*diff.staged(repo), diff.as_added(repo, "loose.txt")):
        assert change.hunks[0].added == ["one", "two"]


def test_lines_are_read_whatever_the_encoding_of_the_path_or_of_the_other_side(project):
    project.commit({"caf\udce9": "café\n".encode("latin-1")})
    project.stage({"caf\udce9": "thé\n"})
    assert diff.staged(open_repo(project.root))[0].hunks == [Hunk(1, 1, ["caf\ufffd"], ["thé"])]
