"""What the commit check is asked about: a branch, the work tree or given paths, and the state of what it names."""

import pytest

import foreknow
from foreknow.base import config
from foreknow.base.deadline import NEVER
from foreknow.base.git import index_stamps
from foreknow.base.git.repo import open_repo
from foreknow.domain.ranking.suggestion import Evidence, Suggestion
from foreknow.history.timeline import HistoryLimits
from foreknow.render.commit.check import as_json, as_text
from foreknow.usecases.commit import check as use_case
from foreknow.usecases.commit import ranked
from foreknow.usecases.commit.check_input import CheckScope
from foreknow.usecases.commit.check_options import CheckOptions, ModelAnswer
from tests.support.awkward import ODD_NAMES, clone, commit, install_hook
from tests.support.histories import LOW_BARS, codes, counts, edit, named, paired, record, touch

AUTH, TEST = "src/auth.py", "tests/test_auth.py"


def inseparable(project):
    """Ten commits of the pair, which a rule then names whatever the trained trees make of so short a history."""
    return record(paired(project), [[AUTH, TEST], ["README.md"]] * 4)


@pytest.fixture
def branch(project):
    """Two commits that lack the usual partner, while main has moved on with both files."""
    inseparable(project).git("branch", "side")
    record(project, [[AUTH, TEST]]).git("switch", "-q", "side")
    return record(project, [[AUTH], [AUTH, "new.py"]])


@pytest.fixture
def ask(monkeypatch):
    """Runs the check with a model that gives the answer it is told to, and keeps what it was given."""

    def run(project, scope, *suggestions):
        def model(repo, timeline, question, found, setup):
            run.head, run.commits, run.question = repo.head, len(timeline), question
            return ModelAnswer(list(suggestions), 0, 0.9, [])

        monkeypatch.setattr(ranked, "suggest_files", model)
        return use_case.check(
            CheckOptions(str(project.root), "ranked", HistoryLimits(), {}, 5, None, True), scope, False, NEVER
        )

    return run


def lines_added(question):
    return {one.path: (one.status, sum(len(hunk.added) for hunk in one.hunks)) for one in question.changes}


def state(outcome):
    return outcome.json["missing"][0]["state"]


def test_a_branch_is_one_change_and_no_evidence_for_itself(branch, check):
    outcome = check(edit(branch, "README.md").stage(), "--base", "main", *LOW_BARS)
    assert (outcome.status, outcome.json["staged"], counts(outcome)) == (1, ["new.py", AUTH], [(TEST, 10, 10)])
    assert outcome.json["base"] == branch.git("rev-parse", "main~")
    touch(branch, TEST)
    assert named(check(branch, "--base", "main", *LOW_BARS)) == []


def test_a_branch_has_a_deadline_only_if_one_is_set(branch, monkeypatch):
    monkeypatch.setattr(config, "DEFAULT_DEADLINE_MS", 1e-6)
    monkeypatch.delenv("FORGE_DEADLINE_MS")
    answer = foreknow.check_commit(base="main", repo=branch.root)
    assert (answer["staged"], answer["degraded"]) == (["new.py", AUTH], [])
    assert "deadline" in codes(branch.forgot("--base", "main", "--json", env={"FORGE_DEADLINE_MS": "1"}))


def test_what_a_branch_merged_in_is_not_its_change(branch, check):
    branch.git("merge", "-q", "-X", "ours", "main")
    assert counts(check(branch, "--base", "main", *LOW_BARS)) == [(TEST, 11, 11)]


def test_the_work_tree_counts_for_a_branch_only_when_asked(branch, check):
    assert state(check(edit(branch, TEST), "--base", "main", *LOW_BARS)) == "unstaged"
    outcome = check(branch, "--base", "main", "--worktree")
    assert (outcome.json["staged"], named(outcome)) == (["new.py", AUTH, TEST], [])
    assert state(check(branch.stage(), "--base", "main", *LOW_BARS)) == "staged"


@pytest.mark.parametrize("ref", ["mian", "", "--all", "HEAD^{tree}", "main..side", "unrelated"])
def test_a_base_that_gives_no_merge_base_is_a_usage_error(branch, ref, model):
    branch.git("branch", "unrelated", branch.git("commit-tree", "-m", "alone", "HEAD^{tree}"))
    outcome = branch.forgot(f"--base={ref}", "--format", "json", *model)
    assert (outcome.status, codes(outcome)) == (2, ["usage"])
    assert repr(ref) in outcome.json["error"]


@pytest.mark.parametrize("options", [[], ["--no-single-branch"]])
def test_a_shallow_clone_without_the_merge_base_is_a_usage_error(branch, options, model):
    outcome = clone(branch, "--depth", "1", *options).forgot("--base", "origin/main", *model)
    assert outcome.status == 2
    assert "git fetch --unshallow" in outcome.err


def test_the_work_tree_is_all_that_is_uncommitted(project, check):
    inseparable(project).commit({".gitignore": "*.log\n", "gone": "a\n", "staged": "b\n"})
    edit(edit(project, "staged").stage(), AUTH, "new/file", "run.log").write({"gone": None})
    (project.root / "README.md").touch()
    before = project.git("status", "--porcelain")
    outcome = check(project, "--worktree", *LOW_BARS, cwd="src")
    assert (outcome.json["staged"], outcome.json["deleted"]) == (["new/file", AUTH, "staged"], ["gone"])
    assert (outcome.status, named(outcome), state(outcome)) == (1, [TEST], "untouched")
    assert project.git("status", "--porcelain") == before


def test_the_work_tree_before_the_first_commit(project, check):
    assert check(edit(edit(project, "a").stage(), "b"), "--worktree").json["staged"] == ["a", "b"]


def test_a_model_sees_a_branch_from_its_merge_base(branch, ask):
    ask(branch, CheckScope(base="main"))
    assert (ask.head, ask.commits) == (branch.git("rev-parse", "main~"), 20)
    assert lines_added(ask.question) == {AUTH: ("M", 2), "new.py": ("A", 1)}


def test_a_model_gets_one_change_for_each_given_path(project, ask):
    edit(edit(paired(project), AUTH).stage(), AUTH, "README.md").write({"new.py": "one"})
    ask(project, CheckScope([AUTH, TEST, "new.py"]))
    assert (ask.question.kind, lines_added(ask.question)) == (
        "paths",
        {AUTH: ("M", 2), TEST: ("M", 0), "new.py": ("A", 1)},
    )


def test_only_a_staged_change_may_be_an_amendment(branch, ask):
    for scope in (CheckScope(), CheckScope([AUTH]), CheckScope(base="main"), CheckScope(worktree=True)):
        ask(branch, scope)
        assert ask.question.amendable == (scope == CheckScope())


def test_git_add_is_offered_only_for_files_that_hold_work(project, ask):
    edit(edit(paired(project), AUTH).stage(), TEST, "new.py")
    (project.root / "README.md").touch()
    evidence = (Evidence("caller", "line 41 still calls `parse`", 41), Evidence("text", "has `2.4.1`", 4))
    report = ask(
        project,
        CheckScope(),
        *(Suggestion(path, 0.5, 0, AUTH, 0, 0, evidence) for path in ("README.md", "new.py", TEST)),
    )
    assert [entry["state"] for entry in as_json(report)["missing"]] == ["untouched", "untracked", "unstaged"]
    assert "the real chance is lower" in as_json(report)["note"]
    text = as_text(report, report.root, False)
    assert f"\n  git add new.py {TEST}\n" in text
    assert "  untracked\n    line 41 still calls `parse`\n    line 4: has `2.4.1`\n" in text
    assert "0 of 0" not in text


def test_only_files_touched_since_they_were_staged_need_a_diff(project):
    names = [*ODD_NAMES, "size: 1", "edited", "removed"]
    edit(record(project, [names]), "edited", "new").write({"removed": None})
    assert index_stamps.possibly_changed(open_repo(project.root), [*names, "new"], []) == ["edited", "removed", "new"]


def test_an_untouched_file_gets_no_git_add(project, model):
    report = edit(paired(project), AUTH).stage().forgot(*model).err
    assert "untouched" in report
    assert "git add" not in report


@pytest.mark.parametrize(
    ("name", "value", "passes"),
    [
        ("FORGOT_SKIP", "1", True),
        ("FORGOT_SKIP", "0", False),
        ("SKIP", "ruff, forgot", True),
        ("SKIP", "forgotten", False),
    ],
)
def test_a_deliberate_commit_skips_this_check_alone(project, monkeypatch, name, value, passes, check, model):
    line = " ".join(["forgot", *model, *LOW_BARS])
    install_hook(edit(paired(project), AUTH).stage(), f"{line} || exit\necho the next check ran")
    monkeypatch.setenv(name, value)
    assert codes(check(project)) == ["skipped"] * passes
    done = commit(project)
    assert (done.returncode == 0, "the next check ran" in done.stderr) == (passes, passes)
    assert ("FORGOT_SKIP=1 git commit" in done.stderr) != passes


def test_the_printed_why_explains_the_same_finding(project):
    project.commit({"a.py": "def old_name(): ...\n", "b.py": "from a import old_name\n"})
    project.git("branch", "start")
    project.commit({"a.py": "def new_name(): ...\n"})
    assert "See the evidence: forgot why a.py b.py --base start" in project.forgot("--base", "start").err
    assert "b.py:1  from a import old_name" in project.forgot("why", "a.py", "b.py", "--base", "start").out


def test_a_percentage_does_not_switch_the_check_off(branch, model):
    outcome = branch.forgot("--base", "main", "--fail-under", "68", *model)
    assert (outcome.status, "give 0.68" in outcome.err) == (2, True)
