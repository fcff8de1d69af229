"""Whether a vote may move an answer. Pure functions: the model proposes, and these decide."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from foreknow.domain.llm import votes
from foreknow.domain.llm.settings import Rails
from foreknow.domain.llm.votes import Ruling, Vote
from foreknow.domain.task import clarity, intent
from foreknow.domain.task.clarity import ClarityVerdict
from foreknow.domain.task.grounding import ABSENT, DEFINED, MENTIONED, NEW, Grounding
from foreknow.domain.task.names import LITERAL, WORD, Reading
from foreknow.domain.task.questions import Gap
from foreknow.domain.task.settings import NEVER, Routing, Tier
from foreknow.domain.task.tier import Route, tier_at
from foreknow.search import terms

_BOTTOMS = (0.0, 0.25, 0.55)  # the least score of each band
_STEP = 0.01  # scores have two decimals
_ANY_QUESTION = "What exactly should change, and what would show that it has?"


class Routed(NamedTuple):
    route: Route
    ruling: Ruling
    raised_to: Tier | None = None  # only where nobody watches
    escalate_to: Tier | None = None


class Edge(NamedTuple):
    path: str
    name: str  # of a target
    line: int
    probability: float


def gate(
    verdict: ClarityVerdict, reading: Reading, grounding: Grounding, vote: Vote, rails: Rails
) -> tuple[ClarityVerdict, Ruling]:
    """The two readings of completeness are on different scales, so only their verdicts are compared."""
    asks = vote.verdict == votes.ASK
    if asks == verdict.should_ask:
        return verdict, Ruling(vote, votes.AGREED)
    if asks:
        rail = "not-an-edit" if verdict.intent != intent.EDIT else _doubt(vote, rails)
    else:
        rail = _floor_of_clearing(verdict, reading, grounding) or _caution(vote, rails)
    if rail:
        return verdict, Ruling(vote, votes.OVERRULED, rail)
    if not asks:
        reasons = ["a model reads it as complete", *verdict.reasons]
        return verdict._replace(should_ask=False, gaps=[], reasons=reasons), Ruling(vote, votes.CLEARED)
    key = "success_criteria" if vote.missing in ("", "none") else vote.missing
    gap = Gap(key, "a model reads it as incomplete", vote.question or _ANY_QUESTION)
    tightened = verdict._replace(should_ask=True, gaps=[gap], reasons=[gap.description, *verdict.reasons])
    return tightened, Ruling(vote, votes.TIGHTENED)


def _floor_of_clearing(verdict: ClarityVerdict, reading: Reading, grounding: Grounding) -> str:
    written = [name for name in grounding.names if name.mention.kind != WORD and not name.mention.pasted]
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
    return "unresolved-names" if grounding.unknown and not is_placed else ""


def band(route: Route, vote: Vote, rails: Rails, rules: Routing, is_unattended: bool) -> Routed:
    voted, held = votes.BANDS.index(vote.verdict), _band_of(route.score)
    if voted == held:
        return Routed(route, Ruling(vote, votes.AGREED))
    if voted < held:
        score = max(round(_BOTTOMS[voted + 1] - _STEP, 2), rails.signal_floor if route.is_hard else 0)
        if rail := _caution(vote, rails) or ("signalFloor" if _band_of(score) >= held else ""):
            return Routed(route, Ruling(vote, votes.OVERRULED, rail))
        reasons = [f"a model puts it in the {vote.verdict} band", *route.reasons]
        lowered = route._replace(tier=tier_at(score, rules.tiers), score=score, reasons=reasons)
        return Routed(lowered, Ruling(vote, votes.LOWERED, "signalFloor" if _band_of(score) > voted else ""))
    earned = held
    if is_unattended and rails.bidirectional:
        is_premium = vote.verdict == votes.PREMIUM and vote.probability >= rules.raise_confidence
        earned = 2 if is_premium else 1 if vote.probability >= rules.mid_confidence else held
    # A model's word never buys the top tier.
    raised = _above(route.tier, earned, rules.tiers[:-1]) if earned > held else None
    wished = _above(raised or route.tier, voted, rules.tiers[:-1] if rules.top_tier == NEVER else rules.tiers)
    return Routed(route, Ruling(vote, votes.RAISED if raised else votes.DEFERRED), raised, wished)


def _band_of(score: float) -> int:
    return sum(score >= bottom for bottom in _BOTTOMS[1:])


def _above(held: Tier, band: int, tiers: Sequence[Tier]) -> Tier | None:
    tier = tier_at(_BOTTOMS[band], tiers) if tiers else held
    return tier if tier.below > held.below else None


def edges(
    proposed: Iterable[Vote], names: Collection[str], texts: Mapping[str, str], least: float
) -> tuple[list[Edge], list[Ruling]]:
    """`texts` has those of the proposed files that the repository holds, and `names` are those of the targets."""
    kept, rulings = [], []
    for vote in _first_of_each(proposed):
        if vote.verdict != votes.YES:
            rulings.append(Ruling(vote, votes.AGREED))
        elif vote.file not in texts:
            rulings.append(Ruling(vote, votes.OVERRULED, "no-such-file"))
        elif not (found := reference(texts[vote.file], names)):
            rulings.append(Ruling(vote, votes.OVERRULED, "no-reference"))
        elif vote.probability < least:
            rulings.append(Ruling(vote, votes.OVERRULED, "impactThreshold"))
        else:
            kept.append(Edge(vote.file, *found, vote.probability))
            rulings.append(Ruling(vote, votes.VERIFIED))
    return kept, rulings


def reference(text: str, names: Collection[str]) -> tuple[str, int] | None:
    """The first of these names that the text holds as a whole word, and its line."""
    held = [re.escape(name) for name in sorted(names, key=len, reverse=True) if name and name in text]
    found = re.search(rf"(?<!\w)(?:{'|'.join(held)})(?!\w)", text) if held else None
    return (found[0], text.count("\n", 0, found.start()) + 1) if found else None


def rescues(proposed: Iterable[Vote], off_goal: Collection[str], goal: str, rails: Rails) -> list[Ruling]:
    """A file only ever moves from off the goal to on it: those whose ruling is `VERIFIED`."""
    wanted = _stems(goal)
    rulings = []
    for vote in _first_of_each(proposed):
        if vote.verdict != votes.YES:
            rulings.append(Ruling(vote, votes.AGREED))
            continue
        if vote.file not in off_goal:
            rail = "not-off-goal"
        else:
            rail = "no-goal-reference" if wanted.isdisjoint(_stems(vote.reason)) else _caution(vote, rails)
        rulings.append(Ruling(vote, votes.OVERRULED if rail else votes.VERIFIED, rail))
    return rulings


def _stems(text: str) -> set[str]:
    """Of the words that say something, so that "update the file" refers to no goal."""
    said = [piece for token in terms.tokens(text) for piece in terms.pieces(token)]
    return set(map(terms.stem, clarity.details_in(said))) - {"goal"}


def _first_of_each(proposed: Iterable[Vote]) -> list[Vote]:
    first: dict[str, Vote] = {}
    for vote in proposed:
        first.setdefault(vote.file, vote)
    return list(first.values())


def _doubt(vote: Vote, rails: Rails) -> str:
    return "" if vote.probability >= rails.min_confidence else "minConfidence"


def _caution(vote: Vote, rails: Rails) -> str:
    """The rail, if any, against a vote that would lower caution."""
    return _doubt(vote, rails) if rails.bidirectional else "bidirectional"
