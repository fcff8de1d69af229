"""Rule `leftover`: a name, a file or a text is gone from where it was defined, and another place still has it."""

from collections.abc import Iterator

from foreknow.domain.findings.codebase import Codebase, Suspicion
from foreknow.domain.findings.rules.leftover import dependencies, files, names, references, texts


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    for kind in (references, files, names, dependencies, texts):
        yield from kind.suspicions(code)
