"""Tests that a change deleted or switched off."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from foreknow.base import roles
from foreknow.base.records import Hunk
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.graph.files.file_types import language_of

_TEST = re.compile(
    r"^\s*(?:async )?def (test\w*)|^func ((?:Test|Example|Fuzz)\w*)\(|^\s*(?:public )?func(?:tion)? (test\w+)\(|"
    r"^\s*(?:await )?(?:t\.)?[xf]?(?:it|test|specify)(?:\.\w+)*[( ]\s*(?P<quote>['\"`])(.+?)(?P=quote)"
)
_MARKED = re.compile(r"\s*(?:#\[(?:\w+::)?test\b|@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test|TestMethod)\b)")
_FUNCTION = re.compile(r"\b(?:fn|void|fun|Task) +(`[^`]+`|\w+) *[(<]")
_OFF = re.compile(
    r"^\s*(?:@(?:pytest\.)?mark\.(?:skip|xfail)|@(?:unittest\.)?(?:skip|expectedFailure)|pytest\.(?:skip|xfail)\(|"
    r"pytestmark\b.*\b(?:skip|xfail)|self\.skipTest\(|raise (?:unittest\.)?SkipTest|[tb]\.[Ss]kip(?:f|Now)?\(|"
    r"this\.skip\(|(?:it|test|describe|suite|context)\.(?:skip|only|todo|fails|failing)\b|(?:xit|xtest|xdescribe|fdescribe)\b|"
    r"#\[ignore|@(?:Disabled|Ignore)\b|\[Ignore\b|\[(?:Fact|Theory)\(Skip|\$this->markTest(?:Skipped|Incomplete)|"
    r"(?:it|test|describe)\(.*\{ *(?:skip|todo|only): *(?!false))"
)
_CHECK = re.compile(r"^\s*(?:await )?(?:self\.)?(?:[Aa]ssert|expect\(|require\.)")


class Weakened(NamedTuple):
    kind: str  # "deleted", "skipped" or "unchecked"
    file: str
    line: int
    name: str  # of the test; for "skipped", the line that does it


def find(diffs: Sequence[FileDiff]) -> list[Weakened]:
    diffs = [diff for diff in diffs if _may_hold_tests(diff.old_path) or _may_hold_tests(diff.path)]
    hunks = [hunk for diff in diffs for hunk in diff.hunks]
    # A test that moved to another place is not lost.
    added = Counter(name for hunk in hunks for _, name in _tests(hunk.added))
    was_off = Counter(line.strip() for hunk in hunks for line in hunk.removed if _OFF.search(line))
    kept = {line.strip() for hunk in hunks for line in hunk.added}
    found = []
    for diff in diffs:
        if diff.status == "R" and roles.has_test_name(diff.old_path) and not _is_collected(diff.path):
            found.append(Weakened("deleted", diff.old_path, 0, "every test"))
        gone = [one for hunk in diff.hunks for one in _deleted(diff, hunk, added)]
        found += gone + [one for hunk in diff.hunks for one in _skipped(diff, hunk, was_off)]
        lost = [
            hunk for hunk in diff.hunks if any(_CHECK.search(one) and one.strip() not in kept for one in hunk.removed)
        ]
        is_made_up_for = any(_CHECK.search(line) for hunk in diff.hunks for line in hunk.added)
        if lost and not gone and not is_made_up_for and diff.status != "D" and _is_collected(diff.path):
            found.append(Weakened("unchecked", diff.path, max(1, lost[0].new_start), ""))
    return found


def _may_hold_tests(path: str) -> bool:
    return language_of(path) is not None and (_is_collected(path) or path.endswith(".rs"))


def _is_collected(path: str) -> bool:
    by_folder = language_of(path) not in (None, "python", "go") and roles.in_test_folder(path)
    return by_folder or (language_of(path) is not None and roles.has_test_name(path))


def _tests(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    is_marked = False
    for at, line in enumerate(line[:500] for line in lines):
        is_marked = is_marked or _MARKED.match(line) is not None
        if found := _TEST.search(line) or (is_marked and _FUNCTION.search(line)):
            is_marked = False
            yield at, next(filter(None, reversed(found.groups())))


def _deleted(diff: FileDiff, hunk: Hunk, added: Counter[str]) -> Iterator[Weakened]:
    old = [name for _, name in _tests(hunk.removed)]
    renamed = sum(name not in old for _, name in _tests(hunk.added))
    for name in old:
        if added[name]:
            added[name] -= 1
        elif renamed:
            renamed -= 1
        elif not any(re.search(rf"\b(?:fn|void|fun|Task) +{re.escape(name)}\b", line) for line in hunk.added):
            yield Weakened("deleted", diff.path, 0 if diff.status == "D" else max(1, hunk.new_start), name)


def _skipped(diff: FileDiff, hunk: Hunk, was_off: Counter[str]) -> Iterator[Weakened]:
    old = {name for _, name in _tests(hunk.removed)}
    is_new = diff.status == "A" or any(name not in old for _, name in _tests(hunk.added))
    for at, line in enumerate(hunk.added):
        if not _OFF.search(line[:500]):
            continue
        if was_off[line.strip()]:
            was_off[line.strip()] -= 1
            continue
        # A new test that runs only on some systems takes nothing away.
        is_conditional = re.search(r"(?i)skip_?(?:if|unless)", line) or (
            at and re.match(r"\s*if\b", hunk.added[at - 1])
        )
        if not (is_new and is_conditional):
            yield Weakened("skipped", diff.path, hunk.new_start + at, line.strip())
