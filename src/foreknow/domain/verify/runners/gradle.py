"""`gradle test`, once for each outermost folder with Gradle's build files. Maven wins where a folder has both."""

from collections.abc import Sequence

from foreknow.base import paths
from foreknow.domain.verify.runner import Runner
from foreknow.domain.verify.runners import maven
from foreknow.domain.verify.suite import Suite, SuiteCommand
from foreknow.domain.verify.toolchains import jvm
from foreknow.domain.verify.toolchains.jvm import JvmSuite
from foreknow.domain.verify.tree import Tree, nearest, outermost, within

_GRADLE_FILES = ("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts")


class Gradle(JvmSuite):
    runner = "gradle test"
    why = "Gradle's build files, with no declared command"
    manifests = _GRADLE_FILES
    reports = "build/test-results/**/TEST-*.xml"
    cannot_start = (
        r"Could not (?:resolve|GET|install Gradle)|UnknownHostException|JAVA_HOME is (?:not set|set to an inv)"
    )

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        # Without `cleanTest`, a task that is up to date writes no report.
        arguments = ["--console=plain", "--continue", "cleanTest", "test"]
        modules = {nearest(test, self.modules) or "" for test in only}
        # A filter fails in each module where it matches nothing.
        module = modules.pop() if len(modules) == 1 else None
        if module is None or any(other != module and within(other, module) for other in self.modules):
            return self.launch("gradle", "gradlew", arguments, True)
        filters = [word for test in only for word in ("--tests", f"*{paths.stem(test)}")]
        return self.launch("gradle", "gradlew", ["-p", self.relative_path(module) or ".", *arguments, *filters], False)


def _find_suites(tree: Tree) -> list[Suite]:
    folders = outermost(tree.folders_with(*_GRADLE_FILES))
    taken = maven.project_folders(tree) if folders else []
    return [Gradle(tree, folder) for folder in folders if folder not in taken and jvm.has_sources(tree, folder)]


RUNNER = Runner(
    languages=Gradle.languages,
    commands=("gradle test", "gradle check", "gradle build"),
    find_suites=_find_suites,
    test_pattern=jvm.TEST_PATTERN,
    wrappers=("gradlew",),
    subcommand_anywhere=True,
)
