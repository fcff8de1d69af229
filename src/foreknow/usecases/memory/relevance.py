"""Chooses the few claims that a task should be told."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import zip_longest

from foreknow.base.records import Degraded
from foreknow.domain.memory import claims, matching, words
from foreknow.domain.memory.claims import Claim
from foreknow.domain.memory.index import Index
from foreknow.domain.memory.pins import Pin, loaded, overlaps
from foreknow.domain.memory.recalled import Item, Recalled, Reusable
from foreknow.domain.task import names, parts, vocabulary
from foreknow.domain.task.grounding import Place
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import simple_name
from foreknow.usecases.memory.current_code import ClaimStatus, CurrentCode
from foreknow.usecases.memory.open_ledgers import Ledgers
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task.preflight import Preflight

MOST_ITEMS = 3

# The work is bounded by these, and not by the size of the ledger.
_MOST_PLACES, _MOST_MEMBERS, _MOST_WORDS = 8, 100, 40
_COMMON = 50
_BY_PLACE, _BY_WORDS = 16, 6
_NAMESAKES = 4
_LONGEST_READ = 500  # characters


def for_task(project: Project, graph: CodeGraph, checked: Preflight) -> Recalled:
    stores, code = Ledgers(project), CurrentCode(project, graph)
    focus = _Focus(checked)

    def gather(index: Index) -> tuple[list[Claim], dict[str, float], list[Claim], list[Degraded]]:
        shared = _shared_words(index, focus.words[:_MOST_WORDS])
        ids = [*_by_place(index, code, focus.places), *sorted(shared, key=lambda claim: -shared[claim])[:_BY_WORDS]]
        minted = []
        if len(checked.task) <= _LONGEST_READ and index.holding(words.KIND + claims.ARTIFACT, 1):
            from foreknow.usecases.memory import proofs

            minted = proofs.candidates(index, checked.task)
        return index.claims(ids), shared, minted, index.degraded()

    found, shared, minted, degraded = stores.read(gather, hasty=True)
    reuse = _reusable(code, minted, checked.task, stores.now)
    served = [one for one in found if one.kind != claims.ARTIFACT and one.state(stores.now) in ("candidate", "active")]
    # Checking a claim reads its files, so it is first ranked by where it was. One that has moved comes last.
    scores = {one.id: focus.score(one, _pinned(one)) for one in served}
    served.sort(key=lambda one: (-scores[one.id] * (0.5 + one.val(stores.now)), -shared.get(one.id, 0)))
    items, stale = [reuse.item] if reuse else [], []
    for claim in served:
        if len(items) < MOST_ITEMS and (scores[claim.id] or not all(map(code.still_has, _pinned(claim)))):
            standing = code.standing(claim, stores.now)
            if not focus.score(claim, [place.now for place in standing.places]):
                continue
            if standing.why_stale:
                stale.append((claim.id, standing.why_stale))
            else:
                items.append(_item(standing))
    items = [item._replace(text=stores.redact(item.text)) for item in items]
    reuse = reuse and reuse._replace(item=items[0])
    return Recalled(items, stale[:MOST_ITEMS], reuse, degraded)


class _Focus:
    """What a task is about."""

    def __init__(self, checked: Preflight) -> None:
        self._text = checked.task[: parts.HEAD]
        self.words = words.telling(self._text)
        self._words = set(self.words)
        found = checked.grounding.names
        known = [one for one in found if len(one.places) <= _NAMESAKES and not one.mention.pasted]
        mentioned = [place for one in known if one.mention.kind == names.SYMBOL for place in one.places]
        self._sure = {*mentioned, *(() if checked.targets_are_guessed else checked.targets)}
        self.places = list(dict.fromkeys([*checked.targets, *mentioned]))[:_MOST_PLACES]
        is_adding = not vocabulary.CREATING.isdisjoint(checked.reading.words[:2])
        self._is_narrow = is_adding or any(one.mention.kind == names.SYMBOL for one in found)

    @cached_property
    def _names(self) -> set[str]:
        return matching.compound_names(self._text)

    def score(self, claim: Claim, pins: Sequence[Pin]) -> float:
        """0 for a claim that has nothing to do with the task. What it is tied to counts for more than its words."""
        trigger = claim.body.get("trigger")
        pins = pins[:1] if trigger == claims.FORGOTTEN else pins
        nearness, is_sure = max(
            (self._nearness(pin, place) for pin in pins for place in self.places), default=(0, False)
        )
        if nearness and is_sure:
            return nearness
        text = f"{claim.body.get('name', '')} {claim.text}"[:_LONGEST_READ]
        said = words.telling(text)
        if nearness and not self._words.isdisjoint(said):
            return nearness / 2
        named = " ".join(simple_name(pin.symbol) for pin in pins) if pins else text
        if not (pins and self._sure) and not self._names.isdisjoint(matching.compound_names(named)):
            return 1
        # A captured lesson's words are mostly ours, so where it is tied to code, that alone says what it is about.
        return 0 if trigger and pins else matching.likeness(self._words, said)

    def _nearness(self, pin: Pin, place: Place) -> tuple[float, bool]:
        """And whether that is enough. A guess at the file alone is not."""
        if pin.path != place.path or not overlaps(pin.symbol, place.symbol):
            return 0, False
        if pin.symbol and place.symbol:
            return 3 if pin.symbol == place.symbol else 2, True
        # In "add g() to a.py", the rest of that file is not the subject.
        return 1.5 if not pin.symbol else 0 if self._is_narrow else 1.2, place in self._sure


def _item(standing: ClaimStatus) -> Item:
    claim = standing.claim
    text = ": ".join(filter(None, [claim.body.get("name"), claim.text]))
    about = [place.now.label for place in standing.places]
    return Item(claim.id, claim.kind, claim.store, claim.minted[0]["by"], text, about, standing.val, standing.state)


def _pinned(claim: Claim) -> list[Pin]:
    return next(map(loaded, claim.pinnings), [])


def _by_place(index: Index, code: CurrentCode, places: Sequence[Place]) -> list[str]:
    """Each place gets a turn before any gets a second."""
    found: dict[str, None] = {}
    for turn in zip_longest(*(_terms_of(code, place) for place in places)):
        for term in filter(None, turn):
            found.update(dict.fromkeys(index.holding(term, max(MOST_ITEMS, _BY_PLACE // len(places)))))
        if len(found) >= _BY_PLACE:
            break
    return list(found)


def _terms_of(code: CurrentCode, place: Place) -> Iterator[str]:
    """The most telling first. Content finds what is not stale, under whatever name it was pinned."""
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


def _shared_words(index: Index, asked: Sequence[str]) -> dict[str, float]:
    """For the newest claims with each word, a weight that is higher for more words and rarer ones."""
    held: dict[str, float] = {}
    for word in asked:
        holders = index.holding(words.WORD + word, _COMMON)
        for claim in holders:
            held[claim] = held.get(claim, 0) + (1 + len(holders)) ** -0.5
    return held


def _reusable(code: CurrentCode, minted: Sequence[Claim], task: str, now: float) -> Reusable | None:
    if not minted:
        return None
    from foreknow.usecases.memory import proofs

    best = next((proof for proof in proofs.matches(code, minted, task, now) if not proof.doubt), None)
    return best and Reusable(_item(best.standing)._replace(state="proven"), best.tier, best.overlap)
