"""The report of `forgot eval --model classic`."""

from typing import Any

from foreknow.domain.ranking.grading import Grade
from foreknow.render.shared.text import degraded_json, degraded_lines, visible
from foreknow.usecases.evaluate.backtest import ClassicBacktest
from foreknow.usecases.evaluate.comparison import CLASSIC

_COLUMNS = ("coverage", "precision", "recall", "hit-rate")


def as_json(result: ClassicBacktest, label: str | None) -> dict[str, Any]:
    classic = result.grades[CLASSIC]
    return {
        "label": label,
        "train_commits": result.train_commits,
        "test_commits": result.test_commits,
        "queries": result.queries,
        "top_k": result.top_k,
        "strategies": {
            name: {key: round(value, 4) for key, value in _scores(grade).items()}
            for name, grade in result.grades.items()
        },
        "complete_commits": {"warned": round(classic.warns, 4), "blocked": round(classic.blocks, 4)},
        "degraded": degraded_json(result.degraded),
    }


def as_text(result: ClassicBacktest, label: str | None) -> str:
    lines = [visible(label), ""] if label else []
    lines.append(f"{'strategy':<11}" + "".join(f"{column:>11}" for column in _COLUMNS))
    for name, grade in result.grades.items():
        lines.append(f"{name:<11}" + "".join(f"{value:>11.0%}" for value in _scores(grade).values()))
    return "\n".join([*lines, "", *_summary(result)])


def as_markdown(result: ClassicBacktest, label: str | None) -> str:
    lines = [f"### {visible(label)}", ""] if label else []
    columns = [_COLUMNS[0], *(f"{column}@{result.top_k}" for column in _COLUMNS[1:])]
    lines += [f"| strategy | {' | '.join(columns)} |", "|---" * 5 + "|"]
    for name, grade in result.grades.items():
        lines.append(f"| `{name}` | {' | '.join(f'{value:.0%}' for value in _scores(grade).values())} |")
    return "\n".join([*lines, "", *_summary(result)])


def _scores(grade: Grade) -> dict[str, float]:
    return {
        "coverage": grade.coverage,
        "precision": grade.precision,
        "recall": grade.recall,
        "hit_rate": grade.hit_rate,
    }


def _summary(result: ClassicBacktest) -> list[str]:
    classic = result.grades[CLASSIC]
    return [
        f"{result.queries} held-out queries of up to {result.top_k} files each, "
        f"after learning from {result.train_commits} commits.",
        f"False alarms on {result.test_commits} complete commits: "
        f"{classic.warns:.0%} warned about, {classic.blocks:.0%} blocked.",
        *degraded_lines(result.degraded),
    ]
