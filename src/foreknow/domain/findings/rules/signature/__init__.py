"""Rule `signature`: a call, an override, an implementation or a literal no longer fits its definition."""

from collections.abc import Iterator

from foreknow.domain.findings.codebase import Codebase, Suspicion


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    if diffs := [diff for diff in code.edited if diff.language and diff.status in "MR"]:
        from foreknow.domain.findings.rules.signature import calls, members

        for diff in diffs:
            yield from calls.suspicions(code, diff)
            yield from members.suspicions(code, diff)
