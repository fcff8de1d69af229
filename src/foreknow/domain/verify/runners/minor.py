"""Runners that are only recognised, by command or by closing line. A runner with its own module takes precedence."""

from foreknow.domain.verify.formats.totals import NUMBER
from foreknow.domain.verify.runner import Runner, ScriptSupport

RUNNERS = (
    Runner(
        ("javascript",),
        ("ava", "tap", "tape", "jasmine", "karma", "borp", "uvu", "deno test", "playwright test"),
    ),
    Runner(
        ("javascript",),
        ("react-scripts test", "craco test"),
        once_arguments=("--watchAll=false",),
        in_script=ScriptSupport(
            lambda program, arguments: program in ("react-scripts", "craco") and "test" in arguments[:1],
            once_flag="--watchAll=false",
        ),
    ),
    Runner(
        ("javascript",),
        ("ng test",),
        in_script=ScriptSupport(
            lambda program, arguments: program == "ng" and "test" in arguments[:1], once_flag="--watch=false"
        ),
    ),
    Runner(("javascript",), totals=(rf"Executed (?P<passed>{NUMBER}) of \d+(?: \(skipped \d+\))? SUCCESS.*",)),  # Karma
    Runner(("javascript",), totals=(rf"^  Total: +\d+\n  Passed: +(?P<passed>{NUMBER})\n  Skipped: +\d+",)),  # uvu
    Runner(
        ("c",),
        ("meson test",),
        totals=(rf"^Ok: +(?P<passed>{NUMBER}) *\n(?:(?:Expected Fail|Fail|Unexpected Pass|Skipped|Timeout): .*\n)+",),
    ),
    # Catch2, doctest and Unity
    Runner(
        ("c",),
        totals=(
            rf"^All tests passed \(\d+ assertions? in (?P<passed>{NUMBER}) test cases?\)",
            rf"^(?:\[doctest\] )?test cases: +(?P<ran>{NUMBER}) \|.*",
            rf"^(?P<ran>{NUMBER}) Tests \d+ Failures \d+ Ignored",
        ),
    ),
    # Automake
    Runner(("c",), totals=(rf"^# PASS: +(?P<passed>{NUMBER})\n(?:# \w+: +\d+\n)+",)),
    # GoogleTest. The pattern for tests also fits Catch2 and libuv's own macros.
    Runner(
        ("c",),
        test_pattern=r"TEST(?:_F|_CASE|_IMPL)?\(",
        totals=(rf"^\[  PASSED  \] (?P<passed>{NUMBER}) tests?\.\n(?:\[.*\n)*",),
    ),
    # ExUnit, Jasmine and Bats
    Runner((), totals=(rf"^(?:\d+ doctests?, )?(?P<ran>{NUMBER}) (?:tests?|specs?), \d+ failures?.*",)),
    # Dart and Flutter
    Runner((), totals=(rf"\+(?P<passed>{NUMBER})(?: ~\d+)?: All tests passed!",)),
    # Cucumber
    Runner((), totals=(rf"^(?P<ran>{NUMBER}) scenarios?(?: \(.*)?$",)),
)
