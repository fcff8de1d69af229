"""`gradle test`, once for each outermost folder with Gradle's build files. Maven wins where a folder has both."""

import os
import re
from collections.abc import Sequence

from foreknow.base import paths
from foreknow.domain.verify.runner import Runner
from foreknow.domain.verify.runners import maven
from foreknow.domain.verify.suite import Suite, SuiteCommand
from foreknow.domain.verify.toolchains import jvm
from foreknow.domain.verify.toolchains.jvm import JvmSuite
from foreknow.domain.verify.tree import Tree, outermost

_GRADLE_FILES = ("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts")
# `--tests` fails in each module where it matches nothing, and Android's `test` does not take it: that task only groups
# one for each variant. A script reaches all of them, whatever the project's flavours are called.
_INIT_SCRIPT = os.path.join(os.path.dirname(__file__), "gradle_tests.gradle")
_ON_A_DEVICE = re.compile(r"(?:^|/)src/android(?:Instrumented|Device)?Test\w*/")


class Gradle(JvmSuite):
    runner = "gradle test"
    why = "Gradle's build files, with no declared command"
    manifests = _GRADLE_FILES
    reports = "build/test-results/**/TEST-*.xml"
    cannot_start = (
        r"Could not (?:resolve|GET|install Gradle)|UnknownHostException|JAVA_HOME is (?:not set|set to an inv)"
        r"|SDK location not found|licen[cs]es have not been accepted|Plugin \[id: .* was not found"
    )

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        classes = sorted(set(map(paths.stem, only)))
        command = self.launch("gradle", "gradlew", ["--console=plain", "--continue", "test"], not only)
        return command._replace(
            argv=[*command.argv, "--init-script", _INIT_SCRIPT],
            env={"FORGE_TEST_CLASSES": ",".join(classes)},
            shown=command.shown + f" (only {', '.join(classes)})" * bool(only),
        )

    def collects(self, test: str) -> bool:
        return self.covers(test) and not _ON_A_DEVICE.search(test)

    def unchanged_report_folders(self, output: str) -> set[str]:
        """A declared command skips a test task whose inputs have not changed, and leaves its reports."""
        tasks = re.findall(r"(?m)^> Task ((?::[\w.-]+)*):(\w+) UP-TO-DATE$", output)
        return {
            os.path.normpath(os.path.join(self.directory, *module.split(":"), "build", "test-results", task))
            for module, task in tasks
        }


def _find_suites(tree: Tree) -> list[Suite]:
    folders = outermost(tree.folders_with(*_GRADLE_FILES))
    taken = maven.project_folders(tree) if folders else []
    return [Gradle(tree, folder) for folder in folders if folder not in taken and jvm.has_sources(tree, folder)]


RUNNER = Runner(
    languages=Gradle.languages,
    commands=("gradle test", "gradle check", "gradle build", "gradle testDebugUnitTest"),
    find_suites=_find_suites,
    test_pattern=jvm.TEST_PATTERN,
    wrappers=("gradlew",),
    subcommand_anywhere=True,
)
