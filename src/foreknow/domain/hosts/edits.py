"""What set-up would do to each file, worked out before any is written."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from foreknow.domain.hosts import files, text_links
from foreknow.domain.hosts.reversible_edits import LeftAlone, Target

CREATED, UPDATED, REMOVED, UNCHANGED, MANUAL = "created", "updated", "removed", "unchanged", "manual"


class FileEdit(NamedTuple):
    path: str  # as it is shown
    real: str
    targets: Sequence[Target]
    before: bytes | None = None  # None for no file
    after: bytes | None = None
    problem: str = ""  # why the file is left alone
    by_hand: str = ""
    is_script: bool = False
    set_aside_as: str = ""  # where the file that is there moves first
    restored_from: str = ""  # the file that moves here, in place of writing

    @property
    def action(self) -> str:
        if self.problem:
            return MANUAL
        if self.before == self.after:
            return UNCHANGED
        return CREATED if self.before is None else REMOVED if self.after is None else UPDATED

    @property
    def writes(self) -> bool:
        return self.action not in (MANUAL, UNCHANGED)


def adding(root: str, targets: Iterable[Target]) -> list[FileEdit]:
    return _each_file(root, targets, added)


def removing(root: str, targets: Iterable[Target]) -> list[FileEdit]:
    """Only the files that hold something of ours."""
    planned = _each_file(root, targets, removed)
    return [edit for edit in planned if edit.writes or (edit.problem and _names_us(edit.before))]


def repairing_links(root: str) -> list[FileEdit]:
    """Takes our block out of each link that is checked out as text, where release 0.1.0 took it for a file."""
    planned = []
    for real in text_links.in_project(root):
        with suppress(LeftAlone):
            text = files.decoded(before := files.read(real)).text
            if (target := text_links.without_block(text)) != text and target.isprintable():
                path = os.path.relpath(real, root).replace(os.sep, "/")
                planned.append(FileEdit(path, real, [], before, os.fsencode(target)))
    return planned


def added(edit: FileEdit) -> FileEdit:
    try:
        edit = edit._replace(before=files.read(edit.real))
        saved = files.decoded(edit.before)
        text = saved.text
        for target in edit.targets:
            text = target.piece.add(text)
        return _writable(edit._replace(after=edit.before if text == saved.text else files.encoded(saved, text)))
    except LeftAlone as error:
        return left_alone(edit, str(error))


def removed(edit: FileEdit) -> FileEdit:
    try:
        edit = edit._replace(before=files.read(edit.real))
        return _writable(edit._replace(after=stripped(edit.before, edit.targets)))
    except LeftAlone as error:
        return left_alone(edit, str(error))


def stripped(data: bytes | None, targets: Sequence[Target]) -> bytes | None:
    """A file without these pieces; None if they were all that it held."""
    saved = files.decoded(data)
    text = saved.text
    for target in reversed(targets):
        text = target.piece.remove(text)
    return data if text == saved.text else files.encoded(saved, text) if text else None


def left_alone(edit: FileEdit, why: str) -> FileEdit:
    by_hand = dict.fromkeys(target.piece.by_hand().rstrip() for target in edit.targets)
    return edit._replace(problem=why, after=edit.before, by_hand="\n".join(by_hand))


def carry_out(edit: FileEdit) -> FileEdit:
    """The edit as it turned out."""
    try:
        if not _is_as_planned(edit):
            return left_alone(edit, "something else changed it meanwhile")
        if edit.restored_from:
            os.replace(edit.restored_from, edit.real)
        elif edit.after is None:
            os.unlink(edit.real)
        elif edit.set_aside_as:
            _write_in_place_of(edit, edit.after)
        else:
            files.write(edit.real, edit.after, edit.is_script)
    except OSError as error:
        return left_alone(edit, f"it cannot be written: {error.strerror}")
    return edit


def _is_as_planned(edit: FileEdit) -> bool:
    if edit.set_aside_as:
        return not os.path.lexists(edit.set_aside_as)
    try:
        return files.read(edit.real) in (edit.before, edit.after)
    except LeftAlone:
        return False


def _write_in_place_of(edit: FileEdit, data: bytes) -> None:
    os.rename(edit.real, edit.set_aside_as)
    try:
        files.write(edit.real, data, edit.is_script)
    except BaseException:
        os.replace(edit.set_aside_as, edit.real)
        raise


def _each_file(root: str, targets: Iterable[Target], plan: Callable[[FileEdit], FileEdit]) -> list[FileEdit]:
    """Two paths that lead to one file make one edit."""
    by_file: dict[str, list[Target]] = {}
    for target in targets:
        if target not in (group := by_file.setdefault(files.identity(root, target.path), [])):
            group.append(target)
    planned = []
    for real, group in by_file.items():
        edit = FileEdit(group[0].path, real, group)
        try:
            files.located(root, edit.path)
            planned.append(plan(edit))
        except LeftAlone as error:
            planned.append(left_alone(edit, str(error)))
    return planned


def _writable(edit: FileEdit) -> FileEdit:
    if edit.writes and edit.before is not None and not os.access(edit.real, os.W_OK):
        raise LeftAlone("it is read-only")
    return edit


def _names_us(data: bytes | None) -> bool:
    return b"foreknow" in (data or b"").replace(b"\0", b"")
