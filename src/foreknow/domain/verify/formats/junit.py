"""Reads JUnit XML reports."""

import glob
import os
import re
from collections.abc import Callable, Iterable
from xml.etree import ElementTree

from foreknow.base import textfile
from foreknow.domain.verify.results import ReportedFailure, SuiteResults, error_head, line_in, sum_results

# Takes a case's class name, its own name and its `file` attribute. Returns the test's name and its file.
Naming = Callable[[str, str, str], tuple[str, str]]


def dotted_name(owner: str, name: str, file: str) -> tuple[str, str]:
    return f"{owner}.{name}" if owner and owner != name else name, file


def modified_times(folder: str, patterns: Iterable[str]) -> dict[str, int]:
    """Returns the modification time of each file that the globs match, to tell a run's reports from older ones."""
    files = (
        os.path.join(folder, path)
        for pattern in patterns
        for path in glob.glob(pattern, root_dir=folder, recursive=True)
    )
    return {path: os.stat(path).st_mtime_ns for path in sorted(files) if os.path.isfile(path)}


def read_reports(files: Iterable[str], naming: Naming = dotted_name) -> SuiteResults | None:
    """Returns the sum of the reports, or None if none can be parsed."""
    return sum_results(_read_cases(root, naming) for path in files if (root := parse_xml(path)) is not None)


def parse_xml(path: str) -> ElementTree.Element | None:
    """Returns the root of an XML file, or None if it is missing or malformed."""
    try:
        with open(path, "rb") as file:
            text = textfile.decode(file.read()) or ""
        # Runners copy a test's control characters into the report, where XML forbids them.
        return ElementTree.fromstring(re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(?:x1[bB]|27);", "", text))
    except (OSError, ElementTree.ParseError):
        return None


def _read_cases(root: ElementTree.Element, naming: Naming) -> SuiteResults:
    passed = skipped = 0
    failed = []
    for case in root.iter("testcase"):
        problem = next((child for child in case if child.tag in ("failure", "error")), None)
        # PHPUnit writes a test that asserts nothing as an error, yet does not fail for it.
        is_risky = problem is not None and problem.get("type", "").endswith("RiskyTestError")
        if problem is not None and not is_risky:
            name, file = naming(case.get("classname", ""), case.get("name", ""), case.get("file", ""))
            trace, message = problem.text or "", problem.get("message", "")
            if message == "collection failure":  # from pytest; the cause is the trace's last line
                message = re.sub(r"^E +", "", trace.strip().rpartition("\n")[2])
            failed.append(ReportedFailure(name, file, line_in(trace, file), error_head(message or trace)))
        elif is_risky or case.find("skipped") is not None:
            skipped += 1
        elif case.get("name"):  # pytest leaves a nameless one for the test that was interrupted
            passed += 1
    return SuiteResults(passed, skipped, tuple(failed))
