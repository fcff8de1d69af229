"""Puts the commit check into one script of git's hooks folder, and takes it out again."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from foreknow.base import textfile
from foreknow.domain.hosts import edits, files, scripts
from foreknow.domain.hosts.edits import FileEdit
from foreknow.domain.hosts.reversible_edits import COMMIT, LeftAlone, Target
from foreknow.domain.hosts.scripts import ShellBlock

_ASKS_ITS_NAME = re.compile(r"basename|\$\{0##|argv\[0\]|__file__\)\.(?:name|stem)")


class Places(NamedTuple):
    root: str
    git: str  # the folder that linked work trees share
    hooks: str

    def shown(self, real: str) -> str:
        inside = files.is_within(real, self.root)
        return os.path.relpath(real, self.root).replace(os.sep, "/") if inside else real

    @property
    def are_ours(self) -> bool:
        """A folder elsewhere serves other repositories too."""
        return files.is_within(self.hooks, self.root) or files.is_within(self.hooks, self.git)

    def text(self, name: str) -> str:
        with suppress(LeftAlone):
            return textfile.decode_any(files.read(os.path.join(self.hooks, name)) or b"") or ""
        return ""

    def live_text(self, name: str) -> str:
        """Empty for a hook that is switched off."""
        return self.text(name) if os.access(os.path.join(self.hooks, name), os.X_OK) else ""


def untouched(places: Places, name: str, block: ShellBlock) -> FileEdit:
    real = os.path.join(places.hooks, name)
    return FileEdit(places.shown(real), real, [Target(places.shown(real), COMMIT, block)], is_script=True)


def adding(places: Places, name: str, block: ShellBlock) -> FileEdit:
    edit = untouched(places, name, block)
    present, is_live = places.text(name), os.access(edit.real, os.X_OK)
    is_plain = is_live and not os.path.islink(edit.real) and _is_editable(edit.real) and scripts.is_shell(present)
    runs_it = is_live and scripts.runs_the_check(present)
    if runs_it and (scripts.runs_it_by_choice(present) or not (is_plain and places.are_ours)):
        return edit
    if not places.are_ours:
        return edits.left_alone(edit, "core.hooksPath is outside this repository, so others may use it too")
    if files.is_link_as_text(places.root, edit.path):
        return edits.left_alone(edit, "it is a link that git has checked out as text, and so cannot run")
    if is_plain or not os.path.lexists(edit.real):
        return edits.added(edit)
    # A link, another language, or a hook that is switched off: it moves aside whole, and ours hands over to it.
    aside = os.path.join(places.hooks, scripts.aside_name(name))
    if "foreknow:" in present:
        return edits.left_alone(edit, f"it is not executable; run: chmod +x {edit.path}")
    if os.path.lexists(aside) or os.path.isdir(edit.real):
        return edits.left_alone(edit, f"it would have to move to {os.path.basename(aside)}, and cannot")
    if is_live and _ASKS_ITS_NAME.search(present):
        return edits.left_alone(edit, "it may depend on its own name, so it cannot be moved aside")
    return edit._replace(before=b"", after=block.add(scripts.hand_over(name)).encode(), set_aside_as=aside)


def removing(places: Places, name: str) -> list[FileEdit]:
    """Nothing for a script that holds nothing of ours."""
    edit = untouched(places, name, ShellBlock())
    if not places.are_ours or os.path.islink(edit.real) or "foreknow:" not in places.text(name):
        return []
    edit, aside = edits.removed(edit), os.path.join(places.hooks, scripts.aside_name(name))
    if edit.after != scripts.hand_over(name).encode():
        return [edit]
    return [edit._replace(after=b"", restored_from=aside) if os.path.lexists(aside) else edit._replace(after=None)]


def _is_editable(path: str) -> bool:
    try:
        return not files.decoded(files.read(path)).encoding.startswith(("utf_16", "utf_32"))
    except LeftAlone:
        return False
