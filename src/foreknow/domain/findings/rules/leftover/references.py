"""Leftovers that the language's own resolver finds. They surely break, however common the name is."""

from collections.abc import Iterator
from functools import partial

from foreknow.domain.findings.codebase import Codebase, Suspicion
from foreknow.domain.findings.finding import BLOCK, LEFTOVER, WARN, Finding, Place, quote
from foreknow.domain.findings.resolved_uses import BrokenReference, is_resolved
from foreknow.domain.findings.rules.leftover import wording
from foreknow.graph.parse.facts import simple_name


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    yield Suspicion([], partial(_judge, code))


def _judge(code: Codebase) -> Iterator[Finding]:
    causes = {diff.path for diff in code.causes}
    groups: dict[tuple[str, str, bool], list[BrokenReference]] = {}
    for broken in code.sources.broken_references():
        if broken.cause.path in causes and is_resolved(broken.use):
            groups.setdefault((broken.cause.path, broken.use.name, broken.is_sure), []).append(broken)
    code.sources.preload(broken.use.source for group in groups.values() for broken in group)
    for (path, name, is_sure), group in groups.items():
        diff, level = code.diffs[path], BLOCK if is_sure else WARN
        places = sorted({place for broken in group for place in _places(code, broken)})
        if not name:
            detail = f"{wording.fate_of_file(diff)}, and is still imported"
            yield Finding(LEFTOVER, "import", level, detail, Place(path), places, wording.fix_for_file(diff))
            continue
        edit = diff.vanished_names.get(simple_name(name))
        detail = f"{quote(name)} is gone from {quote(diff.old_path)}, and is still used"
        cause, fix = wording.cause_of(diff, edit), wording.fix_for_name(simple_name(name), edit)
        yield Finding(LEFTOVER, "reference", level, detail, cause, places, fix, simple_name(name))


def _places(code: Codebase, broken: BrokenReference) -> Iterator[Place]:
    """The line that the graph has, which is only one of a file's uses, and the lines that spell the name alike."""
    use = broken.use
    yield (first := code.place(use.source, use.line))
    if use.name and (spelling := wording.spelling_in(first.text, simple_name(use.name))):
        for place in code.places(spelling, [use.source]):
            if wording.is_plain_use(place, spelling):
                yield place
