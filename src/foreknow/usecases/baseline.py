"""`forge verify --baseline`: which of the failures the base commit already has."""

from collections.abc import Sequence

from foreknow.errors import ForeknowError
from foreknow.records import Degraded
from foreknow.usecases.project import Project
from foreknow.usecases.testing import Runner
from foreknow.verify.execution import Outcome
from foreknow.verify.runs import INCOMPLETE, Failure


def compare(
    project: Project, runner: Runner, files: Sequence[str], commit: str, outcomes: list[Outcome]
) -> tuple[list[Outcome], list[Degraded]]:
    """Runs the files of the failing tests in a copy of the commit, and sets `is_new` where that tells."""
    if not any(outcome.failures for outcome in outcomes):
        return outcomes, []
    if not commit:
        return outcomes, [Degraded("no-baseline", "there is no commit to compare with")]
    try:
        earlier = runner.in_copy(project, files, commit)
    except (ForeknowError, OSError) as error:
        return outcomes, [Degraded("no-baseline", f"cannot copy {commit[:12]}: {error}")]
    compared = [_compared(earlier, outcome) if outcome.failures else (outcome, "") for outcome in outcomes]
    return [outcome for outcome, _ in compared], [Degraded("no-baseline", why) for _, why in compared if why]


def _compared(earlier: Runner, now: Outcome) -> tuple[Outcome, str]:
    def marked(*verdicts: bool | None) -> Outcome:
        pairs = zip(now.failures, verdicts * (len(now.failures) // len(verdicts)), strict=True)
        return now._replace(failures=tuple(failure._replace(is_new=is_new) for failure, is_new in pairs))

    kind = (now.suite.folder, now.suite.languages, now.suite.is_build)
    alike = [suite for suite in earlier.suites if (suite.folder, suite.languages, suite.is_build) == kind]
    suite = next((one for one in alike if one.runner == now.suite.runner), next(iter(alike), None))
    files = list(dict.fromkeys(failure.file for failure in now.failures))
    is_located = all(file and now.suite.is_test_file(file) for file in files)
    only = [file for file in files if suite and suite.tree.has(file)] if is_located else []
    if suite is None or (is_located and not only):
        return marked(True), ""
    then = earlier.run(suite) if suite.is_build else earlier.run_each({suite: only})[-1]
    if then.timed_out or (then.status == INCOMPLETE and not then.failures and not then.is_empty):
        return now, f"{suite.label} gave no verdict on the base commit: {then.reason}"
    verdicts = [_is_new(failure, then) for failure in now.failures]
    unsure = f"{suite.label} fails on the base commit before it reaches {verdicts.count(None)} of the failing tests"
    return marked(*verdicts), unsure if None in verdicts else ""


def _is_new(failure: Failure, then: Outcome) -> bool | None:
    if failure.name == then.suite.label:  # no test is named, so only the message can tell
        return all(failure.signature != old.signature for old in then.failures)
    if any((old.name, old.file) == (failure.name, failure.file) for old in then.failures):
        return False
    never_ran = (
        then.failures and not (then.results and then.results.passed) and not any(old.file for old in then.failures)
    )
    return None if never_ran or any(old.name == failure.file for old in then.failures) else True
