"""Adds the commit check to one script in git's hooks folder, and removes it again."""

import os
import re
from contextlib import suppress

from foreknow.base import textfile
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.hosts.commit_hook import scripts
from foreknow.domain.hosts.commit_hook.scripts import ShellBlock
from foreknow.domain.hosts.editing import edits, files
from foreknow.domain.hosts.editing.edits import FileEdit
from foreknow.domain.hosts.editing.reversible_edits import COMMIT, EditTarget, LeftAlone

_USES_OWN_NAME = re.compile(r"basename|\$\{0##|argv\[0\]|__file__\)\.(?:name|stem)")


class HookFolders(NamedTuple):
    """Where a repository's hooks are."""

    root: str
    git: str  # the folder that linked work trees share
    hooks: str

    def shown(self, real: str) -> str:
        """A full path as it is displayed: from the root if it is inside the work tree."""
        inside = files.is_within(real, self.root)
        return os.path.relpath(real, self.root).replace(os.sep, "/") if inside else real

    @property
    def is_repos_own(self) -> bool:
        """Whether the hooks folder is inside this repository. One elsewhere may serve other repositories too."""
        return files.is_within(self.hooks, self.root) or files.is_within(self.hooks, self.git)

    def text(self, name: str) -> str:
        """The text of a hook, or ""."""
        with suppress(LeftAlone):
            return textfile.decode_any(files.read(os.path.join(self.hooks, name)) or b"") or ""
        return ""

    def live_text(self, name: str) -> str:
        """The text of a hook, or "" if it is not executable."""
        return self.text(name) if os.access(os.path.join(self.hooks, name), os.X_OK) else ""


def unchanged_edit(folders: HookFolders, name: str, block: ShellBlock) -> FileEdit:
    """An edit of a hook that changes nothing yet."""
    real = os.path.join(folders.hooks, name)
    return FileEdit(folders.shown(real), real, [EditTarget(folders.shown(real), COMMIT, block)], is_script=True)


def plan_addition(folders: HookFolders, name: str, block: ShellBlock) -> FileEdit:
    """The edit that adds the block to a hook. A hook that cannot hold it is moved aside, and ours then runs it."""
    edit = unchanged_edit(folders, name, block)
    script, is_executable = folders.text(name), os.access(edit.real, os.X_OK)
    is_plain = is_executable and not os.path.islink(edit.real) and _is_editable(edit.real) and scripts.is_shell(script)
    runs_check = is_executable and scripts.runs_the_check(script)
    if runs_check and (scripts.user_runs_the_check(script) or not (is_plain and folders.is_repos_own)):
        return edit
    if not folders.is_repos_own:
        return edits.left_alone(edit, "core.hooksPath is outside this repository, so others may use it too")
    if files.is_link_as_text(folders.root, edit.path):
        return edits.left_alone(edit, "it is a link that git has checked out as text, and so cannot run")
    if is_plain or not os.path.lexists(edit.real):
        return edits.plan_addition(edit)
    # What remains is a link, a program in another language, or a hook that is not executable.
    aside = os.path.join(folders.hooks, scripts.aside_name(name))
    if "foreknow:" in script:
        return edits.left_alone(edit, f"it is not executable; run: chmod +x {edit.path}")
    if os.path.lexists(aside) or os.path.isdir(edit.real):
        return edits.left_alone(edit, f"it would have to move to {os.path.basename(aside)}, and cannot")
    if is_executable and _USES_OWN_NAME.search(script):
        return edits.left_alone(edit, "it may depend on its own name, so it cannot be moved aside")
    return edit._replace(before=b"", after=block.add(scripts.handover_script(name)).encode(), set_aside_as=aside)


def plan_removal(folders: HookFolders, name: str) -> list[FileEdit]:
    """The edit that removes our block and restores a hook that was moved aside; empty if there is no block."""
    edit = unchanged_edit(folders, name, ShellBlock())
    if not folders.is_repos_own or os.path.islink(edit.real) or "foreknow:" not in folders.text(name):
        return []
    edit, aside = edits.plan_removal(edit), os.path.join(folders.hooks, scripts.aside_name(name))
    if edit.after != scripts.handover_script(name).encode():
        return [edit]
    return [edit._replace(after=b"", restored_from=aside) if os.path.lexists(aside) else edit._replace(after=None)]


def _is_editable(path: str) -> bool:
    try:
        return not files.decode(files.read(path)).encoding.startswith(("utf_16", "utf_32"))
    except LeftAlone:
        return False
