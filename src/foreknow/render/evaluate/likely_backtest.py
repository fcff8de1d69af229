"""`forge eval` as text and JSON."""

from typing import Any

from foreknow.render.shared.text import counted, degraded_json, degraded_lines
from foreknow.usecases.evaluate.likely_backtest import DEPTHS, LikelyFilesBacktest

_FEW = 50  # tasks


def as_json(result: LikelyFilesBacktest) -> dict[str, Any]:
    methods = {
        method: {f"acc@{depth}": round(share, 4) for depth, share in zip(DEPTHS, shares, strict=True)}
        for method, shares in result.accuracy.items()
    }
    return {
        "commits": result.commits,
        "tasks": result.tasks,
        "methods": methods,
        "firstFile": {"confidence": round(result.confidence, 4), "right": round(result.first_right, 4)},
        "degraded": degraded_json(result.degraded),
    }


def as_text(result: LikelyFilesBacktest) -> str:
    rows = [
        f"{method:<10}" + "".join(f"{share:>8.0%}" for share in shares) for method, shares in result.accuracy.items()
    ]
    return "\n".join(
        [
            f"{counted(result.tasks, 'task')} from the newest {counted(result.commits, 'commit')}: each is a commit's "
            "subject, asked before that commit.",
            "How often every source file that it modified was among the first:",
            "",
            " " * 10 + "".join(f"{depth:>8}" for depth in DEPTHS),
            *rows,
            "",
            f"The first likely file had a mean confidence of {result.confidence:.0%}, "
            f"and was modified in {result.first_right:.0%}.",
            *["So few tasks give only a rough figure."] * (result.tasks < _FEW),
            *degraded_lines(result.degraded),
        ]
    )
