"""Finds what a run leaves out: packages that are not part of the project, and test files that no suite runs."""

import re
from collections.abc import Callable, Collection, Sequence

from foreknow.base import paths, roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.verify.declared.declared_suite import DeclaredSuite
from foreknow.domain.verify.declared.script_suite import ScriptSuite, UnreadablePackage
from foreknow.domain.verify.runners.table import RUNNERS, any_of
from foreknow.domain.verify.suite import Suite
from foreknow.domain.verify.toolchains import npm
from foreknow.domain.verify.tree import Tree, within
from foreknow.graph.files.file_types import language_of

# A package in such a folder is input for the project's tests, or someone else's.
_FOREIGN = frozenset(
    {"fixture", "fixtures", "__fixtures__", "testdata", "vendor", "third_party", "third-party", "node_modules"}
)
_EXAMPLES = frozenset(
    {"example", "examples", "sample", "samples", "demo", "demos", "playground", "fuzz"}
    | {"bench", "benchmark", "benchmarks"}
)
# Such a folder holds a part of the project as often as it holds a scaffold or a script that is run by hand.
_DOUBTFUL = frozenset({"template", "templates", "doc", "docs", "website", "scripts"})
# Tests there need a running application, so the usual test command never has them.
_BROWSER = frozenset({"e2e", "cypress", "playwright"})
_HOLDS_TESTS = re.compile(rf"(?m)^\s*(?:{any_of(runner.test_pattern for runner in RUNNERS)})")
_OTHER_SUFFIXES = tuple(suffix for runner in RUNNERS for suffix in runner.suffixes)
_TEST_SUFFIXES = tuple(suffix for runner in RUNNERS for suffix in runner.test_suffixes)
_MAX_READ = 500  # files


class LeftOut(NamedTuple):
    """A suite, a build or some test files that do not run, with the reason."""

    what: str
    why: str
    rules_out_pass: bool = False


def is_foreign(suite: Suite) -> bool:
    """Whether a suite is test data, a template or vendored code. Such a suite is neither run nor reported."""
    is_input = roles.in_test_folder(suite.folder) and not suite.may_be_in_test_folder
    return is_input or "{{" in suite.folder or _all_under(suite, _FOREIGN)


def why_set_aside(suite: Suite) -> str:
    """Returns why a suite's folder makes it an example or a side project, or an empty string if it does not."""
    if _all_under(suite, _EXAMPLES):
        return "an example or a benchmark"
    if not _all_under(suite, _EXAMPLES | _DOUBTFUL, hidden_too=True):
        return ""
    if isinstance(suite, ScriptSuite) and not suite.is_build:
        return "" if npm.is_installed(suite.tree, suite.folder) else "a side package that is not installed"
    is_package = _all_under_folders([suite.folder], _DOUBTFUL, True) and not isinstance(suite, UnreadablePackage)
    names_runner = not isinstance(suite, DeclaredSuite) or suite.runners
    return "" if is_package and names_runner and not suite.is_build else "a script, a template or a part of the docs"


def workspace_members(tree: Tree) -> set[str]:
    """Returns the folders that the project's workspaces declare as their packages."""
    roots = tree.folders_with("package.json", "pnpm-workspace.yaml")
    members = {member for root in roots for member in npm.members(tree, root)}
    return members.union(*(runner.workspace_members(tree) for runner in RUNNERS))


def unrun_tests(
    tree: Tree, running: Sequence[Suite], changed: Collection[str], is_accounted_for: Callable[[str], bool]
) -> list[LeftOut]:
    """Returns the test files that no suite runs, grouped by reason.

    They rule out a pass, except for unchanged ones that the project's own test command skips, and browser tests.
    """
    running = [suite for suite in running if not suite.is_build]
    declared_folders = [
        suite.folder
        for suite in running
        if isinstance(suite.parent or suite, DeclaredSuite) and not isinstance(suite, ScriptSuite)
    ]
    by_reason: dict[tuple[str, bool], list[str]] = {}
    for path in tree.files:
        is_source = language_of(path) or path.endswith(_OTHER_SUFFIXES)
        is_test = (is_source and roles.has_test_name(path)) or path.endswith(_TEST_SUFFIXES)
        if not is_test or is_accounted_for(path):
            continue
        if path in changed and not _all_under_folders([paths.folder(path)], _FOREIGN):
            is_run = any(suite.collects(path) for suite in running)
            key = ("changed, and no suite runs it; name its command in verify.suites", True)
        else:
            is_aside = _all_under_folders([paths.folder(path)], _FOREIGN | _EXAMPLES | _DOUBTFUL, True)
            is_run = is_aside or any(suite.covers(path) for suite in running)
            is_decided = any(within(path, folder) for folder in declared_folders) or not _BROWSER.isdisjoint(
                path.split("/")
            )
            unknown = "no runner was found; name one in verify.suites, or the folder in verify.exclude"
            key = ("the project's test command does not run it", False) if is_decided else (unknown, True)
        if not is_run and len(by_reason.get(key, ())) < _MAX_READ and _HOLDS_TESTS.search(tree.text(path)):
            by_reason.setdefault(key, []).append(path)
    return [
        LeftOut(files[0] + f" and {len(files) - 1} more" * bool(files[1:]), *key) for key, files in by_reason.items()
    ]


def _all_under(suite: Suite, names: Collection[str], hidden_too: bool = False) -> bool:
    """Whether all of a suite's tests, or else its folder, lie under a folder with one of these names."""
    return _all_under_folders({paths.folder(test) for test in suite.tests} or [suite.folder], names, hidden_too)


def _all_under_folders(folders: Collection[str], names: Collection[str], hidden_too: bool = False) -> bool:
    return all(
        any(part in names or (hidden_too and part.startswith(".")) for part in folder.lower().split("/"))
        for folder in folders
    )
