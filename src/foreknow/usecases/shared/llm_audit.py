"""Records how a language model affected an answer. Every answer has this record, so it imports no LLM code."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from foreknow.base import config
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded

if TYPE_CHECKING:
    from foreknow.domain.llm.votes import Ruling

DETERMINISTIC = "deterministic"


class LlmAudit(NamedTuple):
    """Which model was asked, and what became of its votes."""

    enabled: bool = False
    bidirectional: bool = True
    backend: str = ""
    model: str = ""
    is_cached: bool = False
    rulings: Mapping[str, Sequence["Ruling"]] = {}  # for each check on which the model made a proposal
    escalate_to: str = ""  # the tier that a vote asked for and did not get
    ignored: Sequence[str] = ()  # settings that were ignored, because a repository may not set them
    failure: Degraded | None = None

    def provenance(self, check: str) -> str:
        """Returns the label for how a check was decided.

        With one vote for each file, it is the most consequential one.
        """
        if check not in self.rulings:
            return DETERMINISTIC
        provenances = [ruling.provenance for ruling in self.rulings[check]]
        return next(
            (provenance for provenance in ("llm-verified", "llm-overruled", *provenances) if provenance in provenances),
            "llm-agreed",
        )


def empty_audit(settings: config.Settings) -> LlmAudit:
    """Returns the audit of an answer for which no model was asked."""
    return LlmAudit(settings.uses_model, settings.is_bidirectional)
