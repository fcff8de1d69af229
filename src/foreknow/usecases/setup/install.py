"""`forge init`, `init --remove` and `forge sync`. Each plans all of its edits, and then applies them."""

import os
from collections.abc import Sequence

from foreknow.base.errors import ForeknowError, UsageError
from foreknow.base.git import hooks
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.store.state import open_state
from foreknow.domain.hosts import agents, detection, upgrades
from foreknow.domain.hosts.commit_hook import placement
from foreknow.domain.hosts.description import RULES_FILE
from foreknow.domain.hosts.editing import edits
from foreknow.domain.hosts.editing.blocks import MarkdownBlock
from foreknow.domain.hosts.editing.edits import FileEdit
from foreknow.domain.hosts.editing.journal import Journal
from foreknow.domain.hosts.editing.reversible_edits import HOOKS, RULES, EditTarget
from foreknow.domain.hosts.rules import SetupRecord
from foreknow.domain.hosts.targets import for_removal, possible_rules_copies
from foreknow.usecases.impact import atlas
from foreknow.usecases.setup import wiring
from foreknow.usecases.setup.wiring import ManualStep
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task.preflight import preflight

INIT, SYNC, CHECK, REMOVE = "init", "sync", "check", "remove"


class SetupOptions(NamedTuple):
    """The flags of `init` and `sync`."""

    tools: Sequence[str] | None = None  # None without --tools
    dry_run: bool = False
    with_hooks: bool = True
    hooks_only: bool = False
    profile: str | None = None


class SetupResult(NamedTuple):
    """What a set-up command did, or would do if `is_preview`."""

    action: str
    is_preview: bool
    tools: Sequence[str]
    edits: Sequence[FileEdit]
    runner: str = ""  # what starts the commit check
    indexed: atlas.GraphSummary | None = None
    steps: Sequence[ManualStep] = ()
    degraded: Sequence[Degraded] = ()

    @property
    def ok(self) -> bool:
        return not any(edit.problem or (self.action == CHECK and edit.writes) for edit in self.edits)


def init(project: Project, options: SetupOptions) -> SetupResult:
    """Sets up the coding tools, installs the commit check and builds the indexes."""
    _refuse_home(project)
    old = wiring.read_record(project.root)
    record = wiring.add_tools(project.root, old, options.tools)._replace(has_hooks=options.with_hooks)
    if options.profile:
        record = record._replace(is_minimal=options.profile == "minimal")
    shared, *targets = wiring.all_targets(project, record)
    if options.hooks_only:
        targets = [shared] * bool(old) + [target for target in targets if target.kind == HOOKS]
        planned = edits.plan_additions(project.root, targets)
        return _apply_additions(project, SetupResult(INIT, options.dry_run, record.tools, planned))
    result = SetupResult(INIT, options.dry_run, record.tools, edits.plan_additions(project.root, [shared, *targets]))
    if (folders := wiring.hook_folders(project)) is None:
        detail = "this folder is not a git repository, so there is no commit check, and the first query indexes it"
        return _apply_additions(project, result._replace(degraded=[Degraded("no-git", detail)]))
    plan = placement.plan_install(folders)
    result = _apply_additions(project, result._replace(edits=[*result.edits, *plan.edits], runner=plan.runner))
    return _build_indexes(project, result) if _writable_git_dir(project) and not options.dry_run else result


def sync(project: Project, options: SetupOptions) -> SetupResult:
    """Brings the tools' files up to date, and the commit check too if it is installed."""
    _refuse_home(project)
    record = wiring.add_tools(project.root, wiring.read_record(project.root), options.tools)
    planned = edits.plan_additions(project.root, wiring.all_targets(project, record))
    # Only `init` installs the commit check, but one that runs is brought up to date.
    if (folders := wiring.hook_folders(project)) and (plan := placement.plan_install(folders)).is_running:
        planned += [edit for edit in plan.edits if edit.writes]
    return _apply_additions(project, SetupResult(SYNC, options.dry_run, record.tools, planned))


def check(project: Project, chosen: Sequence[str] | None) -> SetupResult:
    """Reports the files that `sync` would change. Tools that only this machine has are ignored, so CI agrees."""
    record = wiring.read_record(project.root) or SetupRecord(detection.parse_names(detection.in_project(project.root)))
    names = record.tools if chosen is None else chosen
    groups = wiring.targets_by_tool(project, record._replace(tools=tuple(names))).values()
    targets = [wiring.shared_rules_target(project, record), *(target for group in groups for target in group)]
    planned = edits.plan_additions(project.root, targets)
    absent = [edit.path for edit in planned if edit.action == edits.CREATED]
    ignored = hooks.ignored(project.repo, absent) if project.repo and absent else set()
    degraded = [Degraded("ignored", f"git ignores {path}, so its absence is no fault") for path in sorted(ignored)]
    older = [edit.path for edit in planned if upgrades.only_upgrades(project.root, edit)]
    degraded += [
        Degraded("older", f"{path} is as an earlier release set it up; `forge sync` upgrades it") for path in older
    ]
    required = [edit for edit in planned if edit.path not in {*ignored, *older}]
    return SetupResult(CHECK, True, names, required, degraded=degraded)


def remove(project: Project, options: SetupOptions) -> SetupResult:
    """Removes our parts from all files. If only hooks or some tools go, the record in AGENTS.md is updated."""
    root, record = project.root, wiring.read_record(project.root)
    leaves_no_tool = record is not None and set(record.tools) <= set(options.tools or ())
    names = tuple(agents.TABLE) if options.tools is None or leaves_no_tool else options.tools
    targets = [target for name in names for target in for_removal(root, agents.load(name))]
    if len(names) == len(agents.TABLE) and not options.hooks_only:
        shared = EditTarget(RULES_FILE, RULES, MarkdownBlock(""))
        planned = edits.plan_removals(root, [shared, *targets, *possible_rules_copies()])
        if folders := wiring.hook_folders(project):
            planned += placement.plan_removal(folders)
    else:
        planned = _plan_partial_removal(project, record, options, targets)
    journal = _open_journal(project)
    planned = _with_repairs(project, [journal.make_exact(edit) for edit in planned])
    if not options.dry_run:
        # The record goes last, so that a run which is cut short can be repeated.
        planned = [edits.apply(edit) if edit.writes else edit for edit in reversed(planned)][::-1]
        journal.after_removing(planned)
    removed_tools = [name for name in names if record and name in record.tools]
    return SetupResult(REMOVE, options.dry_run, removed_tools, planned)


def _plan_partial_removal(
    project: Project, record: SetupRecord | None, options: SetupOptions, targets: list[EditTarget]
) -> list[FileEdit]:
    if options.hooks_only:
        targets = [target for target in targets if target.kind == HOOKS]
    if record is None:
        return edits.plan_removals(project.root, targets)
    if options.hooks_only:
        record = record._replace(has_hooks=False)
    else:
        staying = tuple(name for name in record.tools if name not in (options.tools or ()))
        record = record._replace(tools=staying, is_chosen=True)
    shared, *needed = wiring.all_targets(project, record)
    kept = {(target.path, target.kind) for target in needed}
    going = [target for target in targets if (target.path, target.kind) not in kept]
    return edits.plan_additions(project.root, [shared]) + edits.plan_removals(project.root, going)


def _apply_additions(project: Project, result: SetupResult) -> SetupResult:
    """Applies the result's edits, unless it is a preview, and adds the manual steps."""
    done = _with_repairs(project, result.edits)
    if not result.is_preview:
        _open_journal(project).before_adding(done)
        done = [edits.apply(edit) if edit.writes else edit for edit in done]
    has_news = result.action == INIT or any(edit.writes for edit in done)
    steps = wiring.manual_steps(project.root, result.tools) if has_news else []
    if missing := wiring.missing_programs():
        steps.append(ManualStep("PATH", f"`{missing[0]}` is not on it, so nothing will run; {wiring.path_fix()}"))
    return result._replace(edits=done, steps=steps)


def _with_repairs(project: Project, planned: Sequence[FileEdit]) -> list[FileEdit]:
    """The planned edits plus those that repair links. A repair replaces any other edit of its file."""
    repairs = edits.plan_link_repairs(project.root)
    repaired = {repair.real for repair in repairs}
    return [edit for edit in planned if not (edit.writes and edit.real in repaired)] + repairs


def _build_indexes(project: Project, result: SetupResult) -> SetupResult:
    """Builds the graph, the history and the word index now, since no hook has time for that."""
    try:
        summary = atlas.build_graph(project)
        gaps = preflight(project, "Change the handling of errors in the main module").degraded
    except (ForeknowError, OSError) as error:  # the files are in place, and any query can still build it
        return result._replace(degraded=[Degraded("error", f"the index was not built: {error}")])
    return result._replace(indexed=summary, degraded=gaps)


def _open_journal(project: Project) -> Journal:
    git_dir = _writable_git_dir(project)
    return Journal(project.root, open_state(project.root, git_dir) if git_dir else None)


def _writable_git_dir(project: Project) -> str | None:
    """The git folder, if writable. Otherwise set-up keeps no state or cache, so as not to write under home."""
    return project.repo.git_dir if project.repo and os.access(project.repo.git_dir, os.W_OK) else None


def _refuse_home(project: Project) -> None:
    if project.root == os.path.realpath(os.path.expanduser("~")):
        raise UsageError(
            "this is your home folder, where the same files are each tool's global settings; go to a project"
        )
