"""Reproduces the README's table and chart: both models and the baselines on the `graded` repositories.

python -m bench.accuracy [--clones DIR] [--chart FILE]
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bench import corpus
from bench.scenes import Selection, scenes
from foreknow.base import process
from foreknow.domain.ranking import grading
from foreknow.history.timeline import Limits
from foreknow.render.evaluate import chart
from foreknow.render.evaluate.comparison import calibration_table, grade_table, markdown
from foreknow.usecases.commit.check_options import CheckOptions
from foreknow.usecases.evaluate import comparison
from foreknow.usecases.evaluate.comparison import CLASSIC, RANKED, Trials

DEFAULTS = CheckOptions(".", RANKED, Limits(), {}, 5, None, True)


def tried(selection: Selection) -> Trials:
    contestants = comparison.Contestants(DEFAULTS)
    trials = comparison.by_strategy(contestants.answer(scene) for _, scene in scenes(selection))
    print(f"replayed {selection.repository.name}", file=sys.stderr, flush=True)
    return trials


def mean_curve(name: str, results: list[Trials]) -> list[chart.Point]:
    curves = [comparison.curve(name, trials[name], DEFAULTS.top_k) for trials in results]
    return [
        (sum(point[1] for point in points) / len(points), sum(point[2] for point in points) / len(points))
        for points in zip(*curves, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    corpus.add_clones_option(parser)
    parser.add_argument("--store", type=Path, metavar="DIR", help="keep the replays here, for a next run")
    parser.add_argument("--commits", type=int, default=150, help="the newest of each repository")
    parser.add_argument("--chart", type=Path, default=Path(__file__).parent.parent / "docs/trade-off.svg")
    args = parser.parse_args()

    repositories = corpus.with_role("graded")
    with ProcessPoolExecutor(process.cores()) as pool:
        results = list(pool.map(tried, [Selection(one, args.clones, args.store, args.commits) for one in repositories]))
    seen = {
        name: [grading.shown(one[name], comparison.showing(name, DEFAULTS)) for one in results] for name in results[0]
    }
    grades = {name: [grading.grade(one, comparison.fail_under(name, DEFAULTS)) for one in seen[name]] for name in seen}
    means = {name: grading.mean_grade(grades[name]) for name in grades}
    each = dict(zip((one.short_name for one in repositories), grades[RANKED], strict=True))
    shown = [trial for trials in seen[RANKED] for trial in trials]
    for table in (grade_table(means), grade_table(each, RANKED), calibration_table(grading.calibration(shown))):
        print(markdown(table), end="\n\n")
    for label, cases in (("commits", (grading.COMPLETE, grading.SHORT)), ("paths", (grading.KNOWN,))):
        bins = grading.calibration(trial for trial in shown if trial.case in cases)
        print(f"Expected calibration error for {label}: {grading.calibration_error(bins):.3f}")
    curves = {name: mean_curve(name, results) for name in (RANKED, CLASSIC)}
    args.chart.write_text(chart.trade_off(curves, {name: (mean.warns, mean.caught) for name, mean in means.items()}))


if __name__ == "__main__":
    main()
