"""Lists a project's files when it is not a git repository."""

import os
from collections.abc import Iterator

from foreknow.base import textfile
from foreknow.base.git.tool_output import holds_output
from foreknow.graph.files.patterns import IgnoreRules

_HIDDEN_BUT_LISTED = (".github", ".gitlab", ".circleci")


def walk(root: str, skipped_folders: frozenset[str] = frozenset()) -> Iterator[str]:
    """Yields the paths under `root`, which must end with a separator.

    It follows no link, and skips ignored files, hidden folders, tool output and folders named in `skipped_folders`.
    """
    stack = [("", IgnoreRules())]
    while stack:
        prefix, ignored = stack.pop()
        try:
            with os.scandir(root + prefix) as entries:
                is_folder = {entry.name: entry.is_dir(follow_symlinks=False) for entry in entries}
        except OSError:
            continue
        if prefix and (".git" in is_folder or holds_output(root + prefix[:-1])):
            continue
        if ".gitignore" in is_folder:
            ignored = IgnoreRules(ignored, prefix[:-1], _read_ignore_file(f"{root}{prefix}.gitignore"))
        for name in sorted(is_folder):
            if name == ".git" or ignored(prefix + name, is_folder[name]):
                continue
            if not is_folder[name]:
                yield prefix + name
            elif name not in skipped_folders and (name in _HIDDEN_BUT_LISTED or not name.startswith(".")):
                stack.append((f"{prefix}{name}/", ignored))


def _read_ignore_file(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return textfile.decode(file.read()) or ""
    except OSError:
        return ""
