"""From the tier that a task's score earns to the one to use: floors, escalation and the gate before the top tier."""

from collections.abc import Sequence
from typing import NamedTuple

from foreknow.domain.task.settings import AUTO, EXPLICIT, UNATTENDED, Routing, Tier
from foreknow.domain.task.tier import first_among

_MID, _PREMIUM = 1, 2  # places among the tiers


class Request(NamedTuple):
    """What the caller knows and the task does not say."""

    mode: str = ""  # empty for that of the settings
    read_only: bool = False
    allow_top: bool = False
    failed_checks: int = 0


class Step(NamedTuple):
    rule: str
    before: Tier
    after: Tier
    reason: str


class Policy(NamedTuple):
    mode: str
    base: Tier
    tier: Tier
    steps: list[Step]  # each rule that held, also where it moved nothing
    risks: list[str]
    writes_code: bool
    next_tier: Tier | None  # after one more failed check


def apply(base: Tier, is_edit: bool, text: str, rules: Routing, request: Request, voted: Tier | None = None) -> Policy:
    """`text` is the task's words in lower case, and `voted` a higher tier that a model was sure enough of."""
    mode = request.mode or rules.mode
    writes_code = is_edit and not request.read_only
    risks = {name: word for name, words in rules.risk_categories.items() if (word := first_among(words, text))}
    tiers, top = rules.tiers, len(rules.tiers) - 1
    steps: list[Step] = []
    at = tiers.index(base)

    def step(rule: str, to: int, reason: str) -> int:
        steps.append(Step(rule, tiers[at], tiers[to], reason))
        return to

    # Nobody watches, so there is no cheap second try.
    if mode == UNATTENDED and voted:
        at = step("model-vote", max(at, tiers.index(voted)), "a model expects a harder task")
    if mode == UNATTENDED and writes_code and rules.writes_code_floor:
        at = step("writes-code-floor", max(at, _floor(rules.writes_code_floor, _MID, tiers)), "the task writes code")
    if mode == UNATTENDED and risks and rules.risk_floor:
        reason = "it touches " + ", ".join(f'{name} ("{word}")' for name, word in risks.items())
        at = step("risk-floor", max(at, _floor(rules.risk_floor, _PREMIUM, tiers)), reason)
    if failed := request.failed_checks:
        at = step("escalation", min(top, at + failed), f"{failed} failed check{'s' * (failed > 1)}")
    opening = _opening(rules, request) if mode == UNATTENDED else "the mode is conservative"
    highest = top if opening else max(0, top - 1)
    if mode == UNATTENDED and at == top > 0:
        why_not = "the top tier needs --allow-top" if rules.top_tier == EXPLICIT else "route.topTier is never"
        at = step("top-tier-gate", highest, opening or why_not)
    return Policy(mode, base, tiers[at], steps, list(risks), writes_code, tiers[at + 1] if at < highest else None)


def _floor(setting: bool | str, default: int, tiers: Sequence[Tier]) -> int:
    """A floor stops short of the top tier."""
    wanted = next((at for at, tier in enumerate(tiers) if tier.name == setting), default)
    return max(0, min(wanted, len(tiers) - 2))


def _opening(rules: Routing, request: Request) -> str:
    """Why the top tier may be used, if it may."""
    if rules.top_tier == AUTO:
        return "route.topTier is auto"
    return "--allow-top was given" if rules.top_tier == EXPLICIT and request.allow_top else ""
