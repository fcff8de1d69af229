"""`forge recall`."""

from types import SimpleNamespace

from foreknow.cli.memory.actions import Action, command_from_actions
from foreknow.cli.shared.command import Reply
from foreknow.render.memory import claims as render
from foreknow.usecases.memory import recall
from foreknow.usecases.shared.project import Project


def _list(project: Project, _: SimpleNamespace) -> Reply:
    facts = recall.list_facts(project)
    return Reply(render.facts_json(facts), render.facts_text(facts))


def _add(project: Project, _: SimpleNamespace, name: str, text: str) -> Reply:
    saved, replaced = recall.add(project, name, text)
    return Reply(render.remembered_json(saved, replaced), render.remembered_text(saved, replaced))


def _consolidate(project: Project, _: SimpleNamespace) -> Reply:
    facts = recall.consolidate(project)
    return Reply(render.facts_json(facts), render.consolidated_text(facts))


COMMAND = command_from_actions(
    "recall",
    "Keep your own facts, which every project sees.",
    'forge recall add migrations "Every database migration must be reversible"',
    {"list": Action(_list), "add": Action(_add, "NAME TEXT"), "consolidate": Action(_consolidate)},
)
