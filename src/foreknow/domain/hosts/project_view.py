"""Read-only access to a project's files and the user's settings, for the methods of a host's description."""

import os
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.hosts.editing import files, jsonc
from foreknow.domain.hosts.editing.blocks import MarkdownBlock
from foreknow.domain.hosts.editing.entries import lookup
from foreknow.domain.hosts.editing.reversible_edits import LeftAlone


class ProjectView(NamedTuple):
    root: str

    def existing(self, paths: Iterable[str]) -> list[str]:
        """Those of the paths that are files."""
        return [path for path in paths if files.is_file(self.root, path)]

    def is_under(self, folder: str) -> bool:
        """Whether the project is in this folder, or is the folder itself."""
        return files.is_within(self.root, os.path.realpath(folder))

    def has_user_text(self, path: str) -> bool:
        """Whether a Markdown file holds anything besides our block."""
        with suppress(LeftAlone):
            return bool(MarkdownBlock("").remove(files.read_text(self.root, path)).strip())
        return True

    def json_value(self, path: str, key: str) -> Any:
        """The value at a dotted key of a JSON file, or None. Raises `LeftAlone` for invalid JSON."""
        return jsonc.value_at(files.read_text(self.root, path), key.split("."))

    def user_setting(self, full_path: str, key: str = "") -> Any:
        """The value at a dotted key of a TOML or JSON file outside the project; without a key, all of its settings.

        None if the key or the file is absent. Raises `LeftAlone` or `ValueError` for a file that cannot be parsed.
        """
        if not (text := files.decode(files.read(full_path)).text):
            return None
        settings = tomllib.loads(text) if full_path.endswith(".toml") else jsonc.value_at(text, ()) or {}
        return lookup(settings, key.split(".") if key else ())
