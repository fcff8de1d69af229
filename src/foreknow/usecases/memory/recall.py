"""`forge recall`: the user's own named facts, which every project sees."""

import re
from typing import NamedTuple

from foreknow.base.records import Degraded
from foreknow.domain.memory import claims, lines, words
from foreknow.domain.memory.claims import Claim
from foreknow.domain.memory.index import Index
from foreknow.usecases.memory import ledger
from foreknow.usecases.memory.open_ledgers import Ledgers
from foreknow.usecases.shared.project import Project


class Facts(NamedTuple):
    facts: list[Claim]  # by name
    removed: list[Claim]
    degraded: list[Degraded]


def add(project: Project, name: str, text: str) -> tuple[ledger.Saved, list[Claim]]:
    """With the facts of that name that it replaces."""
    stores = Ledgers(project, personal=True)
    name = stores.wording(name, "the name")
    statement = stores.statement(claims.FACT, {"name": name, "text": stores.wording(text, "the fact")})
    namesakes = [one for one in _all(stores)[0] if one.body.get("name", "").casefold() == name.casefold()]
    replaced = [one for one in namesakes if one.id != statement["claim"] and not one.is_retracted]
    revived = [one for one in namesakes if one.id == statement["claim"] and one.is_retracted]
    verdicts = [
        *(stores.verdict(lines.RETRACT, one, note=f"replaced by {statement['claim']}") for one in replaced),
        *(stores.verdict(lines.RATIFY, one) for one in revived),
    ]
    return ledger.state(stores, statement, *verdicts), replaced


def listed(project: Project) -> Facts:
    found, degraded = _all(Ledgers(project, personal=True))
    return Facts([one for one in found if not one.is_retracted], [], degraded)


def consolidate(project: Project) -> Facts:
    """Of facts with one name, or the same words in the same order, the newest stays. The rest are retracted."""
    stores = Ledgers(project, personal=True)
    facts, _, degraded = listed(project)
    kept: dict[object, str] = {}
    removed: dict[str, lines.Record] = {}
    for fact in sorted(facts, key=lambda one: (one.records[-1]["at"], one.id), reverse=True):
        said = tuple(re.findall(r"\w+|[^\w\s.,;:!'\"`]", fact.text.casefold()))
        keys = [said, *filter(None, [fact.body.get("name", "").casefold()])]
        if newer := next((kept[key] for key in keys if key in kept), None):
            removed[fact.id] = stores.verdict(lines.RETRACT, fact, note=f"repeats {newer}")
        elif not fact.pinnings:
            kept.update(dict.fromkeys(keys, fact.id))
    stores.write(stores.main, list(removed.values()))
    return Facts([one for one in facts if one.id not in removed], [one for one in facts if one.id in removed], degraded)


def _all(stores: Ledgers) -> tuple[list[Claim], list[Degraded]]:
    def load(index: Index) -> tuple[list[Claim], list[Degraded]]:
        index.require(stores.main)
        found = index.claims(index.holding(words.KIND + claims.FACT))
        return sorted(found, key=lambda one: (one.body.get("name", "").casefold(), one.text)), index.degraded()

    return stores.read(load)
