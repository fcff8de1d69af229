import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from foreknow.base.errors import NewerFormat, StoreError
from foreknow.base.git.content_ids import content_id
from foreknow.base.git.repo import open_repo
from foreknow.base.git.state import code_state
from foreknow.base.store.state import LocalState, open_state, safe_name
from foreknow.domain.verify import runs
from tests.support.projects import Project


def test_a_damaged_file_reads_as_absent_and_a_torn_line_is_skipped(tmp_path):
    state = LocalState(str(tmp_path))
    state.write("a/one.json", {"n": 1})
    assert state.read("a/one.json") == {"n": 1}
    (tmp_path / "a/one.json").write_text('{"n":')
    assert state.read("a/one.json") is None
    state.append("a/log", {"n": 1})
    with open(state.path("a/log"), "ab") as file:
        file.write(b'{"n":')
    state.append("a/log", {"n": 3})
    assert state.records("a/log") == [{"n": 1}, {"n": 3}]
    assert state.names("a") == ["a/log", "a/one.json"]


def test_a_newer_format_is_refused_and_left_untouched(tmp_path):
    state = LocalState(str(tmp_path))
    state.write("one", {"n": 1}, version=2)
    before = (tmp_path / "one").read_bytes()
    for attempt in (state.read, state.records, lambda name: state.write(name, {}), lambda name: state.append(name, {})):
        with pytest.raises(NewerFormat, match="version 2"):
            attempt("one")
    assert (tmp_path / "one").read_bytes() == before


def test_appends_at_once_lose_nothing_and_a_long_log_keeps_its_newest(tmp_path):
    state = LocalState(str(tmp_path))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: state.append("log", {"n": n}), range(40)))
    assert sorted(record["n"] for record in state.records("log")) == list(range(40))
    for n in range(11):
        state.append("short", {"n": n}, keep=5)
    assert [record["n"] for record in state.records("short")] == [6, 7, 8, 9, 10]


def test_the_wait_for_a_lock_is_bounded_and_a_killed_holder_frees_it(tmp_path):
    hold = (
        "import sys; from foreknow.base.store.state import LocalState\n"
        "with LocalState(sys.argv[1]).lock('x'): input('held\\n')"
    )
    state = LocalState(str(tmp_path))
    with subprocess.Popen([sys.executable, "-c", hold, tmp_path], stdin=-1, stdout=-1) as holder:
        holder.stdout.readline()
        with pytest.raises(StoreError, match="another run"), state.lock("x", 0.05):
            pass
        holder.kill()
    with state.lock("x"):
        state.append("x", {"n": 1})
    assert state.records("x") == [{"n": 1}]


def test_names_from_outside_stay_inside_and_apart():
    names = [safe_name(text) for text in ("../x", "..\\x", "", "A", "a", "x" * 500, "\udcff")]
    assert len({name.lower() for name in names}) == len(names)
    assert not any(set(name) & set("/\\.") or len(name) > 64 for name in names)


def test_without_git_the_state_is_the_users(tmp_path):
    assert Path(open_state(str(tmp_path), None).folder).is_relative_to(Path.home())


def state_of(project):
    return code_state(str(project.root), open_repo(str(project.root)))


def test_staging_committing_and_leftovers_of_tools_keep_the_digest(project):
    project.commit({"a.py": "1", "gone.py": "2"})
    project.write({"a.py": "3", "new é.py": "4", "gone.py": None})
    before = state_of(project)
    assert before.changed == {
        "a.py": project.git("hash-object", "a.py"),
        "gone.py": "",
        "new é.py": content_id(str(project.root / "new é.py")),
    }
    assert state_of(project.stage()).digest == before.digest
    project.commit()
    os.utime(project.root / "a.py", (1, 1))
    project.write({"__pycache__/a.pyc": "", "env/pyvenv.cfg": "", "env/lib/x.py": "", ".forge/ledger/x": ""})
    assert (state_of(project).digest, state_of(project).changed) == (before.digest, {})


def test_every_kind_of_edit_changes_the_digest(project, tmp_path):
    inner = Project(tmp_path / "inner").init()
    inner.commit({"lib.py": "1"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", str(inner.root), "inner")
    project.commit({"a.py": "1", "b.py": "1", "hidden.py": "1"})
    project.git("update-index", "--assume-unchanged", "hidden.py")
    seen = [state_of(project).digest]
    for edit in ("a.py", "hidden.py", "new.py", "inner/lib.py", ".forge/forge.config.json"):
        seen += [state_of(project.write({edit: text})).digest for text in ("2", "3")]
    seen.append(state_of(project.write({"b.py": None})).digest)
    (project.root / "a.py").chmod(0o755)
    seen.append(state_of(project).digest)
    assert len(set(seen)) == len(seen)


@pytest.mark.parametrize("with_git", [True, False])
def test_a_pass_is_current_until_an_edit_or_a_failure(project, with_git):
    project.commit({"a.py": "1"})
    root = str(project.root)
    repo = open_repo(root) if with_git else None

    def after(status, partial=False):
        run = runs.VerifyRun(0, status, partial, "", code_state(root, repo).digest, {})
        runs.log_run(open_state(root, repo and repo.git_dir), run)
        return runs.current_pass(root, repo) is not None

    assert [after("PASS", True), after("PASS"), after("INCOMPLETE", True)] == [False, True, True]
    assert [after("FAIL", True), after("PASS", True), after("PASS")] == [False, False, True]
    project.write({"a.py": "2"})
    assert runs.current_pass(root, repo) is None
