"""`forge verify --baseline`: which of the failures the base commit already has.

A failure is old only if the base fails in the same way, in a copy that is above doubt. It is new only if the base
passes, and the same copy fails once the change is put back. All else is undetermined.
"""

from collections.abc import Sequence
from typing import NamedTuple

from foreknow.base.errors import ForeknowError
from foreknow.base.records import Degraded
from foreknow.domain.verify import discovery
from foreknow.domain.verify.copies import Copy
from foreknow.domain.verify.execution import Outcome
from foreknow.domain.verify.runs import INCOMPLETE, Failure
from foreknow.usecases.shared.project import Project
from foreknow.usecases.verify.suite_runner import Runner


class _Age(NamedTuple):
    is_new: bool | None
    doubt: str = ""
    needs_control: bool = False


def compare(
    project: Project, runner: Runner, files: Sequence[str], commit: str, outcomes: list[Outcome]
) -> tuple[list[Outcome], list[Degraded]]:
    """Runs the files of the failing tests in a copy of the commit, and sets `is_new` where that tells."""
    if not any(outcome.failures for outcome in outcomes):
        return outcomes, []
    if not commit:
        return outcomes, [Degraded("no-baseline", "there is no commit to compare with")]
    try:
        copy = runner.make_copy(project, files, commit)
        ages = [_on_base(runner.in_copy(copy), copy, now) if now.failures else [] for now in outcomes]
        if any(age.needs_control for own in ages for age in own):
            copy.restore_change()
            ages = [_controlled(runner.in_copy(copy), copy, *pair) for pair in zip(outcomes, ages, strict=True)]
    except (ForeknowError, OSError) as error:
        return outcomes, [Degraded("no-baseline", f"cannot copy {commit[:12]}: {error}")]
    marked, doubts = [], []
    for now, own in zip(outcomes, ages, strict=True):
        failures = (failure._replace(is_new=age.is_new) for failure, age in zip(now.failures, own, strict=True))
        marked.append(now._replace(failures=tuple(failures)))
        doubts += [Degraded("no-baseline", f"{now.suite.label}: {age.doubt}") for age in own if age.doubt]
    return marked, list(dict.fromkeys(doubts))


def _on_base(runner: Runner, copy: Copy, now: Outcome) -> list[_Age]:
    then = _again(runner, now)
    if then is None:  # the suite, or every file that fails, came with the change
        return [_Age(True)] * len(now.failures)
    if then.timed_out or (then.status == INCOMPLETE and not then.failures and not then.is_empty):
        return [_Age(None, f"no verdict on the base commit: {copy.lacks(then) or then.reason}")] * len(now.failures)
    doubt = then.failures and (copy.lacks(then) or copy.unlike_commit(then.suite))
    return [_age(failure, then, doubt or "", failure.file in copy.changed) for failure in now.failures]


def _age(failure: Failure, then: Outcome, doubt: str, lines_moved: bool) -> _Age:
    if namesakes := _namesakes(failure, then):
        if doubt:
            return _Age(None, f"a test fails on the base commit too, but {doubt}")
        if any(old.signature == failure.signature and (lines_moved or old.line == failure.line) for old in namesakes):
            return _Age(False)
        return _Age(None, "a test fails on the base commit too, but in another way")
    has_passes = then.results and then.results.passed
    is_unnamed = failure.name == then.suite.label or not (has_passes or any(old.file for old in then.failures))
    if then.failures and (is_unnamed or any(old.name == failure.file for old in then.failures)):
        return _Age(None, "the base commit fails before it reaches a failing test" + (doubt and f"; {doubt}"))
    return _Age(True, needs_control=True)


def _controlled(runner: Runner, copy: Copy, now: Outcome, ages: list[_Age]) -> list[_Age]:
    """A test that the copy skips, or that fails by chance or by order, did not start to fail with the change."""
    if not any(age.needs_control for age in ages):
        return ages
    control = _again(runner, now)
    lack = copy.lacks(control) if control else ""

    def recurs(failure: Failure) -> bool:
        return any(not lack or one.signature == failure.signature for one in _namesakes(failure, control))

    unsure = _Age(None, "a failure does not recur in the copy with the change" + (lack and f"; {lack}"))
    pairs = zip(now.failures, ages, strict=True)
    return [unsure if age.needs_control and not recurs(failure) else age for failure, age in pairs]


def _again(runner: Runner, now: Outcome) -> Outcome | None:
    """Runs what failed in a copy. None if the copy has none of it."""
    suite = discovery.counterpart(runner.suites, now.suite)
    files = list(dict.fromkeys(failure.file for failure in now.failures))
    is_located = all(file and now.suite.is_test_file(file) for file in files)
    only = [file for file in files if suite and suite.tree.has(file)] if is_located else []
    if suite is None or (is_located and not only):
        return None
    return runner.run(suite) if suite.is_build else runner.run_each({suite: only})[-1]


def _namesakes(failure: Failure, outcome: Outcome | None) -> list[Failure]:
    return [
        one for one in (outcome.failures if outcome else ()) if (one.name, one.file) == (failure.name, failure.file)
    ]
