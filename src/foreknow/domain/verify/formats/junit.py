"""Reads JUnit XML reports."""

import glob
import os
import re
from collections.abc import Callable, Iterable
from xml.etree import ElementTree

from foreknow.base import textfile
from foreknow.domain.verify.results import Failed, Results, gist, line_in, total

# Takes a case's class name, its own name and its `file` attribute. Returns the test's name and its file.
Naming = Callable[[str, str, str], tuple[str, str]]


def dotted_name(owner: str, name: str, file: str) -> tuple[str, str]:
    return f"{owner}.{name}" if owner and owner != name else name, file


def modified_times(folder: str, patterns: Iterable[str]) -> dict[str, int]:
    """When each report was written. Compared before and after a run, this leaves out those of earlier runs."""
    found = (os.path.join(folder, path) for one in patterns for path in glob.glob(one, root_dir=folder, recursive=True))
    return {path: os.stat(path).st_mtime_ns for path in sorted(found) if os.path.isfile(path)}


def read_reports(files: Iterable[str], naming: Naming = dotted_name) -> Results | None:
    """Returns the sum of the reports, or None if none can be parsed."""
    return total(_read_cases(root, naming) for path in files if (root := parse_xml(path)) is not None)


def parse_xml(path: str) -> ElementTree.Element | None:
    try:
        with open(path, "rb") as file:
            text = textfile.decode(file.read()) or ""
        # Runners copy a test's control characters into the report, where XML forbids them.
        return ElementTree.fromstring(re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(?:x1[bB]|27);", "", text))
    except (OSError, ElementTree.ParseError):
        return None


def _read_cases(root: ElementTree.Element, naming: Naming) -> Results:
    passed = skipped = 0
    failed = []
    for case in root.iter("testcase"):
        problem = next((child for child in case if child.tag in ("failure", "error")), None)
        if problem is not None:
            name, file = naming(case.get("classname", ""), case.get("name", ""), case.get("file", ""))
            trace, message = problem.text or "", problem.get("message", "")
            if message == "collection failure":  # pytest's; the cause ends the trace
                message = re.sub(r"^E +", "", trace.strip().rpartition("\n")[2])
            failed.append(Failed(name, file, line_in(trace, file), gist(message or trace)))
        elif case.find("skipped") is not None:
            skipped += 1
        elif case.get("name"):  # pytest leaves a nameless one for the test that was interrupted
            passed += 1
    return Results(passed, skipped, tuple(failed))
