"""The commit check in repositories that are not plain."""

import os
import subprocess

import pytest

from tests.support.awkward import ODD_NAMES, clone, commit, install_hook
from tests.support.histories import LOW_BARS, codes, counts, edit, named, paired, record, touch
from tests.support.projects import SCRIPTS, Project, needed

AUTH, TEST = "src/auth.py", "tests/test_auth.py"


def test_every_way_to_name_a_file_gives_one_answer_from_one_cache(project, tmp_path, check):
    paired(project)
    (tmp_path / "link").symlink_to(project.root / "src")
    expected = check(project, AUTH)
    assert named(expected) == [TEST]
    for cwd, *args in [
        ("", f"./{AUTH}"),
        ("src", "auth.py"),
        ("src", AUTH),
        ("tests", f"../{AUTH}"),
        ("tests", str(project.root / AUTH)),
        ("", str(tmp_path / "link/auth.py")),
        ("../link", "auth.py"),
        ("..", "--repo", "project", AUTH),
        ("..", "--repo", "project", f"project/{AUTH}"),
    ]:
        assert check(project, *args, cwd=cwd) == expected
    staged = check(edit(project, AUTH).stage(), cwd="tests")
    assert (staged, counts(staged)) == (check(project), counts(expected))
    assert len(list(tmp_path.rglob("history.sqlite"))) == 1


@pytest.mark.parametrize(("cwd", "args"), [("", []), ("src", []), ("..", ["--repo", "project"])])
def test_odd_names_are_found_and_the_git_add_line_can_be_pasted(project, cwd, args, check, model):
    record(project, [[AUTH, *ODD_NAMES], ["i.py"]] * 5)
    edit(edit(project, AUTH).stage(), *ODD_NAMES, "i.py")
    assert named(check(project, "--top-k", "20")) == sorted(ODD_NAMES)
    report = project.forgot(*model, "--top-k", "20", *args, cwd=cwd).err
    assert "\x1b" not in report
    add, why = (next(line for line in report.splitlines() if word in line) for word in ("  git ", "forgot why"))
    env = os.environ | {"PATH": f"{SCRIPTS}:{os.environ['PATH']}"}
    script = f"{add} && {why.partition(': ')[2]}"
    pasted = subprocess.run([needed("bash"), "-c", script], cwd=project.root / cwd, env=env, capture_output=True)
    assert b"5 of 5 commits" in pasted.stdout
    assert project.git("diff", "--name-only") == "i.py"


def test_odd_names_can_be_given_and_can_be_in_history_only(project, check):
    record(project, [[TEST, *ODD_NAMES], ["README.md"]] * 5)
    assert counts(check(project, "--", *ODD_NAMES)) == [(TEST, 5, 5)]
    project.git("mv", "caf\udce9", "cafe")
    project.commit(dict.fromkeys(set(ODD_NAMES) - {"caf\udce9"}))
    assert counts(check(project, "cafe", *LOW_BARS)) == [(TEST, 5, 6)]


def test_a_staged_rename_with_an_edit_has_the_old_paths_history(project, check, model):
    paired(project).git("mv", AUTH, "src/login.py")
    edit(project, "src/login.py").stage()
    for outcome in (check(project), check(project, "src/login.py")):
        assert (outcome.json["staged"], counts(outcome)) == (["src/login.py"], [(TEST, 6, 6)])
    assert project.forgot("why", "src/login.py", TEST, "--json", *model).json["co_commits"] == 6


def test_a_renamed_or_deleted_partner_is_not_missing(project, check):
    edit(paired(project), AUTH).stage().git("mv", TEST, "tests/test_login.py")
    assert named(check(project)) == []
    project.git("rm", "-qf", "tests/test_login.py")
    assert named(check(project)) == []


def test_a_staged_delete_warns_from_the_old_paths_history(project, check):
    outcome = check(paired(project).stage({AUTH: None}))
    assert (outcome.status, outcome.json["staged"], outcome.json["deleted"]) == (0, [], [AUTH])
    assert counts(outcome) == [(TEST, 6, 6)]


@pytest.mark.parametrize(
    "command", ["merge side", "merge --squash side", "rebase side", "cherry-pick side", "revert side"]
)
def test_an_operation_in_progress_never_blocks(project, command, check):
    paired(project).git("switch", "-qc", "side")
    project.commit({AUTH: "theirs\n"})
    project.git("switch", "-q", "main")
    project.commit({AUTH: "ours\n", TEST: "ours\n"})
    project.git(*command.split(), check=False)
    outcome = check(project.stage({AUTH: "settled\n"}), "--fail-under", "0.5")
    assert (outcome.status, outcome.json["operation"]) == (0, command.split()[0])
    assert named(outcome) == ([] if command == "rebase side" else [TEST])
    assert check(project, AUTH, "--fail-under", "0.5")[0] == 0


def test_a_hook_reads_the_temporary_index(project, model):
    install_hook(paired(project), " ".join(["forgot", *model, *LOW_BARS]))
    edit(project, AUTH)
    assert TEST in commit(project, "-a").stderr
    edit(project, TEST).stage()
    refused = commit(project, "auth.py", cwd="src")
    assert refused.returncode == 1
    assert f"git add ../{TEST}\n  Then name these in `git commit` too" in refused.stderr
    assert commit(project, "-a").returncode == 0


def test_a_hooks_index_never_reaches_another_repository(project, tmp_path, model):
    other = edit(paired(Project(tmp_path / "other").init(), "one", "two"), "one").stage()
    install_hook(paired(project), f"forgot {' '.join(model)} --warn-only --repo '{other.root}'")
    done = commit(edit(project, AUTH), "-a")
    assert "\n  two " in done.stderr
    assert "changed with one in 6 of 6" in done.stderr
    assert (done.returncode, project.git("show", "--format=", "--name-only")) == (0, AUTH)


@pytest.mark.parametrize("place", ["../linked", "nested"])
def test_a_linked_work_tree_is_answered_by_itself(project, place, check, model):
    paired(project).git("worktree", "add", "-q", place)
    linked = Project(project.root / place)
    linked.clock = project.clock
    touch(linked, AUTH, TEST)
    assert counts(check(edit(linked, AUTH).stage())) == [(TEST, 7, 7)]
    assert check(project).json["staged"] == []
    assert counts(check(project, AUTH)) == [(TEST, 6, 6)]
    install_hook(project, f"forgot {' '.join(model)}")
    assert "7 of 7" in commit(linked, "-a").stderr


def test_a_submodule_with_the_same_names_is_answered_by_itself(project, tmp_path, check):
    inner = paired(Project(tmp_path / "inner").init(), AUTH, "inner.md")
    paired(project).git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(inner.root), "sub")
    project.commit({".gitignore": "venv/\n", f"venv/{AUTH}": ""})
    assert named(check(project, AUTH)) == [TEST]
    assert named(check(project, AUTH, cwd="sub")) == ["inner.md"]


def test_a_shallow_clones_boundary_is_no_evidence(project, check):
    shallow = clone(paired(project), "--depth", "11")
    for _ in ("cold", "warm"):
        outcome = check(shallow, AUTH)
        assert (counts(outcome), codes(outcome)) == ([(TEST, 5, 5)], ["thin-history"])
    shallow.git("fetch", "-q", "--unshallow")
    outcome = check(shallow, AUTH)
    assert (counts(outcome), codes(outcome)) == ([(TEST, 6, 6)], [])


def test_a_blobless_clone_fetches_nothing(project, check):
    record(project, [["old"]] * 5).git("mv", "old", "new")
    touch(project, "new")
    paired(project, "before.py").git("mv", "before.py", "after.py")
    touch(project, TEST, "new")
    blobless = clone(project, "--filter=blob:none")
    packs = sorted((blobless.root / ".git/objects/pack").iterdir())
    outcome = check(edit(blobless, "after.py").stage())
    assert (counts(outcome), codes(outcome)) == ([(TEST, 7, 7)], [])
    assert sorted((blobless.root / ".git/objects/pack").iterdir()) == packs


def test_git_settings_do_not_change_the_answer(project, check, model):
    paired(project, "é.py").git("mv", "é.py", "è.py")
    touch(project, "è.py", TEST, message="déplacé")
    edit(project, "è.py").stage()

    def answers():
        return check(project, "--no-cache"), project.forgot("why", "è.py", TEST, "--no-cache", *model)

    expected = answers()
    assert counts(expected[0]) == [(TEST, 7, 7)]
    settings = """log.showSignature=true i18n.logOutputEncoding=UTF-16 diff.noprefix=true diff.external=false
        color.ui=always color.diff=always core.autocrlf=true diff.renames=false diff.renameLimit=1 log.showRoot=false
        format.pretty=oneline core.abbrev=4 log.follow=true diff.relative=true log.decorate=full"""
    for setting in settings.split():
        project.git("config", *setting.split("="))
    project.git("notes", "add", "-m", "a note")
    project.git("replace", "--graft", "HEAD~2")
    assert answers() == expected


def test_the_answer_does_not_depend_on_the_date(tmp_path, check):
    answers = []
    for year in (1975, 2020, 2090):
        project = Project(tmp_path / str(year)).init()
        project.clock = (year - 1970) * 365 * 86_400
        answers.append(check(record(paired(project), [[AUTH]]), AUTH))
    assert counts(answers[0]) == [(TEST, 6, 7)]
    assert answers[0] == answers[1] == answers[2]


def test_a_future_dated_commit_does_not_erase_the_history(project, check):
    touch(paired(project), "README.md", days=60 * 365)
    assert counts(check(project, AUTH)) == [(TEST, 6, 6)]
