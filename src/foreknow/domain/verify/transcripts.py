"""Reads the output of a command that may have started any test runner, or several."""

import re
from collections.abc import Collection

from foreknow.domain.verify.formats import tap, totals
from foreknow.domain.verify.results import SuiteResults, sum_results
from foreknow.domain.verify.runners.table import RUNNERS


def read_any(output: str, without: Collection[str] = ()) -> SuiteResults | None:
    """Returns the sum of every runner's results, except those of the languages in `without`. None if there are none."""
    recognised = []
    containing: tuple[str, ...] = ()
    unread, is_tap_counted = output, False
    for runner in RUNNERS:
        if (results := runner.read(unread)) is not None:
            if any(language in containing for language in runner.languages):
                continue
            recognised.append((runner.language, results))
            containing += runner.languages * runner.contains_other_runners
            is_tap_counted |= runner.counts_tap
            for pattern in runner.totals:  # so that a later, more general pattern does not count them again
                unread = re.sub(pattern, "", unread, flags=re.MULTILINE)
    if not is_tap_counted and (results := tap.read_output(output)) is not None:
        recognised.append(("", results))
    if not recognised:
        return totals.read_common_words(output)
    return sum_results(
        results._replace(languages=frozenset({language})) for language, results in recognised if language not in without
    )


def without_prefixes(output: str) -> str:
    """Regroups a workspace's interleaved output by package, without the prefixes that pnpm, Turborepo or Bun adds."""
    packages: dict[str, list[str]] = {}
    for line in output.split("\n"):
        marked = re.match(r"(\S+?[ :](?:pre|post)?test[\w:-]*?):(?: |$)", line)
        packages.setdefault(marked[1] if marked else "", []).append(line[marked.end() :] if marked else line)
    return "\n".join(line for lines in packages.values() for line in lines) + "\n"
