"""`forge anchor`: finds the changed files that the goal does not explain."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING

from foreknow.base.errors import GitError, UsageError
from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded, FileChange
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.drift import goal as stored_goal
from foreknow.domain.sessions import baseline, identity
from foreknow.domain.sessions.work import SessionWork
from foreknow.graph.index import CodeGraph
from foreknow.history.cache import History, load
from foreknow.history.timeline import HistoryLimits, Timeline
from foreknow.usecases.drift import own_work
from foreknow.usecases.shared.file_texts import FileTexts
from foreknow.usecases.shared.llm_audit import LlmAudit, empty_audit
from foreknow.usecases.shared.local_secrets import Redactor
from foreknow.usecases.shared.project import Project

if TYPE_CHECKING:
    from foreknow.domain.drift.drift_file import DriftFile
    from foreknow.domain.drift.parsed_goal import ParsedGoal

_MIN_CONFIDENCE = 0.2  # the ranked model's confidence, as for the companions in `forge scope`
_MOST_LEADS = 12


class AnchorReport(NamedTuple):
    """The changed files, split into those that the goal explains and the others."""

    goal: str
    is_stored: bool
    keywords: list[str]
    on_goal: list[str]
    off_goal: list[str]
    reasons: dict[str, str]  # for each changed file
    work: SessionWork
    degraded: list[Degraded]
    llm: LlmAudit = LlmAudit()

    @property
    def drift(self) -> bool:
        return bool(self.off_goal)

    @property
    def drift_score(self) -> float:
        return len(self.off_goal) / (len(self.on_goal) + len(self.off_goal) or 1)


class StoredGoal(NamedTuple):
    """The text of the stored goal, as it may be shown."""

    text: str
    degraded: list[Degraded]  # says if a secret was taken out of it


@reruns_on_cache_fault
def anchor(project: Project, goal: str | None = None, session: str | None = None) -> AnchorReport:
    """Checks the session's work against a goal, or else against the stored one."""
    text = read_goal(project).text if goal is None else _required_text(goal)
    if not text:
        raise UsageError('no goal is stored: give one, or store it with `forge anchor set "GOAL"`')
    own_work.require_repo(project)
    with project.open_graph() as graph:
        from foreknow.domain.drift import drift_file, parsed_goal

        work = own_work.work_to_check(project, graph, session)
        files = drift_file.look_up_files(graph, work.changes, FileTexts(project.root, graph).lines)
        report = check_against_goal(project, graph, parsed_goal.parse_goal(text), files, work)
    degraded = [*work.degraded, *report.degraded]
    return report._replace(goal=text, is_stored=goal is None, degraded=degraded, llm=empty_audit(project.settings))


def check_against_goal(
    project: Project,
    graph: CodeGraph,
    goal: "ParsedGoal",
    files: Sequence["DriftFile"],
    work: SessionWork,
    loaded_timeline: Timeline | None = None,
) -> AnchorReport:
    """Checks files that are already looked up. The caller fills in the goal's text."""
    from foreknow.domain.drift import drift_features, verdict

    timeline, degraded = (
        (loaded_timeline, []) if loaded_timeline else _load_history(own_work.require_repo(project), len(files))
    )

    def expected_files(on_goal: Sequence[str], others: Sequence[str]) -> Mapping[str, str]:
        return _expected_files(project, graph, timeline, on_goal, others)

    files_containing = cache(lambda word: graph.files_containing_or_none(word, drift_features.MOST_FILES_WITH_A_WORD))
    stats = drift_features.RepoStats(files_containing, timeline.touches_of, graph.count("files"))
    verdicts = verdict.classify_files(goal, files, stats, verdict.shipped_scorer(), expected_files)
    on_goal, off_goal = (
        [result.path for result in verdicts if result.is_on_goal == wanted] for wanted in (True, False)
    )
    reasons = {result.path: result.reason for result in verdicts}
    return AnchorReport("", False, list(goal.keywords.values()), on_goal, off_goal, reasons, work, degraded)


def read_goal(project: Project) -> StoredGoal:
    """The stored goal, without any secret that was written into its file."""
    redact = Redactor(project.root, project.repo)
    text = stored_goal.read(project.root)
    return StoredGoal(redact.redact_input(text, "the goal"), redact.notices)


def store_goal(project: Project, goal: str) -> StoredGoal:
    """Stores the goal, without its secrets, and begins the session."""
    text = _required_text(goal)
    if len(text) > stored_goal.LONGEST:
        raise UsageError(f"the goal is longer than {stored_goal.LONGEST:,} characters; say it in short")
    redact = Redactor(project.root, project.repo)
    stored_goal.write(project.root, text := redact.redact_input(text, "the goal"))
    begin_session(project)
    return StoredGoal(text, redact.notices)


def begin_session(project: Project) -> None:
    """Starts a session that the user has named. A tool without hooks has no start event to do that."""
    if project.repo and (session := identity.chosen_by_user()):
        baseline.start(project.repo, session)


def _required_text(goal: str) -> str:
    if not goal.strip():
        raise UsageError("the goal is empty")
    return goal.strip()


def _load_history(repo: Repo, file_count: int) -> History:
    """The history, which only ties one changed file to another, and so is not loaded for a single file."""
    if file_count < 2 or not repo.head:
        return History(Timeline(HistoryLimits()), [])
    try:
        return load(repo, HistoryLimits())
    except GitError as error:
        return History(
            Timeline(HistoryLimits()), [Degraded("no-history", f"no file is on goal for its history: {error}")]
        )


def _expected_files(
    project: Project, graph: CodeGraph, timeline: Timeline, on_goal: Sequence[str], others: Sequence[str]
) -> dict[str, str]:
    """Those of the others that the ranked model would suggest, each with the file that leads to it."""
    from foreknow.base.git import ancestry
    from foreknow.domain.ranking import policy, ranked
    from foreknow.domain.ranking.change_features import ChangeFeatures
    from foreknow.domain.ranking.history_stats import HistoryStats
    from foreknow.usecases.commit.change_contexts import look_up_contexts
    from foreknow.usecases.commit.lookups import Lookups

    repo = own_work.require_repo(project)
    changes = [FileChange("M", path, path, "", "", []) for path in on_goal[:_MOST_LEADS]]
    changed = list(map(ChangeFeatures, look_up_contexts(Lookups(repo, graph), changes)))
    scored_files = ranked.score_files(
        policy.PATHS, HistoryStats(timeline, ancestry.author_email(repo)), changed, (), graph.has_file
    )
    return {
        scored.path: scored.cause
        for scored in scored_files
        if scored.path in others and scored.confidence >= _MIN_CONFIDENCE
    }
