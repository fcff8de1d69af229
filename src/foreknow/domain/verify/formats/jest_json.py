"""Reads the JSON report format that Jest defined and other JavaScript runners also write."""

import json
import re

from foreknow.domain.verify.results import ReportedFailure, SuiteResults, error_head, line_in


def read_report(path: str) -> SuiteResults | None:
    """Returns the results in a report, or None if it is missing or malformed."""
    statuses: list[str] = []
    failed: list[ReportedFailure] = []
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
                    failed.append(ReportedFailure(title, name, line_in(trace, name), error_head(trace)))
            if suite["status"] == "failed" and len(failed) == before:
                message = (suite.get("message") or "").replace("● Test suite failed to run", "")
                if not re.search("No test (?:suite )?found|must contain at least one test", message):
                    failed.append(ReportedFailure("", name, line_in(message, name), error_head(message)))
    except (OSError, ValueError, LookupError, TypeError):
        return None
    passed = statuses.count("passed")
    return SuiteResults(passed, len(statuses) - passed - statuses.count("failed"), tuple(failed))
