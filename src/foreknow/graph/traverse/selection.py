"""Picks the test files among those that a walk reached, and ranks them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from math import log

from foreknow.base import paths, roles
from foreknow.graph.files.file_types import language_of
from foreknow.graph.traverse.cached_graph import CachedGraph
from foreknow.graph.traverse.reach import ReachedFile, Target, best_first

_SUPPORT_FOLDERS = frozenset({"fixtures", "__fixtures__", "__mocks__", "testdata", "support", "helpers", "resources"})
_COLLECTED_BY_NAME = ("python", "go")  # their runners collect a file only by its name
_STOP_WORDS = frozenset({"test", "tests", "spec", "get", "set", "is", "to", "init", "index", "mod", "the", "of"})

# A test file's score is its best chain's confidence. These weights raise it for the number of its tests that are
# reached, for a name like that of the target's file, and for a name like the target's own.
_BREADTH, _LIKE_FILE, _LIKE_NAME = 0.2, 0.5, 1.0
# In a framework nearly every test reaches the core somehow. Past the first few, only strong chains are worth a run.
_ENTRANCES = frozenset({"request", "template", "runner"})  # kinds of edge
_SHORT_LIST = 0.15  # as a share of the suite
_ALWAYS_LISTED = 8
_STRONG = 0.8  # as a share of the best test's confidence


def is_collected(cached: CachedGraph, path: str) -> bool:
    """Whether a test runner would collect the file. Fixtures and helpers are not."""
    language = language_of(path)
    if language is None:
        return False
    if roles.has_test_name(path):
        # Outside a test folder, a module called `test` that others import is a command or a helper.
        return paths.stem(path) != "test" or roles.in_test_folder(path) or not cached.dependents(path)
    if language in _COLLECTED_BY_NAME or paths.suffix(path).startswith("h") or not roles.in_test_folder(path):
        return False
    return _SUPPORT_FOLDERS.isdisjoint(path.split("/")) and not cached.dependents(path)


def predicted_tests(
    cached: CachedGraph,
    targets: Sequence[Target],
    reached: Sequence[ReachedFile],
    confidences: Mapping[str, Mapping[str, float]],
    faint: Iterable[ReachedFile] = (),
) -> list[str]:
    """The test files to run, best first.

    `confidences` has that of each reached definition, by file. `faint` are the files beyond the walk's cut-off.
    """
    collected = [file for file in reached if is_collected(cached, file.path) or _has_inline_tests(file)]
    listed = _strong_tests(cached, targets, reached, list(collected), confidences)
    faint_tests = [file for file in faint if is_collected(cached, file.path)]
    tests = [file for file in collected if file.hops]
    tests += sorted(faint_tests, key=best_first)
    # An application's tests each enter by their own route or page, so a weak chain is no sign of a needless test.
    is_application = any(hop.kind in _ENTRANCES for file in tests for hop in file.chain)
    if is_application:
        listed += [file.path for file in tests[: len(tests) - len(faint_tests)] if not _is_through_a_whole(file)]
    homes = {paths.folder(target.path) for target in targets} - {""}
    beside = [file.path for file in tests if _is_beside(homes, file.path)]
    # The other chains lead to most of a suite in the end, so they only fill a short list.
    others = [*beside, *(file.path for file in tests if is_application)]
    listed = list(dict.fromkeys(listed))
    if set(others) <= set(listed):
        return listed
    short = max(_ALWAYS_LISTED, int(_SHORT_LIST * cached.test_count(paths.suffix(others[0]))))
    listed = list(dict.fromkeys([*listed, *(beside if len(beside) <= short else ())]))
    return list(dict.fromkeys([*listed, *others]))[: max(short, len(listed))]


def _is_through_a_whole(test: ReachedFile) -> bool:
    """Whether a chain steps from a member to all that uses its class, or from a file to all that imports it."""
    return any(hop.kind in ("contains", "special") for hop in test.chain)


def _is_beside(homes: set[str], test: str) -> bool:
    """Whether a test is in a test folder of a target's own folder, as those of a Django app are."""
    home, _, folder = paths.folder(test).rpartition("/")
    return home in homes and roles.in_test_folder(f"{folder}/")


def _strong_tests(
    cached: CachedGraph,
    targets: Sequence[Target],
    reached: Sequence[ReachedFile],
    tests: list[ReachedFile],
    confidences: Mapping[str, Mapping[str, float]],
) -> list[str]:
    if not tests:
        return _nearest_tests(cached, reached)
    listed = _rank_tests(targets, tests, confidences)
    if all(test.guessed for test in tests):
        target_files = [file for file in reached if not file.hops]
        return list(dict.fromkeys([*listed[:1], *_nearest_tests(cached, target_files)[:1], *listed]))
    return listed


def _rank_tests(
    targets: Sequence[Target], tests: list[ReachedFile], confidences: Mapping[str, Mapping[str, float]]
) -> list[str]:
    file_words = {word for path in {target.path for target in targets} for word in _words(paths.stem(path))}
    name_words = {word for target in targets for word in _words(target.qualname)}

    def score(test: ReachedFile) -> float:
        cases = confidences.get(test.path, {}).values()
        best = max(cases, default=test.confidence)
        words = _words(paths.stem(test.path))
        likeness = _LIKE_FILE * _matching_share(words, file_words) + _LIKE_NAME * _matching_share(words, name_words)
        return round(best * (1 + _BREADTH * log(max(1, sum(cases) / best))) * (1 + likeness), 9)

    tests.sort(key=lambda test: (test.hops > 0, -score(test), test.path))
    floor = _STRONG * max((test.confidence for test in tests if test.hops), default=0)
    return [
        test.path
        for rank, test in enumerate(tests)
        if rank < _ALWAYS_LISTED or _is_direct(test) or test.confidence >= floor
    ]


def _is_direct(test: ReachedFile) -> bool:
    return len(test.chain) <= 2 and not test.guessed and test.chain[-1].kind != "contains"


def _has_inline_tests(file: ReachedFile) -> bool:
    return language_of(file.path) == "rust" and any(name.startswith(("tests.", "test.")) for name in file.symbols)


def _nearest_tests(cached: CachedGraph, reached: Sequence[ReachedFile]) -> list[str]:
    """Up to three tests that use one of the first reached files. A fallback when no test surely reaches the target."""
    for file in reached[:5]:
        words = _words(paths.stem(file.path))
        links = [link for link in cached.dependents(file.path) if is_collected(cached, link.path)]
        links.sort(key=lambda link: (-_matching_share(_words(paths.stem(link.path)), words), -link.names, link.path))
        if links:
            return [link.path for link in links[:3]]
    return []


def _words(name: str) -> set[str]:
    words = {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)} - _STOP_WORDS
    return {word.removesuffix("s") for word in words}


def _matching_share(words: set[str], among: set[str]) -> float:
    """The share of `words` that are in `among`, or start with one of them, as `queryparams` does with `query`."""
    matching = [
        word for word in words if word in among or any(len(part) > 3 and word.startswith(part) for part in among)
    ]
    return len(matching) / len(words) if words else 0
