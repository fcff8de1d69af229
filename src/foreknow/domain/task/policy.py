"""The routing policy: adjusts a task's tier by floors, escalation after failures, and a gate on the top tier."""

from collections.abc import Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.task.names import ParsedTask
from foreknow.domain.task.settings import AUTO, EXPLICIT, UNATTENDED, ModelTier, RouteSettings
from foreknow.domain.task.tier import first_phrase_in
from foreknow.search import terms

_MID, _PREMIUM = 1, 2  # indexes into the tiers


class RouteRequest(NamedTuple):
    """The caller's options for routing, which are not in the task's text."""

    mode: str = ""  # empty to use the mode in the settings
    read_only: bool = False
    allow_top: bool = False
    failed_checks: int = 0


class PolicyStep(NamedTuple):
    rule: str
    before: ModelTier
    after: ModelTier
    reason: str


class PolicyDecision(NamedTuple):
    """The tier to use, and the steps that led to it from the `base` tier."""

    mode: str
    base: ModelTier
    tier: ModelTier
    steps: list[PolicyStep]  # each rule that applied, even if it did not change the tier
    risks: list[str]
    writes_code: bool
    next_tier: ModelTier | None  # after one more failed check


def risk_text(parsed: ParsedTask) -> str:
    """Returns a task's words with those of its names: `refundOrder` and billing/tax.py are both about money."""
    typed_names = [mention.text for mention in parsed.mentions if not mention.is_pasted]
    return " ".join([*parsed.words, *(word for name in typed_names for word in terms.pieces(name))])


def apply(
    base: ModelTier,
    is_edit: bool,
    text: str,
    settings: RouteSettings,
    request: RouteRequest,
    voted: ModelTier | None = None,
) -> PolicyDecision:
    """Returns the tier to use. `text` is from `risk_text`.

    `voted` is a higher tier that a language model voted for with enough confidence.
    """
    mode = request.mode or settings.mode
    writes_code = is_edit and not request.read_only
    risks = {name: word for name, words in settings.risk_categories.items() if (word := first_phrase_in(words, text))}
    tiers, top = settings.tiers, len(settings.tiers) - 1
    steps: list[PolicyStep] = []
    current = tiers.index(base)

    def step(rule: str, index: int, reason: str) -> int:
        steps.append(PolicyStep(rule, tiers[current], tiers[index], reason))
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
    return PolicyDecision(
        mode, base, tiers[current], steps, list(risks), writes_code, tiers[current + 1] if current < highest else None
    )


def _floor_index(setting: bool | str, default: int, tiers: Sequence[ModelTier]) -> int:
    """Returns the index of the tier that a floor setting names, or `default`. It stays below the top tier."""
    wanted = next((index for index, tier in enumerate(tiers) if tier.name == setting), default)
    return max(0, min(wanted, len(tiers) - 2))


def _why_top_is_allowed(settings: RouteSettings, request: RouteRequest) -> str:
    """Returns the reason that the top tier may be used, or "" if it may not."""
    if settings.top_tier == AUTO:
        return "route.topTier is auto"
    return "--allow-top was given" if settings.top_tier == EXPLICIT and request.allow_top else ""
