"""`forgot eval`."""

from types import SimpleNamespace

from foreknow.base.errors import UsageError
from foreknow.cli.commit import model_options
from foreknow.cli.shared.command import Command, Option, Reply, fraction, switch, whole_number
from foreknow.render.evaluate import backtest as backtest_report
from foreknow.render.evaluate import comparison as comparison_report
from foreknow.render.shared import pages
from foreknow.render.shared.progress import ProgressBar
from foreknow.usecases.commit.check_options import CheckOptions
from foreknow.usecases.evaluate.backtest import backtest
from foreknow.usecases.evaluate.comparison import compare


def run(args: SimpleNamespace) -> Reply:
    options = model_options.options_from(args)
    return _classic_alone(options, args) if options.model == "classic" else _side_by_side(options, args)


def _side_by_side(options: CheckOptions, args: SimpleNamespace) -> Reply:
    output = None if args.html is None else pages.page_output(args.html)
    with ProgressBar() as bar:
        result = compare(options, args.train_frac, args.max_queries, args.commits, bar)
    as_text = comparison_report.as_markdown if args.markdown else comparison_report.as_text
    reply = Reply(comparison_report.as_json(result, args.label), as_text(result, args.label))
    if output is None:
        return reply
    try:
        output.write(comparison_report.as_html(result, args.label).encode())
    except UsageError as error:  # the figures took long to make, so they are still shown
        return reply._replace(data={**reply.data, "error": str(error)}, status=2, note=f"forgot: {error}")
    return reply._replace(data={**reply.data, "html": args.html})


def _classic_alone(options: CheckOptions, args: SimpleNamespace) -> Reply:
    if args.html is not None:
        raise UsageError("--html draws the comparison of both models, so it does not go with the classic model alone")
    result = backtest(options, args.train_frac, args.max_queries)
    as_text = backtest_report.as_markdown if args.markdown else backtest_report.as_text
    return Reply(backtest_report.as_json(result, args.label), as_text(result, args.label))


COMMAND = Command(
    "eval",
    "Grade the check on this repository's own history, false alarms included",
    "forgot eval --commits 100",
    (
        Option("--train-frac", "the oldest share of the commits, which is never asked about", fraction, 0.8, "SHARE"),
        Option("--commits", "ask the ranked model about at most this many of the newest", whole_number, 200, "N"),
        Option("--max-queries", "ask at most this many questions", whole_number, 4000, "N"),
        Option("--label", "a heading for the table", metavar="TEXT"),
        switch("--markdown", "print the table as Markdown"),
        Option("--html", "also write a page with the trade-off curve to FILE", metavar="FILE"),
        model_options.FAIL_UNDER,
        *model_options.SHARED,
    ),
    run,
)
