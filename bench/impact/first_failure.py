"""A pytest plugin for the mutation benchmark: records what fails, and skips the rest of a file after a failure.

It runs in the environment of the project under test, so it imports nothing of foreknow.
"""

import json
import os
from functools import cache
from pathlib import Path

import pytest

_failed_files = set()


@cache
def _known_failures():
    """The tests that fail without any mutant. None in the baseline run, which finds them and so must not skip any."""
    return json.loads(Path(os.environ["MUTATION_KNOWN"]).read_text())


def _record(event, node_id):
    with _report_file().open("a") as report:
        report.write(json.dumps([event, node_id]) + "\n")


@cache
def _report_file():
    return Path(os.environ["MUTATION_REPORT"])


def pytest_configure():
    # Read both now, since a test may clear the environment.
    _known_failures()
    _report_file()


def pytest_collectreport(report):
    if report.failed and report.nodeid not in (_known_failures() or ()):
        _record("failed", report.nodeid)


def pytest_collection_finish(session):
    for path in sorted({item.nodeid.partition("::")[0] for item in session.items}):
        _record("collected", path)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    known = _known_failures()
    if known is not None and (item.nodeid in known or item.nodeid.partition("::")[0] in _failed_files):
        pytest.skip("nothing more to learn from this test")


def pytest_runtest_logreport(report):
    if report.failed:
        _failed_files.add(report.nodeid.partition("::")[0])
        _record("failed", report.nodeid)
