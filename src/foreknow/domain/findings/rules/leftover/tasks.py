"""Leftovers of a task: a workflow, a Dockerfile or a guide that still runs a removed make target or package script."""

import re
from collections.abc import Iterator, Sequence

from foreknow.base import paths
from foreknow.domain.diff import blocks, terms
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings import zones
from foreknow.domain.findings.codebase import Codebase, Suspicion
from foreknow.domain.findings.finding import WARN, Place
from foreknow.domain.findings.rules.leftover import mentions
from foreknow.domain.findings.rules.leftover.mentions import Term

_OPTIONS = r"\s+(?:[\w=$./-]+\s+)*$"
_RUNS_A_TARGET = rf"\b(?:make|MAKE\)|just){_OPTIONS}"
_RUNS_A_SCRIPT = rf"\b(?:npm run|bun run|run-script|yarn|pnpm|composer){_OPTIONS}"


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    return mentions.suspicions(code, _vanished_tasks)


def _vanished_tasks(diff: FileDiff) -> Iterator[Term]:
    name = paths.basename(diff.path).lower()
    is_a_makefile = name in ("makefile", "gnumakefile", "justfile") or name.endswith(".mk")
    if not is_a_makefile and name not in ("package.json", "composer.json"):
        return
    for edit in diff.edits:
        task = re.match(r"([\w-]+)\s*:(?!=)" if is_a_makefile else r'"([\w:-]+)":', edit.old)
        if task and not edit.new.startswith(task[0]):
            lines = (diff.old_text or "").split("\n")
            if is_a_makefile or '"scripts"' in lines[blocks.header_of(lines, edit.old_line) - 1]:
                yield Term("task", task[1], diff, edit, _runs)


def _runs(code: Codebase, term: Term, places: Sequence[Place]) -> Iterator[tuple[str, Place]]:
    suffix = paths.suffix(term.diff.path)
    peers = (place for place in places if paths.suffix(place.file) in ((suffix,) if suffix == "json" else ("", "mk")))
    if any(re.match(rf'(?:"|[\w -]*?\b){re.escape(term.text)}"?(?: [\w -]*)?:', place.text) for place in peers):
        return
    for place in places:
        for offset in terms.offsets(term.text, place.text):
            before, after = place.text[:offset], place.text[offset + len(term.text) :]
            is_prose = zones.zone_of(place.file) == zones.DOC and len(before.split()) > 3 and "`" not in before
            is_run = re.search(_RUNS_A_SCRIPT if suffix == "json" else _RUNS_A_TARGET, before)
            if is_run and not is_prose and not after.startswith((":", "/", ".")):
                yield WARN, place
                break
