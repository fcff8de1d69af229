"""The report of `forgot why`."""

import time
from typing import Any

from foreknow.render.commit.check import evidence_lines, strength_in_words, suggestion_json
from foreknow.render.commit.findings import finding_json, finding_lines
from foreknow.render.shared.text import clipped, degraded_json, degraded_lines, visible
from foreknow.usecases.commit.why import PairExplanation, UnknownPath

_LAST_DAY = 253_402_300_799  # of the year 9999


def as_json(explanation: PairExplanation) -> dict[str, Any]:
    return {
        "found": True,
        "because_of": explanation.path,
        "path": explanation.other,
        "co_commits": explanation.pair.co_commits,
        "total_commits": explanation.pair.total_commits,
        "share": round(_share(explanation), 4),
        "confidence": explanation.ranked.confidence if explanation.ranked else round(explanation.pair.confidence, 4),
        "evidence": suggestion_json(explanation.ranked)["evidence"] if explanation.ranked else [],
        "findings": list(map(finding_json, explanation.findings)),
        "lift": round(explanation.lift, 2),
        "held_back": explanation.held_back,
        "commits": [
            {"sha": commit.sha, "date": _date(commit.time), "subject": clipped(commit.subject)}
            for commit in explanation.commits
        ],
        "degraded": degraded_json(explanation.degraded),
    }


def as_text(explanation: PairExplanation) -> str:
    pair = explanation.pair
    lines = [
        *(line for finding in explanation.findings for line in [*finding_lines(finding), ""]),
        f"{visible(explanation.other)} changed in {pair.co_commits} of {pair.total_commits} commits "
        f"touching {visible(explanation.path)}: {_share(explanation):.0%}",
    ]
    if ranked := explanation.ranked:
        if explanation.is_commit:
            lines.append(f"That it belongs in this change: {strength_in_words(ranked.confidence)}")
        else:
            lines.append(f"The chance that it changes in the same commit: {ranked.confidence:.0%}")
        told = {finding.detail for finding in explanation.findings}
        rest = ranked._replace(evidence=tuple(fact for fact in ranked.evidence if fact.detail not in told))
        lines += [f"  {reason}" for reason in evidence_lines(rest)]
    else:
        lines.append(
            f"Weighted by age: {pair.confidence:.0%}, which is {explanation.lift:.1f} times its share of all commits"
        )
    if explanation.held_back:
        lines.append(f"Not {'listed' if explanation.is_unlisted else 'suggested'}: {'; '.join(explanation.held_back)}")
    if explanation.commits:
        lines += [
            "",
            *(f"  {commit.sha[:8]}  {_date(commit.time)}  {clipped(commit.subject)}" for commit in explanation.commits),
        ]
    if more := pair.co_commits - len(explanation.commits):
        lines.append(f"  and {more} more (--limit 0 lists all)")
    return "\n".join([*lines, *degraded_lines(explanation.degraded)])


def unknown_json(unknown: UnknownPath) -> dict[str, Any]:
    return {"found": False, "target": unknown.typed, "near": unknown.near, "degraded": []}


def unknown_text(unknown: UnknownPath) -> str:
    hint = f" Did you mean {' or '.join(unknown.near)}?" if unknown.near else ""
    return visible(f"forgot: {unknown.typed} is not a file of this repository or of its history.{hint}")


def _share(explanation: PairExplanation) -> float:
    return explanation.pair.co_commits / max(1, explanation.pair.total_commits)


def _date(seconds: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(min(seconds, _LAST_DAY)))
