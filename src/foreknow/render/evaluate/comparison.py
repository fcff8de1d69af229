"""The report of `forgot eval` with the ranked model."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from foreknow.domain.ranking.grading import CalibrationBin, Grade, calibration_error
from foreknow.render.evaluate import chart
from foreknow.render.shared.text import degraded_json, degraded_lines, visible
from foreknow.usecases.evaluate.comparison import RANKED, Comparison

Table = list[list[str]]  # the first row is the heading

# The JSON keys, in the order of the fields of `Grade` and `CalibrationBin`.
_GRADE_KEYS = ("warns", "caught", "blocks", "stopped", "coverage", "precision", "recall", "hit_rate")
_BIN_KEYS = ("low", "high", "weight", "confidence", "right")
_STYLE = (
    "body{font:15px/1.5 sans-serif;max-width:46em;margin:32px auto;padding:0 16px;overflow-wrap:break-word}"
    "td,th{padding:0 8px;text-align:right;white-space:nowrap}section{overflow-x:auto}"
)
_LEGEND = (
    "warns, blocks: complete commits that got a warning, or were blocked. Lower is better.",
    "caught, stopped: held-back files that were named, or named with a block.",
    "coverage: single known files that got an answer. The last three are means over those answers.",
)


def as_json(result: Comparison, label: str | None) -> dict[str, Any]:
    ranked = result.grades[RANKED]
    return {
        "label": label,
        "train_commits": result.train_commits,
        "test_commits": result.test_commits,
        "queries": result.queries,
        "top_k": result.top_k,
        "strategies": {
            name: _rounded(dict(zip(_GRADE_KEYS, grade, strict=True))) for name, grade in result.grades.items()
        },
        "complete_commits": _rounded({"warned": ranked.warns, "blocked": ranked.blocks}),
        "calibration": [_rounded(dict(zip(_BIN_KEYS, bucket, strict=True))) for bucket in result.calibration],
        "calibration_error": round(calibration_error(result.calibration), 4),
        "curves": {
            name: [_rounded(dict(zip(("threshold", "warns", "caught"), point, strict=True))) for point in curve]
            for name, curve in result.curves.items()
        },
        "degraded": degraded_json(result.degraded),
    }


def as_text(result: Comparison, label: str | None) -> str:
    tables = [_text_table(grade_table(result.grades)), _text_table(calibration_table(result.calibration))]
    return "\n\n".join(
        [*([visible(label)] if label else []), tables[0], "\n".join(_LEGEND), tables[1], _summary(result)]
    )


def as_markdown(result: Comparison, label: str | None) -> str:
    tables = [markdown(grade_table(result.grades)), markdown(calibration_table(result.calibration))]
    heading = [f"### {visible(label)}"] if label else []
    return "\n\n".join([*heading, tables[0], "\n".join(f"- {line}" for line in _LEGEND), tables[1], _summary(result)])


def as_html(result: Comparison, label: str | None) -> str:
    title = escape(visible(label or "forgot eval"))
    curves = {name: [point[1:] for point in curve] for name, curve in result.curves.items()}
    picture = chart.trade_off(curves, {name: (grade.warns, grade.caught) for name, grade in result.grades.items()})
    body = [f"<h1>{title}</h1>", picture, _html_table(grade_table(result.grades)), f"<p>{'<br>'.join(_LEGEND)}</p>"]
    body += [_html_table(calibration_table(result.calibration)), f"<p>{escape(_summary(result))}</p>"]
    return "\n".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{title}</title><style>{_STYLE}</style>",
            *body,
            "",
        ]
    )


def grade_table(grades: Mapping[str, Grade], first: str = "strategy") -> Table:
    """A row for each grade. `first` heads the column of their names."""
    heading = [first, *(key.replace("_", "-") for key in _GRADE_KEYS)]
    return [heading, *([name, *(f"{value:.1%}" for value in grade)] for name, grade in grades.items())]


def calibration_table(bins: Sequence[CalibrationBin]) -> Table:
    rows = (
        [
            f"{bucket.low:.0%} to {bucket.high:.0%}",
            f"{bucket.weight:.0f}",
            f"{bucket.confidence:.0%}",
            f"{bucket.right:.0%}",
        ]
        for bucket in bins
    )
    return [["ranked confidence", "suggestions", "claimed", "right"], *rows]


def markdown(table: Table) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (table[0], ["---"] * len(table[0]), *table[1:]))


def _text_table(table: Table) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join(
        row[0].ljust(widths[0])
        + "".join(cell.rjust(width + 2) for cell, width in zip(row[1:], widths[1:], strict=True))
        for row in table
    )


def _html_table(table: Table) -> str:
    rows = ("".join(f"<{'td' if number else 'th'}>{escape(cell)}" for cell in row) for number, row in enumerate(table))
    # On a phone a table scrolls by itself, so keyboard users need a tab stop on it.
    return (
        f'<section tabindex="0" aria-label="By {escape(table[0][0])}"><table><tr>{"<tr>".join(rows)}</table></section>'
    )


def _summary(result: Comparison) -> str:
    lines = [
        f"Expected calibration error: {calibration_error(result.calibration):.3f}.",
        f"{result.queries} questions about the newest {result.test_commits} commits, each answered from its own past.",
    ]
    return "\n".join([*lines, *degraded_lines(result.degraded)])


def _rounded(values: Mapping[str, float]) -> dict[str, float]:
    return {name: round(value, 4) for name, value in values.items()}
