"""What a model may propose, and what became of it."""

from typing import NamedTuple

from foreknow.base.errors import ForeknowError

FACULTIES = ASSUMPTION, ROUTE, IMPACT, GOAL = "assumption", "route", "impact", "goalAnchor"

ASK, PROCEED = "ask", "proceed"
BANDS = CHEAP, MID, PREMIUM = "cheap", "mid", "premium"
YES, NO = "yes", "no"

# Where a probability comes from.
TOKENS, STATED = "tokens", "stated"

AGREED, CLEARED, TIGHTENED = "llm-agreed", "llm-cleared", "llm-tightened"
LOWERED, RAISED, DEFERRED = "llm-lowered", "llm-raised", "llm-raise-deferred"
VERIFIED, OVERRULED = "llm-verified", "llm-overruled"


class Vote(NamedTuple):
    verdict: str
    probability: float
    source: str = STATED
    file: str = ""
    reason: str = ""
    missing: str = ""  # with an ask: the kind of thing that the task lacks
    question: str = ""


class Ruling(NamedTuple):
    vote: Vote
    provenance: str
    overruled_by: str = ""  # the rail that stopped it


class NoProposal(ForeknowError):
    """The model gave nothing that can be used. The message never quotes what was sent."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
