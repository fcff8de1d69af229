"""`forge eval`."""

from types import SimpleNamespace

from foreknow.cli.shared.command import JSON, REPO, Command, Option, Reply
from foreknow.render.evaluate import likely_backtest as render
from foreknow.render.shared.progress import ProgressBar
from foreknow.usecases.evaluate.likely_backtest import backtest
from foreknow.usecases.shared.project import open_project


def _positive_number(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ValueError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def run(args: SimpleNamespace) -> Reply:
    with ProgressBar() as bar:
        result = backtest(open_project(args.repo, bar), args.commits, args.stride)
    return Reply(render.as_json(result), render.as_text(result))


COMMAND = Command(
    "eval",
    "Grade the likely files on this repository's own commits, beside BM25.",
    "forge eval --commits 500",
    (
        Option("--commits", "replay this many of the newest commits", _positive_number, 200, "N"),
        Option(
            "--stride", "read the files anew only before every Nth commit, which is quicker", _positive_number, 1, "N"
        ),
        JSON,
        REPO,
    ),
    run,
)
