"""`forge recall`: the user's own named facts, which every project sees."""

import re

from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.domain.memory import claims, lines
from foreknow.domain.memory.claims import Claim
from foreknow.usecases.memory import ledger
from foreknow.usecases.memory.open_ledgers import Ledgers
from foreknow.usecases.shared.project import Project


class PersonalFacts(NamedTuple):
    facts: list[Claim]  # by name
    removed: list[Claim]
    degraded: list[Degraded]


def add(project: Project, name: str, text: str) -> tuple[ledger.SavedClaim, list[Claim]]:
    """Stores a named fact. Returns it with the earlier facts of that name, which it retracts."""
    ledgers = Ledgers(project, personal=True)
    name = ledgers.clean_input(name, "the name")
    statement = ledgers.new_statement(claims.FACT, {"name": name, "text": ledgers.clean_input(text, "the fact")})
    namesakes = [fact for fact in _all_facts(ledgers)[0] if fact.body.get("name", "").casefold() == name.casefold()]
    replaced = [fact for fact in namesakes if fact.id != statement["claim"] and not fact.is_retracted]
    revived = [fact for fact in namesakes if fact.id == statement["claim"] and fact.is_retracted]
    verdicts = [
        *(ledgers.new_verdict(lines.RETRACT, fact, note=f"replaced by {statement['claim']}") for fact in replaced),
        *(ledgers.new_verdict(lines.RATIFY, fact) for fact in revived),
    ]
    return ledger.save_statement(ledgers, statement, *verdicts), replaced


def list_facts(project: Project) -> PersonalFacts:
    facts, degraded = _all_facts(Ledgers(project, personal=True))
    return PersonalFacts([fact for fact in facts if not fact.is_retracted], [], degraded)


def consolidate(project: Project) -> PersonalFacts:
    """Retracts repeats: of facts with the same name, or the same words in the same order, only the newest stays."""
    ledgers = Ledgers(project, personal=True)
    facts, _, degraded = list_facts(project)
    kept: dict[object, str] = {}
    removed: dict[str, lines.Record] = {}
    for fact in sorted(facts, key=lambda fact: (fact.records[-1]["at"], fact.id), reverse=True):
        tokens = tuple(re.findall(r"\w+|[^\w\s.,;:!'\"`]", fact.text.casefold()))
        keys = [tokens, *filter(None, [fact.body.get("name", "").casefold()])]
        if newer := next((kept[key] for key in keys if key in kept), None):
            removed[fact.id] = ledgers.new_verdict(lines.RETRACT, fact, note=f"repeats {newer}")
        elif not fact.pinned_records:
            kept.update(dict.fromkeys(keys, fact.id))
    ledgers.write(ledgers.main, list(removed.values()))
    return PersonalFacts(
        [fact for fact in facts if fact.id not in removed], [fact for fact in facts if fact.id in removed], degraded
    )


def _all_facts(ledgers: Ledgers) -> tuple[list[Claim], list[Degraded]]:
    facts, degraded = ledgers.claims_of_kind(claims.FACT)
    return sorted(facts, key=lambda fact: (fact.body.get("name", "").casefold(), fact.text)), degraded
