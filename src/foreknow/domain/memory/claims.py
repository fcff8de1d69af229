"""What the records of one claim add up to. A ledger is a set of records, so neither order nor repeats matter."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from foreknow.domain.memory import lines
from foreknow.domain.memory.lines import CLAIM, CONFIRM, CONTRADICT, EVIDENCE, RATIFY, RETRACT, Record

FACT, LESSON, ARTIFACT, DIAGNOSIS, DECISION = "fact", "lesson", "artifact", "diagnosis", "decision"
FIX, REPEAT, REVERTED, FORGOTTEN = "fix", "repeat", "revert", "forgotten"  # what a lesson was drawn from
ACCEPT, REVERT, TEST_RUN, BEHAVIOUR = "human.accept", "human.revert", "test.run", "behavioral"
WEIGHTS = {REVERT: 1.0, ACCEPT: 0.9, TEST_RUN: 0.8, "ci.run": 0.8, "typecheck": 0.6, "graph.reval": 0.5, BEHAVIOUR: 0.3}
DORMANT_BELOW, TRUSTED_FROM, MOST_WHEN_STALE = 0.35, 0.65, 0.55
DAY = 86_400
HALF_LIFE = 45 * DAY

_DISPUTED_BELOW = 0.45


class Evidence(NamedTuple):
    oracle: str
    result: str
    ref: str
    note: str
    by: str
    at: float

    def weight(self, now: float) -> float:
        """A clock that runs ahead earns nothing."""
        return WEIGHTS.get(self.oracle, 0.0) * float(0.5 ** (max(0.0, now - self.at) / HALF_LIFE))


class Claim(NamedTuple):
    id: str
    records: list[Record]  # oldest first; at least one states the claim
    store: str  # the first that states it

    @property
    def minted(self) -> list[Record]:
        return [record for record in self.records if record["type"] == CLAIM]

    @property
    def kind(self) -> str:
        return str(self.minted[0]["kind"])

    @property
    def body(self) -> Mapping[str, str]:
        return dict(self.minted[0]["body"])

    @property
    def scope(self) -> Mapping[str, Any]:
        return dict(self.minted[0]["scope"])

    @property
    def text(self) -> str:
        """With what was seen when it was last stated."""
        return f"{self.body['text']} {self.minted[-1].get('note', '')}".strip()

    @property
    def pinnings(self) -> list[Record]:
        """The records that tie it to a state of the code, newest first."""
        return [record for record in reversed(self.records) if record.get("pins")]

    @property
    def verdicts(self) -> list[Record]:
        return [record for record in self.records if record["type"] in (RATIFY, RETRACT)]

    @property
    def is_retracted(self) -> bool:
        """Stating it again does not undo that. Only a later `ratify` does."""
        return any(record["type"] == RETRACT for record in self.verdicts[-1:])

    @property
    def evidence(self) -> list[Evidence]:
        """What counts: each person's last word, and each outcome once."""
        counted: dict[tuple[str, ...], Evidence] = {}
        for record in self.records:
            rest = record.get("ref", ""), record.get("note", ""), record["by"], lines.seconds(record)
            if record["type"] == EVIDENCE:
                key = record["oracle"], record["result"], record["ref"]
                counted[key] = Evidence(record["oracle"], record["result"], *rest)
            elif record["type"] != CLAIM:
                oracle, result = (ACCEPT, CONFIRM) if record["type"] == RATIFY else (REVERT, CONTRADICT)
                counted[record["by"],] = Evidence(oracle, result, *rest)
        return sorted(counted.values(), key=lambda one: one.at)

    def val(self, now: float, trust: Mapping[str, float] | None = None) -> float:
        """The mean of a beta distribution that starts flat, so old evidence fades back to one half."""
        mass = {CONFIRM: 1.0, CONTRADICT: 1.0}
        for one in self.evidence:
            if one.result in mass:
                mass[one.result] += one.weight(now) * (trust or {}).get(one.by, 1.0)
        return mass[CONFIRM] / sum(mass.values())

    def is_live(self, now: float) -> bool:
        return not self.is_retracted and self.val(now) >= DORMANT_BELOW

    def state(self, now: float) -> str:
        if not self.is_live(now):
            return "retired"
        val = self.val(now)
        return "active" if val >= TRUSTED_FROM else "quarantined" if val < _DISPUTED_BELOW else "candidate"

    def until(self, moment: float) -> "Claim | None":
        return folded([(self.store, record) for record in self.records if lines.seconds(record) <= moment])


def folded(found: Iterable[tuple[str, Record]]) -> Claim | None:
    """Takes the records of one claim, each with its store. Evidence without the claim is no claim."""
    found = list(found)
    stores = [store for store, record in found if record["type"] == CLAIM]
    if not stores:
        return None
    distinct = {record["sum"]: record for _, record in found}.values()
    # At the same instant, a retraction has the last word.
    records = sorted(distinct, key=lambda record: (lines.seconds(record), record["type"] == RETRACT, record["sum"]))
    return Claim(records[0]["claim"], records, stores[0])


def band(val: float) -> str:
    return "dormant" if val < DORMANT_BELOW else "trusted" if val >= TRUSTED_FROM else "uncertain"


def trust_in_authors(claims: Iterable[Claim], now: float) -> dict[str, float]:
    """How well each author's claims stood up to evidence from other people: from 0.5 to 1, which it starts at."""
    tallies: dict[str, list[float]] = {}
    for claim in claims:
        for author in {record["by"] for record in claim.minted}:
            tally = tallies.setdefault(author, [1.0, 1.0])
            for one in claim.evidence:
                if one.by != author:
                    tally[0] += one.weight(now) * (one.result == CONFIRM)
                    tally[1] += one.weight(now)
    return {author: max(0.5, upheld / judged) for author, (upheld, judged) in sorted(tallies.items())}
