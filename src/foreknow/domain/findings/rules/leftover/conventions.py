"""Leftovers that a framework's convention ties to a definition: a template's field, a callback, a route's action.

They are found however common the name is, where a search of the text must stay silent.
"""

from collections.abc import Iterator
from functools import partial

from foreknow.domain.diff import terms
from foreknow.domain.findings.codebase import Codebase, Suspicion
from foreknow.domain.findings.finding import LEFTOVER, WARN, Finding, Place, quote
from foreknow.domain.findings.resolved_uses import is_resolved
from foreknow.domain.findings.rules.leftover import wording
from foreknow.graph.parse.facts import simple_name

_BY_URL = ("request", "link")  # a URL outlives its handler's name


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    yield Suspicion([], partial(_judge, code))


def _judge(code: Codebase) -> Iterator[Finding]:
    causes = {diff.path for diff in code.causes}
    uses = [
        (broken.cause, broken.use)
        for broken in code.sources.broken_references()
        if broken.cause.path in causes and broken.use.name and broken.use.kind not in _BY_URL
        if not is_resolved(broken.use)
    ]
    code.sources.preload(use.source for _, use in uses)
    places: dict[tuple[str, str], set[Place]] = {}
    for diff, use in uses:
        name, place = simple_name(use.name), code.place(use.source, use.line)
        # If the file still has the word, it may register other code under it.
        if terms.has(name, place.text) and not terms.has(name, "" if diff.status == "D" else diff.new_text or ""):
            places.setdefault((diff.path, name), set()).add(place)
    for (path, name), found in places.items():
        diff = code.diffs[path]
        edit = diff.vanished_names.get(name)
        detail = f"{quote(name)} is gone from {quote(diff.old_path)}, and is still named"
        cause, fix = wording.cause_of(diff, edit), wording.fix_for_name(name, edit)
        yield Finding(LEFTOVER, "name", WARN, detail, cause, sorted(found), fix, name)
