"""What each event does, for any host. A handler loads its own use case, and nothing of the others'."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple
from zlib import adler32, crc32

from foreknow.base import config, paths
from foreknow.base.deadline import Deadline
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded
from foreknow.domain.sessions import baseline, edit_log, folder, identity, notes
from foreknow.hooks import events
from foreknow.hooks.events import Event
from foreknow.render.briefing import hook_messages as messages
from foreknow.usecases.shared.project import Project, open_project

_ANSWERED = "answered.json"  # there once the agent has ended a turn


class HookReply(NamedTuple):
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


def handle(event: Event, deadline: Deadline) -> HookReply:
    project = open_project(event.folder, deadline=deadline)
    if (repo := project.repo) is None:  # it may be a home folder, which nobody wants indexed
        return HookReply(degraded=[Degraded("skipped", f"{event.folder} is in no git repository")])
    project = project._replace(settings=config.in_hook(project.settings))
    return _HANDLERS[event.kind](Visit(event, project, repo, identity.chosen_by_user() or event.session))


def _start(visit: Visit) -> HookReply:
    if baseline.start(visit.repo, visit.session):
        from foreknow.usecases.briefing import advice

        advice.warm(visit.project)
    return HookReply()


def _prompt(visit: Visit) -> HookReply:
    event, enforces = visit.event, _is_on("FORGE_ENFORCE", default=False)
    baseline.start(visit.repo, visit.session)  # Copilot may prompt before it starts
    if visit.session and folder.of(visit.repo, visit.session).read(_ANSWERED) is not None:
        from foreknow.hooks import prompt_filter

        if prompt_filter.leans_on_the_last_answer(event.task):
            return HookReply()
    # A refused prompt stays refused, however often it comes.
    if not enforces and not visit.is_first("prompt", event.turn, event.task):
        return HookReply()
    from foreknow.usecases.briefing import advice

    found = advice.advise(visit.project, event.task, visit.session)
    if enforces and found.refusal:
        return HookReply(messages.refusal(found), True, found.degraded)
    new = [note for note in messages.notes(found) if visit.is_first("said", note.key)]
    return HookReply(messages.advisory(new), False, found.degraded)


def _edit(visit: Visit) -> HookReply:
    event, project, repo, session = visit
    start = os.path.realpath(event.folder)
    edited = [path for given in event.files if (path := paths.relative(repo.root, given, start))]
    if session and edited:
        edit_log.extend(repo, session, edited)
    if session and event.command:
        if not edited:  # after a `cd` into another repository, what is uncommitted there is not this session's
            baseline.start(repo, session)
        edited += edit_log.extend_by_command(repo, session, event.command, start)
    from foreknow.graph.files.file_types import language_of

    code = sorted(set(filter(language_of, edited)))
    if not code or not visit.is_first("edit", [(path, folder.stamp(repo.root, path)) for path in code]):
        return HookReply()
    from foreknow.usecases.commit.broken_callers import broken_by

    degraded: list[Degraded] = []
    broken = broken_by(project, repo, code, degraded)
    new = [one for one in broken if visit.is_first("broken", one._replace(line=0))]
    return HookReply(messages.broken(new), False, degraded)


def _stop(visit: Visit) -> HookReply:
    if not visit.session:
        return HookReply()
    folder.of(visit.repo, visit.session).write(_ANSWERED, {})
    if not _is_on("FORGE_STOPGATE", default=True):
        return HookReply()
    from foreknow.usecases.commit import missed_files
    from foreknow.usecases.memory import git_outcomes
    from foreknow.usecases.verify import completion_gate

    owed = completion_gate.owed(visit.repo, visit.session, lambda state: visit.is_first("gate", state))
    degraded = [*owed.degraded, *git_outcomes.catch_up(visit.project)]
    missed_files.note(visit.repo, owed.forgotten, staged_only=False)
    return HookReply(messages.gate(owed), True, degraded)


def _is_on(variable: str, default: bool) -> bool:
    value = os.environ.get(variable, "").strip().lower()
    return value not in ("0", "false", "no", "off") if default else value in ("1", "true", "yes", "on")


_HANDLERS: dict[str, Callable[[Visit], HookReply]] = {
    events.START: _start,
    events.PROMPT: _prompt,
    events.EDIT: _edit,
    events.STOP: _stop,
}
