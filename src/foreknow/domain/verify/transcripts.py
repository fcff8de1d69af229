"""Reads what runners print, for those that write no report and for scripts that may start any of them."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from itertools import pairwise

from foreknow.base import paths
from foreknow.domain.verify import summaries
from foreknow.domain.verify.results import Failed, Results, counted, gist, line_in, total

_PYTEST_TOTALS = re.compile(r"(?m)^=* ?((?:\d+ [a-z]+(?: [a-z]+)?(?:, )?)+|no tests ran) in [\d.]+s(?: \(.*\))? ?=*$")
_SCRIPT_FILE = re.compile(r"\S+\.[cm]?[jt]sx?|/.*\.[cm]?[jt]sx?")


def recognised(output: str, without: Collection[str] = ()) -> Results | None:
    """The sum of all runners' results, less those of some languages. None if no runner's summary is in the output."""
    readers: dict[str, tuple[Callable[[str], Results | None], ...]] = {
        "python": (pytest, unittest),
        "javascript": (node_spec, jest, vitest, mocha, bun),
        "go": (go_plain,),
        "rust": (cargo,),
        "": (tap,),
    }
    found = [(language, read(output)) for language, group in readers.items() for read in group]
    found += summaries.totals(output)
    known = [(language, results) for language, results in found if results is not None]
    if not known:
        return summaries.of_unknown_runner(output)
    return total(one._replace(languages=frozenset({language})) for language, one in known if language not in without)


def without_prefixes(output: str) -> str:
    """The output of each package of a workspace in one piece, where pnpm, Turborepo or Bun has marked and mixed it."""
    packages: dict[str, list[str]] = {}
    for line in output.split("\n"):
        marked = re.match(r"(\S+?[ :](?:pre|post)?test[\w:-]*?):(?: |$)", line)
        packages.setdefault(marked[1] if marked else "", []).append(line[marked.end() :] if marked else line)
    return "\n".join(line for lines in packages.values() for line in lines) + "\n"


def pytest(output: str) -> Results | None:
    sums = list(_PYTEST_TOTALS.finditer(output))
    if not sums:
        return None
    starts = [0, *(one.end() for one in sums)]
    failed = [one for start, end in pairwise(starts) for one in _pytest_failures(output[start:end])]
    totals = [one[1] for one in sums]
    return counted(
        _sum("passed|xpassed", totals), _sum("skipped|xfailed", totals), _sum("failed|error", totals), failed
    )


def _pytest_failures(output: str) -> list[Failed]:
    """Those of one run. The short summary has their ids, but it cuts messages and can be switched off."""
    sections = re.findall(
        r"(?ms)^_+ (?:ERROR (?:at \w+ of|collecting) )?([^\s_][^\n]*?) _+\n(.*?)(?=^_+ [^\s_]|^=+ |\Z)", output
    )
    traces: dict[str, list[str]] = {}
    for title, trace in sections:
        traces.setdefault(title, []).append(re.split(r"(?m)^-+ Captured ", trace)[0])
    failed = []
    for name, file, case, message in re.findall(
        r"(?m)^(?:FAILED|ERROR) ((\S.*?\.py)(?:::([^\[\n]+?(?:\[.*?\])?))?)(?: - (.*))?$", output
    ):
        trace = (traces.get(case.replace("::", ".") or file) or [""]).pop(0)
        failed.append(Failed(name, file, line_in(trace, file), _pytest_error(trace) or message))
    for title, trace in sections if not failed and re.search(r"(?m)^=+ (?:FAILURES|ERRORS) =", output) else ():
        file = title if title.endswith(".py") else "".join(re.findall(r"(?m)^(\S+\.py):\d+:", trace)[:1])
        case, bracket, parameters = title.partition("[")
        name = title if file in ("", title) else f"{file}::{case.replace('.', '::')}{bracket}{parameters}"
        failed.append(Failed(name, file, line_in(trace, file), _pytest_error(trace)))
    return failed


def _pytest_error(trace: str) -> str:
    """The last block of lines that pytest marks with `E`."""
    blocks = re.findall(r"(?m)(?:^E(?: .*)?\n)+", trace)
    return gist(re.sub(r"(?m)^E", "", blocks[-1])) if blocks else ""


def unittest(output: str) -> Results | None:
    sums = re.findall(r"(?m)^Ran (\d+) tests? in .*\n\n(OK|FAILED|NO TESTS RAN)(.*)", output)
    if not sums:
        return None
    failed = []
    for name, owner, trace in re.findall(
        r"(?ms)^(?:FAIL|ERROR): (\S+) \(([^)\n]*)\).*?^-{70}\n(.*?)^(?=[=-]{70})", output
    ):
        frames = re.findall(r'File "(.+)", line (\d+), in (.*)', trace)
        own = [frame for frame in frames if frame[2] in (name, "<module>")] or frames or [("", "0", "")]
        last = re.split(r'(?m)^  File ".*\n(?: {4}.*\n)*', trace)[-1]
        full = name if "_FailedTest" in owner else owner if owner.endswith(f".{name}") else f"{owner}.{name}"
        failed.append(Failed(full, own[0][0], int(own[0][1]), gist(last)))
    details = " ".join(rest for _, _, rest in sums)
    skipped = sum(map(int, re.findall(r"(?:skipped|expected failures)=(\d+)", details)))
    failures = sum(map(int, re.findall(r"(?:(?<!expected )failures|errors|successes)=(\d+)", details)))
    return counted(max(0, sum(int(ran) for ran, _, _ in sums) - skipped - failures), skipped, failures, failed)


def tap(output: str) -> Results | None:
    if not re.search(r"(?m)^(?:TAP version \d+|1\.\.\d+)", output):
        return None
    passed = skipped = 0
    failed = []
    points = list(
        re.finditer(r"(?m)^( *)(not )?ok\b ?\d* ?(?:- )?(.*)\n?((?:\1  ---\n)(?:\1  .*\n|\n)*?\1  \.\.\.)?", output)
    )
    for at, point in enumerate(points):
        indent, is_failure, title, details = point.groups("")
        is_file = _SCRIPT_FILE.fullmatch(title)  # node reports a file that holds no test, or fails to load, as a test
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


def node_spec(output: str) -> Results | None:
    sums = re.findall(r"(?m)^\u2139 (pass|fail|cancelled|skipped|todo) (\d+)$", output)
    if not sums:
        return None
    count = {kind: sum(int(number) for one, number in sums if one == kind) for kind, _ in sums}
    files = sum(bool(_SCRIPT_FILE.fullmatch(title)) for title in re.findall(r"(?m)^✔ (.*) \([\d.]+ms\)$", output))
    named = re.findall(r"(?m)^test at (.+):(\d+):\d+\n✖ (.*?)(?: \([\d.]+ms\))?\n((?:  .*\n|\n)*)", output)
    failed = (
        Failed("" if _SCRIPT_FILE.fullmatch(title) else title, file, int(line), gist(error))
        for file, line, title, error in named
    )
    passed, skipped = max(0, count.get("pass", 0) - files), count.get("skipped", 0) + count.get("todo", 0)
    return counted(passed, skipped, count.get("fail", 0) + count.get("cancelled", 0), failed)


def jest(output: str) -> Results | None:
    sums = re.findall(r"(?m)^Tests: +(.*\d total)$", output)
    if not sums:
        return Results() if re.search(r"(?m)^No tests found", output) else None
    failed = {}
    for file, body in re.findall(
        r"(?ms)^ ?FAIL +([^\n]+?)(?: \([\d.]+ s\))?\n(.*?)(?=^ ?(?:PASS|FAIL) |^Tests:)", output
    ):
        for title, error in re.findall(r"(?m)^  ● (?!Console$)(.+)\n((?:    .*\n|\n)*)", body):
            name = "" if title == "Test suite failed to run" else title.replace(" \u203a ", " > ")
            failed[file, name] = Failed(name, file, line_in(error, file), gist(error, 3))
    return counted(_sum("passed", sums), _sum("skipped|todo", sums), _sum("failed", sums), failed.values())


def vitest(output: str) -> Results | None:
    sums = re.findall(r"(?m)^ +Tests {2}(.*)$", output)
    if not sums:
        return Results() if re.search(r"(?m)^No test files found", output) else None
    named = re.findall(r"(?m)^ FAIL {2}(?:\|\S+\| )?(\S+)(?: > (.*)| \[.*)\n(?=(?: FAIL .*\n)*(.*))", output)
    failed = (Failed(title, file, 0, error) for file, title, error in named)
    return counted(_sum("passed", sums), _sum("skipped|todo", sums), _sum("failed", sums), failed)


def mocha(output: str) -> Results | None:
    sums = re.findall(r"(?m)^  (\d+ passing \(.*\n(?:  \d+ pending\n)?(?:  \d+ failing)?)", output)
    if not sums:
        return Results() if re.search(r"(?m)^Error: No test files found", output) else None
    failed = []
    details = output.partition(" failing\n")[2]
    for titles, error in re.findall(r"(?m)^  \d+\) ((?:.+\n)*?.+):\n((?:(?!  \d+\) ).*\n)*)", details):
        places = re.findall(r"at Context\.\S+ \((?:file://)?(.+):(\d+):\d+\)", error) or [("", "0")]
        name = " > ".join(title.strip() for title in titles.splitlines())
        failed.append(Failed(name, places[0][0], int(places[0][1]), gist(error.partition("+ expected")[0], 3)))
    return counted(_sum("passing", sums), _sum("pending", sums), _sum("failing", sums), failed)


def bun(output: str) -> Results | None:
    sums = re.findall(r"(?m)^( \d+ pass\n(?: \d+ [a-z]+\n)+)", output)
    if not sums:
        return None
    failed: dict[str, Failed] = {}
    file = error = ""
    for heading, message, title in re.findall(
        r"(?m)^(?:(\S+\.\w+):|(?:error: |(?=\w*Error: ))(.*)|\(fail\) (.*?)(?: \[[\d.]+m?s\])?)$", output
    ):
        file, error = heading or file, message or error
        if title:
            failed.setdefault(title, Failed(title, file, 0, error))
    return counted(_sum("pass", sums), _sum("skip|todo", sums), _sum("fail", sums), failed.values())


def go_plain(output: str) -> Results | None:
    """Without `-v`, Go counts packages and not tests."""
    packages = re.findall(r"(?m)^(ok  |FAIL|\?   )\t\S+[\t ](.*)", output)
    if not packages:
        return None
    failed = {}
    for found in re.finditer(r"(?m)^ *--- FAIL: (\S+).*\n(?: +(\S+\.go):(\d+): ?(.*))?", output):
        # With `-v`, what a test printed comes before its verdict.
        start = output.rfind(f"=== RUN   {found[1]}\n", 0, found.start())
        printed = re.search(r"(?m)^ +(\S+\.go):(\d+): ?(.*)", output[start : found.start()] if start >= 0 else "")
        file, line, message = printed.groups() if printed else found.groups("")[1:]
        failed[found[1], file] = Failed(found[1], file, int(line or 0), message)
    parents = {above for name, _ in failed for above in paths.ancestors(name)}
    named = [one for one in failed.values() if one.name not in parents]
    named += (Failed(one, message="build failed") for one in re.findall(r"(?m)^FAIL\t(\S+) \[build failed", output))
    passed, skipped = (len(re.findall(rf"(?m)^ *--- {verdict}: ", output)) for verdict in ("PASS", "SKIP"))
    if not (passed or skipped):
        passed = sum(verdict == "ok  " and "no tests to run" not in rest for verdict, rest in packages)
    return counted(passed, skipped, sum(verdict == "FAIL" for verdict, _ in packages), named)


def go_events(output: str) -> Iterator[dict[str, str]]:
    """The lines of `go test -json`. What the go command itself prints comes as output of no package."""
    for line in output.split("\n"):
        try:
            yield json.loads(line) if line.startswith('{"') else {"Action": "output", "Output": f"{line}\n"}
        except ValueError:
            continue


def cargo(output: str) -> Results | None:
    sums = re.findall(r"(?m)^test result: \w+\. (.*)", output)
    if not sums:
        return None
    printed = dict(re.findall(r"(?ms)^---- ([^\n]+) stdout ----\n(.*?)(?=^---- |^failures:$)", output))
    failed = []
    for listing in re.findall(r"(?m)^failures:\n((?: {4}.+\n)+)\ntest result", output):
        for name in map(str.strip, listing.splitlines()):
            text = re.sub(r"(?ms)^(?:note: run with|stack backtrace:).*", "", printed.get(name, ""))
            panic = re.search(r"(?s)panicked at ([^\n]+?):(\d+):\d+:\n(.*)", text)
            failed.append(
                Failed(name, panic[1], int(panic[2]), gist(panic[3])) if panic else Failed(name, message=gist(text))
            )
    return counted(_sum("passed", sums), _sum("ignored", sums), _sum("failed", sums), failed)


def _sum(kinds: str, summaries: list[str]) -> int:
    return sum(map(int, re.findall(rf"(\d{{1,9}}) (?:{kinds})", "\n".join(summaries))))
