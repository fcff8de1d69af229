"""The guard rails: pure functions that decide whether a model's vote may change an answer."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.llm import votes
from foreknow.domain.llm.settings import Rails
from foreknow.domain.llm.votes import Ruling, Vote
from foreknow.domain.task import clarity, intent
from foreknow.domain.task.clarity import ClarityVerdict
from foreknow.domain.task.grounding import ABSENT, DEFINED, MENTIONED, NEW, Grounding
from foreknow.domain.task.names import LITERAL, WORD, ParsedTask
from foreknow.domain.task.questions import ClarityGap
from foreknow.domain.task.settings import NEVER, ModelTier, RouteSettings
from foreknow.domain.task.tier import ScoredRoute, tier_for_score
from foreknow.search import terms

_BAND_FLOORS = (0.0, 0.25, 0.55)  # the least score of each band
_SCORE_STEP = 0.01  # scores have two decimals
_DEFAULT_QUESTION = "What exactly should change, and what would show that it has?"


class RouteRuling(NamedTuple):
    """A route after a vote on its band."""

    route: ScoredRoute
    ruling: Ruling
    raised_to: ModelTier | None = None  # applied only in unattended mode
    escalate_to: ModelTier | None = None  # only suggested


class ProposedEdge(NamedTuple):
    """A reference to a target that the model proposed, and that the file's text confirms."""

    path: str
    name: str  # of a target
    line: int
    probability: float


def rule_on_clarity(
    verdict: ClarityVerdict, reading: ParsedTask, grounding: Grounding, vote: Vote, rails: Rails
) -> tuple[ClarityVerdict, Ruling]:
    """Applies a vote to the clarity verdict. Only verdicts are compared, since the scores have different scales."""
    asks = vote.verdict == votes.ASK
    if asks == verdict.should_ask:
        return verdict, Ruling(vote, votes.AGREED)
    if asks:
        rail = "not-an-edit" if verdict.intent != intent.EDIT else _confidence_rail(vote, rails)
    else:
        rail = _rail_against_clearing(verdict, reading, grounding) or _rail_against_relaxing(vote, rails)
    if rail:
        return verdict, Ruling(vote, votes.OVERRULED, rail)
    if not asks:
        reasons = ["a model reads it as complete", *verdict.reasons]
        return verdict._replace(should_ask=False, gaps=[], reasons=reasons), Ruling(vote, votes.CLEARED)
    key = "success_criteria" if vote.missing in ("", "none") else vote.missing
    gap = ClarityGap(key, "a model reads it as incomplete", vote.question or _DEFAULT_QUESTION)
    tightened = verdict._replace(should_ask=True, gaps=[gap], reasons=[gap.description, *verdict.reasons])
    return tightened, Ruling(vote, votes.TIGHTENED)


def _rail_against_clearing(verdict: ClarityVerdict, reading: ParsedTask, grounding: Grounding) -> str:
    """The rail, if any, that keeps a model from withdrawing a question about the task."""
    written = [name for name in grounding.names if name.mention.kind != WORD and not name.mention.is_pasted]
    is_placed = any(name.status in (DEFINED, MENTIONED) for name in grounding.names)
    if any(name.status == ABSENT for name in grounding.names):
        return "unresolved-names"
    has_anchor = (
        any(name.status in (DEFINED, MENTIONED, NEW) for name in written)
        or any(token.kind == LITERAL for token in reading.tokens)
        or reading.has_paste
    )
    if verdict.is_unanchored or not has_anchor:
        return "no-anchor"
    return "unresolved-names" if grounding.unknown_words and not is_placed else ""


def rule_on_route(
    route: ScoredRoute, vote: Vote, rails: Rails, rules: RouteSettings, is_unattended: bool
) -> RouteRuling:
    """Applies a vote to the route. It may lower the tier, but raises it only in unattended mode."""
    voted, current = votes.BANDS.index(vote.verdict), _band_of(route.score)
    if voted == current:
        return RouteRuling(route, Ruling(vote, votes.AGREED))
    if voted < current:
        score = max(round(_BAND_FLOORS[voted + 1] - _SCORE_STEP, 2), rails.signal_floor if route.is_hard else 0)
        if rail := _rail_against_relaxing(vote, rails) or ("signalFloor" if _band_of(score) >= current else ""):
            return RouteRuling(route, Ruling(vote, votes.OVERRULED, rail))
        reasons = [f"a model puts it in the {vote.verdict} band", *route.reasons]
        lowered = route._replace(tier=tier_for_score(score, rules.tiers), score=score, reasons=reasons)
        return RouteRuling(lowered, Ruling(vote, votes.LOWERED, "signalFloor" if _band_of(score) > voted else ""))
    allowed = current
    if is_unattended and rails.bidirectional:
        is_premium = vote.verdict == votes.PREMIUM and vote.probability >= rules.raise_confidence
        allowed = 2 if is_premium else 1 if vote.probability >= rules.mid_confidence else current
    # A vote never raises the route to the top tier.
    raised = _higher_tier(route.tier, allowed, rules.tiers[:-1]) if allowed > current else None
    suggested = _higher_tier(raised or route.tier, voted, rules.tiers[:-1] if rules.top_tier == NEVER else rules.tiers)
    return RouteRuling(route, Ruling(vote, votes.RAISED if raised else votes.DEFERRED), raised, suggested)


def _band_of(score: float) -> int:
    return sum(score >= bottom for bottom in _BAND_FLOORS[1:])


def _higher_tier(current: ModelTier, band: int, tiers: Sequence[ModelTier]) -> ModelTier | None:
    tier = tier_for_score(_BAND_FLOORS[band], tiers) if tiers else current
    return tier if tier.below > current.below else None


def rule_on_edges(
    proposed: Iterable[Vote], names: Collection[str], texts: Mapping[str, str], least: float
) -> tuple[list[ProposedEdge], list[Ruling]]:
    """Keeps the proposed dependents whose text really contains a target's name, and rules on each vote.

    `texts` has the proposed files that exist, and `least` is the lowest probability that is accepted.
    """
    kept, rulings = [], []
    for vote in _first_per_file(proposed):
        if vote.verdict != votes.YES:
            rulings.append(Ruling(vote, votes.AGREED))
        elif vote.file not in texts:
            rulings.append(Ruling(vote, votes.OVERRULED, "no-such-file"))
        elif not (match := find_reference(texts[vote.file], names)):
            rulings.append(Ruling(vote, votes.OVERRULED, "no-reference"))
        elif vote.probability < least:
            rulings.append(Ruling(vote, votes.OVERRULED, "impactThreshold"))
        else:
            kept.append(ProposedEdge(vote.file, *match, vote.probability))
            rulings.append(Ruling(vote, votes.VERIFIED))
    return kept, rulings


def find_reference(text: str, names: Collection[str]) -> tuple[str, int] | None:
    """The first of these names to occur as a whole word in the text, with its line number."""
    present = [re.escape(name) for name in sorted(names, key=len, reverse=True) if name and name in text]
    match = re.search(rf"(?<!\w)(?:{'|'.join(present)})(?!\w)", text) if present else None
    return (match[0], text.count("\n", 0, match.start()) + 1) if match else None


def rule_on_off_goal(proposed: Iterable[Vote], off_goal: Collection[str], goal: str, rails: Rails) -> list[Ruling]:
    """Rules on votes that off-goal files do serve the goal. Those ruled `VERIFIED` move; none moves the other way."""
    goal_stems = _stems(goal)
    rulings = []
    for vote in _first_per_file(proposed):
        if vote.verdict != votes.YES:
            rulings.append(Ruling(vote, votes.AGREED))
            continue
        if vote.file not in off_goal:
            rail = "not-off-goal"
        else:
            rail = (
                "no-goal-reference"
                if goal_stems.isdisjoint(_stems(vote.reason))
                else _rail_against_relaxing(vote, rails)
            )
        rulings.append(Ruling(vote, votes.OVERRULED if rail else votes.VERIFIED, rail))
    return rulings


def _stems(text: str) -> set[str]:
    """The stems of the specific words only, so that "update the file" refers to no goal."""
    pieces = [piece for token in terms.tokens(text) for piece in terms.pieces(token)]
    return set(map(terms.stem, clarity.detail_words(pieces))) - {"goal"}


def _first_per_file(proposed: Iterable[Vote]) -> list[Vote]:
    first: dict[str, Vote] = {}
    for vote in proposed:
        first.setdefault(vote.file, vote)
    return list(first.values())


def _confidence_rail(vote: Vote, rails: Rails) -> str:
    return "" if vote.probability >= rails.min_confidence else "minConfidence"


def _rail_against_relaxing(vote: Vote, rails: Rails) -> str:
    """The rail, if any, against a vote that would lower caution."""
    return _confidence_rail(vote, rails) if rails.bidirectional else "bidirectional"
