"""Plans what set-up will do to each file, and applies the plan. Planning writes nothing."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.hosts.editing import files, text_links
from foreknow.domain.hosts.editing.reversible_edits import EditTarget, LeftAlone

CREATED, UPDATED, REMOVED, UNCHANGED, MANUAL = "created", "updated", "removed", "unchanged", "manual"


class FileEdit(NamedTuple):
    """The planned change of one file. With a `problem`, the file is left alone and the user is told what to do."""

    path: str  # as it is shown
    real: str  # the full path, with links resolved
    targets: Sequence[EditTarget]
    before: bytes | None = None  # None for no file
    after: bytes | None = None
    problem: str = ""  # why the file is left alone
    by_hand: str = ""  # what the user should then add
    is_script: bool = False
    set_aside_as: str = ""  # where the existing file is moved first
    restored_from: str = ""  # a file to move here, in place of writing `after`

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


def plan_additions(root: str, targets: Iterable[EditTarget]) -> list[FileEdit]:
    """One edit for each file of the targets, including those that need no change."""
    return _plan_each_file(root, targets, plan_addition)


def plan_removals(root: str, targets: Iterable[EditTarget]) -> list[FileEdit]:
    """One edit for each file of the targets that holds something of ours."""
    planned = _plan_each_file(root, targets, plan_removal)
    return [edit for edit in planned if edit.writes or (edit.problem and _mentions_foreknow(edit.before))]


def plan_link_repairs(root: str) -> list[FileEdit]:
    """Edits that remove our block from symbolic links checked out as text, which release 0.1.0 took for files."""
    planned = []
    for real in text_links.in_project(root):
        with suppress(LeftAlone):
            text = files.decode(before := files.read(real)).text
            if (target := text_links.without_block(text)) != text and target.isprintable():
                path = os.path.relpath(real, root).replace(os.sep, "/")
                planned.append(FileEdit(path, real, [], before, os.fsencode(target)))
    return planned


def plan_addition(edit: FileEdit) -> FileEdit:
    """The edit with `before` read from disk, and `after` holding all of its targets."""
    try:
        edit = edit._replace(before=files.read(edit.real))
        saved = files.decode(edit.before)
        text = saved.text
        for target in edit.targets:
            text = target.editor.add(text)
        return _require_writable(edit._replace(after=edit.before if text == saved.text else files.encode(saved, text)))
    except LeftAlone as error:
        return left_alone(edit, str(error))


def plan_removal(edit: FileEdit) -> FileEdit:
    """The edit with `before` read from disk, and `after` holding none of its targets."""
    try:
        edit = edit._replace(before=files.read(edit.real))
        return _require_writable(edit._replace(after=without_targets(edit.before, edit.targets)))
    except LeftAlone as error:
        return left_alone(edit, str(error))


def without_targets(data: bytes | None, targets: Sequence[EditTarget]) -> bytes | None:
    """A file's bytes without these parts of ours; None if they were all that it held."""
    saved = files.decode(data)
    text = saved.text
    for target in reversed(targets):
        text = target.editor.remove(text)
    return data if text == saved.text else files.encode(saved, text) if text else None


def left_alone(edit: FileEdit, reason: str) -> FileEdit:
    """The edit turned into a refusal, with its reason and the text to add by hand."""
    by_hand = dict.fromkeys(target.editor.by_hand().rstrip() for target in edit.targets)
    return edit._replace(problem=reason, after=edit.before, by_hand="\n".join(by_hand))


def apply(edit: FileEdit) -> FileEdit:
    """Writes the edit and returns it. It comes back refused if the file has changed meanwhile or is unwritable."""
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


def _plan_each_file(root: str, targets: Iterable[EditTarget], plan: Callable[[FileEdit], FileEdit]) -> list[FileEdit]:
    """Groups the targets by file and plans each. Two paths that lead to one file make one edit."""
    by_file: dict[str, list[EditTarget]] = {}
    for target in targets:
        if target not in (group := by_file.setdefault(files.canonical_path(root, target.path), [])):
            group.append(target)
    planned = []
    for real, group in by_file.items():
        edit = FileEdit(group[0].path, real, group)
        try:
            files.resolve(root, edit.path)
            planned.append(plan(edit))
        except LeftAlone as error:
            planned.append(left_alone(edit, str(error)))
    return planned


def _require_writable(edit: FileEdit) -> FileEdit:
    if edit.writes and edit.before is not None and not os.access(edit.real, os.W_OK):
        raise LeftAlone("it is read-only")
    return edit


def _mentions_foreknow(data: bytes | None) -> bool:
    return b"foreknow" in (data or b"").replace(b"\0", b"")
