"""Saves the screenshots of `uicheck`: in the cache, or where `--screenshot` says."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress

from foreknow.base import paths
from foreknow.base.errors import StoreError, UsageError
from foreknow.base.git import files
from foreknow.base.records import Degraded
from foreknow.base.store.outputs import OutputFile
from foreknow.base.store.state import write_atomically
from foreknow.domain.ui import screenshots
from foreknow.usecases.shared.project import Project


def check_destination(project: Project, wanted: str) -> None:
    """Raises unless a screenshot may be written at the `--screenshot` path."""
    if not wanted.lower().endswith(".png"):
        raise UsageError(f"--screenshot takes a name that ends in .png, not {wanted}")
    _output(project, wanted, "").check()


def save(
    project: Project, pictures: Mapping[str, bytes], name: str, wanted: str | None
) -> tuple[list[str], list[Degraded]]:
    """Writes the screenshots, given by file name suffix, to `wanted`, or else as `name` in the cache.

    Returns their paths, and warnings.
    """
    saved, notes = [], []
    for view, picture in pictures.items():
        try:
            if wanted:
                output = _output(project, wanted, view)
                output.check()
                notes += _back_up_unsigned(project, output.path)
                output.write(screenshots.sign(picture))
                saved.append(os.path.abspath(output.path))
            else:
                saved.append(_write_to_cache(project, f"{name}{view}.png", screenshots.sign(picture)))
        except (StoreError, UsageError) as error:
            notes.append(Degraded("error", f"the screenshot was not saved: {error}"))
    return saved, notes


def _output(project: Project, wanted: str, view: str) -> OutputFile:
    path = f"{wanted[:-4]}{view}.png"

    def is_ours(content: bytes) -> bool:
        if screenshots.is_signed(content):
            return True
        return screenshots.may_be_of_first_release(content, view == "-phone") and not _is_tracked(project, path)

    return OutputFile(path, "screenshot", ".png", is_ours, makes_folders=True)


def _is_tracked(project: Project, path: str) -> bool:
    inside = paths.relative(project.root, os.path.realpath(path), project.start)
    return bool(project.repo and inside and files.tracked(project.repo, [inside]))


def _back_up_unsigned(project: Project, path: str) -> list[Degraded]:
    """Copies an unsigned PNG before it is replaced: it looks like one of 0.1.0, but may be another program's."""
    if not os.path.isfile(path):
        return []
    with open(path, "rb") as file:
        content = file.read()
    if not content or screenshots.is_signed(content):
        return []
    copy = _write_to_cache(project, f"replaced-{hashlib.sha256(content).hexdigest()[:12]}.png", content)
    return [Degraded("replaced", f"{path} was taken for a screenshot of foreknow 0.1.0; a copy is at {copy}")]


def _write_to_cache(project: Project, name: str, content: bytes) -> str:
    folders = project.cache_folders
    *preferred, last = (os.path.join(folder, "screenshots", name) for folder in folders)
    for path in preferred:
        with suppress(StoreError):
            write_atomically(path, content)
            return path
    write_atomically(last, content)
    return last
