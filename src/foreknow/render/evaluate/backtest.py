"""The report of `forgot eval`."""

from typing import Any

from foreknow.render.shared.text import degraded_json, degraded_lines, visible
from foreknow.usecases.evaluate.backtest import Backtest

_COLUMNS = ("coverage", "precision", "recall", "hit-rate")


def as_json(result: Backtest, label: str | None) -> dict[str, Any]:
    return {
        "label": label,
        "train_commits": result.train_commits,
        "test_commits": result.test_commits,
        "queries": result.queries,
        "top_k": result.top_k,
        "strategies": {
            name: {column: round(value, 4) for column, value in score._asdict().items()}
            for name, score in result.scores.items()
        },
        "complete_commits": {"warned": round(result.warned, 4), "blocked": round(result.blocked, 4)},
        "degraded": degraded_json(result.degraded),
    }


def as_text(result: Backtest, label: str | None) -> str:
    lines = [visible(label), ""] if label else []
    lines.append(f"{'strategy':<11}" + "".join(f"{column:>11}" for column in _COLUMNS))
    lines += [f"{name:<11}" + "".join(f"{value:>11.0%}" for value in score) for name, score in result.scores.items()]
    return "\n".join([*lines, "", *_summary(result)])


def as_markdown(result: Backtest, label: str | None) -> str:
    lines = [f"### {visible(label)}", ""] if label else []
    columns = [_COLUMNS[0], *(f"{column}@{result.top_k}" for column in _COLUMNS[1:])]
    lines += [f"| strategy | {' | '.join(columns)} |", "|---" * 5 + "|"]
    for name, score in result.scores.items():
        lines.append(f"| `{name}` | {' | '.join(f'{value:.0%}' for value in score)} |")
    return "\n".join([*lines, "", *_summary(result)])


def _summary(result: Backtest) -> list[str]:
    return [
        f"{result.queries} held-out queries of up to {result.top_k} files each, "
        f"after learning from {result.train_commits} commits.",
        f"False alarms on {result.test_commits} complete commits: "
        f"{result.warned:.0%} warned about, {result.blocked:.0%} blocked.",
        *degraded_lines(result.degraded),
    ]
