"""Handles each kind of hook event, for any host. Each handler imports only the use case that it needs."""

import os
from collections.abc import Callable, Sequence

from foreknow.base import config, paths
from foreknow.base.deadline import Deadline
from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.domain.hosts.description import COMPACT, EDIT, PROMPT, START, STOP
from foreknow.domain.sessions import baseline, edit_log, folder, identity, kept_messages, notes
from foreknow.hooks.events import Event
from foreknow.render.briefing import hook_messages as messages
from foreknow.usecases.shared.project import Project, open_project

_ANSWERED = "answered.json"  # exists once the agent has ended a turn
_FORGOTTEN_IN_COMPACTION = ("prompt", "said", "edit", "finding")  # not the gate's: the user has had those answered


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
        """True the first time that the agent, or this subagent, sees the key. Always true without a session."""
        of_agent = (self.event.subagent, *key) if self.event.subagent else key
        return not self.session or notes.first_time(self.repo, self.session, f"{kind}-{notes.checksum(of_agent)}")

    def is_unsaid(self, key: object) -> bool:
        return self.is_first("said", key)


def handle(event: Event, deadline: Deadline) -> HookReply:
    """The reply to an event whose `kind` is set. Outside a git repository it is empty."""
    project = open_project(event.folder, deadline=deadline)
    if (repo := project.repo) is None:  # it may be a home folder, which must not be indexed
        return HookReply(degraded=[Degraded("skipped", f"{event.folder} is in no git repository")])
    project = project._replace(settings=config.for_hook(project.settings))
    context = HookContext(event, project, repo, identity.chosen_by_user() or event.session)
    return _in_turn(context, _HANDLERS[event.kind](context))


def _in_turn(context: HookContext, reply: HookReply) -> HookReply:
    """The reply without a text that the host cannot take at this event, or with those that had to wait for it."""
    event, _, repo, session = context
    takes_context_at = event.host.takes_context_at
    if reply.blocks or {PROMPT, EDIT}.issubset(takes_context_at):
        return reply
    if event.kind in takes_context_at:
        held = kept_messages.take_held(repo, session, event.subagent) if session else []
        return reply._replace(text="\n".join(filter(None, [*held, reply.text])))
    if reply.text and session and takes_context_at:
        kept_messages.hold(repo, session, event.subagent, reply.text)
    return reply._replace(text="")


def _on_start(context: HookContext) -> HookReply:
    event, project, repo, session = context
    if baseline.start(repo, session):
        from foreknow.usecases.briefing import prompt_advice

        prompt_advice.warm_indexes(project)
    if session and event.follows_compaction:
        _on_compaction(context)
        return HookReply(messages.last_advisory_text(kept_messages.advisory_to_repeat(repo, session), lambda _: True))
    if session and event.subagent:
        return HookReply(messages.last_advisory_text(kept_messages.last_advisory(repo, session), context.is_unsaid))
    return HookReply()


def _on_compaction(context: HookContext) -> HookReply:
    if context.session:
        notes.forget(context.repo, context.session, _FORGOTTEN_IN_COMPACTION)
    return HookReply()


def _on_prompt(context: HookContext) -> HookReply:
    event, _, repo, session = context
    is_from_user = not event.subagent
    enforces = is_from_user and _is_on("FORGE_ENFORCE", default=False)
    baseline.start(repo, session)  # some hosts fire the first prompt before the start event
    if session and is_from_user and folder.for_session(repo, session).read(_ANSWERED) is not None:
        from foreknow.hooks import prompt_filter

        if prompt_filter.is_follow_up(event.task):
            return HookReply()
    # A refused prompt stays refused, however often it comes.
    if not enforces and not context.is_first("prompt", event.turn, event.task):
        return HookReply()
    from foreknow.usecases.briefing import prompt_advice

    advised = prompt_advice.advise(context.project, event.task, session, enforces)
    if enforces and advised.refusal:
        return HookReply(messages.refusal_text(advised), event.host.can_refuse_prompt, advised.degraded)
    advice = [note._replace(key=notes.checksum(note.key)) for note in messages.advisory_notes(advised)]
    if session and is_from_user:
        kept_messages.keep_advisory(repo, session, [(str(key), lines, alone) for key, lines, alone in advice])
    return HookReply(messages.advisory_text(advice, context.is_unsaid), False, advised.degraded)


def _on_edit(context: HookContext) -> HookReply:
    event, _, repo, session = context
    start = os.path.realpath(event.folder)
    edited = [path for file in event.files if (path := paths.relative(repo.root, file, start))]
    if session and edited:
        edit_log.extend(repo, session, edited, event.subagent)
    if session and event.command:
        if not edited:  # after a `cd` into another repository, what is uncommitted there is not this session's
            baseline.start(repo, session)
        edited += edit_log.extend_by_command(repo, session, event.command, start, event.subagent)
    edited = sorted(set(edited))
    if not edited or not event.host.takes_context_at:
        return HookReply()
    if not context.is_first("edit", [(path, folder.file_stamp(repo.root, path)) for path in edited]):
        return HookReply()
    from foreknow.usecases.commit.after_edit import findings_of_edit

    findings, degraded = findings_of_edit(repo, edited, lambda fact: context.is_first("finding", fact))
    return HookReply(messages.edit_text(findings), False, degraded)


def _on_stop(context: HookContext) -> HookReply:
    event, project, repo, session = context
    if not session:
        return HookReply()
    state, sent_back = folder.for_session(repo, session), f"sent-back-{notes.checksum(event.subagent)}.json"
    if not event.subagent:
        state.write(_ANSWERED, {})
    if not event.host.marks_repeated_stop and state.read(sent_back) is not None:
        state.remove(sent_back)
        return HookReply()
    if not _is_on("FORGE_STOPGATE", default=True):
        return HookReply()
    if event.subagent and not edit_log.changed_by_subagent(repo, session, event.subagent):
        return HookReply()
    from foreknow.usecases.commit import missed_files
    from foreknow.usecases.memory import git_outcomes
    from foreknow.usecases.verify import completion_gate

    if not event.host.can_block_stop:
        return HookReply(degraded=git_outcomes.catch_up(project))
    gaps = completion_gate.find_gaps(repo, session, lambda key: context.is_first("gate", key), event.subagent)
    degraded = [*gaps.degraded, *git_outcomes.catch_up(project)]
    if not event.subagent:  # another agent may be about to write the file
        missed_files.record_missed(repo, gaps.forgotten, staged_only=False)
    if (text := messages.completion_gate_text(gaps)) and not event.host.marks_repeated_stop:
        state.write(sent_back, {})
    return HookReply(text, True, degraded)


def _is_on(variable: str, default: bool) -> bool:
    value = os.environ.get(variable, "").strip().lower()
    return value not in ("0", "false", "no", "off") if default else value in ("1", "true", "yes", "on")


_HANDLERS: dict[str, Callable[[HookContext], HookReply]] = {
    START: _on_start,
    PROMPT: _on_prompt,
    EDIT: _on_edit,
    STOP: _on_stop,
    COMPACT: _on_compaction,
}
