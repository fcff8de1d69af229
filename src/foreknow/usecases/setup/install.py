"""`forge init`, `init --remove` and `forge sync`: plan every edit, then carry them out."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from foreknow.base.errors import ForeknowError, UsageError
from foreknow.base.git import hooks
from foreknow.base.records import Degraded
from foreknow.base.store.state import open_state
from foreknow.domain.hosts import agent_hooks, commit_hook, edits, rules, tools
from foreknow.domain.hosts.blocks import Markdown
from foreknow.domain.hosts.edits import FileEdit
from foreknow.domain.hosts.journal import Journal
from foreknow.domain.hosts.reversible_edits import HOOKS, RULES, Target
from foreknow.domain.hosts.rules import Record
from foreknow.usecases.impact import atlas
from foreknow.usecases.setup import wiring
from foreknow.usecases.setup.wiring import Step
from foreknow.usecases.shared.project import Project

INIT, SYNC, CHECK, REMOVE = "init", "sync", "check", "remove"


class Choices(NamedTuple):
    tools: Sequence[str] | None = None
    dry_run: bool = False
    with_hooks: bool = True
    hooks_only: bool = False
    profile: str | None = None


class Outcome(NamedTuple):
    action: str
    is_preview: bool
    tools: Sequence[str]
    edits: Sequence[FileEdit]
    runner: str = ""  # what starts the commit check
    indexed: atlas.Summary | None = None
    steps: Sequence[Step] = ()
    degraded: Sequence[Degraded] = ()

    @property
    def ok(self) -> bool:
        return not any(edit.problem or (self.action == CHECK and edit.writes) for edit in self.edits)


def init(project: Project, choices: Choices) -> Outcome:
    _refuse_home(project)
    old = wiring.recorded(project.root)
    record = wiring.widened(project.root, old, choices.tools)._replace(has_hooks=choices.with_hooks)
    if choices.profile:
        record = record._replace(is_minimal=choices.profile == "minimal")
    shared, *targets = wiring.wanted(project, record)
    if choices.hooks_only:
        targets = [shared] * bool(old) + [target for target in targets if target.kind == HOOKS]
        return _added(project, Outcome(INIT, choices.dry_run, record.tools, edits.adding(project.root, targets)))
    outcome = Outcome(INIT, choices.dry_run, record.tools, edits.adding(project.root, [shared, *targets]))
    if (places := wiring.hook_places(project)) is None:
        detail = "this folder is not a git repository, so there is no commit check, and the first query indexes it"
        return _added(project, outcome._replace(degraded=[Degraded("no-git", detail)]))
    plan = commit_hook.installing(places)
    outcome = _added(project, outcome._replace(edits=[*outcome.edits, *plan.edits], runner=plan.runner))
    return _indexed(project, outcome) if _writable_git_dir(project) and not choices.dry_run else outcome


def sync(project: Project, choices: Choices) -> Outcome:
    _refuse_home(project)
    record = wiring.widened(project.root, wiring.recorded(project.root), choices.tools)
    planned = edits.adding(project.root, wiring.wanted(project, record))
    # Only `init` installs the commit check, but one that runs is brought up to date.
    if (places := wiring.hook_places(project)) and (plan := commit_hook.installing(places)).is_running:
        planned += [edit for edit in plan.edits if edit.writes]
    return _added(project, Outcome(SYNC, choices.dry_run, record.tools, planned))


def check(project: Project, chosen: Sequence[str] | None) -> Outcome:
    """The answer rests on what is committed, and not on the tools of the machine that asks."""
    record = wiring.recorded(project.root) or Record(tools.named(tools.in_project(project.root)))
    names = record.tools if chosen is None else chosen
    needs = wiring.of_each_tool(project, record._replace(tools=tuple(names))).values()
    planned = edits.adding(project.root, [wiring.shared_rules(project, record), *(one for n in needs for one in n)])
    absent = [edit.path for edit in planned if edit.action == edits.CREATED]
    ignored = hooks.ignored(project.repo, absent) if project.repo and absent else set()
    degraded = [Degraded("ignored", f"git ignores {path}, so its absence is no fault") for path in sorted(ignored)]
    older = [edit.path for edit in planned if agent_hooks.only_upgrades(edit)]
    degraded += [
        Degraded("older", f"{path} has hooks of an earlier release; `forge sync` upgrades them") for path in older
    ]
    return Outcome(
        CHECK, True, names, [edit for edit in planned if edit.path not in {*ignored, *older}], degraded=degraded
    )


def remove(project: Project, choices: Choices) -> Outcome:
    """With hooks only, or a choice that leaves some tool, the rest stays and the record in AGENTS.md follows."""
    root, record = project.root, wiring.recorded(project.root)
    is_last = record is not None and set(record.tools) <= set(choices.tools or ())
    names = tuple(tools.BY_NAME) if choices.tools is None or is_last else choices.tools
    targets = [one for name in names for one in tools.targets(root, tools.BY_NAME[name], "")]
    if len(names) == len(tools.TOOLS) and not choices.hooks_only:
        planned = edits.removing(root, [Target(rules.FILE, RULES, Markdown("")), *targets, *tools.former_copies()])
        if places := wiring.hook_places(project):
            planned += commit_hook.removing(places)
    else:
        planned = _partly_removed(project, record, choices, targets)
    journal = _journal(project)
    planned = _with_repairs(project, [journal.exact(edit) for edit in planned])
    if not choices.dry_run:
        # The record goes last, so that a run which is cut short can be repeated.
        planned = [edits.carry_out(edit) if edit.writes else edit for edit in reversed(planned)][::-1]
        journal.after_removing(planned)
    gone = [name for name in names if record and name in record.tools]
    return Outcome(REMOVE, choices.dry_run, gone, planned)


def _partly_removed(project: Project, record: Record | None, choices: Choices, targets: list[Target]) -> list[FileEdit]:
    if choices.hooks_only:
        targets = [target for target in targets if target.kind == HOOKS]
    if record is None:
        return edits.removing(project.root, targets)
    if choices.hooks_only:
        record = record._replace(has_hooks=False)
    else:
        staying = tuple(name for name in record.tools if name not in (choices.tools or ()))
        record = record._replace(tools=staying, is_chosen=True)
    shared, *needed = wiring.wanted(project, record)
    kept = {(target.path, target.kind) for target in needed}
    going = [target for target in targets if (target.path, target.kind) not in kept]
    return edits.adding(project.root, [shared]) + edits.removing(project.root, going)


def _added(project: Project, outcome: Outcome) -> Outcome:
    done = _with_repairs(project, outcome.edits)
    if not outcome.is_preview:
        _journal(project).before_adding(done)
        done = [edits.carry_out(edit) if edit.writes else edit for edit in done]
    has_news = outcome.action == INIT or any(edit.writes for edit in done)
    steps = wiring.steps(project.root, outcome.tools) if has_news else []
    if missing := wiring.missing_programs():
        steps.append(Step("PATH", f"`{missing[0]}` is not on it, so nothing will run; {wiring.path_fix()}"))
    return outcome._replace(edits=done, steps=steps)


def _with_repairs(project: Project, planned: Sequence[FileEdit]) -> list[FileEdit]:
    repairs = edits.repairing_links(project.root)
    return [*(edit for edit in planned if not (edit.writes and edit.real in {one.real for one in repairs})), *repairs]


def _indexed(project: Project, outcome: Outcome) -> Outcome:
    """Builds the graph, the history and the index of words, which no hook has the time for."""
    from foreknow.usecases.task.preflight import preflight

    try:
        summary = atlas.build(project)
        gaps = preflight(project, "Change the handling of errors in the main module").degraded
    except (ForeknowError, OSError) as error:  # the files are in place, and any query can still build it
        return outcome._replace(degraded=[Degraded("error", f"the index was not built: {error}")])
    return outcome._replace(indexed=summary, degraded=gaps)


def _journal(project: Project) -> Journal:
    git_dir = _writable_git_dir(project)
    return Journal(project.root, open_state(project.root, git_dir) if git_dir else None)


def _writable_git_dir(project: Project) -> str | None:
    """Without one, state and caches would go under the home folder. Set-up then does without them."""
    return project.repo.git_dir if project.repo and os.access(project.repo.git_dir, os.W_OK) else None


def _refuse_home(project: Project) -> None:
    if project.root == os.path.realpath(os.path.expanduser("~")):
        raise UsageError(
            "this is your home folder, where the same files are each tool's global settings; go to a project"
        )
