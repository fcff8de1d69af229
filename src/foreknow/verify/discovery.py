"""Which suites a project has, and which of them a test belongs to."""

from collections import Counter
from collections.abc import Sequence

from foreknow import globs, paths
from foreknow.graph.languages import language_of
from foreknow.verify.runners import cargo, commands, dotnet, go, jvm, node, python
from foreknow.verify.settings import Configured, Settings
from foreknow.verify.suite import Suite, Tree, within

# A package in such a folder illustrates the project, or is input for its tests. It is not the project.
_ASIDE = frozenset(
    {"example", "examples", "sample", "samples", "demo", "demos", "template", "templates", "playground", "fuzz"}
    | {"doc", "docs", "website", "bench", "benchmark", "benchmarks", "fixture", "fixtures", "__fixtures__", "testdata"}
    | {"vendor", "third_party", "third-party", "node_modules", "scripts"}
)


def suites(tree: Tree, settings: Settings) -> list[Suite]:
    """Builds come first."""
    found = [commands.Given(tree, one) for one in settings.suites] or _found(tree, settings.exclude)
    tests = [suite for suite in found if not suite.is_build]
    if isinstance(settings.build, bool):
        return [suite for suite in found if suite.is_build and settings.build] + tests
    return [commands.Given(tree, Configured(settings.build), is_build=True), *tests]


def assign(found: Sequence[Suite], tests: Sequence[str]) -> dict[Suite, list[str]]:
    """Each test goes to the deepest suite that collects it. The suite of the first test comes first."""
    assigned: dict[Suite, list[str]] = {}
    for test in tests:
        if owners := [suite for suite in found if suite.collects(test)]:
            assigned.setdefault(max(owners, key=lambda suite: (len(suite.folder), bool(suite.languages))), []).append(
                test
            )
    return assigned


def _found(tree: Tree, exclude: Sequence[str]) -> list[Suite]:
    is_excluded = globs.matcher(exclude)
    every = [suite for module in (python, node, go, cargo, jvm, dotnet, commands) for suite in module.find(tree)]
    every = [suite for suite in every if not (suite.folder and is_excluded(f"{suite.folder}/"))]
    every = [suite for suite in every if not (suite.tests and all(map(is_excluded, suite.tests)))]
    own = [suite for suite in every if not _is_aside(suite)]
    if all(suite.is_build for suite in own):  # the project may be a collection of examples
        own = [suite for suite in every if not paths.in_test_folder(suite.folder) and "vendor" not in suite.folder]
    known = [suite for suite in own if suite.languages and not suite.is_build]
    return [suite for suite in own if suite.languages or _adds_to(suite, known)]


def _is_aside(suite: Suite) -> bool:
    # In .NET, a project below a test folder is the tests. Elsewhere it is their input.
    is_input = paths.in_test_folder(suite.folder) and not isinstance(suite, dotnet.Dotnet)
    return is_input or all(map(_lies_aside, {paths.folder(test) for test in suite.tests} or [suite.folder]))


def _lies_aside(folder: str) -> bool:
    return any(part in _ASIDE or part.startswith(".") for part in folder.lower().split("/"))


def _adds_to(make: Suite, known: Sequence[Suite]) -> bool:
    """`make test` mostly starts a runner that is already known. It is needed where most of the code has none."""
    sources = [path for path in make.tree.files if language_of(path) and within(path, make.folder)]
    covered = Counter(any(suite.covers(path) for suite in known) for path in sources)
    return covered[False] >= covered[True]
