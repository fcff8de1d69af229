"""The Python API. Each function is also an MCP tool, and returns what its command prints with `--json`."""

import os
from collections.abc import Sequence
from typing import cast

from foreknow.api import shapes
from foreknow.base import config
from foreknow.base.deadline import Deadline
from foreknow.base.errors import UsageError
from foreknow.domain.task.packing import DEFAULT_BUDGET
from foreknow.domain.task.policy import RouteRequest
from foreknow.domain.task.settings import MODES
from foreknow.history.timeline import HistoryLimits
from foreknow.render.briefing import context as context_report
from foreknow.render.briefing import substrate as substrate_report
from foreknow.render.commit import check as check_report
from foreknow.render.impact.impact import report_json
from foreknow.render.impact.scope import scope_json
from foreknow.render.task import preflight as preflight_report
from foreknow.render.task import route as route_report
from foreknow.usecases.briefing import context, substrate
from foreknow.usecases.commit import check, check_input
from foreknow.usecases.commit.check_options import CheckOptions
from foreknow.usecases.impact import impact_report, scope
from foreknow.usecases.llm.reviewed_impact import reviewed_impact
from foreknow.usecases.llm.reviewed_preflight import reviewed_preflight
from foreknow.usecases.llm.reviewed_route import reviewed_route
from foreknow.usecases.shared.project import Project, open_project

Folder = str | os.PathLike[str]


def substrate_check(task: str, *, limit: int | None = None, repo: Folder = ".") -> shapes.Substrate:
    """Every check before an edit, as `forge substrate`."""
    _require_non_negative(limit=limit or 0)
    return cast(shapes.Substrate, substrate_report.as_json(substrate.substrate(_open_project(repo), task), limit))


def assumption_gate(task: str, *, repo: Folder = ".") -> shapes.Assumption:
    """Whether a task is clear enough to start: the `assumption` of `forge preflight`."""
    checked = reviewed_preflight(_open_project(repo), task)
    answer = preflight_report.as_json(checked, preflight_report.MOST_NAMES)
    return cast(shapes.Assumption, answer["assumption"] | {key: answer[key] for key in ("llm", "degraded")})


def predict_impact(
    target: str, *, threshold: float = 0.1, all_relations: bool = False, limit: int = 15, repo: Folder = "."
) -> shapes.Impact:
    """What a change to a symbol, a file or a folder may break, as `forge impact`."""
    _require_non_negative(limit=limit)
    if not target.strip():
        raise UsageError("name a symbol or a file")
    if not 0 <= threshold <= 1:
        raise UsageError(f"threshold must be a number from 0 to 1, not {threshold!r}")
    project, options = _open_project(repo), impact_report.ImpactOptions(all_relations, threshold)
    report = reviewed_impact(project, impact_report.report_for_names(project, [target], options), options)
    return cast(shapes.Impact, report_json(report, limit))


def route_task(
    task: str, *, mode: str | None = None, read_only: bool = False, failed_checks: int = 0, repo: Folder = "."
) -> shapes.Route:
    """The tier of model to start a task on, as `forge route`."""
    _require_non_negative(failed_checks=failed_checks)
    if mode not in (None, *MODES):
        raise UsageError(f"mode must be {' or '.join(MODES)}, not {mode!r}")
    request = RouteRequest(mode or "", read_only, failed_checks=failed_checks)
    return cast(shapes.Route, route_report.as_json(reviewed_route(_open_project(repo), task, request)))


def scope_files(files: Sequence[Folder], *, limit: int = 10, repo: Folder = ".") -> shapes.Scope:
    """Groups of files that can be worked on apart, as `forge scope`."""
    _require_non_negative(limit=limit)
    if not (given := _path_strings(files)):
        raise UsageError("name at least one file")
    return cast(shapes.Scope, scope_json(scope.scope(_open_project(repo), given), limit))


def check_commit(
    files: Sequence[Folder] = (), *, base: str | None = None, worktree: bool = False, repo: Folder = "."
) -> shapes.CommitCheck:
    """The files that may be missing from what is staged, or that go with the given ones, as `forgot check`."""
    if files and (worktree or base is not None):
        raise UsageError("give files, or base and worktree, but not both")
    options = CheckOptions(
        os.fspath(repo), "ranked", HistoryLimits(), tuning={}, top_k=5, fail_under=None, use_cache=True
    )
    check_scope = check_input.CheckScope(_path_strings(files), base, worktree)
    deadline = Deadline(config.deadline_seconds(for_branch=base is not None))
    report = check.check(options, check_scope, warn_only=False, deadline=deadline)
    return cast(shapes.CommitCheck, check_report.as_json(report))


def task_context(task: str, *, budget: int = DEFAULT_BUDGET, repo: Folder = ".") -> shapes.Context:
    """The definitions that a task edits, with their callers and tests, as `forge context`."""
    _require_non_negative(budget=budget)
    return cast(shapes.Context, context_report.as_json(context.context(_open_project(repo), task, budget)))


def _open_project(repo: Folder) -> Project:
    return open_project(os.fspath(repo))


def _path_strings(files: Sequence[Folder]) -> list[str]:
    if isinstance(files, str):
        raise UsageError("files must be a list of paths, not one string")
    return [os.fspath(file) for file in files]


def _require_non_negative(**numbers: int) -> None:
    for name, number in numbers.items():
        if number < 0:
            raise UsageError(f"{name} must be 0 or more, not {number}")
