"""`forge impact`."""

import gc
from types import SimpleNamespace

from foreknow.base.errors import UsageError
from foreknow.cli.shared.command import JSON, REPO, Command, Option, Reply, fraction, switch, whole_number
from foreknow.graph.traverse.reach import CUT_OFF
from foreknow.render.impact import impact as render
from foreknow.render.shared.progress import ProgressBar
from foreknow.render.shared.text import degraded_lines, visible
from foreknow.usecases.impact import impact_report
from foreknow.usecases.impact.affected_files import MOST_WORK
from foreknow.usecases.llm.reviewed_impact import reviewed_impact
from foreknow.usecases.shared.project import open_project

_DEFAULT_LIMIT = 15


def run(args: SimpleNamespace) -> Reply:
    if bool(args.targets) == (args.diff is not None):
        raise UsageError(
            "give targets or --diff, not both" if args.targets else "name a symbol or a file, or give --diff"
        )
    output = None
    if args.html is not None:
        from foreknow.render.shared import pages

        output = pages.page_output(args.html)
    gc.disable()  # a graph traversal makes many records and no cycles, and the process ends with it
    most_work = None if args.exhaustive else MOST_WORK
    options = impact_report.ImpactOptions(args.all_relations, args.threshold, not args.basic, most_work)
    with ProgressBar() as bar:
        project = open_project(args.repo, bar)
        if args.targets:
            report = impact_report.report_for_names(project, args.targets, options)
        else:
            report = impact_report.report_for_diff(project, args.diff, options)
        report = reviewed_impact(project, report, options)
    limit = _DEFAULT_LIMIT if args.limit is None else args.limit
    data, text = render.report_json(report, limit), render.report_text(report, limit)
    if report.resolved.unknown:
        return Reply(data, text, 2)
    note = ""
    if output is not None:
        from foreknow.render.impact.picture import page

        output.write(page(report.impact, report.degraded).encode())
        data["html"], note = args.html, visible(f"wrote {args.html}")
    if args.mermaid:
        from foreknow.render.impact.picture_mermaid import MOST_DRAWN, diagram

        data["mermaid"] = text = diagram(report.impact, MOST_DRAWN if args.limit is None else args.limit)
        note = "\n".join(filter(None, (note, *degraded_lines(report.degraded))))
    return Reply(data, text, note=note)


COMMAND = Command(
    "impact",
    "List the files that a change may break, and the tests to run first.",
    "forge impact verifyToken",
    (
        Option(
            "targets",
            "a symbol, `Class.method`, `FILE:symbol`, `FILE:LINE`, a file, a folder or a route such as `/users/7`",
            metavar="TARGET",
            nargs="*",
        ),
        Option(
            "--diff",
            "start from the definitions that differ from REV, which is HEAD unless given",
            metavar="REV",
            nargs="?",
            const="HEAD",
        ),
        switch("--all-relations", "also list what the target uses (forward) and who else uses that (sibling)"),
        switch("--basic", "make no guess at a call whose receiver's type is unknown"),
        Option("--threshold", "leave out files below this confidence", fraction, CUT_OFF, "P"),
        switch("--exhaustive", "follow every chain above the threshold, however long it takes"),
        Option("--html", "also write the answer to FILE, as a page that works offline", metavar="FILE"),
        switch("--mermaid", "print a Mermaid diagram, for a pull request"),
        Option(
            "--limit",
            f"cut each list to this length ({_DEFAULT_LIMIT} unless given); 0 for all",
            whole_number,
            metavar="N",
        ),
        JSON,
        REPO,
    ),
    run,
)
