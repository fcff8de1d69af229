"""The routing policy: adjusts a task's tier by floors, escalation after failures, and a gate on the top tier."""

from collections.abc import Sequence
from typing import NamedTuple

from foreknow.domain.task.settings import AUTO, EXPLICIT, UNATTENDED, Routing, Tier
from foreknow.domain.task.tier import first_among

_MID, _PREMIUM = 1, 2  # indexes into the tiers


class Request(NamedTuple):
    """The caller's options for routing, which are not in the task's text."""

    mode: str = ""  # empty to use the mode in the settings
    read_only: bool = False
    allow_top: bool = False
    failed_checks: int = 0


class Step(NamedTuple):
    rule: str
    before: Tier
    after: Tier
    reason: str


class Policy(NamedTuple):
    """The tier to use, and the steps that led to it from the `base` tier."""

    mode: str
    base: Tier
    tier: Tier
    steps: list[Step]  # each rule that applied, even if it did not change the tier
    risks: list[str]
    writes_code: bool
    next_tier: Tier | None  # after one more failed check


def apply(
    base: Tier, is_edit: bool, text: str, settings: Routing, request: Request, voted: Tier | None = None
) -> Policy:
    """Returns the tier to use. `text` is the task's words in lower case.

    `voted` is a higher tier that a language model voted for with enough confidence.
    """
    mode = request.mode or settings.mode
    writes_code = is_edit and not request.read_only
    risks = {name: word for name, words in settings.risk_categories.items() if (word := first_among(words, text))}
    tiers, top = settings.tiers, len(settings.tiers) - 1
    steps: list[Step] = []
    current = tiers.index(base)

    def step(rule: str, index: int, reason: str) -> int:
        steps.append(Step(rule, tiers[current], tiers[index], reason))
        return index

    # Unattended work starts higher, because nobody is there to retry it cheaply.
    if mode == UNATTENDED and voted:
        current = step("model-vote", max(current, tiers.index(voted)), "a model expects a harder task")
    if mode == UNATTENDED and writes_code and settings.writes_code_floor:
        current = step(
            "writes-code-floor",
            max(current, _floor_index(settings.writes_code_floor, _MID, tiers)),
            "the task writes code",
        )
    if mode == UNATTENDED and risks and settings.risk_floor:
        reason = "it touches " + ", ".join(f'{name} ("{word}")' for name, word in risks.items())
        current = step("risk-floor", max(current, _floor_index(settings.risk_floor, _PREMIUM, tiers)), reason)
    if failed := request.failed_checks:
        current = step("escalation", min(top, current + failed), f"{failed} failed check{'s' * (failed > 1)}")
    allowed_because = _why_top_is_allowed(settings, request) if mode == UNATTENDED else "the mode is conservative"
    highest = top if allowed_because else max(0, top - 1)
    if mode == UNATTENDED and current == top > 0:
        why_not = "the top tier needs --allow-top" if settings.top_tier == EXPLICIT else "route.topTier is never"
        current = step("top-tier-gate", highest, allowed_because or why_not)
    return Policy(
        mode, base, tiers[current], steps, list(risks), writes_code, tiers[current + 1] if current < highest else None
    )


def _floor_index(setting: bool | str, default: int, tiers: Sequence[Tier]) -> int:
    """Returns the index of the tier that a floor setting names, or `default`. It stays below the top tier."""
    wanted = next((index for index, tier in enumerate(tiers) if tier.name == setting), default)
    return max(0, min(wanted, len(tiers) - 2))


def _why_top_is_allowed(settings: Routing, request: Request) -> str:
    """Returns the reason that the top tier may be used, or "" if it may not."""
    if settings.top_tier == AUTO:
        return "route.topTier is auto"
    return "--allow-top was given" if settings.top_tier == EXPLICIT and request.allow_top else ""
