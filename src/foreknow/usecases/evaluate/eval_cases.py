"""Makes test cases from a past commit, for training and for the backtest alike."""

import random
from collections.abc import Iterator, Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.findings.finding import Finding
from foreknow.domain.ranking.change_features import ChangeFeatures
from foreknow.domain.ranking.grading import COMPLETE, KNOWN, SHORT
from foreknow.usecases.evaluate.replay import ReplayedCommit

_KNOWN = 2
# Only for training: paths that come with their diff, or several at once.
VARIED = "varied"


class EvalCase(NamedTuple):
    """Some changed files that a model is given, and the files that it should name."""

    case: str
    weight: float
    changed: list[ChangeFeatures]
    wanted: set[str]
    findings: Sequence[Finding] = ()


def make_cases(replayed: ReplayedCommit, varied: bool = False) -> Iterator[EvalCase]:
    """Yields the commit whole, with a file held back, and as one path alone. The choice is seeded by its hash."""
    chooser = random.Random(replayed.commit.sha)
    all_files = [ChangeFeatures(context) for context in replayed.changed]
    modified = [file for file in all_files if file.context.change.status == "M"]
    if all_files:
        yield EvalCase(COMPLETE, 1, all_files, set(), replayed.findings[""])
    for held, findings in replayed.findings.items():
        if held:
            rest = [file for file in all_files if file.path != held]
            yield EvalCase(SHORT, 1 / (len(replayed.findings) - 1), rest, {held}, findings)
    if len(modified) < 2:
        return
    paths = {file.path for file in modified}
    for context in chooser.sample(replayed.named, _KNOWN):
        yield EvalCase(KNOWN, 1 / _KNOWN, [ChangeFeatures(context)], paths - {context.change.path})
    if varied:
        count = chooser.randint(1, min(len(modified) - 1, 4))
        with_diff = count == 1 or chooser.random() < 0.5
        given = (
            chooser.sample(modified, count)
            if with_diff
            else list(map(ChangeFeatures, chooser.sample(replayed.named, count)))
        )
        yield EvalCase(VARIED, 0.5, given, paths - {file.path for file in given})
