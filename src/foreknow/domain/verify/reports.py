"""Reads the reports that runners write as files: JUnit XML, Visual Studio's TRX, and the JSON of Jest and Vitest."""

import glob
import json
import os
import re
from collections.abc import Callable, Iterable
from xml.etree import ElementTree

from foreknow.base import textfile
from foreknow.domain.verify.results import Failed, Results, gist, line_in, total

# Takes a case's class name, its own name and its `file` attribute. Gives the test's name and its file.
Naming = Callable[[str, str, str], tuple[str, str]]


def dotted(owner: str, name: str, file: str) -> tuple[str, str]:
    return f"{owner}.{name}" if owner and owner != name else name, file


def written(folder: str, patterns: Iterable[str]) -> dict[str, int]:
    """When each report was written. Compared before and after a run, this leaves out those of earlier runs."""
    found = (os.path.join(folder, path) for one in patterns for path in glob.glob(one, root_dir=folder, recursive=True))
    return {path: os.stat(path).st_mtime_ns for path in sorted(found) if os.path.isfile(path)}


def junit(files: Iterable[str], naming: Naming = dotted) -> Results | None:
    return total(_junit(root, naming) for path in files if (root := _xml(path)) is not None)


def _junit(root: ElementTree.Element, naming: Naming) -> Results:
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


def trx(files: Iterable[str]) -> Results | None:
    return total(_trx(root) for path in files if (root := _xml(path)) is not None)


def _trx(root: ElementTree.Element) -> Results:
    outcomes, failed = [], []
    for result in root.iterfind(".//{*}UnitTestResult"):
        outcomes.append(outcome := result.get("outcome"))
        if outcome in ("Failed", "Error", "Timeout", "Aborted"):
            places = re.findall(r" in (.+):line (\d+)", result.findtext(".//{*}StackTrace", ""))
            file, line = places[-1] if places else ("", 0)
            failed.append(
                Failed(result.get("testName", ""), file, int(line), gist(result.findtext(".//{*}Message", "")))
            )
    passed = outcomes.count("Passed")
    return Results(passed, len(outcomes) - passed - len(failed), tuple(failed))


def jest(path: str) -> Results | None:
    statuses: list[str] = []
    failed: list[Failed] = []
    try:
        with open(path, "rb") as file:
            report = json.load(file)
        for suite in report["testResults"]:
            name, before = suite["name"], len(failed)
            for case in suite["assertionResults"]:
                statuses.append(case["status"])
                if case["status"] == "failed":
                    trace = "\n".join(case.get("failureMessages") or ())
                    title = " > ".join(filter(None, (*case.get("ancestorTitles", ()), case["title"])))
                    failed.append(Failed(title, name, line_in(trace, name), gist(trace)))
            if suite["status"] == "failed" and len(failed) == before:
                message = (suite.get("message") or "").replace("● Test suite failed to run", "")
                if not re.search("No test (?:suite )?found|must contain at least one test", message):
                    failed.append(Failed("", name, line_in(message, name), gist(message)))
    except (OSError, ValueError, LookupError, TypeError):
        return None
    passed = statuses.count("passed")
    return Results(passed, len(statuses) - passed - statuses.count("failed"), tuple(failed))


def _xml(path: str) -> ElementTree.Element | None:
    try:
        with open(path, "rb") as file:
            text = textfile.decode(file.read()) or ""
        # Runners copy a test's control characters into the report, where XML forbids them.
        return ElementTree.fromstring(re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(?:x1[bB]|27);", "", text))
    except (OSError, ElementTree.ParseError):
        return None
