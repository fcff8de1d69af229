"""`forge doctor`: checks the set-up, and gives a fix for each fault. It writes nothing."""

import os
from collections.abc import Iterator
from contextlib import suppress

from foreknow.base.errors import SettingsError
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.process import programs
from foreknow.base.store.database import cache_path
from foreknow.domain.hosts import agents, detection, upgrades
from foreknow.domain.hosts.commit_hook import placement
from foreknow.domain.hosts.description import HookObstacle, HostWithHooks
from foreknow.domain.hosts.editing import edits
from foreknow.domain.hosts.editing.edits import FileEdit
from foreknow.domain.hosts.editing.reversible_edits import HOOKS, LeftAlone
from foreknow.domain.hosts.project_view import ProjectView
from foreknow.domain.hosts.rules import SetupRecord
from foreknow.graph.schema import SCHEMA
from foreknow.usecases.setup import wiring
from foreknow.usecases.setup.wiring import ManualStep
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task import preflight

OK, WARN, FAIL = "ok", "warn", "fail"


class SetupCheck(NamedTuple):
    name: str
    status: str
    detail: str
    fix: str = ""


class Diagnosis(NamedTuple):
    tools: tuple[str, ...]
    checks: list[SetupCheck]
    steps: list[ManualStep]

    @property
    def ok(self) -> bool:
        return all(check.status != FAIL for check in self.checks)


def diagnose(folder: str) -> Diagnosis:
    """Runs every check on the project that holds this folder."""
    project, settings_error = wiring.open_despite_settings(folder)
    record = None
    try:
        record = wiring.read_record(project.root)
        preflight.load_task_settings(project)
        wiring.rules_text(project, SetupRecord())
    except SettingsError as error:
        settings_error = settings_error or str(error)
    checks = [*_check_programs()]
    if settings_error:  # the expected rules depend on the settings, so they cannot be checked
        checks.append(SetupCheck("settings", FAIL, settings_error, "mend that, then run `forge doctor` again"))
    else:
        checks += _check_tools(project, record)
    for edit in edits.plan_link_repairs(project.root):
        checks.append(
            SetupCheck("links", FAIL, f"{edit.path} is a link, which a block of ours has broken", "forge sync")
        )
    checks += [_check_commit_hook(project), _check_index(project)]
    names = record.tools if record else ()
    return Diagnosis(names, checks, wiring.manual_steps(project.root, names))


def _check_programs() -> Iterator[SetupCheck]:
    if missing := wiring.missing_programs():
        detail = f"no {' or '.join(missing)} on PATH, so the hooks do nothing"
        yield SetupCheck("programs", FAIL, detail, wiring.path_fix())
        return
    yield SetupCheck("programs", OK, "foreknow and forgot are on PATH")
    ours, forge = programs.find("foreknow") or "", programs.find("forge")
    if forge and os.path.dirname(os.path.realpath(forge)) != os.path.dirname(os.path.realpath(ours)):
        yield SetupCheck(
            "forge", WARN, f"{forge} belongs to another installation or tool", "type `foreknow` in its place"
        )


def _check_tools(project: Project, record: SetupRecord | None) -> Iterator[SetupCheck]:
    root = project.root
    (shared,) = edits.plan_additions(root, [wiring.shared_rules_target(project, record or SetupRecord())])
    yield _check_edit(root, "rules", shared, "forge sync" if record else "forge init")
    wired = record or SetupRecord()
    for name, targets in wiring.targets_by_tool(project, wired).items():
        for target in targets:
            check = _check_edit(root, f"{name} {target.kind}", edits.plan_additions(root, [target])[0], "forge sync")
            if target.kind == HOOKS and check.status != FAIL and (obstacle := _hook_obstacle(root, name)):
                check = SetupCheck(check.name, FAIL if obstacle.is_certain else WARN, obstacle.detail, obstacle.fix)
            yield check
    if not wired.has_hooks:
        yield SetupCheck("hooks", WARN, "the agents' hooks were left out on purpose", "forge init --settings-only")
    in_project = detection.in_project(root)
    for name, marker in wiring.detect_tools(root).items():
        if name not in wired.tools:
            # A tool that only this machine has, or that was left out by choice, is no fault of the project.
            status = FAIL if name in in_project and not wired.is_chosen else WARN
            fix = f"forge init --tools {name}" if wired.is_chosen else "forge init"
            yield SetupCheck(name, status, f"seen ({marker}), but not wired", fix)


def _hook_obstacle(root: str, name: str) -> HookObstacle | None:
    """Why a tool would skip its hooks. Settings that cannot be parsed give no reason."""
    with suppress(LeftAlone, ValueError):
        if isinstance(host := agents.load(name), HostWithHooks):
            return host.hook_obstacle(ProjectView(root))
    return None


def _check_edit(root: str, name: str, edit: FileEdit, fix: str) -> SetupCheck:
    """The check for one file, from the edit that set-up would make to it."""
    if edit.problem:
        return SetupCheck(
            name, FAIL, f"{edit.path}: {edit.problem}", f"mend that and run `{fix}`, or add: {edit.by_hand}"
        )
    if upgrades.only_upgrades(root, edit):
        return SetupCheck(name, WARN, f"{edit.path} is as an earlier release set it up", fix)
    if edit.writes:
        state = "is absent" if edit.before is None else "lacks it, or has it out of date"
        return SetupCheck(name, FAIL, f"{edit.path} {state}", fix)
    return SetupCheck(name, OK, edit.path)


def _check_commit_hook(project: Project) -> SetupCheck:
    if (folders := wiring.hook_folders(project)) is None:
        fix = "git init" if programs.find("git") else "install git"
        return SetupCheck("commit check", WARN, "there is no git repository here", fix)
    plan = placement.plan_install(folders)
    if plan.is_running and (pending := [edit for edit in plan.edits if edit.writes or edit.problem]):
        state = f"was left alone: {pending[0].problem}" if pending[0].problem else "is not up to date"
        return SetupCheck("commit check", WARN, f"it runs, but {pending[0].path} {state}", "forge init")
    check = _check_edit(project.root, "commit check", plan.edits[0], "forge init")
    return check._replace(detail=f"{check.detail}, run by {plan.runner}") if check.status == OK else check


def _check_index(project: Project) -> SetupCheck:
    folders = project.cache_folders
    if any(os.path.exists(cache_path(folder, SCHEMA)) for folder in folders):
        return SetupCheck("index", OK, "built; each query brings it up to date")
    return SetupCheck("index", WARN, "not built, so the first hooks may run out of time", "forge atlas")
