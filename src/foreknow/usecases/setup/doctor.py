"""`forge doctor`: what is wired and what is not, each with its fix. It writes nothing."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from foreknow.base.errors import SettingsError
from foreknow.base.process import programs
from foreknow.base.store.database import location
from foreknow.domain.hosts import agent_hooks, commit_hook, edits, tools, trust
from foreknow.domain.hosts.edits import FileEdit
from foreknow.domain.hosts.reversible_edits import HOOKS
from foreknow.domain.hosts.rules import Record
from foreknow.graph.schema import SCHEMA
from foreknow.usecases.setup import wiring
from foreknow.usecases.setup.wiring import Step
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task import preflight

OK, WARN, FAIL = "ok", "warn", "fail"


class Check(NamedTuple):
    name: str
    status: str
    detail: str
    fix: str = ""


class Diagnosis(NamedTuple):
    tools: tuple[str, ...]
    checks: list[Check]
    steps: list[Step]

    @property
    def ok(self) -> bool:
        return all(check.status != FAIL for check in self.checks)


def diagnose(folder: str) -> Diagnosis:
    project, complaint = wiring.open_despite_settings(folder)
    record = None
    try:
        record = wiring.recorded(project.root)
        preflight.settings_of(project)
        wiring.rules_text(project, Record())
    except SettingsError as error:
        complaint = complaint or str(error)
    checks = [*_programs()]
    if complaint:  # the rules that are due depend on the settings, so they cannot be judged
        checks.append(Check("settings", FAIL, complaint, "mend that, then run `forge doctor` again"))
    else:
        checks += _tools(project, record)
    for edit in edits.repairing_links(project.root):
        checks.append(Check("links", FAIL, f"{edit.path} is a link, which a block of ours has broken", "forge sync"))
    checks += [_commit_check(project), _index(project)]
    names = record.tools if record else ()
    return Diagnosis(names, checks, wiring.steps(project.root, names))


def _programs() -> Iterator[Check]:
    if missing := wiring.missing_programs():
        detail = f"no {' or '.join(missing)} on PATH, so the hooks do nothing"
        yield Check("programs", FAIL, detail, wiring.path_fix())
        return
    yield Check("programs", OK, "foreknow and forgot are on PATH")
    ours, forge = programs.find("foreknow") or "", programs.find("forge")
    if forge and os.path.dirname(os.path.realpath(forge)) != os.path.dirname(os.path.realpath(ours)):
        yield Check("forge", WARN, f"{forge} belongs to another installation or tool", "type `foreknow` in its place")


def _tools(project: Project, record: Record | None) -> Iterator[Check]:
    root = project.root
    (shared,) = edits.adding(root, [wiring.shared_rules(project, record or Record())])
    yield _judged("rules", shared, "forge sync" if record else "forge init")
    wired = record or Record()
    for name, targets in wiring.of_each_tool(project, wired).items():
        for target in targets:
            check = _judged(f"{name} {target.kind}", edits.adding(root, [target])[0], "forge sync")
            if target.kind == HOOKS and check.status != FAIL and (found := trust.obstacle(root, name)):
                check = Check(check.name, FAIL if found.is_certain else WARN, found.detail, found.fix)
            yield check
    if not wired.has_hooks:
        yield Check("hooks", WARN, "the agents' hooks were left out on purpose", "forge init --settings-only")
    in_project = tools.in_project(root)
    for name, sign in wiring.shown_tools(root).items():
        if name not in wired.tools:
            # A tool that only this machine has, or that was left out by choice, is no fault of the project.
            status = FAIL if name in in_project and not wired.is_chosen else WARN
            fix = f"forge init --tools {name}" if wired.is_chosen else "forge init"
            yield Check(name, status, f"seen ({sign}), but not wired", fix)


def _judged(name: str, edit: FileEdit, fix: str) -> Check:
    if edit.problem:
        return Check(name, FAIL, f"{edit.path}: {edit.problem}", f"mend that and run `{fix}`, or add: {edit.by_hand}")
    if agent_hooks.only_upgrades(edit):
        return Check(name, WARN, f"{edit.path} has older hooks, with which a broken install may block the agent", fix)
    if edit.writes:
        state = "is absent" if edit.before is None else "lacks it, or has it out of date"
        return Check(name, FAIL, f"{edit.path} {state}", fix)
    return Check(name, OK, edit.path)


def _commit_check(project: Project) -> Check:
    if (places := wiring.hook_places(project)) is None:
        fix = "git init" if programs.find("git") else "install git"
        return Check("commit check", WARN, "there is no git repository here", fix)
    plan = commit_hook.installing(places)
    if plan.is_running and (due := [edit for edit in plan.edits if edit.writes or edit.problem]):
        state = f"was left alone: {due[0].problem}" if due[0].problem else "is not up to date"
        return Check("commit check", WARN, f"it runs, but {due[0].path} {state}", "forge init")
    check = _judged("commit check", plan.edits[0], "forge init")
    return check._replace(detail=f"{check.detail}, run by {plan.runner}") if check.status == OK else check


def _index(project: Project) -> Check:
    folders = project.cache_folders
    if any(os.path.exists(location(folder, SCHEMA)) for folder in folders):
        return Check("index", OK, "built; each query brings it up to date")
    return Check("index", WARN, "not built, so the first hooks may run out of time", "forge atlas")
