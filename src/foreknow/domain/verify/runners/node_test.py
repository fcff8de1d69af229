"""Node's built-in runner, `node --test`. Its TAP output is read by `formats.tap`, and its spec reporter's here."""

import re

from foreknow.domain.verify.formats.tap import SCRIPT_FILE
from foreknow.domain.verify.results import ReportedFailure, SuiteResults, error_head, from_counts
from foreknow.domain.verify.runner import Runner, ScriptSupport
from foreknow.domain.verify.toolchains import javascript


def _read_output(output: str) -> SuiteResults | None:
    summaries = re.findall(r"(?m)^\u2139 (pass|fail|cancelled|skipped|todo) (\d+)$", output)
    if not summaries:
        return None
    count = {
        kind: sum(int(number) for counted_kind, number in summaries if counted_kind == kind) for kind, _ in summaries
    }
    files = sum(bool(SCRIPT_FILE.fullmatch(title)) for title in re.findall(r"(?m)^✔ (.*) \([\d.]+ms\)$", output))
    named = re.findall(r"(?m)^test at (.+):(\d+):\d+\n✖ (.*?)(?: \([\d.]+ms\))?\n((?:  .*\n|\n)*)", output)
    failed = (
        ReportedFailure("" if SCRIPT_FILE.fullmatch(title) else title, file, int(line), error_head(error))
        for file, line, title, error in named
    )
    passed, skipped = max(0, count.get("pass", 0) - files), count.get("skipped", 0) + count.get("todo", 0)
    return from_counts(passed, skipped, count.get("fail", 0) + count.get("cancelled", 0), failed)


RUNNER = Runner(
    languages=("javascript",),
    commands=("node --test", "tsx --test"),
    find_suites=lambda tree: javascript.find_scriptless(tree, "node", "node --test"),
    test_pattern=javascript.TEST_PATTERN,
    read_output=_read_output,
    no_tests_message="Could not find '",
    subcommand_anywhere=True,
    nesting_variables=("NODE_TEST_CONTEXT",),
    in_script=ScriptSupport(
        lambda program, arguments: program in ("node", "tsx") and "--test" in arguments, command_words=1
    ),
)
