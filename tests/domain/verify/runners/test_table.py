"""The table lists every runner, and a new entry needs no edit elsewhere."""

import pkgutil
from importlib import import_module
from pathlib import Path

import pytest

from foreknow.domain.verify import runners, transcripts
from foreknow.domain.verify.runner import Runner
from foreknow.domain.verify.runners import table

MODULES = sorted({module.name for module in pkgutil.iter_modules(runners.__path__)} - {"table", "minor"})


@pytest.mark.parametrize("name", MODULES)
def test_a_module_is_in_the_table_and_has_a_test_file(name):
    assert import_module(f"{runners.__name__}.{name}").RUNNER in table.RUNNERS
    assert Path(__file__).with_name(f"test_{name}.py").exists()


def test_totals_that_a_runner_has_read_are_not_counted_again_by_a_more_general_pattern(monkeypatch):
    runner = Runner(("elixir",), totals=(r"^(?P<ran>\d+) tests?, \d+ failures?.*",))
    monkeypatch.setattr(transcripts, "RUNNERS", (runner, *table.RUNNERS))
    results = transcripts.read_any("3 tests, 1 failure\n")
    assert (results.passed, results.unnamed, results.languages) == (2, 1, {"elixir"})
