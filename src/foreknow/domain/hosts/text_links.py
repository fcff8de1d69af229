"""Follows the links that git has checked out as text, so that set-up edits the same files on every machine."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cache

from foreknow.base import textfile
from foreknow.base.errors import NoRepository
from foreknow.base.git import links
from foreknow.base.git.repo import open_repo
from foreknow.domain.hosts import blocks
from foreknow.domain.hosts.reversible_edits import LeftAlone

_MOST_STEPS = 40


@cache
def in_project(root: str) -> Mapping[str, str]:
    """The target of each, by its full path. Git is asked once, since set-up looks at many paths and is soon over."""
    try:
        repo = open_repo(root)
    except NoRepository:
        return {}
    return {os.path.join(repo.root, *path.split("/")): target for path, target in links.as_text(repo).items()}


def resolved(root: str, path: str) -> str:
    """As `os.path.realpath`, through such links too."""
    if not (known := in_project(root)):
        return os.path.realpath(os.path.join(root, path))
    here, rest, steps = root, path.split("/"), 0
    while rest:
        here = os.path.realpath(os.path.join(here, rest.pop(0)))
        if here in known:
            if (steps := steps + 1) > _MOST_STEPS:
                raise LeftAlone("it is a link that leads in a circle")
            target = _target(here, known[here])
            here, rest = os.path.dirname(here), [*([target] if os.path.isabs(target) else target.split("/")), *rest]
    return here


def without_block(text: str) -> str:
    """A link's text without the block that release 0.1.0 added to it."""
    with suppress(LeftAlone):
        return blocks.taken_out(text).strip() if blocks.find(text) else text
    return text


def _target(link: str, recorded: str) -> str:
    target = on_disk = without_block(recorded)
    with suppress(OSError), open(link, "rb") as file:
        on_disk = without_block(textfile.decode_any(file.read(1 << 16)) or "").strip()
    if not target or target != on_disk or not target.isprintable():
        raise LeftAlone(
            f"git records {os.path.basename(link)} as a link, but it holds other text than the link's target"
        )
    return target
