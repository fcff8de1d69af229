"""A pytest plugin for the mutation benchmark: records what fails, and leaves a test file at its first failure.

It runs in the environment of the project under test, so it imports nothing of foreknow.
"""

import json
import os
from pathlib import Path

import pytest

_REPORT = Path(os.environ["MUTATION_REPORT"])
# Tests that fail without any mutant. The run that finds them has none, and must not stop early.
_KNOWN = json.loads(Path(os.environ["MUTATION_KNOWN"]).read_text())
_failed_files = set()


def _record(event, node_id):
    with _REPORT.open("a") as report:
        report.write(json.dumps([event, node_id]) + "\n")


def pytest_collectreport(report):
    if report.failed and report.nodeid not in (_KNOWN or ()):
        _record("failed", report.nodeid)


def pytest_collection_finish(session):
    for path in sorted({item.nodeid.partition("::")[0] for item in session.items}):
        _record("collected", path)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if _KNOWN is not None and (item.nodeid in _KNOWN or item.nodeid.partition("::")[0] in _failed_files):
        pytest.skip("nothing more to learn from this test")


def pytest_runtest_logreport(report):
    if report.failed:
        _failed_files.add(report.nodeid.partition("::")[0])
        _record("failed", report.nodeid)
