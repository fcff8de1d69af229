"""What the Ruby runners share: finding each package's test files, and starting a runner through Bundler."""

import copy
import re
from collections.abc import Sequence

from foreknow.base import paths, roles
from foreknow.domain.verify.recipe import RecipeCall
from foreknow.domain.verify.results import SuiteResults
from foreknow.domain.verify.suite import Suite, SuiteCommand
from foreknow.domain.verify.tree import Tree, nearest, upwards

MISSING_GEM = (
    r"Could not find (?:gem |.* in (?:locally installed gems|any of the sources))|Bundler::(?:GemNotFound|GitError)"
    r"|Run `bundle install`|Your Ruby version is |Could not find 'bundler'|bundler: command not found"
)

_TEST_NAME = re.compile(r"(?:^|/)(?:(?:test|spec|tc)_[^/]*|[^/]*_(?:test|spec))\.rb$")
_HELPER = re.compile(r"(?:^|/)(?:fixtures|support|dummy|vendor)/|(?:^|/)(?:test|spec)_helpers?\.rb$")
_OTHER_FRAMEWORK = re.compile(r"""require ['"](?:minitest|maxitest|test[/-]unit|rails/test_help)|Minitest::""")


class RubySuite(Suite):
    """The tests of one gem or application, in one framework."""

    languages = ("ruby",)
    cannot_start = MISSING_GEM
    commands: tuple[str, ...] = ()  # that run these tests in a declared command

    def __init__(self, tree: Tree, folder: str, tests: Sequence[str]) -> None:
        super().__init__(tree, folder)
        self.tests = tests
        self._bundle = next((up for up in upwards(folder) if tree.has(up, "Gemfile")), None)

    def collects(self, test: str) -> bool:
        return test in self.tests

    def is_run_by(self, call: RecipeCall) -> bool:
        return bool(call.runner and call.runner.name in self.commands) and super().is_run_by(call)

    def launch(self, words: Sequence[str], is_whole: bool, shown: Sequence[str]) -> SuiteCommand:
        """Returns the command that starts `words`, through Bundler if the project has a Gemfile."""
        bundler = ["bundle", "exec"] * (self._bundle is not None)
        # Spring's server would outlive the run, and answer for a copy with the original's code.
        return SuiteCommand([*bundler, *words], {"DISABLE_SPRING": "1"}, is_whole, " ".join([*bundler, *shown]))

    def fallback(self, output: str) -> Suite | None:
        """Without a lock file no version is pinned, and a Gemfile also lists gems for docs and releases."""
        if self._bundle is None or self.tree.has(self._bundle, "Gemfile.lock"):
            return super().fallback(output)
        plain = copy.copy(self)
        plain._bundle, plain.replaces = None, self
        plain.why += ", with the installed gems, since Bundler lacks some"
        return plain

    def missing_library(self, results: SuiteResults | None, output: str) -> str:
        missing = re.search(r"cannot load such file -- (\w[\w-]*)\S*", output)
        if not missing or self._bundle is not None or (results and results.passed):
            return ""
        is_own = any(missing[1] in path.removesuffix(".rb").split("/") for path in self.tree.files)
        declaring = (path for path in self.tree.files if path.endswith((".gemspec", "Gemfile")))
        return missing[0] if not is_own and any(missing[1] in self.tree.text(path) for path in declaring) else ""


def tests_by_package(tree: Tree, for_rspec: bool) -> dict[str, list[str]]:
    """Returns the folder of each gem or application that has tests for RSpec, or else for another framework."""
    manifests = (path for path in tree.files if path.endswith(".gemspec") or paths.basename(path) == "Gemfile")
    folders = [folder for folder in map(paths.folder, manifests) if not roles.in_test_folder(f"{folder}/")]
    packages: dict[str, list[str]] = {}
    for path in tree.files:
        if path.endswith(".rb") and _TEST_NAME.search(path):
            folder = nearest(path, folders) or ""
            inner = path[len(folder) :].lstrip("/")
            is_in_place = inner.startswith(("test/", "tests/", "spec/")) and not _HELPER.search(inner)
            if is_in_place and _is_rspec(tree, folder, inner) == for_rspec:
                packages.setdefault(folder, []).append(path)
    return packages


def _is_rspec(tree: Tree, folder: str, test: str) -> bool:
    """A file in `spec/` is RSpec's, unless it or its helper loads another framework: minitest has specs too."""
    if not (test.startswith("spec/") and test.endswith("_spec.rb")):
        return False
    if tree.has(folder, ".rspec"):
        return True
    helpers = ("spec/spec_helper.rb", "spec/helper.rb", "spec/minitest_helper.rb", "spec/test_helper.rb")
    texts = [tree.text(folder, name) for name in (test, *helpers)]
    return any("RSpec" in text for text in texts) or not any(map(_OTHER_FRAMEWORK.search, texts))
