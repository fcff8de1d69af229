"""Rule `leftover`: a name, a file or a text is gone from where it was defined, and another place still has it."""

from collections.abc import Iterator

from foreknow.base import roles
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings import resolved_uses
from foreknow.domain.findings.codebase import Codebase, Suspicion


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    """Each kind of leftover is loaded only if the change may have one."""
    if may_lose_something := any(map(resolved_uses.may_lose_something, code.causes)):
        from foreknow.domain.findings.rules.leftover import references

        yield from references.suspicions(code)
    if any(diff.status in "DR" for diff in code.causes):
        from foreknow.domain.findings.rules.leftover import files

        yield from files.suspicions(code)
    if any(diff.role in (roles.MANIFEST, roles.CONFIG, roles.OTHER) for diff in code.edited):
        from foreknow.domain.findings.rules.leftover import dependencies, tasks

        yield from dependencies.suspicions(code)
        yield from tasks.suspicions(code)
    if any(diff.vanished_names for diff in code.edited):
        from foreknow.domain.findings.rules.leftover import definitions, keys

        yield from keys.suspicions(code)
        yield from definitions.suspicions(code)
    if may_lose_something:  # after the search of the text, which names every line of a file
        from foreknow.domain.findings.rules.leftover import conventions

        yield from conventions.suspicions(code)
    if any(map(_may_lose_a_text, code.edited)):
        from foreknow.domain.findings.rules.leftover import routes, texts

        yield from routes.suspicions(code)
        yield from texts.suspicions(code)


def _may_lose_a_text(diff: FileDiff) -> bool:
    is_markup = not diff.language or diff.path.endswith((".vue", ".svelte", "sx", ".php"))
    return any(edit.old and (is_markup or any(mark in edit.old for mark in "'\"`")) for edit in diff.edits)
