"""Works out which coding tools a project is set up for, and what each needs. Used by `init`, `sync` and `doctor`."""

import os
import sysconfig
from collections.abc import Sequence

from foreknow.base import config
from foreknow.base.errors import NoRepository, SettingsError
from foreknow.base.git import hooks
from foreknow.base.git.repo import open_repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.process import programs
from foreknow.domain.hosts import agents, detection, rules, targets
from foreknow.domain.hosts.commit_hook.hook_files import HookFolders
from foreknow.domain.hosts.description import RULES_FILE
from foreknow.domain.hosts.editing import files
from foreknow.domain.hosts.editing.blocks import MarkdownBlock
from foreknow.domain.hosts.editing.reversible_edits import HOOKS, RULES, EditTarget, LeftAlone
from foreknow.domain.hosts.project_view import ProjectView
from foreknow.domain.hosts.rules import SetupRecord
from foreknow.usecases.shared.project import Project, open_project


class ManualStep(NamedTuple):
    """Something that only the user can do."""

    subject: str
    detail: str


def open_despite_settings(folder: str) -> tuple[Project, str]:
    """The project, and the error in its settings or "". Removal and diagnosis must work with broken settings."""
    try:
        return open_project(folder), ""
    except SettingsError as error:
        start = os.path.realpath(folder)
        try:
            repo = open_repo(folder)
        except NoRepository:
            return Project(start, start, None, config.Settings()), str(error)
        return Project(repo.root, start, repo, config.Settings()), str(error)


def read_record(root: str) -> SetupRecord | None:
    """The record in AGENTS.md. None before the first set-up, or if the block's markers are damaged."""
    try:
        record = rules.record_in(files.read_text(root, RULES_FILE))
    except LeftAlone:
        return None
    if record and (unknown := [name for name in record.tools if name not in agents.TABLE]):
        raise SettingsError(
            f"the block in {RULES_FILE} names the tool {unknown[0]!r}, which this version does not know"
        )
    return record


def detect_tools(root: str) -> dict[str, str]:
    """The name of each tool in this project or on this machine, with what shows it."""
    return detection.on_machine() | detection.in_project(root)


def add_tools(root: str, record: SetupRecord | None, chosen: Sequence[str] | None) -> SetupRecord:
    """The record with the chosen tools added. If none were ever chosen, the detected tools are added."""
    record = record or SetupRecord()
    if chosen is not None:
        return record._replace(tools=detection.parse_names([*record.tools, *chosen]), is_chosen=True)
    return (
        record
        if record.is_chosen
        else record._replace(tools=detection.parse_names([*record.tools, *detect_tools(root)]))
    )


def rules_text(project: Project, record: SetupRecord) -> str:
    """The rules for this project. The user's personal settings are ignored, since the whole team shares the result."""
    path = os.path.join(project.root, ".forge", config.FILE_NAME)
    setting = dict(project.settings.files).get(path, {}).get("rules", [])
    return rules.build_text(rules.parse_project_rules(path, setting), record.is_minimal)


def shared_rules_target(project: Project, record: SetupRecord) -> EditTarget:
    """Our block in AGENTS.md, which holds the rules and the record."""
    return EditTarget(RULES_FILE, RULES, MarkdownBlock(rules_text(project, record), record.label))


def targets_by_tool(project: Project, record: SetupRecord) -> dict[str, list[EditTarget]]:
    """What each tool of the record needs besides AGENTS.md."""
    text = rules_text(project, record)
    return {
        name: [
            target
            for target in targets.for_host(project.root, agents.load(name), text)
            if record.has_hooks or target.kind != HOOKS
        ]
        for name in record.tools
    }


def all_targets(project: Project, record: SetupRecord) -> list[EditTarget]:
    """Every target of the record, with AGENTS.md first."""
    return [
        shared_rules_target(project, record),
        *(target for group in targets_by_tool(project, record).values() for target in group),
    ]


def hook_folders(project: Project) -> HookFolders | None:
    """Where git's hooks are, or None outside a repository."""
    repo = project.repo
    return HookFolders(repo.root, repo.common_dir, hooks.folder(repo)) if repo else None


def missing_programs() -> list[str]:
    """Those of our programs that the hooks run, but that are not on PATH."""
    return [program for program in ("foreknow", "forgot") if not programs.find(program)]


def path_fix() -> str:
    return f"add {sysconfig.get_path('scripts')} to PATH, or install foreknow with pipx or `uv tool`"


def manual_steps(root: str, names: Sequence[str]) -> list[ManualStep]:
    """What the user must still do for these tools."""
    hosts, view = [agents.load(name) for name in names], ProjectView(root)
    always = [ManualStep(host.title, host.manual_step) for host in hosts if host.manual_step]
    return always + [ManualStep(host.title, warning) for host in hosts if (warning := host.setup_warning(view))]
