"""Lists a project's files where there is no git to ask."""

import os
from collections.abc import Iterator

from foreknow.base import textfile
from foreknow.base.git.tool_output import holds_output
from foreknow.graph.files.patterns import Ignored

_SHOWN = (".github", ".gitlab", ".circleci")


def walk(root: str, never: frozenset[str] = frozenset()) -> Iterator[str]:
    """`root` ends with a separator. Links, hidden folders, tool output and folders named in `never` are left out."""
    waiting = [("", Ignored())]
    while waiting:
        prefix, ignored = waiting.pop()
        try:
            with os.scandir(root + prefix) as entries:
                is_folder = {entry.name: entry.is_dir(follow_symlinks=False) for entry in entries}
        except OSError:
            continue
        if prefix and (".git" in is_folder or holds_output(root + prefix[:-1])):
            continue
        if ".gitignore" in is_folder:
            ignored = Ignored(ignored, prefix[:-1], _text(f"{root}{prefix}.gitignore"))
        for name in sorted(is_folder):
            if name == ".git" or ignored(prefix + name, is_folder[name]):
                continue
            if not is_folder[name]:
                yield prefix + name
            elif name not in never and (name in _SHOWN or not name.startswith(".")):
                waiting.append((f"{prefix}{name}/", ignored))


def _text(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return textfile.decode(file.read()) or ""
    except OSError:
        return ""
