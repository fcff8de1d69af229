"""Which coding tools a project is wired for, and what each of them needs. `init`, `sync` and `doctor` share it."""

import os
import sysconfig
from collections.abc import Sequence
from typing import NamedTuple

from foreknow.base import config
from foreknow.base.errors import NoRepository, SettingsError
from foreknow.base.git import hooks
from foreknow.base.git.repo import open_repo
from foreknow.base.process import programs
from foreknow.domain.hosts import files, rules, tools
from foreknow.domain.hosts.blocks import Markdown
from foreknow.domain.hosts.hook_files import Places
from foreknow.domain.hosts.reversible_edits import HOOKS, RULES, LeftAlone, Target
from foreknow.domain.hosts.rules import Record
from foreknow.usecases.shared.project import Project, open_project


class Step(NamedTuple):
    """Something that only the user can do."""

    subject: str
    detail: str


def open_despite_settings(folder: str) -> tuple[Project, str]:
    """The project, and what is wrong with its settings. Neither a removal nor a diagnosis may depend on them."""
    try:
        return open_project(folder), ""
    except SettingsError as error:
        start = os.path.realpath(folder)
        try:
            repo = open_repo(folder)
        except NoRepository:
            return Project(start, start, None, config.Settings()), str(error)
        return Project(repo.root, start, repo, config.Settings()), str(error)


def recorded(root: str) -> Record | None:
    """None before the first set-up, and for a block so damaged that its edit will be refused."""
    try:
        record = rules.record_in(files.text_of(root, rules.FILE))
    except LeftAlone:
        return None
    if record and (unknown := [name for name in record.tools if name not in tools.BY_NAME]):
        raise SettingsError(
            f"the block in {rules.FILE} names the tool {unknown[0]!r}, which this version does not know"
        )
    return record


def shown_tools(root: str) -> dict[str, str]:
    return tools.on_machine() | tools.in_project(root)


def widened(root: str, record: Record | None, chosen: Sequence[str] | None) -> Record:
    """Tools are only ever added. Without a choice, now or earlier, they are those that show themselves."""
    record = record or Record()
    if chosen is not None:
        return record._replace(tools=tools.named([*record.tools, *chosen]), is_chosen=True)
    return record if record.is_chosen else record._replace(tools=tools.named([*record.tools, *shown_tools(root)]))


def rules_text(project: Project, record: Record) -> str:
    """The user's own settings file has no say in what the whole team commits."""
    path = os.path.join(project.root, ".forge", config.FILE_NAME)
    listed = dict(project.settings.files).get(path, {}).get("rules", [])
    return rules.text(rules.of_project(path, listed), record.is_minimal)


def shared_rules(project: Project, record: Record) -> Target:
    return Target(rules.FILE, RULES, Markdown(rules_text(project, record), record.label))


def of_each_tool(project: Project, record: Record) -> dict[str, list[Target]]:
    text = rules_text(project, record)
    needs = {name: tools.targets(project.root, tools.BY_NAME[name], text) for name in record.tools}
    return {name: [one for one in all_ if record.has_hooks or one.kind != HOOKS] for name, all_ in needs.items()}


def wanted(project: Project, record: Record) -> list[Target]:
    return [shared_rules(project, record), *(one for needs in of_each_tool(project, record).values() for one in needs)]


def hook_places(project: Project) -> Places | None:
    repo = project.repo
    return Places(repo.root, repo.common_dir, hooks.folder(repo)) if repo else None


def missing_programs() -> list[str]:
    return [program for program in ("foreknow", "forgot") if not programs.find(program)]


def path_fix() -> str:
    return f"add {sysconfig.get_path('scripts')} to PATH, or install foreknow with pipx or `uv tool`"


def steps(root: str, names: Sequence[str]) -> list[Step]:
    found = [Step(tool.title, tool.step) for name in names if (tool := tools.BY_NAME[name]).step]
    if "zed" in names and (hidden := tools.hidden_from_zed(root)):
        found.append(Step("Zed", f"it reads one rules file, which is now {rules.FILE}; name {hidden} there to keep it"))
    return found
