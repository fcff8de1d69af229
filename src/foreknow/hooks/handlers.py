"""What each event does, for any host. A handler loads its own use case, and nothing of the others'."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple
from zlib import adler32, crc32

from foreknow import config, paths
from foreknow.deadline import Deadline
from foreknow.git.repo import Repo
from foreknow.hooks import events
from foreknow.hooks.events import Event
from foreknow.records import Degraded
from foreknow.render import hook_messages as messages
from foreknow.sessions import baseline, folder, identity, notes, trail
from foreknow.usecases.project import Project, open_project

_ANSWERED = "answered.json"  # there once the agent has ended a turn


class Said(NamedTuple):
    text: str = ""
    blocks: bool = False
    degraded: Sequence[Degraded] = ()


class Visit(NamedTuple):
    event: Event
    project: Project
    repo: Repo
    session: str  # empty if the host names none

    def is_first(self, kind: str, *key: object) -> bool:
        """True once in a session for each key. Without a session there is no telling."""
        spelled = ascii(key).encode()
        name = f"{kind}-{crc32(spelled):08x}{adler32(spelled):08x}"
        return not self.session or notes.first_time(self.repo, self.session, name)


def handle(event: Event, deadline: Deadline) -> Said:
    project = open_project(event.folder, deadline=deadline)
    if (repo := project.repo) is None:  # it may be a home folder, which nobody wants indexed
        return Said(degraded=[Degraded("skipped", f"{event.folder} is in no git repository")])
    project = project._replace(settings=config.in_hook(project.settings))
    return _HANDLERS[event.kind](Visit(event, project, repo, identity.chosen_by_user() or event.session))


def _start(visit: Visit) -> Said:
    if baseline.start(visit.repo, visit.session):
        from foreknow.usecases import advice

        advice.warm(visit.project)
    return Said()


def _prompt(visit: Visit) -> Said:
    event, enforces = visit.event, _is_on("FORGE_ENFORCE", default=False)
    baseline.start(visit.repo, visit.session)  # Copilot may prompt before it starts
    if visit.session and folder.of(visit.repo, visit.session).read(_ANSWERED) is not None:
        from foreknow.hooks import talk

        if talk.leans_on_the_last_answer(event.task):
            return Said()
    # A refused prompt stays refused, however often it comes.
    if not enforces and not visit.is_first("prompt", event.turn, event.task):
        return Said()
    from foreknow.usecases import advice

    found = advice.advise(visit.project, event.task, visit.session)
    if enforces and found.refusal:
        return Said(messages.refusal(found), True, found.degraded)
    new = [note for note in messages.notes(found) if visit.is_first("said", note.key)]
    return Said(messages.advisory(new), False, found.degraded)


def _edit(visit: Visit) -> Said:
    event, project, repo, session = visit
    start = os.path.realpath(event.folder)
    edited = [path for given in event.files if (path := paths.relative(repo.root, given, start))]
    if session and edited:
        trail.extend(repo, session, edited)
    if session and event.command:
        if not edited:  # after a `cd` into another repository, what is uncommitted there is not this session's
            baseline.start(repo, session)
        edited += trail.extend_by_command(repo, session, event.command, start)
    from foreknow.graph.languages import language_of

    code = sorted(set(filter(language_of, edited)))
    if not code or not visit.is_first("edit", [(path, folder.stamp(repo.root, path)) for path in code]):
        return Said()
    from foreknow.usecases.broken_callers import broken_by

    degraded: list[Degraded] = []
    broken = broken_by(project, repo, code, degraded)
    new = [one for one in broken if visit.is_first("broken", one._replace(line=0))]
    return Said(messages.broken(new), False, degraded)


def _stop(visit: Visit) -> Said:
    if not visit.session:
        return Said()
    folder.of(visit.repo, visit.session).write(_ANSWERED, {})
    if not _is_on("FORGE_STOPGATE", default=True):
        return Said()
    from foreknow.usecases import completion_gate, missed, outcomes

    owed = completion_gate.owed(visit.repo, visit.session, lambda state: visit.is_first("gate", state))
    degraded = [*owed.degraded, *outcomes.catch_up(visit.project)]
    missed.note(visit.repo, owed.forgotten, staged_only=False)
    return Said(messages.gate(owed), True, degraded)


def _is_on(variable: str, default: bool) -> bool:
    value = os.environ.get(variable, "").strip().lower()
    return value not in ("0", "false", "no", "off") if default else value in ("1", "true", "yes", "on")


_HANDLERS: dict[str, Callable[[Visit], Said]] = {
    events.START: _start,
    events.PROMPT: _prompt,
    events.EDIT: _edit,
    events.STOP: _stop,
}
