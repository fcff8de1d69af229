"""Rule `derived`: a source changed in a way that its product must follow, and the product did not."""

from collections.abc import Iterator

from foreknow.base import roles
from foreknow.domain.diff import line_changes
from foreknow.domain.findings.codebase import Codebase, Suspicion
from foreknow.domain.findings.rules.derived import generated, migrations


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    """The kinds that read manifests are loaded only if the change may have one."""
    if any(diff.role in (roles.MANIFEST, roles.FIXTURE) for diff in code.edited):
        from foreknow.domain.findings.rules.derived import locks

        yield from locks.suspicions(code)
    lines = (edit.new for diff in code.edited for edit in diff.edits if diff.language)
    if any(line_changes.is_import(line) or line.endswith('"') for line in lines):
        from foreknow.domain.findings.rules.derived import imports

        yield from imports.suspicions(code)
    yield from migrations.suspicions(code)
    yield from generated.suspicions(code)
