"""A claim and its confidence, computed from its ledger records. Order and repeats of the records do not matter."""

from collections.abc import Iterable, Mapping
from typing import Any

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.memory import lines
from foreknow.domain.memory.lines import CLAIM, CONFIRM, CONTRADICT, EVIDENCE, RATIFY, RETRACT, Record

FACT, LESSON, ARTIFACT, DIAGNOSIS, DECISION = "fact", "lesson", "artifact", "diagnosis", "decision"
FIX, REPEAT, REVERTED, FORGOTTEN = "fix", "repeat", "revert", "forgotten"  # what triggered a lesson
ACCEPT, REVERT, TEST_RUN, BEHAVIOUR = "human.accept", "human.revert", "test.run", "behavioral"
# How much evidence from each oracle (kind of source) counts.
ORACLE_WEIGHTS = {
    REVERT: 1.0,
    ACCEPT: 0.9,
    TEST_RUN: 0.8,
    "ci.run": 0.8,
    "typecheck": 0.6,
    "graph.reval": 0.5,
    BEHAVIOUR: 0.3,
}
DORMANT_BELOW, TRUSTED_FROM, MOST_CONFIDENCE_WHEN_STALE = 0.35, 0.65, 0.55
DAY = 86_400
HALF_LIFE = 45 * DAY

_DISPUTED_BELOW = 0.45


class ClaimEvidence(NamedTuple):
    """One observation that confirms or contradicts a claim. The field names are JSON keys."""

    oracle: str
    result: str
    ref: str
    note: str
    by: str
    at: float

    def weight(self, now: float) -> float:
        """The oracle's weight, decayed by age. A time in the future counts as now."""
        return ORACLE_WEIGHTS.get(self.oracle, 0.0) * float(0.5 ** (max(0.0, now - self.at) / HALF_LIFE))


class Claim(NamedTuple):
    """A remembered statement, with all its records: statements, evidence, ratifications and retractions."""

    id: str
    records: list[Record]  # oldest first; at least one states the claim
    store: str  # the name of the first ledger that states it

    @property
    def statements(self) -> list[Record]:
        """The records that state the claim, oldest first."""
        return [record for record in self.records if record["type"] == CLAIM]

    @property
    def kind(self) -> str:
        return str(self.statements[0]["kind"])

    @property
    def body(self) -> Mapping[str, str]:
        return dict(self.statements[0]["body"])

    @property
    def scope(self) -> Mapping[str, Any]:
        return dict(self.statements[0]["scope"])

    @property
    def text(self) -> str:
        """The claim's text, followed by the note of its latest statement."""
        return f"{self.body['text']} {self.statements[-1].get('note', '')}".strip()

    @property
    def pinned_records(self) -> list[Record]:
        """The records that have pins, newest first."""
        return [record for record in reversed(self.records) if record.get("pins")]

    @property
    def verdicts(self) -> list[Record]:
        """The ratifications and retractions, oldest first."""
        return [record for record in self.records if record["type"] in (RATIFY, RETRACT)]

    @property
    def is_retracted(self) -> bool:
        """Whether the last verdict is a retraction. Only `ratify` undoes that; stating the claim again does not."""
        return any(record["type"] == RETRACT for record in self.verdicts[-1:])

    @property
    def evidence(self) -> list[ClaimEvidence]:
        """The evidence that counts, oldest first: each person's last verdict, and each distinct outcome once."""
        counted: dict[tuple[str, ...], ClaimEvidence] = {}
        for record in self.records:
            details = record.get("ref", ""), record.get("note", ""), record["by"], lines.record_time(record)
            if record["type"] == EVIDENCE:
                key = record["oracle"], record["result"], record["ref"]
                counted[key] = ClaimEvidence(record["oracle"], record["result"], *details)
            elif record["type"] != CLAIM:
                oracle, result = (ACCEPT, CONFIRM) if record["type"] == RATIFY else (REVERT, CONTRADICT)
                counted[record["by"],] = ClaimEvidence(oracle, result, *details)
        return sorted(counted.values(), key=lambda evidence: evidence.at)

    def confidence(self, now: float, trust: Mapping[str, float] | None = None) -> float:
        """Confidence from 0 to 1: the mean of a beta distribution with a flat prior, so it fades back to 0.5."""
        mass = {CONFIRM: 1.0, CONTRADICT: 1.0}
        for evidence in self.evidence:
            if evidence.result in mass:
                mass[evidence.result] += evidence.weight(now) * (trust or {}).get(evidence.by, 1.0)
        return mass[CONFIRM] / sum(mass.values())

    def is_live(self, now: float) -> bool:
        return not self.is_retracted and self.confidence(now) >= DORMANT_BELOW

    def state(self, now: float) -> str:
        if not self.is_live(now):
            return "retired"
        val = self.confidence(now)
        return "active" if val >= TRUSTED_FROM else "quarantined" if val < _DISPUTED_BELOW else "candidate"

    def as_of(self, moment: float) -> "Claim | None":
        """The claim as it was at a moment, or None if it was not yet stated."""
        return claim_from_records(
            [(self.store, record) for record in self.records if lines.record_time(record) <= moment]
        )


def claim_from_records(pairs: Iterable[tuple[str, Record]]) -> Claim | None:
    """Builds one claim from its (ledger name, record) pairs. None if no record states the claim."""
    pairs = list(pairs)
    stores = [store for store, record in pairs if record["type"] == CLAIM]
    if not stores:
        return None
    distinct = {record["sum"]: record for _, record in pairs}.values()
    # At equal times a retraction sorts last, so it wins.
    records = sorted(distinct, key=lambda record: (lines.record_time(record), record["type"] == RETRACT, record["sum"]))
    return Claim(records[0]["claim"], records, stores[0])


def confidence_band(val: float) -> str:
    return "dormant" if val < DORMANT_BELOW else "trusted" if val >= TRUSTED_FROM else "uncertain"


def trust_in_authors(claims: Iterable[Claim], now: float) -> dict[str, float]:
    """Trust in each author, from 0.5 to 1 (the default), by how their claims fared against others' evidence."""
    tallies: dict[str, list[float]] = {}
    for claim in claims:
        for author in {record["by"] for record in claim.statements}:
            tally = tallies.setdefault(author, [1.0, 1.0])
            for evidence in claim.evidence:
                if evidence.by != author:
                    tally[0] += evidence.weight(now) * (evidence.result == CONFIRM)
                    tally[1] += evidence.weight(now)
    return {author: max(0.5, upheld / judged) for author, (upheld, judged) in sorted(tallies.items())}
