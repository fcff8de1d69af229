"""Selects the few claims that are relevant to a task."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import zip_longest

from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.memory import claims, matching, words
from foreknow.domain.memory.claims import Claim
from foreknow.domain.memory.index import LedgerIndex
from foreknow.domain.memory.pins import Pin, load_pins, overlaps
from foreknow.domain.memory.recalled import Recalled, RecalledClaim, ReusableCode
from foreknow.domain.task import names, pasted_text, vocabulary
from foreknow.domain.task.grounding import Place
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import simple_name
from foreknow.usecases.memory.current_code import CachedCode, ClaimStatus, CurrentCode
from foreknow.usecases.memory.open_ledgers import Ledgers
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task.preflight import Preflight

MOST_ITEMS = 3

# These limits keep the time independent of the ledger's size.
_MOST_PLACES, _MOST_MEMBERS, _MOST_WORDS = 8, 100, 40
_MOST_PER_WORD = 50
_BY_PLACE, _BY_WORDS = 16, 6
_MOST_NAMESAKES = 4
_LONGEST_READ = 500  # characters


def select_claims(project: Project, graph: CodeGraph, preflight: Preflight) -> Recalled:
    """Up to `MOST_ITEMS` relevant claims, with matching minted code first, and the relevant ones that are stale."""
    ledgers = Ledgers(project)
    recalled = _select(ledgers, graph, preflight)
    items = [item._replace(text=ledgers.redact(item.text)) for item in recalled.items]
    return recalled._replace(items=items, reuse=recalled.reuse and recalled.reuse._replace(item=items[0]))


@reruns_on_cache_fault
def _select(ledgers: Ledgers, graph: CodeGraph, preflight: Preflight) -> Recalled:
    focus = _Focus(preflight)
    with ledgers.open_index(for_prompt=True) as index:
        code = CachedCode(ledgers.project, graph, index)
        reuse = _reusable(index, code, preflight.task, ledgers.now)
        items, stale = [reuse.item] if reuse else [], []
        for claim, score in _ranked_candidates(index, code, focus, ledgers.now):
            # A claim that scores 0 may still be relevant if its code has moved.
            if len(items) < MOST_ITEMS and (score or not all(map(code.still_has, _newest_pins(claim)))):
                status = code.check_claim(claim, ledgers.now)
                if not focus.score(claim, [place.current for place in status.pin_statuses]):
                    continue
                if status.why_stale:
                    stale.append((claim.id, status.why_stale))
                else:
                    items.append(_item(status))
        code.save_hashes()
        return Recalled(items, stale[:MOST_ITEMS], reuse, index.degraded())


def _ranked_candidates(index: LedgerIndex, code: CurrentCode, focus: "_Focus", now: float) -> list[tuple[Claim, float]]:
    """Claims that share a place or words with the task, best first, each with its score.

    They are scored by where they were pinned, since finding where that code is now may read files.
    """
    shared = _shared_words(index, focus.words[:_MOST_WORDS])
    ids = [
        *_ids_by_place(index, code, focus.places),
        *sorted(shared, key=lambda claim_id: -shared[claim_id])[:_BY_WORDS],
    ]
    usable = [
        claim
        for claim in index.claims(ids)
        if claim.kind != claims.ARTIFACT and claim.state(now) in ("candidate", "active")
    ]
    scores = {claim.id: focus.score(claim, _newest_pins(claim)) for claim in usable}
    usable.sort(key=lambda claim: (-scores[claim.id] * (0.5 + claim.confidence(now)), -shared.get(claim.id, 0)))
    return [(claim, scores[claim.id]) for claim in usable]


class _Focus:
    """The words and places of a task, against which claims are scored."""

    def __init__(self, preflight: Preflight) -> None:
        self._text = preflight.task[: pasted_text.HEAD]
        self.words = words.keywords_of(self._text)
        self._words = set(self.words)
        resolved = preflight.grounding.names
        specific = [name for name in resolved if len(name.places) <= _MOST_NAMESAKES and not name.mention.is_pasted]
        mentioned = [place for name in specific if name.mention.kind == names.SYMBOL for place in name.places]
        self._certain_places = {*mentioned, *(() if preflight.targets_are_guessed else preflight.targets)}
        self.places = list(dict.fromkeys([*preflight.targets, *mentioned]))[:_MOST_PLACES]
        is_adding = not vocabulary.CREATING.isdisjoint(preflight.parsed.words[:2])
        self._is_narrow = is_adding or any(name.mention.kind == names.SYMBOL for name in resolved)

    @cached_property
    def _names(self) -> set[str]:
        return matching.compound_names(self._text)

    def score(self, claim: Claim, pins: Sequence[Pin]) -> float:
        """A claim's relevance to the task; 0 for none. Its pins count for more than its words."""
        trigger = claim.body.get("trigger")
        pins = pins[:1] if trigger == claims.FORGOTTEN else pins
        nearness, is_sure = max(
            (self._nearness(pin, place) for pin in pins for place in self.places), default=(0, False)
        )
        if nearness and is_sure:
            return nearness
        text = f"{claim.body.get('name', '')} {claim.text}"[:_LONGEST_READ]
        keywords = words.keywords_of(text)
        if nearness and not self._words.isdisjoint(keywords):
            return nearness / 2
        named = " ".join(simple_name(pin.symbol) for pin in pins) if pins else text
        if not (pins and self._certain_places) and not self._names.isdisjoint(matching.compound_names(named)):
            return 1
        # A captured lesson's text is mostly boilerplate, so if it has pins, only they decide.
        return 0 if trigger and pins else matching.similarity(self._words, keywords)

    def _nearness(self, pin: Pin, place: Place) -> tuple[float, bool]:
        """How close a pin is to a place, and whether that alone makes it relevant. A guessed file does not."""
        if pin.path != place.path or not overlaps(pin.symbol, place.symbol):
            return 0, False
        if pin.symbol and place.symbol:
            return 3 if pin.symbol == place.symbol else 2, True
        # In "add g() to a.py", the rest of that file is not the subject.
        return 1.5 if not pin.symbol else 0 if self._is_narrow else 1.2, place in self._certain_places


def _item(status: ClaimStatus) -> RecalledClaim:
    claim = status.claim
    text = ": ".join(filter(None, [claim.body.get("name"), claim.text]))
    about = [place.current.label for place in status.pin_statuses]
    return RecalledClaim(
        claim.id, claim.kind, claim.store, claim.statements[0]["by"], text, about, status.confidence, status.state
    )


def _newest_pins(claim: Claim) -> list[Pin]:
    return next(map(load_pins, claim.pinned_records), [])


def _ids_by_place(index: LedgerIndex, code: CurrentCode, places: Sequence[Place]) -> list[str]:
    """The ids of claims pinned at or near the places. The places take turns, so that none uses up the limit."""
    ids: dict[str, None] = {}
    for turn in zip_longest(*(_terms_of(code, place) for place in places)):
        for term in filter(None, turn):
            ids.update(dict.fromkeys(index.ids_with_term(term, max(MOST_ITEMS, _BY_PLACE // len(places)))))
        if len(ids) >= _BY_PLACE:
            break
    return list(ids)


def _terms_of(code: CurrentCode, place: Place) -> Iterator[str]:
    """The index terms of a place, most specific first. A hash finds unchanged code, even if it was renamed."""
    if not (source := code.source(place.path)):
        return
    yield words.HASH + source.hash(place.symbol)
    yield words.PLACE + Pin(place.path, place.symbol, "").label
    yield words.HASH + source.hash()
    near = [name for name in source.symbols if overlaps(name, place.symbol)][:_MOST_MEMBERS]
    yield from (words.PLACE + Pin(place.path, name, "").label for name in ("", *near))
    if not place.symbol:
        yield words.PATH + place.path
    yield from (words.SYMBOL + name for name in near)  # it may have come from another file


def _shared_words(index: LedgerIndex, keywords: Sequence[str]) -> dict[str, float]:
    """Weights by claim id, higher for more and rarer shared words. Only each word's newest claims count."""
    weights: dict[str, float] = {}
    for word in keywords:
        ids = index.ids_with_term(words.WORD + word, _MOST_PER_WORD)
        for claim_id in ids:
            weights[claim_id] = weights.get(claim_id, 0) + (1 + len(ids)) ** -0.5
    return weights


def _reusable(index: LedgerIndex, code: CurrentCode, task: str, now: float) -> ReusableCode | None:
    """The proven minted code that best matches a short task, if there is any."""
    if len(task) > _LONGEST_READ or not index.ids_with_term(words.KIND + claims.ARTIFACT, 1):
        return None
    from foreknow.usecases.memory import proofs

    matches = proofs.best_matches(code, proofs.minted_candidates(index, task), task, now)
    best = next((proof for proof in matches if not proof.doubt), None)
    return best and ReusableCode(_item(best.status)._replace(state="proven"), best.tier, best.overlap)
