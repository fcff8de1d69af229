"""`forge anchor`: which changed files the goal does not explain."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from foreknow.base.errors import GitError, UsageError
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.drift import goal as stored_goal
from foreknow.domain.sessions import baseline, identity
from foreknow.domain.sessions.work import Work
from foreknow.graph.index import CodeGraph
from foreknow.history.cache import History, load
from foreknow.history.timeline import Limits, Timeline
from foreknow.usecases.drift import own_work
from foreknow.usecases.shared.audit import Audit, unasked
from foreknow.usecases.shared.file_texts import FileTexts
from foreknow.usecases.shared.local_secrets import Redactor
from foreknow.usecases.shared.project import Project

if TYPE_CHECKING:
    from foreknow.domain.drift.edited import Edited
    from foreknow.domain.drift.parsed_goal import ParsedGoal

_EXPECTED = 0.2  # the ranked model's confidence, as for the companions of a task
_MOST_LEADS = 12


class Anchor(NamedTuple):
    goal: str
    is_stored: bool
    keywords: list[str]
    on_goal: list[str]
    off_goal: list[str]
    reasons: dict[str, str]  # for each changed file
    work: Work
    degraded: list[Degraded]
    llm: Audit = Audit()

    @property
    def drift(self) -> bool:
        return bool(self.off_goal)

    @property
    def drift_score(self) -> float:
        return len(self.off_goal) / (len(self.on_goal) + len(self.off_goal) or 1)


class Goal(NamedTuple):
    text: str
    degraded: list[Degraded]  # says if a secret was taken out of it


@reruns_on_cache_fault
def anchor(project: Project, goal: str | None = None, session: str | None = None) -> Anchor:
    """Without a goal, the stored one."""
    text = stored(project).text if goal is None else _stated(goal)
    if not text:
        raise UsageError('no goal is stored: give one, or store it with `forge anchor set "GOAL"`')
    own_work.repository(project)
    with project.open_graph() as graph:
        from foreknow.domain.drift import edited, parsed_goal

        work = own_work.of(project, graph, session)
        files = edited.look_up(graph, work.changes, FileTexts(project.root, graph).lines)
        found = anchor_on(project, graph, parsed_goal.read(text), files, work)
    degraded = [*work.degraded, *found.degraded]
    return found._replace(goal=text, is_stored=goal is None, degraded=degraded, llm=unasked(project.settings))


def anchor_on(
    project: Project,
    graph: CodeGraph,
    aim: "ParsedGoal",
    files: Sequence["Edited"],
    work: Work,
    past: Timeline | None = None,
) -> Anchor:
    """The caller fills in the goal's text. Pass the timeline if it is loaded."""
    from foreknow.domain.drift import drift_features, verdict

    timeline, degraded = (past, []) if past else _history(own_work.repository(project), len(files))

    def expecting(on_goal: Sequence[str], others: Sequence[str]) -> Mapping[str, str]:
        return _expected(project, graph, timeline, on_goal, others)

    holders = cache(lambda word: graph.holders(word, drift_features.MOST_HOLDERS))
    around = drift_features.RepoStats(holders, timeline.touches_of, graph.count("files"))
    verdicts = verdict.judge(aim, files, around, verdict.shipped(), expecting)
    on_goal, off_goal = ([one.path for one in verdicts if one.is_on_goal == wanted] for wanted in (True, False))
    reasons = {one.path: one.reason for one in verdicts}
    return Anchor("", False, list(aim.keywords.values()), on_goal, off_goal, reasons, work, degraded)


def stored(project: Project) -> Goal:
    """The stored goal, without any secret that was written into its file."""
    redact = Redactor(project.root, project.repo)
    text = stored_goal.read(project.root)
    return Goal(redact.typed(text, "the goal"), redact.notices)


def store(project: Project, goal: str) -> Goal:
    text = _stated(goal)
    if len(text) > stored_goal.LONGEST:
        raise UsageError(f"the goal is longer than {stored_goal.LONGEST:,} characters; say it in short")
    redact = Redactor(project.root, project.repo)
    stored_goal.write(project.root, text := redact.typed(text, "the goal"))
    begin_session(project)
    return Goal(text, redact.notices)


def begin_session(project: Project) -> None:
    """A tool without hooks has no start event, so a session that the user names begins with its first check."""
    if project.repo and (session := identity.chosen_by_user()):
        baseline.start(project.repo, session)


def _stated(goal: str) -> str:
    if not goal.strip():
        raise UsageError("the goal is empty")
    return goal.strip()


def _history(repo: Repo, files: int) -> History:
    """It only ties one changed file to another."""
    if files < 2 or not repo.head:
        return History(Timeline(Limits()), [])
    try:
        return load(repo, Limits())
    except GitError as error:
        return History(Timeline(Limits()), [Degraded("no-history", f"no file is on goal for its history: {error}")])


def _expected(
    project: Project, graph: CodeGraph, timeline: Timeline, on_goal: Sequence[str], others: Sequence[str]
) -> dict[str, str]:
    """Those of the others that the ranked model would suggest, each with the file that leads to it."""
    from foreknow.base.git import ancestry
    from foreknow.base.records import FileChange
    from foreknow.domain.ranking import policy, ranked
    from foreknow.domain.ranking.change_features import ChangeFeatures
    from foreknow.domain.ranking.history_stats import HistoryStats
    from foreknow.usecases.commit.change_contexts import look_up_contexts
    from foreknow.usecases.commit.lookups import Lookups

    repo = own_work.repository(project)
    named = [FileChange("M", path, path, "", "", []) for path in on_goal[:_MOST_LEADS]]
    changed = list(map(ChangeFeatures, look_up_contexts(Lookups(repo, graph), named)))
    chances = ranked.chances(policy.PATHS, HistoryStats(timeline, ancestry.author_email(repo)), changed, graph.has_file)
    return {one.path: one.cause.path for one in chances if one.path in others and one.confidence >= _EXPECTED}
