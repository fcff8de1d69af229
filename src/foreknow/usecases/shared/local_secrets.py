"""Finds the secret values that a project keeps on this machine, to redact them from answers and records."""

import os
from collections import deque
from collections.abc import Iterator
from functools import cached_property

from foreknow.base import paths, textfile
from foreknow.base.errors import GitError
from foreknow.base.git.all_paths import AllPaths, list_all_paths
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded
from foreknow.base.redact import MARK, redact, redact_file
from foreknow.base.redact.files import holds_secrets, is_settings

_MOST_BYTES = 256_000  # to read of each file
_MOST_FOLDERS = 2000  # to walk, of those whose files git does not list; shallowest first
_MOST_SETTINGS = 200
_INSTALLED = """
    .git node_modules bower_components vendor site-packages __pycache__ .venv venv .tox .nox .mypy_cache .ruff_cache
    .pytest_cache target .gradle .next .nuxt .cache .yarn Pods .build
"""
_SKIPPED_FOLDERS = frozenset(_INSTALLED.split())
_SETTINGS_IN_CODE = ("config", "settings", "secret", "credential", "local", "env", "key")


class Redactor:
    """Redacts secrets from text, by pattern and by the project's own secret values, which it finds on first use."""

    def __init__(self, root: str, repo: Repo | None) -> None:
        self._root = root
        self._repo = repo
        self.notices: list[Degraded] = []  # one for each user input that was changed

    @cached_property
    def secret_values(self) -> tuple[str, ...]:
        return find_secret_values(self._root, self._repo)

    def __call__(self, text: str) -> str:
        return redact(text, self.secret_values) if text else text

    def redact_file(self, path: str, text: str) -> str:
        """Returns a file's text without secrets. Line numbers do not change."""
        return redact_file(path, text, self.secret_values) if text else text

    def redact_input(self, text: str, label: str) -> str:
        """Redacts user input, and adds a notice if that changed it. `label` names the input, as in "the goal"."""
        if (clean := self(text)) != text:
            self.notices.append(Degraded("redacted", f"what looks like a secret in {label} is replaced by {MARK}"))
        return clean


def find_secret_values(root: str, repo: Repo | None) -> tuple[str, ...]:
    """Returns the secret values in the project's secrets files, and in the settings files that git does not track.

    They are read again on each call, and must never be stored.
    """
    try:
        listed = list_all_paths(repo) if repo else AllPaths([], [], [""])
    except GitError:
        listed = AllPaths([], [], [""])
    untracked = [*listed.others, *_walk_files(root, listed.folders)]
    tracked = [path for path in listed.tracked if not path.startswith(paths.LEDGER)]  # it may have thousands
    chosen = [path for path in (*tracked, *untracked) if holds_secrets(path)]
    chosen += [path for path in untracked if _may_hold_secrets(path)][:_MOST_SETTINGS]
    if not chosen:
        return ()
    from foreknow.base.redact.harvest import secret_values

    return tuple(sorted({value for path in set(chosen) for value in secret_values(path, _read_start(root, path))}))


def _may_hold_secrets(path: str) -> bool:
    is_script = paths.suffix(path) in ("py", "js", "ts", "rb", "php", "sh", "exs")
    return is_settings(path) or (is_script and any(word in paths.stem(path).lower() for word in _SETTINGS_IN_CODE))


def _walk_files(root: str, folders: list[str]) -> Iterator[str]:
    """Yields the files under `folders`, breadth first, and skips installed packages and caches."""
    queue = deque(folder for folder in folders if paths.basename(folder) not in _SKIPPED_FOLDERS)
    for _ in range(_MOST_FOLDERS):
        if not queue:
            return
        folder = queue.popleft()
        try:
            with os.scandir(os.path.join(root, folder)) as listing:
                entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in listing}
        except OSError:
            continue
        if "pyvenv.cfg" in entries:
            continue
        for name, is_folder in sorted(entries.items()):
            if not is_folder:
                yield paths.join(folder, name)
            elif name not in _SKIPPED_FOLDERS:
                queue.append(paths.join(folder, name))


def _read_start(root: str, path: str) -> str:
    full_path = os.path.join(root, path)
    try:
        if not os.path.isfile(full_path):  # a password manager may serve `.env` as a pipe, which would block
            return ""
        with open(full_path, "rb") as file:
            return textfile.decode(file.read(_MOST_BYTES)) or ""
    except OSError:
        return ""
