"""The keys that each answer is sure to have. They type the Python API, and give each MCP tool its output schema."""

from typing import Any, NotRequired, TypedDict


class Degraded(TypedDict):
    code: str
    detail: str


class Answer(TypedDict):
    degraded: list[Degraded]


class Evidence(TypedDict):
    kind: str
    detail: str
    line: NotRequired[int]


class Candidate(TypedDict):
    path: str
    confidence: float
    evidence: list[Evidence]


class Reached(TypedDict):
    file: str
    relation: str
    hopDistance: int
    confidence: float
    path: list[str]


class Reach(TypedDict):
    impactedFiles: list[str]
    predictedTests: list[str]
    impacted: list[Reached]
    totals: dict[str, int]


class Clarity(TypedDict):
    intent: str
    completeness: float
    risk: str
    shouldAsk: bool
    hardUnderspecified: bool
    questions: list[str]
    reasons: list[str]


class Tier(TypedDict):
    tier: str
    key: str
    model: dict[str, Any]
    score: float
    reasons: list[str]
    policy: dict[str, Any]


class TaskReach(Reach):
    targets: list[str]
    targetsGuessed: bool
    companions: list[Candidate]


class Substrate(Answer):
    okToProceed: bool
    assumption: Clarity
    likelyFiles: list[Candidate]
    route: Tier
    impact: TaskReach
    verification: dict[str, list[str]]


class Assumption(Answer, Clarity):
    pass


class Route(Answer, Tier):
    pass


class Impact(Answer, Reach):
    found: bool
    near: NotRequired[list[str]]


class Cluster(TypedDict):
    touched: list[str]
    coupled: list[str]


class Scope(Answer):
    found: bool
    near: NotRequired[list[str]]
    independentGroups: int
    clusters: list[Cluster]


class Missing(Candidate):
    because_of: str
    co_commits: int
    total_commits: int


class CommitCheck(Answer):
    staged: list[str]
    missing: list[Missing]
    blocked: bool


class Excerpt(TypedDict):
    id: str
    path: str
    line: NotRequired[int]
    gran: str
    tokens: int
    text: str


class Context(Answer):
    ok: bool
    tokens: int
    budget: int
    missing: list[str]
    questions: list[str]
    selection: list[Excerpt]
