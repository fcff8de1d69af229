"""What Maven and Gradle share: starting the project's wrapper, and reading the JUnit reports of its modules."""

import os
import sys
from collections.abc import Sequence

from foreknow.base import paths
from foreknow.domain.verify.formats import junit
from foreknow.domain.verify.results import Results
from foreknow.domain.verify.suite import Command, Suite
from foreknow.domain.verify.tree import Tree, within

TEST_PATTERN = r"@Test\b"


class JvmSuite(Suite):
    languages = ("java", "kotlin")
    manifests: tuple[str, ...] = ()
    reports = ""  # a pattern, from a module's folder

    def __init__(self, tree: Tree, folder: str) -> None:
        super().__init__(tree, folder)
        self.modules = [one for one in tree.folders_with(*self.manifests) if within(f"{one}/", folder)]
        self._before: dict[str, int] = {}

    def launch(self, program: str, wrapper: str, arguments: Sequence[str], is_whole: bool) -> Command:
        self.note_reports()
        wrapper += "" if sys.platform != "win32" else ".cmd" if program == "mvn" else ".bat"
        path = os.path.join(self.place, wrapper)
        start = [program] if not os.path.isfile(path) else [path] if os.access(path, os.X_OK) else ["sh", path]
        return Command([*start, *arguments], {}, is_whole, " ".join([paths.basename(start[-1]), *arguments]))

    def read(self, scratch: str, output: str) -> Results | None:
        return self.fresh_reports() or (Results() if "BUILD SUCCESS" in output else None)

    def note_reports(self) -> None:
        self._before = self._written()

    def fresh_reports(self) -> Results | None:
        fresh = [path for path, when in self._written().items() if self._before.get(path) != when]
        return junit.read_reports(fresh, self._with_file)

    def _written(self) -> dict[str, int]:
        folders = (os.path.join(self.tree.root, module) for module in self.modules)
        return {path: when for folder in folders for path, when in junit.modified_times(folder, [self.reports]).items()}

    def _with_file(self, owner: str, name: str, _: str) -> tuple[str, str]:
        inner = owner.partition("$")[0].replace(".", "/")
        found = [path for suffix in ("java", "kt") for path in self.tree.named(f"{paths.basename(inner)}.{suffix}")]
        found.sort(key=lambda path: f"/{inner}." not in path)
        return junit.dotted_name(owner, name, os.path.join(self.tree.root, found[0]) if found else "")


def has_sources(tree: Tree, folder: str) -> bool:
    """Whether a folder has JVM code. A library in another language may have a build file only to target Android."""
    return any(path.endswith((".java", ".kt", ".groovy", ".scala")) and within(path, folder) for path in tree.files)
