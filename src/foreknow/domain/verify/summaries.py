"""Reads the closing totals of runners that only a declared or configured command starts."""

import re
from collections.abc import Iterator

from foreknow.domain.verify.results import Failed, Results, counted, total

_N = r"\d{1,9}"
# Each has the group `ran` or `passed`. The line's other numbers are read by the words beside them.
_TOTALS = (
    ("ruby", rf"^(?P<ran>{_N}) (?:runs|tests), \d+ assertions, .*"),  # minitest, test-unit
    ("ruby", rf"^(?P<ran>{_N}) examples?, \d+ failures?.*"),  # RSpec
    ("", rf"^(?:\d+ doctests?, )?(?P<ran>{_N}) (?:tests?|specs?), \d+ failures?.*"),  # ExUnit, Jasmine, Bats
    ("", rf"^(?P<ran>{_N}) scenarios?(?: \(.*)?$"),  # Cucumber
    ("php", rf"^OK \((?P<ran>{_N}) tests?, .*"),  # PHPUnit
    ("php", rf"^Tests: (?P<ran>{_N}), Assertions: .*"),
    ("java", rf"^(?:\[\w+\] )?Tests run: (?P<ran>{_N}), Failures: \d+, Errors: \d+, Skipped: \d+$"),  # Maven
    ("csharp", rf"^\w+! +- Failed: +\d+, Passed: +(?P<passed>{_N}), Skipped: +\d+"),
    ("go", rf"^DONE (?P<ran>{_N}) tests?\b.*"),  # gotestsum
    ("rust", rf"^ +Summary \[.*\] [\d/]+ tests? run: (?P<passed>{_N}) passed.*"),  # nextest
    ("swift", rf"(?<=^Test Suite 'All tests' )\w+ at .*\n\s*Executed (?P<ran>{_N}) tests?, .*"),
    ("swift", rf"Test run with (?P<ran>{_N}) tests?\b.* passed after"),
    ("c", rf"^# PASS: +(?P<passed>{_N})\n(?:# \w+: +\d+\n)+"),  # Automake
    ("c", rf"^\[  PASSED  \] (?P<passed>{_N}) tests?\.\n(?:\[.*\n)*"),  # GoogleTest
)
_FAILED = r"fail(?:ures?|ed)?|errors?|timed out"
_SKIPPED = r"skip(?:s|ped)?|pendings?|omissions|excluded|incomplete|ignored|undefined"
_TESTS = r"(?:test )?(?:tests?|specs?|examples?|scenarios?|cases?|suites?)|test files?"
_NONE_RAN = re.compile(
    rf"(?im)(?<![\w.])(?:0|no) (?:{_TESTS})\b(?! (?:were |has |have )?(?:{_FAILED}|failing|{_SKIPPED}|to skip))"
    rf"|(?<![\w.])0 pass(?:ed|ing|es)?\b|\b(?:tests(?: run| passed)?|passed|total(?: tests)?)[:=] *0\b|\bexecuted 0\b"
    rf"|\ball (?:\d+ )?tests (?:were )?skipped|^1\.\.0\b|:test NO-SOURCE"
    r"|^g?make: (?:Nothing to be done for .*|.* is up to date\.)$"
)
_SOME_RAN = re.compile(
    r"(?im)(?<![\w.])[1-9]\d* (?:\w+ )?pass(?:ed|ing|es)?\b|\b(?:tests run|passed)[:=] *[1-9]|\ball tests passed"
    r"|\bexecuted [1-9]|:test(?: UP-TO-DATE| FROM-CACHE)?$"
)


def totals(output: str) -> Iterator[tuple[str, Results | None]]:
    """Each runner's results, with its language where it has one."""
    for language, pattern in _TOTALS:
        if found := total(map(_counts, re.finditer(pattern, output, re.MULTILINE))):
            named = list(_named(language, output)) if found.unnamed else []
            yield language, counted(found.passed, found.skipped, found.unnamed, named)
    yield "c", _ctest(output)


def of_unknown_runner(output: str) -> Results | None:
    """No results, if the output says in any common words that no test ran. None where it does not tell."""
    if not _NONE_RAN.search(output) or _SOME_RAN.search(output):
        return None
    return Results(skipped=_number(_SKIPPED, output))


def _counts(line: re.Match[str]) -> Results:
    failures, skipped = _number(_FAILED, line[0]), _number(_SKIPPED, line[0])
    numbers = {name: int(number) for name, number in line.groupdict().items()}
    passed = numbers["passed"] if "passed" in numbers else max(0, numbers["ran"] - failures - skipped)
    return Results(passed, skipped, (), failures)


def _number(kinds: str, text: str) -> int:
    """The sum of the numbers that stand beside these words: `2 skips`, `Skipped: 2` or `[ SKIPPED ] 2`."""
    pattern = rf"(?i)(?<![\w.])({_N}) (?:tests? )?(?:{kinds})\b(?!:)|\b(?:{kinds})(?::| +\]) +({_N})\b"
    return sum(int(before or after) for before, after in re.findall(pattern, text))


def _named(language: str, output: str) -> Iterator[Failed]:
    if language == "ruby":
        for file, line, name in re.findall(rf"(?m)^rspec (.+):({_N}) # (.*)", output):
            yield Failed(name, file, int(line))
        failure = rf"(?m)^(?: +\d+\) )?(?:Failure|Error):\n(.+?)(?: \[(.+):({_N})\])?:\n(.*)"
        for name, file, line, message in re.findall(failure, output):
            yield Failed(name, file, int(line or 0), message)
    elif language == "php":
        for name, message in re.findall(r"(?m)^\d+\) (\S+::.*)\n(.*)", output):
            yield Failed(name, message=message)


def _ctest(output: str) -> Results | None:
    if not (found := re.search(rf"(?m)^\d+% tests passed, ({_N}) tests? failed out of ({_N})", output)):
        return None
    listed = re.findall(r"(?m)^\t *\d+ - (.+) \((.+)\)", output)
    skipped = sum(why == "Skipped" for _, why in listed)
    failed = (Failed(name, message=why) for name, why in listed if why not in ("Skipped", "Disabled"))
    return counted(int(found[2]) - int(found[1]) - skipped, skipped, int(found[1]), failed)
