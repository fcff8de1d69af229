"""Reproduces the README's table and chart: both models and the baselines on the `graded` repositories.

python -m bench.accuracy [--clones DIR] [--store DIR] [--chart FILE]
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bench import corpus
from bench.commit.grades import mean_grade
from bench.commit.replays import CommitSelection, replayed_commits
from bench.shared import arguments, store
from foreknow.base import process
from foreknow.domain.ranking import grading
from foreknow.history.timeline import HistoryLimits
from foreknow.render.evaluate import chart
from foreknow.render.evaluate.comparison import calibration_table, grade_table, markdown
from foreknow.usecases.commit.check_options import CheckOptions
from foreknow.usecases.evaluate import comparison
from foreknow.usecases.evaluate.comparison import CLASSIC, RANKED, Trials

DEFAULTS = CheckOptions(".", RANKED, HistoryLimits(), {}, 5, None, True)


def run_trials(selection: CommitSelection) -> Trials:
    strategies = comparison.Strategies(DEFAULTS)
    trials = comparison.by_strategy(strategies.answer(replayed) for _, replayed, _ in replayed_commits(selection))
    print(f"replayed {selection.repository.name}", file=sys.stderr, flush=True)
    return trials


def mean_curve(strategy: str, by_repository: list[Trials]) -> list[chart.Point]:
    curves = [comparison.trade_off_curve(strategy, trials[strategy], DEFAULTS.top_k) for trials in by_repository]
    return [
        (sum(point[1] for point in points) / len(points), sum(point[2] for point in points) / len(points))
        for points in zip(*curves, strict=True)
    ]


def main() -> None:
    parser = arguments.parser(__doc__)
    corpus.add_clones_option(parser)
    store.add_option(parser)
    parser.add_argument("--commits", type=int, default=150, help="the newest of each repository")
    parser.add_argument("--chart", type=Path, default=Path(__file__).parents[2] / "docs/trade-off.svg")
    args = parser.parse_args()

    repositories = corpus.with_role("graded")
    selections = [CommitSelection(repository, args.clones, args.store, args.commits) for repository in repositories]
    with ProcessPoolExecutor(process.cores()) as pool:
        by_repository = list(pool.map(run_trials, selections))
    shown, grades = {}, {}  # by strategy, with an entry for each repository
    for strategy in by_repository[0]:
        rule, fail_under = comparison.show_rule(strategy, DEFAULTS), comparison.fail_under(strategy, DEFAULTS)
        shown[strategy] = [grading.keep_shown(trials[strategy], rule) for trials in by_repository]
        grades[strategy] = [grading.grade(trials, fail_under) for trials in shown[strategy]]
    means = {strategy: mean_grade(grades[strategy]) for strategy in grades}
    each = dict(zip((repository.short_name for repository in repositories), grades[RANKED], strict=True))
    pooled = [trial for trials in shown[RANKED] for trial in trials]
    for table in (grade_table(means), grade_table(each, RANKED), calibration_table(grading.calibration(pooled))):
        print(markdown(table), end="\n\n")
    for label, cases in (("commits", (grading.COMPLETE, grading.SHORT)), ("paths", (grading.KNOWN,))):
        bins = grading.calibration(trial for trial in pooled if trial.case in cases)
        print(f"Expected calibration error for {label}: {grading.calibration_error(bins):.3f}")
    curves = {strategy: mean_curve(strategy, by_repository) for strategy in (RANKED, CLASSIC)}
    args.chart.write_text(chart.trade_off(curves, {name: (mean.warns, mean.caught) for name, mean in means.items()}))
