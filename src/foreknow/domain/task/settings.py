"""The `route` and `substrate` settings, with their defaults."""

from collections.abc import Mapping

from foreknow.base.named_tuple import NamedTuple

MODES = CONSERVATIVE, UNATTENDED = "conservative", "unattended"
TOP_TIER_RULES = EXPLICIT, NEVER, AUTO = "explicit", "never", "auto"


class ModelTier(NamedTuple):
    """A level of difficulty, with the model to use for it and its prices."""

    name: str
    below: float  # the tier is for scores below this
    key: str  # the alias of its model
    model: str
    in_cost: float  # dollars for a million tokens
    out_cost: float


class Topic(NamedTuple):
    """A difficult subject, and the phrases that show that a task is about it."""

    score: float  # the least score of a task on this topic
    words: tuple[str, ...]


def _phrases(text: str) -> tuple[str, ...]:
    return tuple(text.split(", "))


# A tier names an alias, which the coding tool resolves to its newest model of that line. Only the prices go stale.
_PRICES_AS_OF = "2026-12"
_TIERS = (
    ModelTier("simple", 0.25, "haiku", "Haiku", 0.1, 0.5),
    ModelTier("medium", 0.55, "sonnet", "Sonnet", 2, 10),
    ModelTier("complex", 0.8, "opus", "Opus", 4, 20),
    ModelTier("extreme", float("inf"), "fable", "Fable", 8, 40),
)
_TOPICS = {
    "concurrency": (
        0.55,
        "race condition, data race, deadlock, livelock, lock free, thread safe, thread safety, concurrency, "
        "memory ordering",
    ),
    "distributed systems": (
        0.55,
        "distributed, consensus, replication, sharding, leader election, exactly once, eventual consistency, crdt",
    ),
    "architecture": (
        0.55,
        "rearchitect, re architect, architecture, redesign, microservice, plugin system, schema migration, "
        "zero downtime",
    ),
    "algorithms": (
        0.4,
        "algorithm, dynamic programming, backtracking, topological, shortest path, quadratic, time complexity, "
        "type inference, query planner, garbage collector, garbage collection, memory leak, rate limiter, "
        "rate limiting, state machine",
    ),
    "cryptography": (
        0.4,
        "cryptography, cryptographic, encrypt, encryption, constant time, timing attack, key rotation",
    ),
    "a sweeping change": (
        0.3,
        "across the, throughout the, whole codebase, entire codebase, whole project, entire project, everywhere",
    ),
}
_RISKS = {
    "money": "payment, billing, invoice, refund, payout, pricing, tax, currency, credit card, subscription",
    "auth": "auth, authentication, authorization, authorisation, login, password, oauth, jwt, permission, sso",
    "secrets": "secret, credential, api key, private key, access token, signing key",
    "migrations": "migration, backfill, drop table, alter table, schema change",
    "security": "security, vulnerability, cve, xss, csrf, ssrf, sql injection, encryption, sandbox",
}
_SIGNALS = {name: Topic(score, _phrases(text)) for name, (score, text) in _TOPICS.items()}
_RISK_CATEGORIES = {name: _phrases(text) for name, text in _RISKS.items()}
# A custom question may use only the {fields} of its default.
_QUESTIONS = {
    "absent": "{fact}: does it have another name, or should it be created?",
    "misspelt": "{fact}: did you mean {near}?",
    "tie": "{fact}: which?",
    "unfound": "{fact}: where is it, or should it be created?",
    "reshape": "What should be different about {subject} afterwards, and what must stay as it is?",
    "vague": 'What does "{word}" mean here: which behaviour should change, and what would show that it has?',
    "addition": "What should the addition do: for which input, with what result?",
    "outcome": "What does {subject} do now, and what should it do instead?",
    "place": "Is this about {files} or another file?",
    "anywhere": "Which file or function should change?",
}
_WORDING = {
    "proceed": "proceed: yes",
    "ask": "proceed: ASK FIRST",
    "escalate": "Start there, and go up a tier only after a check fails.",
}


class RouteSettings(NamedTuple):
    """The `route` section. Its keys are these fields in camel case."""

    mode: str = CONSERVATIVE
    tiers: tuple[ModelTier, ...] = _TIERS
    prices_as_of: str = _PRICES_AS_OF
    signals: Mapping[str, Topic] = _SIGNALS
    # For each doubling, as `python -m bench.routing` fits them. Only a task's length told which tasks fail.
    weights: Mapping[str, float] = {"files": 0, "folders": 0, "fanout": 0, "words": 0.07}
    writes_code_floor: bool | str = True  # or the name of a tier
    risk_floor: bool | str = True
    risk_categories: Mapping[str, tuple[str, ...]] = _RISK_CATEGORIES
    top_tier: str = EXPLICIT
    raise_confidence: float = 0.9  # the least for a model's vote to raise an unattended task to the premium band
    mid_confidence: float = 0.5  # the same for the middle band


class SubstrateSettings(NamedTuple):
    """The `substrate` section. Its keys are these fields."""

    questions: Mapping[str, str] = _QUESTIONS
    checklist: tuple[str, ...] | None = None  # None to derive the steps from the impact
    wording: Mapping[str, str] = _WORDING


class TaskSettings(NamedTuple):
    route: RouteSettings = RouteSettings()
    substrate: SubstrateSettings = SubstrateSettings()
