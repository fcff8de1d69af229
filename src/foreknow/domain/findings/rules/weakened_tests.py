"""Rule: tests that a change deletes, switches off or strips of their assertions."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from foreknow.base import roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Hunk
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.graph.files.file_types import language_of

_TEST = re.compile(
    r"^\s*(?:async )?def (test\w*)|^func ((?:Test|Example|Fuzz)\w*)\(|^\s*(?:public )?func(?:tion)? (test\w+)\(|"
    r"^\s*(?:await )?(?:t\.)?[xf]?(?:it|test|specify)(?:\.\w+)*[( ]\s*(?P<quote>['\"`])(.+?)(?P=quote)"
)
_TEST_MARK = re.compile(r"\s*(?:#\[(?:\w+::)?test\b|@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test|TestMethod)\b)")
_FUNCTION = re.compile(r"\b(?:fn|void|fun|Task) +(`[^`]+`|\w+) *[(<]")
_SKIP_MARK = re.compile(
    r"^\s*(?:@(?:pytest\.)?mark\.(?:skip|xfail)|@(?:unittest\.)?(?:skip|expectedFailure)|pytest\.(?:skip|xfail)\(|"
    r"pytestmark\b.*\b(?:skip|xfail)|self\.skipTest\(|raise (?:unittest\.)?SkipTest|[tb]\.[Ss]kip(?:f|Now)?\(|"
    r"this\.skip\(|(?:it|test|describe|suite|context)\.(?:skip|only|todo|fails|failing)\b|(?:xit|xtest|xdescribe|fdescribe)\b|"
    r"#\[ignore|@(?:Disabled|Ignore)\b|\[Ignore\b|\[(?:Fact|Theory)\(Skip|\$this->markTest(?:Skipped|Incomplete)|"
    r"(?:it|test|describe)\(.*\{ *(?:skip|todo|only): *(?!false))"
)
_ASSERTION = re.compile(r"^\s*(?:await )?(?:self\.)?(?:[Aa]ssert|expect\(|require\.)")


class WeakenedTest(NamedTuple):
    kind: str  # "deleted", "skipped" or "unchecked"
    file: str
    line: int
    name: str  # of the test; for "skipped", the line that does it


def find(diffs: Sequence[FileDiff]) -> list[WeakenedTest]:
    """The weakened tests, judged from the changed lines alone."""
    diffs = [diff for diff in diffs if _may_hold_tests(diff.old_path) or _may_hold_tests(diff.path)]
    hunks = [hunk for diff in diffs for hunk in diff.hunks]
    # A test that moved to another place is not lost.
    added_tests = Counter(name for hunk in hunks for _, name in _test_names(hunk.added))
    removed_skips = Counter(line.strip() for hunk in hunks for line in hunk.removed if _SKIP_MARK.search(line))
    kept = {line.strip() for hunk in hunks for line in hunk.added}
    weakened = []
    for diff in diffs:
        if diff.status == "R" and roles.has_test_name(diff.old_path) and not _is_collected(diff.path):
            weakened.append(WeakenedTest("deleted", diff.old_path, 0, "every test"))
        deleted = [test for hunk in diff.hunks for test in _deleted(diff, hunk, added_tests)]
        weakened += deleted + [test for hunk in diff.hunks for test in _skipped(diff, hunk, removed_skips)]
        lost_assertions = [
            hunk
            for hunk in diff.hunks
            if any(_ASSERTION.search(line) and line.strip() not in kept for line in hunk.removed)
        ]
        adds_assertions = any(_ASSERTION.search(line) for hunk in diff.hunks for line in hunk.added)
        if lost_assertions and not deleted and not adds_assertions and diff.status != "D" and _is_collected(diff.path):
            weakened.append(WeakenedTest("unchecked", diff.path, max(1, lost_assertions[0].new_start), ""))
    return weakened


def _may_hold_tests(path: str) -> bool:
    return language_of(path) is not None and (_is_collected(path) or path.endswith(".rs"))


def _is_collected(path: str) -> bool:
    """Whether a test runner would run this file, judged from its path."""
    by_folder = language_of(path) not in (None, "python", "go") and roles.in_test_folder(path)
    return by_folder or (language_of(path) is not None and roles.has_test_name(path))


def _test_names(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Yields the name of each test that these lines define, after the index of its line."""
    is_marked = False
    for index, line in enumerate(line[:500] for line in lines):
        is_marked = is_marked or _TEST_MARK.match(line) is not None
        if match := _TEST.search(line) or (is_marked and _FUNCTION.search(line)):
            is_marked = False
            yield index, next(filter(None, reversed(match.groups())))


def _deleted(diff: FileDiff, hunk: Hunk, added_tests: Counter[str]) -> Iterator[WeakenedTest]:
    """Yields the tests that a hunk removes. Each one that moved uses up its entry in `added_tests`."""
    old = [name for _, name in _test_names(hunk.removed)]
    renamed = sum(name not in old for _, name in _test_names(hunk.added))
    for name in old:
        if added_tests[name]:
            added_tests[name] -= 1
        elif renamed:
            renamed -= 1
        elif not any(re.search(rf"\b(?:fn|void|fun|Task) +{re.escape(name)}\b", line) for line in hunk.added):
            yield WeakenedTest("deleted", diff.path, 0 if diff.status == "D" else max(1, hunk.new_start), name)


def _skipped(diff: FileDiff, hunk: Hunk, removed_skips: Counter[str]) -> Iterator[WeakenedTest]:
    """Yields the skip marks that a hunk adds. Each one that moved uses up its entry in `removed_skips`."""
    old = {name for _, name in _test_names(hunk.removed)}
    is_new = diff.status == "A" or any(name not in old for _, name in _test_names(hunk.added))
    for index, line in enumerate(hunk.added):
        if not _SKIP_MARK.search(line[:500]):
            continue
        if removed_skips[line.strip()]:
            removed_skips[line.strip()] -= 1
            continue
        # A new test that runs only on some systems takes nothing away.
        is_conditional = re.search(r"(?i)skip_?(?:if|unless)", line) or (
            index and re.match(r"\s*if\b", hunk.added[index - 1])
        )
        if not (is_new and is_conditional):
            yield WeakenedTest("skipped", diff.path, hunk.new_start + index, line.strip())
