"""The table of test runners. To add one, write a module here that defines `RUNNER`, and add its name below."""

from collections.abc import Iterable
from importlib import import_module

from foreknow.domain.verify.runner import Runner
from foreknow.domain.verify.runners import minor

# Suites run in this order.
_MODULES = (
    "pytest",
    "unittest",
    "node_test",
    "jest",
    "vitest",
    "mocha",
    "bun",
    "go",
    "cargo",
    "maven",
    "gradle",
    "dotnet",
    "rspec",
    "minitest",
    "phpunit",
    "swift",
    "ctest",
    "prove",
)

RUNNERS: tuple[Runner, ...] = (*(import_module(f"{__package__}.{name}").RUNNER for name in _MODULES), *minor.RUNNERS)
# Where two runners list one command, the earlier has it.
BY_COMMAND = {command: runner for runner in reversed(RUNNERS) for command in runner.commands}


def any_of(patterns: Iterable[str]) -> str:
    """Joins the runners' regexes into one, leaving out empty ones."""
    return "|".join(dict.fromkeys(filter(None, patterns)))
