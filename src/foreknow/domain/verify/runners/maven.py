"""`mvn test`, once for each pom.xml that no other lists as a module."""

import re
from collections.abc import Sequence

from foreknow.base import paths
from foreknow.domain.verify.formats.totals import NUMBER
from foreknow.domain.verify.runner import Runner
from foreknow.domain.verify.suite import Suite, SuiteCommand
from foreknow.domain.verify.toolchains import jvm
from foreknow.domain.verify.toolchains.jvm import JvmSuite
from foreknow.domain.verify.tree import Tree, nearest


class Maven(JvmSuite):
    runner = "mvn test"
    why = "pom.xml, with no declared command"
    manifests = ("pom.xml",)
    reports = "target/surefire-reports/TEST-*.xml"
    cannot_start = (
        r"could not be resolved|Could not (?:resolve|transfer)|Non-resolvable|JAVA_HOME .*not (?:defined|set)"
    )

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        classes = ",".join(sorted(set(map(paths.stem, only))))
        chosen = [f"-Dtest={classes}", "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"] * bool(only)
        return self.launch("mvn", "mvnw", ["--batch-mode", "--fail-at-end", "test", *chosen], not only)


def project_folders(tree: Tree) -> list[str]:
    """Returns the folders of the top-level Maven projects."""
    folders = [folder for folder in tree.folders_with("pom.xml") if not _is_module(tree, folder)]
    # Below `src`, a pom.xml is an archetype's template or a plugin's test.
    return [folder for folder in folders if "src" not in folder.split("/") or nearest(folder, folders) is None]


def _is_module(tree: Tree, folder: str) -> bool:
    """Whether a pom.xml lists the folder as a module, so that building that one builds it."""
    name = re.escape(paths.basename(folder))
    listed = rf"<(?:module|subproject)>[^<]*\b{name}(?:/|/pom\.xml)?\s*</"
    return bool(folder) and any(re.search(listed, tree.text(pom)) for pom in tree.named("pom.xml"))


def _find_suites(tree: Tree) -> list[Suite]:
    return [Maven(tree, folder) for folder in project_folders(tree) if jvm.has_sources(tree, folder)]


RUNNER = Runner(
    languages=Maven.languages,
    commands=("mvn test", "mvn verify", "mvn package", "mvn install"),
    find_suites=_find_suites,
    test_pattern=jvm.TEST_PATTERN,
    totals=(rf"^(?:\[\w+\] )?Tests run: (?P<ran>{NUMBER}), Failures: \d+, Errors: \d+, Skipped: \d+$",),
    wrappers=("mvnw",),
    subcommand_anywhere=True,
)
