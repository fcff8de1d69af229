"""`forge cortex`."""

from types import SimpleNamespace

from foreknow.cli.memory.actions import Action, command_from_actions
from foreknow.cli.shared.command import Option, Reply, whole_number
from foreknow.render.memory import claims as render
from foreknow.usecases.memory import cortex
from foreknow.usecases.shared.project import Project


def _status(project: Project, args: SimpleNamespace) -> Reply:
    lessons = cortex.status(project)
    return Reply(render.status_json(lessons, args.limit), render.status_text(lessons, args.limit))


def _why(project: Project, args: SimpleNamespace, target: str) -> Reply:
    lessons = cortex.why(project, target)
    return Reply(render.why_json(lessons, target, args.limit), render.why_text(lessons, target, args.limit))


def _promote(project: Project, _: SimpleNamespace, claim: str) -> Reply:
    saved = cortex.promote(project, claim)
    return Reply(render.saved_json(saved), render.saved_text(saved, "promoted"))


COMMAND = command_from_actions(
    "cortex",
    "Show the lessons drawn from fixed failures, reverts and forgotten files.",
    "forge cortex why computeTax",
    {
        "status": Action(_status, flags=("--limit",)),
        "why": Action(_why, "SYMBOL|FILE", ("--limit",)),
        "promote": Action(_promote, "ID"),
    },
    Option("--limit", "list at most this many; 0 for all", whole_number, 10, "N"),
)
