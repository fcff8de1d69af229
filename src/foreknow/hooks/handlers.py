"""Handles each kind of hook event, for any host. Each handler imports only the use case that it needs."""

import os
from collections.abc import Callable, Sequence
from zlib import adler32, crc32

from foreknow.base import config, paths
from foreknow.base.deadline import Deadline
from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.domain.hosts.description import EDIT, PROMPT, START, STOP
from foreknow.domain.sessions import baseline, edit_log, folder, identity, notes
from foreknow.hooks.events import Event
from foreknow.render.briefing import hook_messages as messages
from foreknow.usecases.shared.project import Project, open_project

_ANSWERED = "answered.json"  # exists once the agent has ended a turn


class HookReply(NamedTuple):
    """What to tell the agent, before it is put in the host's format."""

    text: str = ""
    blocks: bool = False  # refuses a prompt, or sends the agent back at a stop
    degraded: Sequence[Degraded] = ()


class HookContext(NamedTuple):
    event: Event
    project: Project
    repo: Repo
    session: str  # empty if the host names none

    def is_first(self, kind: str, *key: object) -> bool:
        """True the first time that a session sees this key. Always true without a session."""
        key_bytes = ascii(key).encode()
        name = f"{kind}-{crc32(key_bytes):08x}{adler32(key_bytes):08x}"
        return not self.session or notes.first_time(self.repo, self.session, name)


def handle(event: Event, deadline: Deadline) -> HookReply:
    """The reply to an event whose `kind` is set. Outside a git repository it is empty."""
    project = open_project(event.folder, deadline=deadline)
    if (repo := project.repo) is None:  # it may be a home folder, which must not be indexed
        return HookReply(degraded=[Degraded("skipped", f"{event.folder} is in no git repository")])
    project = project._replace(settings=config.for_hook(project.settings))
    return _HANDLERS[event.kind](HookContext(event, project, repo, identity.chosen_by_user() or event.session))


def _on_start(context: HookContext) -> HookReply:
    if baseline.start(context.repo, context.session):
        from foreknow.usecases.briefing import prompt_advice

        prompt_advice.warm_indexes(context.project)
    return HookReply()


def _on_prompt(context: HookContext) -> HookReply:
    event, enforces = context.event, _is_on("FORGE_ENFORCE", default=False)
    baseline.start(context.repo, context.session)  # some hosts fire the first prompt before the start event
    if context.session and folder.for_session(context.repo, context.session).read(_ANSWERED) is not None:
        from foreknow.hooks import prompt_filter

        if prompt_filter.is_follow_up(event.task):
            return HookReply()
    # A refused prompt stays refused, however often it comes.
    if not enforces and not context.is_first("prompt", event.turn, event.task):
        return HookReply()
    from foreknow.usecases.briefing import prompt_advice

    advised = prompt_advice.advise(context.project, event.task, context.session, enforces)
    if enforces and advised.refusal:
        return HookReply(messages.refusal_text(advised), True, advised.degraded)
    text = messages.advisory_text(messages.advisory_notes(advised), lambda key: context.is_first("said", key))
    return HookReply(text, False, advised.degraded)


def _on_edit(context: HookContext) -> HookReply:
    event, _, repo, session = context
    start = os.path.realpath(event.folder)
    edited = [path for file in event.files if (path := paths.relative(repo.root, file, start))]
    if session and edited:
        edit_log.extend(repo, session, edited)
    if session and event.command:
        if not edited:  # after a `cd` into another repository, what is uncommitted there is not this session's
            baseline.start(repo, session)
        edited += edit_log.extend_by_command(repo, session, event.command, start)
    edited = sorted(set(edited))
    if not edited or not context.is_first("edit", [(path, folder.file_stamp(repo.root, path)) for path in edited]):
        return HookReply()
    from foreknow.usecases.commit.after_edit import findings_of_edit

    findings, degraded = findings_of_edit(repo, edited, lambda fact: context.is_first("finding", fact))
    return HookReply(messages.edit_text(findings), False, degraded)


def _on_stop(context: HookContext) -> HookReply:
    if not context.session:
        return HookReply()
    folder.for_session(context.repo, context.session).write(_ANSWERED, {})
    if not _is_on("FORGE_STOPGATE", default=True):
        return HookReply()
    from foreknow.usecases.commit import missed_files
    from foreknow.usecases.memory import git_outcomes
    from foreknow.usecases.verify import completion_gate

    gaps = completion_gate.find_gaps(context.repo, context.session, lambda state: context.is_first("gate", state))
    degraded = [*gaps.degraded, *git_outcomes.catch_up(context.project)]
    missed_files.record_missed(context.repo, gaps.forgotten, staged_only=False)
    return HookReply(messages.completion_gate_text(gaps), True, degraded)


def _is_on(variable: str, default: bool) -> bool:
    value = os.environ.get(variable, "").strip().lower()
    return value not in ("0", "false", "no", "off") if default else value in ("1", "true", "yes", "on")


_HANDLERS: dict[str, Callable[[HookContext], HookReply]] = {
    START: _on_start,
    PROMPT: _on_prompt,
    EDIT: _on_edit,
    STOP: _on_stop,
}
