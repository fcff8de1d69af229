"""Reads the Test Anything Protocol (TAP)."""

import re

from foreknow.domain.verify.results import ReportedFailure, SuiteResults, error_head

SCRIPT_FILE = re.compile(r"\S+\.[cm]?[jt]sx?|/.*\.[cm]?[jt]sx?")


def read_output(output: str) -> SuiteResults | None:
    """Returns the results in TAP output, or None if there is no TAP header or plan."""
    if not re.search(r"(?m)^(?:TAP version \d+|1\.\.\d+)", output):
        return None
    passed = skipped = 0
    failed = []
    points = list(
        re.finditer(r"(?m)^( *)(not )?ok\b ?\d* ?(?:- )?(.*)\n?((?:\1  ---\n)(?:\1  .*\n|\n)*?\1  \.\.\.)?", output)
    )
    for index, point in enumerate(points):
        indent, is_failure, title, details = point.groups("")
        is_file = SCRIPT_FILE.fullmatch(title)  # node reports a file that holds no test, or fails to load, as a test
        if re.search(r"(?i)(?<!\\)# *(?:skip|todo)", title):
            skipped += 1
        elif not is_failure:
            passed += not is_file and "type: 'suite'" not in details
        elif "'subtestsFailed'" not in details:
            location = re.search(r"location: '(.+):(\d+):\d+'", details)
            error = re.search(
                rf"(?m)^{indent}  (?:error|message): (?:[|>]-?\n((?:{indent}    .*\n|\n)*)|'?(.*?)'?$)", details
            )
            message = error_head(error[1] or error[2] or "") if error else ""
            if is_file:
                printed = output[points[index - 1].end() if index else 0 : point.start()]
                message = "".join(re.findall(r"(?m)^# (\w*Error\b.*)", printed)[-1:]) or message
            file, line = (location[1], int(location[2])) if location else (title if is_file else "", 0)
            failed.append(ReportedFailure("" if is_file else title.replace("\\#", "#"), file, line, message))
    return SuiteResults(passed, skipped, tuple(failed))
