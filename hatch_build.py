"""A build hook that puts the checksum of the indexing code into the wheel, so that no command has to compute it."""

import runpy
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ChecksumHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = tempfile.TemporaryDirectory()
        if version == "editable":  # its code changes without another build
            return
        cache_version = runpy.run_path(str(Path(self.root, "src/foreknow/graph/cache_version.py")))
        stored = Path(self._folder.name, "checksum")
        stored.write_text(str(cache_version["source_checksum"]()))
        build_data["force_include"][str(stored)] = f"foreknow/{cache_version['BUILT_CHECKSUM']}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
