"""`forge ledger`."""

from types import SimpleNamespace

from foreknow.base.errors import UsageError
from foreknow.cli.memory.actions import Action, command_from_actions
from foreknow.cli.shared.command import Option, Reply, one_of, switch, whole_number
from foreknow.domain.memory.claims import DECISION, FACT, LESSON
from foreknow.render.memory import claims as render
from foreknow.render.memory import ledger as render_admin
from foreknow.usecases.memory import ledger, ledger_admin
from foreknow.usecases.shared.project import Project

_QUERY_LIMIT, _LIST_LIMIT = 8, 20


def _stats(project: Project, args: SimpleNamespace) -> Reply:
    stats = ledger_admin.stats(project, args.personal)
    return Reply(render_admin.stats_json(stats), render_admin.stats_text(stats))


def _add(project: Project, args: SimpleNamespace, text: str) -> Reply:
    saved = ledger.add(project, text, args.file or (), args.symbol or (), args.kind, args.personal)
    return Reply(render.saved_json(saved), render.saved_text(saved, "added"))


def _query(project: Project, args: SimpleNamespace, text: str) -> Reply:
    matches = ledger.query(project, text, _limit(args, _QUERY_LIMIT), args.personal)
    return Reply(render.matches_json(matches), render.matches_text(matches))


def _show(project: Project, args: SimpleNamespace, claim: str) -> Reply:
    shown = ledger.show(project, claim, args.personal)
    return Reply(render.shown_json(shown), render.shown_text(shown))


def _blame(project: Project, args: SimpleNamespace, claim: str) -> Reply:
    shown = ledger.show(project, claim, args.personal, with_trust=True)
    return Reply(render.blamed_json(shown), render.blamed_text(shown))


def _ratify(project: Project, args: SimpleNamespace, claim: str) -> Reply:
    saved = ledger.ratify(project, claim, args.reason or "", args.personal)
    return Reply(render.ratified_json(saved), render.saved_text(saved, "ratified"))


def _retract(project: Project, args: SimpleNamespace, claim: str) -> Reply:
    if args.reason is None:
        raise UsageError("`ledger retract` needs --reason, for whoever finds the claim later")
    saved = ledger.retract(project, claim, args.reason, args.personal)
    return Reply(render.saved_json(saved), render.saved_text(saved, "retracted"))


def _verify(project: Project, args: SimpleNamespace) -> Reply:
    audit = ledger_admin.verify(project, args.fix, args.personal)
    return Reply(render_admin.audit_json(audit), render_admin.audit_text(audit), int(not audit.is_sound))


def _merge(project: Project, args: SimpleNamespace, folder: str) -> Reply:
    merged = ledger_admin.merge(project, folder, args.personal)
    return Reply(render_admin.merged_json(merged), render_admin.merged_text(merged))


def _at(project: Project, args: SimpleNamespace, day: str) -> Reply:
    past, limit = ledger_admin.claims_at(project, day, args.personal), _limit(args, _LIST_LIMIT)
    return Reply(render_admin.past_json(past, limit), render_admin.past_text(past, limit))


def _diff(project: Project, args: SimpleNamespace, since: str, until: str = "now") -> Reply:
    difference, limit = ledger_admin.difference(project, since, until, args.personal), _limit(args, _LIST_LIMIT)
    return Reply(render_admin.difference_json(difference, limit), render_admin.difference_text(difference, limit))


def _limit(args: SimpleNamespace, default: int) -> int:
    return default if args.limit is None else int(args.limit)


_ACTIONS = {
    "stats": Action(_stats),
    "add": Action(_add, "TEXT", ("--file", "--symbol", "--kind")),
    "query": Action(_query, "TEXT", ("--limit",)),
    "show": Action(_show, "ID"),
    "blame": Action(_blame, "ID"),
    "ratify": Action(_ratify, "ID", ("--reason",)),
    "retract": Action(_retract, "ID", ("--reason",)),
    "verify": Action(_verify, flags=("--fix",)),
    "root": Action(_verify),
    "merge": Action(_merge, "DIR"),
    "at": Action(_at, "DATE", ("--limit",)),
    "diff": Action(_diff, "SINCE [UNTIL]", ("--limit",)),
}
COMMAND = command_from_actions(
    "ledger",
    "Keep claims about the code with their evidence, in text that the team commits.",
    'forge ledger add "Amounts are in cents, never floats" --symbol computeTax',
    {name: action._replace(flags=(*action.flags, "--personal")) for name, action in _ACTIONS.items()},
    Option("--file", "a file that the claim is about; may be repeated", metavar="FILE", repeats=True),
    Option("--symbol", "a definition that the claim is about; may be repeated", metavar="NAME", repeats=True),
    Option("--kind", "fact, decision or lesson", one_of(FACT, DECISION, LESSON), FACT, "KIND"),
    Option("--reason", "why you retract or ratify it", metavar="TEXT"),
    Option(
        "--limit",
        f"list at most this many; 0 for all (default: {_QUERY_LIMIT} for query, else {_LIST_LIMIT})",
        whole_number,
        metavar="N",
    ),
    switch("--fix", "move damaged lines to a file of their own"),
    switch("--personal", "use your own ledger, which every project sees"),
)
