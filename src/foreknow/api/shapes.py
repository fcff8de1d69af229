"""The keys that each result always has. They type the Python API, and give each MCP tool its output schema."""

from typing import Any, NotRequired, TypedDict


class Degraded(TypedDict):
    """Something that was skipped or cut short, which makes the result partial."""

    code: str
    detail: str


class Answer(TypedDict):
    degraded: list[Degraded]


class Evidence(TypedDict):
    kind: str
    detail: str
    line: NotRequired[int]


class Candidate(TypedDict):
    """A file that may belong to a task or a change."""

    path: str
    confidence: float
    evidence: list[Evidence]


class Reason(TypedDict):
    kind: str
    detail: str
    line: int | None


class FileToChange(TypedDict):
    """A file that a task will have to change. A `path` that ends in `/` is a folder in which a new file belongs."""

    path: str
    confidence: float
    evidence: list[Reason]


class Reached(TypedDict):
    """A file that a change may affect. `path` is the chain of references that leads to it."""

    file: str
    relation: str
    hopDistance: int
    confidence: float
    path: list[str]


class TestSelection(TypedDict):
    """How the predicted tests were chosen. Only the `basis` "reached" means that a chain leads to each."""

    basis: str
    reasons: list[dict[str, Any]]


class Reach(TypedDict):
    impactedFiles: list[str]
    predictedTests: list[str]
    testSelection: TestSelection
    impacted: list[Reached]
    totals: dict[str, int]


class Clarity(TypedDict):
    """Whether a task is clear enough to start, and what to ask if it is not."""

    intent: str
    completeness: float
    risk: str
    shouldAsk: bool
    hardUnderspecified: bool
    questions: list[str]
    reasons: list[str]


class Tier(TypedDict):
    """The tier of model to start a task on."""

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
    """The result of `substrate_check`."""

    okToProceed: bool
    changeSet: list[FileToChange]
    totals: dict[str, int]
    assumption: Clarity
    likelyFiles: list[Candidate]
    route: Tier
    impact: TaskReach
    verification: dict[str, list[str]]


class Assumption(Answer, Clarity):
    """The result of `assumption_gate`."""


class Route(Answer, Tier):
    """The result of `route_task`."""


class Impact(Answer, Reach):
    """The result of `predict_impact`. For an unknown target, `found` is false and `near` has similar names."""

    found: bool
    near: NotRequired[list[str]]


class Cluster(TypedDict):
    """A group of the given files (`touched`), with the other files that are tied to them (`coupled`)."""

    touched: list[str]
    coupled: list[str]


class Scope(Answer):
    """The result of `scope_files`."""

    found: bool
    near: NotRequired[list[str]]
    independentGroups: int
    clusters: list[Cluster]


class Missing(Candidate):
    """A file that may be missing from a change."""

    because_of: str
    co_commits: int
    total_commits: int


class Cause(TypedDict):
    file: str
    line: int | None


class Place(Cause):
    text: str


class Finding(TypedDict):
    """A fact about a change, with the places that it makes wrong."""

    rule: str
    level: str
    detail: str
    because_of: Cause
    places: list[Place]
    total_places: int
    fix: str


class CommitCheck(Answer):
    """The result of `check_commit`."""

    staged: list[str]
    findings: list[Finding]
    missing: list[Missing]
    blocked: bool


class Excerpt(TypedDict):
    """A piece of source text that a task needs."""

    id: str
    path: str
    line: NotRequired[int]
    gran: str
    tokens: int
    text: str


class Context(Answer):
    """The result of `task_context`."""

    ok: bool
    tokens: int
    budget: int
    missing: list[str]
    questions: list[str]
    selection: list[Excerpt]
