"""Rule `derived`: a source changed in a way that its product must follow, and the product did not."""

from collections.abc import Iterator

from foreknow.domain.findings.codebase import Codebase, Suspicion
from foreknow.domain.findings.rules.derived import generated, imports, locks, migrations


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    for kind in (locks, imports, migrations, generated):
        yield from kind.suspicions(code)
