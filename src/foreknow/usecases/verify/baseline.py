"""`forge verify --baseline`: tells new failures from those that the base commit already has.

A failure is old only if the base fails in the same way, in a copy that is known to match that commit. It is new only if
the base passes, and the same copy fails once the change is put back. Any other failure is undetermined.
"""

from collections.abc import Sequence

from foreknow.base.errors import ForeknowError
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.domain.verify import discovery
from foreknow.domain.verify.copies import Copy
from foreknow.domain.verify.execution import SuiteOutcome
from foreknow.domain.verify.runs import INCOMPLETE, Failure
from foreknow.usecases.shared.project import Project
from foreknow.usecases.verify.suite_runner import SuiteRunner


class _Age(NamedTuple):
    """Whether a failure is new, or why that is unknown. `needs_control` asks for a run with the change put back."""

    is_new: bool | None
    doubt: str = ""
    needs_control: bool = False


def compare(
    project: Project, runner: SuiteRunner, files: Sequence[str], commit: str, outcomes: list[SuiteOutcome]
) -> tuple[list[SuiteOutcome], list[Degraded]]:
    """Reruns the failing test files in a copy of the commit. Returns the outcomes with `is_new` set, and any doubts."""
    if not any(outcome.failures for outcome in outcomes):
        return outcomes, []
    if not commit:
        return outcomes, [Degraded("no-baseline", "there is no commit to compare with")]
    try:
        copy = runner.make_copy(project, files, commit)
        ages = [_ages_on_base(runner.in_copy(copy), copy, current) if current.failures else [] for current in outcomes]
        if any(age.needs_control for outcome_ages in ages for age in outcome_ages):
            copy.restore_change()
            ages = [_confirm_new(runner.in_copy(copy), copy, *pair) for pair in zip(outcomes, ages, strict=True)]
    except (ForeknowError, OSError) as error:
        return outcomes, [Degraded("no-baseline", f"cannot copy {commit[:12]}: {error}")]
    marked, doubts = [], []
    for current, outcome_ages in zip(outcomes, ages, strict=True):
        failures = (
            failure._replace(is_new=age.is_new) for failure, age in zip(current.failures, outcome_ages, strict=True)
        )
        marked.append(current._replace(failures=tuple(failures)))
        doubts += [Degraded("no-baseline", f"{current.suite.label}: {age.doubt}") for age in outcome_ages if age.doubt]
    return marked, list(dict.fromkeys(doubts))


def _ages_on_base(runner: SuiteRunner, copy: Copy, current: SuiteOutcome) -> list[_Age]:
    base = _rerun(runner, current)
    if base is None:  # the suite, or every file that fails, came with the change
        return [_Age(True)] * len(current.failures)
    if base.timed_out or (base.status == INCOMPLETE and not base.failures and not base.is_empty):
        return [_Age(None, f"no verdict on the base commit: {copy.missing_message(base) or base.reason}")] * len(
            current.failures
        )
    doubt = base.failures and (copy.missing_message(base) or copy.unlike_commit(base.suite))
    return [_age_of(failure, base, doubt or "", failure.file in copy.changed) for failure in current.failures]


def _age_of(failure: Failure, base: SuiteOutcome, doubt: str, lines_moved: bool) -> _Age:
    if same_tests := _failures_of_same_test(failure, base):
        if doubt:
            return _Age(None, f"a test fails on the base commit too, but {doubt}")
        if any(old.signature == failure.signature and (lines_moved or old.line == failure.line) for old in same_tests):
            return _Age(False)
        return _Age(None, "a test fails on the base commit too, but in another way")
    has_passes = base.results and base.results.passed
    is_unnamed = failure.name == base.suite.label or not (has_passes or any(old.file for old in base.failures))
    if base.failures and (is_unnamed or any(old.name == failure.file for old in base.failures)):
        return _Age(None, "the base commit fails before it reaches a failing test" + (doubt and f"; {doubt}"))
    return _Age(True, needs_control=True)


def _confirm_new(runner: SuiteRunner, copy: Copy, current: SuiteOutcome, ages: list[_Age]) -> list[_Age]:
    """Keeps a failure as new only if it recurs in the copy with the change. It may be flaky, or skipped in a copy."""
    if not any(age.needs_control for age in ages):
        return ages
    control = _rerun(runner, current)
    lack = copy.missing_message(control) if control else ""

    def recurs(failure: Failure) -> bool:
        return any(
            not lack or control_failure.signature == failure.signature
            for control_failure in _failures_of_same_test(failure, control)
        )

    unsure = _Age(None, "a failure does not recur in the copy with the change" + (lack and f"; {lack}"))
    pairs = zip(current.failures, ages, strict=True)
    return [unsure if age.needs_control and not recurs(failure) else age for failure, age in pairs]


def _rerun(runner: SuiteRunner, current: SuiteOutcome) -> SuiteOutcome | None:
    """Reruns what failed, in a copy. Returns None if the copy has none of those tests."""
    suite = discovery.counterpart(runner.suites, current.suite)
    files = list(dict.fromkeys(failure.file for failure in current.failures))
    is_located = all(file and current.suite.is_test_file(file) for file in files)
    only = [file for file in files if suite and suite.tree.has(file)] if is_located else []
    if suite is None or (is_located and not only):
        return None
    return runner.run(suite) if suite.is_build else runner.run_each({suite: only})[-1]


def _failures_of_same_test(failure: Failure, outcome: SuiteOutcome | None) -> list[Failure]:
    return [
        other
        for other in (outcome.failures if outcome else ())
        if (other.name, other.file) == (failure.name, failure.file)
    ]
