"""The report of `forgot why`."""

import time
from typing import Any

from foreknow.render.commit.check import reasons, suggestion_json
from foreknow.render.shared.text import clipped, degraded_json, degraded_lines, visible
from foreknow.usecases.commit.why import Explanation, Unknown

_LAST_DAY = 253_402_300_799  # of the year 9999


def as_json(found: Explanation) -> dict[str, Any]:
    return {
        "found": True,
        "because_of": found.path,
        "path": found.other,
        "co_commits": found.pair.co_commits,
        "total_commits": found.pair.total_commits,
        "share": round(_share(found), 4),
        "confidence": found.ranked.confidence if found.ranked else round(found.pair.confidence, 4),
        "evidence": suggestion_json(found.ranked)["evidence"] if found.ranked else [],
        "lift": round(found.lift, 2),
        "held_back": found.held_back,
        "commits": [
            {"sha": one.sha, "date": _date(one.time), "subject": clipped(one.subject)} for one in found.commits
        ],
        "degraded": degraded_json(found.degraded),
    }


def as_text(found: Explanation) -> str:
    pair = found.pair
    lines = [
        f"{visible(found.other)} changed in {pair.co_commits} of {pair.total_commits} commits "
        f"touching {visible(found.path)}: {_share(found):.0%}",
    ]
    if found.ranked:
        lines.append(f"The chance that it belongs in this change: {found.ranked.confidence:.0%}")
        lines += [f"  {reason}" for reason in reasons(found.ranked)]
    else:
        lines.append(
            f"Weighted by age: {pair.confidence:.0%}, which is {found.lift:.1f} times its share of all commits"
        )
    if found.held_back:
        lines.append(f"Not {'listed' if found.is_unlisted else 'suggested'}: {'; '.join(found.held_back)}")
    if found.commits:
        lines += ["", *(f"  {one.sha[:8]}  {_date(one.time)}  {clipped(one.subject)}" for one in found.commits)]
    if more := pair.co_commits - len(found.commits):
        lines.append(f"  and {more} more (--limit 0 lists all)")
    return "\n".join([*lines, *degraded_lines(found.degraded)])


def unknown_json(unknown: Unknown) -> dict[str, Any]:
    return {"found": False, "target": unknown.typed, "near": unknown.near, "degraded": []}


def unknown_text(unknown: Unknown) -> str:
    hint = f" Did you mean {' or '.join(unknown.near)}?" if unknown.near else ""
    return visible(f"forgot: {unknown.typed} is not a file of this repository or of its history.{hint}")


def _share(found: Explanation) -> float:
    return found.pair.co_commits / max(1, found.pair.total_commits)


def _date(seconds: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(min(seconds, _LAST_DAY)))
