"""Reads the Test Anything Protocol (TAP)."""

import re

from foreknow.domain.verify.results import Failed, Results, gist

SCRIPT_FILE = re.compile(r"\S+\.[cm]?[jt]sx?|/.*\.[cm]?[jt]sx?")


def read_output(output: str) -> Results | None:
    if not re.search(r"(?m)^(?:TAP version \d+|1\.\.\d+)", output):
        return None
    passed = skipped = 0
    failed = []
    points = list(
        re.finditer(r"(?m)^( *)(not )?ok\b ?\d* ?(?:- )?(.*)\n?((?:\1  ---\n)(?:\1  .*\n|\n)*?\1  \.\.\.)?", output)
    )
    for at, point in enumerate(points):
        indent, is_failure, title, details = point.groups("")
        is_file = SCRIPT_FILE.fullmatch(title)  # node reports a file that holds no test, or fails to load, as a test
        if re.search(r"(?i)(?<!\\)# *(?:skip|todo)", title):
            skipped += 1
        elif not is_failure:
            passed += not is_file and "type: 'suite'" not in details
        elif "'subtestsFailed'" not in details:
            place = re.search(r"location: '(.+):(\d+):\d+'", details)
            error = re.search(
                rf"(?m)^{indent}  (?:error|message): (?:[|>]-?\n((?:{indent}    .*\n|\n)*)|'?(.*?)'?$)", details
            )
            message = gist(error[1] or error[2] or "") if error else ""
            if is_file:
                printed = output[points[at - 1].end() if at else 0 : point.start()]
                message = "".join(re.findall(r"(?m)^# (\w*Error\b.*)", printed)[-1:]) or message
            file, line = (place[1], int(place[2])) if place else (title if is_file else "", 0)
            failed.append(Failed("" if is_file else title.replace("\\#", "#"), file, line, message))
    return Results(passed, skipped, tuple(failed))
