"""Runs every rule on a change. The commit check, the hooks, `verify --deep` and MCP all come here."""

from collections.abc import Iterable, Iterator

from foreknow.base.deadline import Deadline
from foreknow.domain.diff import terms
from foreknow.domain.findings.codebase import Codebase, Suspicion
from foreknow.domain.findings.finding import LEFTOVER, LEVELS, RULES, SIGNATURE, UNTRACKED, Finding
from foreknow.domain.findings.rules import untracked

_ACTIVITY = "looking for findings"


def run_rules(code: Codebase, deadline: Deadline) -> Iterator[Finding]:
    """Yields the findings and hints as they are made, so that a caller who runs out of time keeps those."""
    suspicions = []
    for suspicion in _of_each_rule(code):
        deadline.check(_ACTIVITY)
        suspicions.append(suspicion)
    code.run_queries(query for suspicion in suspicions for query in suspicion.queries)
    unadded = ""  # what moved to a file that is not added yet is no leftover
    for suspicion in suspicions:
        deadline.check(_ACTIVITY)
        for finding in suspicion.judge():
            if finding.kind == "reference":
                finding = untracked.in_place_of(finding, code) or finding
            if finding.rule == UNTRACKED:
                unadded += code.sources.untracked_text(finding.places[0].file)
            if not (finding.rule == LEFTOVER and finding.subject and terms.has(finding.subject, unadded)):
                yield finding


def _of_each_rule(code: Codebase) -> Iterator[Suspicion]:
    """A rule is loaded only if the change has its kind of edit."""
    edits = [edit for diff in code.edited for edit in diff.edits]
    statuses = {diff.status for diff in code.causes}
    if edits or "A" in statuses:
        yield from untracked.suspicions(code)
    if any(diff.removed_lines for diff in code.causes) or statuses & {"D", "R"}:
        from foreknow.domain.findings.rules import leftover

        yield from leftover.suspicions(code)
    if edits or "A" in statuses:
        from foreknow.domain.findings.rules import derived, sibling, signature

        for rule in (signature, derived, sibling):
            yield from rule.suspicions(code)
    if any(edit.old and edit.new for edit in edits):
        from foreknow.domain.findings.rules import same_edit

        yield from same_edit.suspicions(code)


def without_repeats(findings: Iterable[Finding]) -> list[Finding]:
    """The findings, surest first, with each line only under the first that names it for a like reason."""
    order = (UNTRACKED, LEFTOVER, SIGNATURE, *RULES)
    seen: set[tuple[str, int, str]] = set()
    kept: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: (LEVELS.index(finding.level), order.index(finding.rule))):
        # A file may lack two new members, and one line may hold two names that are gone.
        subject = finding.subject if finding.kind in ("member", "method", "field", "reference") else ""
        keys = {place: (place.file, place.line * (finding.kind != "member"), subject) for place in finding.places}
        if places := [place for place in finding.places if keys[place] not in seen]:
            seen.update([*keys.values(), *((place.file, place.line, "") for place in places)])
            seen.update((place.file, 0, finding.subject) for place in places if finding.subject)
            # Two rules may state one fact of different lines.
            if kept and finding.kind == "name" and kept[-1]._replace(places=[]) == finding._replace(places=[]):
                places = sorted([*kept.pop().places, *places])
            kept.append(finding._replace(places=places))
    return kept
