"""Replays the `graded` and `graded-app` repositories: both models, the baselines, and how often each rule speaks.

python -m bench.accuracy [--clones DIR] [--store DIR] [--chart FILE] [--sample FILE]
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bench import corpus
from bench.commit import rule_rates
from bench.commit.grades import mean_grade
from bench.commit.replays import CommitSelection, replayed_commits
from bench.commit.rule_rates import Said
from bench.shared import arguments, store
from foreknow.base import process
from foreknow.domain.ranking import grading
from foreknow.domain.ranking.grading import Grade
from foreknow.history.timeline import HistoryLimits
from foreknow.render.evaluate import chart
from foreknow.render.evaluate.comparison import calibration_table, grade_table, markdown
from foreknow.usecases.commit.check_options import CheckOptions
from foreknow.usecases.evaluate import comparison
from foreknow.usecases.evaluate.comparison import CLASSIC, RANKED, Trials

DEFAULTS = CheckOptions(".", RANKED, HistoryLimits(), {}, 5, None, True)
COMMITS = {"graded": 150, "graded-app": 60}  # the newest of each repository


def run_trials(selection: CommitSelection) -> tuple[Trials, list[Said]]:
    strategies, answers, said = comparison.Strategies(DEFAULTS), [], []
    for _, replayed, _ in replayed_commits(selection):
        answers.append(strategies.answer(replayed))
        said += rule_rates.said_about(selection.repository.name, replayed)
    print(f"replayed {selection.repository.name}", file=sys.stderr, flush=True)
    return comparison.by_strategy(answers), said


def mean_curve(strategy: str, by_repository: list[Trials]) -> list[chart.Point]:
    curves = [comparison.trade_off_curve(strategy, trials[strategy], DEFAULTS.top_k) for trials in by_repository]
    return [
        (sum(point[1] for point in points) / len(points), sum(point[2] for point in points) / len(points))
        for points in zip(*curves, strict=True)
    ]


def report(repositories: list[corpus.Repository], by_repository: list[Trials]) -> dict[str, Grade]:
    """Prints the tables of one set of repositories, and returns each strategy's mean grade."""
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
    return means


def main() -> None:
    parser = arguments.parser(__doc__)
    corpus.add_clones_option(parser)
    store.add_option(parser)
    parser.add_argument(
        "--commits", type=int, help="the newest of each repository (default: 150; 60 of an application)"
    )
    parser.add_argument("--chart", type=Path, default=Path(__file__).parents[2] / "docs/trade-off.svg")
    parser.add_argument("--sample", type=Path, metavar="FILE", help="write 100 of the findings here, to be checked")
    args = parser.parse_args()

    said = {}
    for role, commits in COMMITS.items():
        repositories = corpus.with_role(role)
        selections = [CommitSelection(one, args.clones, args.store, args.commits or commits) for one in repositories]
        with ProcessPoolExecutor(process.cores()) as pool:
            results = list(pool.map(run_trials, selections))
        by_repository, said[role] = [trials for trials, _ in results], [one for _, some in results for one in some]
        print(f"\n## {role}\n")
        means = report(repositories, by_repository)
        if role == "graded":
            curves = {strategy: mean_curve(strategy, by_repository) for strategy in (RANKED, CLASSIC)}
            points = {name: (mean.warns, mean.caught) for name, mean in means.items()}
            args.chart.write_text(chart.trade_off(curves, points))
    print(f"\n{markdown(rule_rates.table(said))}")
    if args.sample:
        rule_rates.write_sample([one for some in said.values() for one in some], args.sample)
