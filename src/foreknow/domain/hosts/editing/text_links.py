"""Resolves symbolic links that git has checked out as text files, so set-up edits the same files on every machine."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cache

from foreknow.base import textfile
from foreknow.base.errors import NoRepository
from foreknow.base.git import symlinks
from foreknow.base.git.repo import open_repo
from foreknow.domain.hosts.editing import blocks
from foreknow.domain.hosts.editing.reversible_edits import LeftAlone

_MAX_HOPS = 40


@cache
def in_project(root: str) -> Mapping[str, str]:
    """The target of each such link, by its full path. It is cached, since set-up is short and looks at many paths."""
    try:
        repo = open_repo(root)
    except NoRepository:
        return {}
    return {
        os.path.join(repo.root, *path.split("/")): target for path, target in symlinks.checked_out_as_text(repo).items()
    }


def resolve(root: str, path: str) -> str:
    """Like `os.path.realpath`, but it also follows links that are checked out as text."""
    if not (targets := in_project(root)):
        return os.path.realpath(os.path.join(root, path))
    current, rest, hops = root, path.split("/"), 0
    while rest:
        current = os.path.realpath(os.path.join(current, rest.pop(0)))
        if current in targets:
            if (hops := hops + 1) > _MAX_HOPS:
                raise LeftAlone("it is a link that leads in a circle")
            target = _target(current, targets[current])
            current, rest = (
                os.path.dirname(current),
                [*([target] if os.path.isabs(target) else target.split("/")), *rest],
            )
    return current


def without_block(text: str) -> str:
    """A link's text without the block that release 0.1.0 added to it."""
    with suppress(LeftAlone):
        return blocks.remove(text).strip() if blocks.find(text) else text
    return text


def _target(link: str, recorded: str) -> str:
    """The link's target. Raises `LeftAlone` if the text on disk is not what git has recorded."""
    target = on_disk = without_block(recorded)
    with suppress(OSError), open(link, "rb") as file:
        on_disk = without_block(textfile.decode_any(file.read(1 << 16)) or "").strip()
    if not target or target != on_disk or not target.isprintable():
        raise LeftAlone(
            f"git records {os.path.basename(link)} as a link, but it holds other text than the link's target"
        )
    return target
