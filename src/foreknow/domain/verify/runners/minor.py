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
    Runner(("c",), ("meson test",)),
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
    # Cucumber
    Runner((), totals=(rf"^(?P<ran>{NUMBER}) scenarios?(?: \(.*)?$",)),
)
