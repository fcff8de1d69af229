"""Reads the line of totals that ends most runners' output, such as `3 examples, 1 failure`."""

import re
from collections.abc import Callable, Iterable

from foreknow.domain.verify.results import ReportedFailure, SuiteResults, from_counts, sum_results

NUMBER = r"\d{1,9}"

_FAILED = r"fail(?:ures?|ed)?|errors?|timed out"
_SKIPPED = r"skip(?:s|ped)?|pendings?|omissions|excluded|incomplete|ignored|undefined"
_TESTS = r"(?:test )?(?:tests?|specs?|examples?|scenarios?|cases?|suites?)|test files?"
_NONE_RAN = re.compile(
    rf"(?im)(?<![\w.])(?:0|no) (?:{_TESTS})\b(?! (?:were |has |have )?(?:{_FAILED}|failing|{_SKIPPED}|to skip))"
    rf"|(?<![\w.])0 pass(?:ed|ing|es)?\b|\b(?:tests(?: run| passed)?|passed|total(?: tests)?)[:=] *0\b|\bexecuted 0\b"
    rf"|\ball (?:\d+ )?tests (?:were )?skipped|^1\.\.0\b|:test NO-SOURCE"
    r"|^g?make: (?:Nothing to be done for .*|.* is up to date\.)$"
)
_TESTS_FAILED = r"fail(?:ures?|ed|ing)"
_COUNTED_PASSES = re.compile(rf"(?i)(?<![\w.])(?!0)({NUMBER}) (?:(?:{_TESTS}) )?pass(?:ed|ing)\b")
_SOME_RAN = re.compile(
    r"(?im)(?<![\w.])[1-9]\d* (?:\w+ )?pass(?:ed|ing|es)?\b|\b(?:tests run|passed)[:=] *[1-9]|\ball tests passed"
    r"|\bexecuted [1-9]|:test(?: UP-TO-DATE| FROM-CACHE)?$"
)


def read_totals(
    pattern: str, output: str, list_failures: Callable[[str], Iterable[ReportedFailure]]
) -> SuiteResults | None:
    """Returns the sum over all matches of a multi-line regex, or None without a match.

    The regex has one group, named `ran` or `passed`. The numbers of failed and skipped tests are found in the
    matched text by the words beside them.
    """
    counts = sum_results(map(_counts, re.finditer(pattern, output, re.MULTILINE)))
    if counts is None:
        return None
    return from_counts(counts.passed, counts.skipped, counts.unnamed, list_failures(output) if counts.unnamed else ())


def read_common_words(output: str) -> SuiteResults | None:
    """Returns the results of an unknown runner that counts its passes, or says that no test ran. Otherwise None."""
    if counted := list(_COUNTED_PASSES.finditer(output)):
        passed = sum(int(match[1]) for match in counted)
        return SuiteResults(passed, _number_beside(_SKIPPED, output), (), _number_beside(_TESTS_FAILED, output))
    if not _NONE_RAN.search(output) or _SOME_RAN.search(output):
        return None
    return SuiteResults(skipped=_number_beside(_SKIPPED, output))


def sum_counts(kinds: str, lines: list[str]) -> int:
    """Returns the sum of the numbers that come before a word which the regex `kinds` matches."""
    return sum(map(int, re.findall(rf"({NUMBER}) (?:{kinds})", "\n".join(lines))))


def _counts(line: re.Match[str]) -> SuiteResults:
    failures, skipped = _number_beside(_FAILED, line[0]), _number_beside(_SKIPPED, line[0])
    numbers = {name: int(number) for name, number in line.groupdict().items()}
    passed = numbers["passed"] if "passed" in numbers else max(0, numbers["ran"] - failures - skipped)
    return SuiteResults(passed, skipped, (), failures)


def _number_beside(kinds: str, text: str) -> int:
    """Returns the sum of the numbers beside these words: `2 skips`, `Skipped: 2` or `[ SKIPPED ] 2`."""
    pattern = (
        rf"(?i)(?<![\w.])({NUMBER}) (?:tests? )?(?:{kinds})\b(?!:)|(?<!Expected )\b(?:{kinds})(?::| +\]) +({NUMBER})\b"
    )
    return sum(int(before or after) for before, after in re.findall(pattern, text))
