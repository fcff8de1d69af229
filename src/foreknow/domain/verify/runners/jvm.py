"""Maven and Gradle, through the project's wrapper if it has one."""

import os
import re
import sys
from collections.abc import Sequence

from foreknow.base import paths
from foreknow.domain.verify import reports
from foreknow.domain.verify.results import Results
from foreknow.domain.verify.suite import Command, Suite
from foreknow.domain.verify.tree import Tree, nearest, outermost, within

_GRADLE_FILES = ("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts")


class _Jvm(Suite):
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
        return reports.junit(fresh, self._with_file)

    def _written(self) -> dict[str, int]:
        folders = (os.path.join(self.tree.root, module) for module in self.modules)
        return {path: when for folder in folders for path, when in reports.written(folder, [self.reports]).items()}

    def _with_file(self, owner: str, name: str, _: str) -> tuple[str, str]:
        inner = owner.partition("$")[0].replace(".", "/")
        found = [path for suffix in ("java", "kt") for path in self.tree.named(f"{paths.basename(inner)}.{suffix}")]
        found.sort(key=lambda path: f"/{inner}." not in path)
        return reports.dotted(owner, name, os.path.join(self.tree.root, found[0]) if found else "")


class Maven(_Jvm):
    runner = "mvn test"
    why = "pom.xml, with no declared command"
    manifests = ("pom.xml",)
    reports = "target/surefire-reports/TEST-*.xml"
    cannot_start = (
        r"could not be resolved|Could not (?:resolve|transfer)|Non-resolvable|JAVA_HOME .*not (?:defined|set)"
    )

    def command(self, scratch: str, only: Sequence[str]) -> Command:
        classes = ",".join(sorted(set(map(paths.stem, only))))
        chosen = [f"-Dtest={classes}", "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"] * bool(only)
        return self.launch("mvn", "mvnw", ["--batch-mode", "--fail-at-end", "test", *chosen], not only)


class Gradle(_Jvm):
    runner = "gradle test"
    why = "Gradle's build files, with no declared command"
    manifests = _GRADLE_FILES
    reports = "build/test-results/**/TEST-*.xml"
    cannot_start = (
        r"Could not (?:resolve|GET|install Gradle)|UnknownHostException|JAVA_HOME is (?:not set|set to an inv)"
    )

    def command(self, scratch: str, only: Sequence[str]) -> Command:
        # Without `cleanTest`, a task that is up to date writes no report.
        arguments = ["--console=plain", "--continue", "cleanTest", "test"]
        modules = {nearest(test, self.modules) or "" for test in only}
        # A filter fails in each module where it matches nothing.
        module = modules.pop() if len(modules) == 1 else None
        if module is None or any(other != module and within(other, module) for other in self.modules):
            return self.launch("gradle", "gradlew", arguments, True)
        filters = [word for test in only for word in ("--tests", f"*{paths.stem(test)}")]
        return self.launch("gradle", "gradlew", ["-p", self.inside(module) or ".", *arguments, *filters], False)


def find(tree: Tree) -> list[Suite]:
    maven = [folder for folder in tree.folders_with("pom.xml") if not _is_module(tree, folder)]
    # Below `src`, a pom.xml is an archetype's template or a plugin's test.
    maven = [folder for folder in maven if "src" not in folder.split("/") or nearest(folder, maven) is None]
    gradle = [folder for folder in outermost(tree.folders_with(*_GRADLE_FILES)) if folder not in maven]
    suites = [*(Maven(tree, folder) for folder in maven), *(Gradle(tree, folder) for folder in gradle)]
    # A library in another language may keep a build file only to package itself for Android.
    sources = [path for path in tree.files if path.endswith((".java", ".kt", ".groovy", ".scala"))]
    return [suite for suite in suites if any(within(path, suite.folder) for path in sources)]


def _is_module(tree: Tree, folder: str) -> bool:
    """Whether a pom.xml lists the folder as a module, so that building that one builds it."""
    name = re.escape(paths.basename(folder))
    listed = rf"<(?:module|subproject)>[^<]*\b{name}(?:/|/pom\.xml)?\s*</"
    return bool(folder) and any(re.search(listed, tree.text(pom)) for pom in tree.named("pom.xml"))
