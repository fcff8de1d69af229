"""What Maven and Gradle share: starting the project's wrapper, and reading the JUnit reports of its modules."""

import os
import sys
from collections.abc import Sequence

from foreknow.base import paths
from foreknow.domain.verify.formats import junit
from foreknow.domain.verify.results import SuiteResults
from foreknow.domain.verify.suite import Suite, SuiteCommand
from foreknow.domain.verify.tree import Tree, within

TEST_PATTERN = r"@Test\b"


class JvmSuite(Suite):
    """A Maven or Gradle project, with all of its modules."""

    languages = ("java", "kotlin")
    manifests: tuple[str, ...] = ()
    reports = ""  # a glob, from a module's folder

    def __init__(self, tree: Tree, folder: str) -> None:
        super().__init__(tree, folder)
        self.modules = [module for module in tree.folders_with(*self.manifests) if within(f"{module}/", folder)]
        self._before: dict[str, int] = {}

    def launch(self, program: str, wrapper: str, arguments: Sequence[str], is_whole: bool) -> SuiteCommand:
        """Returns the command that starts the project's wrapper script, or `program` if it has none."""
        self.snapshot_reports()
        wrapper += "" if sys.platform != "win32" else ".cmd" if program == "mvn" else ".bat"
        path = os.path.join(self.directory, wrapper)
        start = [program] if not os.path.isfile(path) else [path] if os.access(path, os.X_OK) else ["sh", path]
        return SuiteCommand([*start, *arguments], {}, is_whole, " ".join([paths.basename(start[-1]), *arguments]))

    def read_results(self, scratch: str, output: str) -> SuiteResults | None:
        return self.fresh_reports(output) or (SuiteResults() if "BUILD SUCCESS" in output else None)

    def snapshot_reports(self) -> None:
        self._before = self._report_times()

    def fresh_reports(self, output: str) -> SuiteResults | None:
        standing = self.unchanged_report_folders(output)
        fresh = [
            path
            for path, when in self._report_times().items()
            if self._before.get(path) != when or os.path.normpath(os.path.dirname(path)) in standing
        ]
        return junit.read_reports(fresh, self._name_and_file)

    def unchanged_report_folders(self, output: str) -> set[str]:
        """Returns the folders whose older reports still hold, by the build tool's own word."""
        return set()

    def _report_times(self) -> dict[str, int]:
        folders = (os.path.join(self.tree.root, module) for module in self.modules)
        return {path: when for folder in folders for path, when in junit.modified_times(folder, [self.reports]).items()}

    def _name_and_file(self, owner: str, name: str, _: str) -> tuple[str, str]:
        inner = owner.partition("$")[0].replace(".", "/")
        files = [path for suffix in ("java", "kt") for path in self.tree.named(f"{paths.basename(inner)}.{suffix}")]
        files.sort(key=lambda path: f"/{inner}." not in path)
        return junit.dotted_name(owner, name, os.path.join(self.tree.root, files[0]) if files else "")


def has_sources(tree: Tree, folder: str) -> bool:
    """Whether a folder has JVM code. A library in another language may have a build file only to target Android."""
    return any(path.endswith((".java", ".kt", ".groovy", ".scala")) and within(path, folder) for path in tree.files)
