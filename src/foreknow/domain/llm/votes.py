"""A model's votes, and the rulings on them."""

from foreknow.base.errors import ForeknowError
from foreknow.base.named_tuple import NamedTuple

# The topics that a model votes on.
ASSUMPTION, ROUTE, IMPACT, GOAL = "assumption", "route", "impact", "goalAnchor"

ASK, PROCEED = "ask", "proceed"
PREMIUM = "premium"
BANDS = ("cheap", "mid", PREMIUM)
YES, NO = "yes", "no"

# A probability comes from the reply's tokens, or is stated by the model.
TOKENS, STATED = "tokens", "stated"

# The provenance of a ruling: what became of the vote.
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
    """A vote, and what the rails did with it."""

    vote: Vote
    provenance: str
    overruled_by: str = ""  # the rail that stopped it


class NoProposal(ForeknowError):
    """The model gave no usable reply. The message never quotes what was sent."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
