"""Replays the routing policy on tasks whose outcome is known for each tier's model.

    python -m bench.routing TASKS.jsonl.gz OUTCOMES.csv.gz [--clones DIR] [--tier simple=MODEL ...] [--keep FILE]

A task has `id`, `repo`, `base_commit` and `text`. An outcome has `instance_id`, `model`, `resolved`, `cost` and
`scaffold`. Each repository's tasks are routed with weights that were fitted on the other repositories. Escalation is
replayed with a perfect check: a failed attempt is paid for, and the next tier tries afresh.
"""

import csv
import gzip
import json
import tempfile
from collections import ChainMap, Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import combinations
from pathlib import Path
from random import Random
from statistics import mean, median

import numpy as np
from scipy.optimize import nnls

from bench import corpus
from bench.shared import arguments
from foreknow.base import process
from foreknow.domain.task import intent, names, policy, tier
from foreknow.domain.task.policy import RouteRequest
from foreknow.domain.task.settings import MODES, RouteSettings
from foreknow.domain.task.tier import RouteSignals
from foreknow.usecases.shared.project import open_project
from foreknow.usecases.task.route import route

TIERS = [one.name for one in RouteSettings().tiers]
# The four runs of the OpenHands index that no other beats on both cost and outcome, over all of its 500 tasks. So each
# is dearer and better than the last.
MODELS = dict(zip(TIERS, ("DeepSeek-V4-Pro", "MiniMax-M3", "claude-opus-4-8", "claude-fable-5"), strict=True))

Attempt = tuple[float, float]  # resolved, and dollars


def read_outcomes(path: Path, models: Sequence[str]) -> tuple[dict[str, list[Attempt]], int]:
    """Each task's attempts in the order of `models`, and how many costs were missing and are the model's median."""
    runs: dict[str, dict[str, dict]] = defaultdict(dict)
    with gzip.open(path, "rt") as lines:
        for row in csv.DictReader(lines):
            runs[row["model"]].setdefault(row["instance_id"], row)
    if absent := [model for model in models if model not in runs]:
        raise SystemExit(f"{path} has no run of {', '.join(absent)}")
    attempts, guessed = defaultdict(list), 0
    for model in models:
        costs = {task: float(row["cost"] or 0) for task, row in runs[model].items()}
        usual = median(filter(None, costs.values()))
        guessed += sum(not cost for cost in costs.values())
        for task, row in runs[model].items():
            attempts[task].append((float(row["resolved"]), costs[task] or usual))
    return {task: tried for task, tried in attempts.items() if len(tried) == len(models)}, guessed


def measure_signals(clones: Path | None, tasks: Sequence[dict]) -> dict[str, RouteSignals]:
    """The signals of one repository's tasks, each on the commit before its fix."""
    signals = {}
    with tempfile.TemporaryDirectory() as folder:
        clone = corpus.copy_without_refs(corpus.find_clone(tasks[0]["repo"], clones), Path(folder))
        for task in sorted(tasks, key=lambda task: corpus.git(clone, "log", "-1", "--format=%ct", task["base_commit"])):
            corpus.git(clone, "checkout", "--quiet", "--force", "--detach", task["base_commit"])
            signals[task["id"]] = route(open_project(str(clone)), task["text"], RouteRequest()).routing.scored.signals
    return signals


def fit_weights(signals: Sequence[RouteSignals], attempts: Sequence[Sequence[Attempt]]) -> dict[str, float]:
    """What each doubling of a signal adds to the chance that the two cheap tiers fail. No weight is below 0."""
    rows = np.array([list(tier.doublings(one).values()) for one in signals])
    failures = np.array([1 - mean(resolved for resolved, _ in tried[:2]) for tried in attempts])
    weights, _ = nnls(rows - rows.mean(axis=0), failures - failures.mean())
    return dict(zip(tier.doublings(signals[0]), weights.round(2).tolist(), strict=True))


def first_picks(text: str, signals: RouteSignals, settings: RouteSettings) -> dict[str, int]:
    """The tier that each mode starts a task on."""
    parsed = names.parse_task(text)
    kind = intent.classify(parsed)
    base = tier.score_task(kind, parsed, signals, settings).tier
    decisions = (
        policy.apply(base, kind == intent.EDIT, policy.risk_text(parsed), settings, RouteRequest(mode))
        for mode in MODES
    )
    return {decision.mode: TIERS.index(decision.tier.name) for decision in decisions}


def held_out_picks(
    by_repository: Mapping[str, Sequence[dict]],
    signals: Mapping[str, RouteSignals],
    outcomes: Mapping[str, list[Attempt]],
) -> Iterator[tuple[str, dict[str, int]]]:
    """The first picks for each task, with weights that were fitted without its repository."""
    for name in [*by_repository, ""]:
        others = [task["id"] for other, tasks in by_repository.items() if other != name for task in tasks]
        weights = fit_weights([signals[task] for task in others], [outcomes[task] for task in others])
        print(f"weights without {name}: {weights}" if name else f"weights from all: {weights}")
        for task in by_repository.get(name, ()):
            yield task["id"], first_picks(task["text"], signals[task["id"]], RouteSettings(weights=weights))


def escalated(attempts: Sequence[Attempt]) -> Attempt:
    """The outcome and total cost of making each attempt in turn, until one resolves the task."""
    last = next((index for index, (resolved, _) in enumerate(attempts) if resolved), len(attempts) - 1)
    return attempts[last][0], sum(cost for _, cost in attempts[: last + 1])


def average(attempts: Sequence[Attempt]) -> Attempt:
    return mean(resolved for resolved, _ in attempts), mean(cost for _, cost in attempts)


def best_mix(singles: Sequence[Attempt], cost: float) -> float:
    """The best share of tasks that a random choice of tiers resolves, at no more than this mean cost."""
    reached = [resolved for resolved, price in singles if price <= cost + 1e-9]
    for (low, cheap), (high, dear) in combinations(sorted(singles, key=lambda single: single[1]), 2):
        if cheap < cost < dear:
            reached.append(low + (high - low) * (cost - cheap) / (dear - cheap))
    return max(reached, default=0.0)


def lead_over_mix(policy: Sequence[Attempt], attempts: Sequence[Sequence[Attempt]]) -> tuple[float, float]:
    """A 95% bootstrap interval for the policy's lead over the best random mix of the same cost."""
    rng, leads = Random(0), []
    for _ in range(400):
        drawn = rng.choices(range(len(policy)), k=len(policy))
        sums = [
            [sum(run[index][part] for index in drawn) / len(drawn) for part in (0, 1)] for run in (policy, *attempts)
        ]
        leads.append(sums[0][0] - best_mix(sums[1:], sums[0][1]))
    return sorted(leads)[10], sorted(leads)[-11]


def report(outcomes: Mapping[str, list[Attempt]], starts: Mapping[str, Mapping[str, int]]) -> None:
    by_tier = [[outcomes[task][tier_index] for task in starts] for tier_index in range(len(TIERS))]
    policies = {f"always {name}": run for name, run in zip(TIERS, by_tier, strict=True)}
    policies["always simple, escalating"] = [escalated(outcomes[task]) for task in starts]
    for mode, end in zip(MODES, (len(TIERS), len(TIERS) - 1), strict=True):  # unattended stops short of the top
        tiers = sorted(start[mode] for start in starts.values())
        print(f"{mode} starts: {dict(Counter(TIERS[index] for index in tiers))}")
        policies[mode] = [outcomes[task][start[mode]] for task, start in starts.items()]
        policies[f"{mode}, escalating"] = [
            escalated(outcomes[task][start[mode] : end]) for task, start in starts.items()
        ]
    print(f"{'policy':<28}resolved  dollars  random mix  lead, 95% interval")
    for name, run in policies.items():
        resolved, cost = average(run)
        low, high = lead_over_mix(run, by_tier)
        mix = best_mix(list(map(average, by_tier)), cost)
        print(f"{name:<28}{resolved:>8.1%}{cost:>9.2f}{mix:>12.1%}  {100 * low:+.1f} to {100 * high:+.1f}")


def main() -> None:
    parser = arguments.parser(__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("outcomes", type=Path)
    corpus.add_clones_option(parser)
    parser.add_argument("--tier", action="append", default=[], metavar="TIER=MODEL", help="another model for a tier")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="keep the signals here, or reuse them")
    args = parser.parse_args()
    models = MODELS | dict(given.partition("=")[::2] for given in args.tier)
    if len(models) > len(TIERS):
        parser.error(f"the tiers are {', '.join(TIERS)}")
    outcomes, guessed = read_outcomes(args.outcomes, list(models.values()))
    with gzip.open(args.tasks, "rt") as lines:
        tasks = [task for task in map(json.loads, lines) if task["id"] in outcomes]
    by_repository = {
        name: [task for task in tasks if task["repo"] == name] for name in sorted({task["repo"] for task in tasks})
    }
    if len(by_repository) < 2:
        parser.error(f"{args.tasks} must have tasks of two repositories or more, with outcomes")
    if args.keep and args.keep.exists():
        signals = {task: RouteSignals(*values) for task, values in json.loads(args.keep.read_text()).items()}
    else:
        with ProcessPoolExecutor(process.cores()) as pool:
            largest_first = sorted(by_repository.values(), key=len, reverse=True)
            signals = dict(ChainMap(*pool.map(partial(measure_signals, args.clones), largest_first)))
    if args.keep:
        args.keep.write_text(json.dumps(signals))
    print(f"{len(tasks)} tasks; {models}; {guessed} missing costs in the whole file")
    report(outcomes, dict(held_out_picks(by_repository, signals, outcomes)))
