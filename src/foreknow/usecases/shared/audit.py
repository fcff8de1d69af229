"""The record of what a model had to do with an answer. Every answer has one, so it loads nothing of that layer."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from foreknow.base import config
from foreknow.base.records import Degraded

if TYPE_CHECKING:
    from foreknow.domain.llm.votes import Ruling

DETERMINISTIC = "deterministic"


class Audit(NamedTuple):
    enabled: bool = False
    bidirectional: bool = True
    backend: str = ""
    model: str = ""
    is_cached: bool = False
    rulings: Mapping[str, Sequence["Ruling"]] = {}  # for each faculty that had a proposal
    escalate_to: str = ""  # the tier that a vote asked for and did not get
    ignored: Sequence[str] = ()  # settings that a repository cannot make
    failure: Degraded | None = None

    def provenance(self, faculty: str) -> str:
        """Of a faculty with a vote for each file, the one that did most."""
        if faculty not in self.rulings:
            return DETERMINISTIC
        found = [ruling.provenance for ruling in self.rulings[faculty]]
        return next((one for one in ("llm-verified", "llm-overruled", *found) if one in found), "llm-agreed")


def unasked(settings: config.Settings) -> Audit:
    return Audit(settings.uses_model, settings.is_bidirectional)
