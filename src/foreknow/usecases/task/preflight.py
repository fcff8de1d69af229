"""`forge preflight`: is a task clear enough to start, and where in the repository does it point?"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from foreknow.base.errors import ForeknowError, UsageError
from foreknow.base.git import log
from foreknow.base.records import Degraded
from foreknow.base.store.database import open_cache, reruns_on_cache_fault
from foreknow.domain.task import clarity, intent, names, parts, query
from foreknow.domain.task.grounding import DEFINED, Grounding, Name, Place
from foreknow.domain.task.names import Reading
from foreknow.domain.task.settings import Settings
from foreknow.graph.index import CodeGraph
from foreknow.history import cache
from foreknow.history.cache import History
from foreknow.history.timeline import Limits, Timeline
from foreknow.usecases.shared.audit import Audit, unasked
from foreknow.usecases.shared.file_texts import FileTexts
from foreknow.usecases.shared.project import Project, gaps
from foreknow.usecases.task import likely_files, task_index, task_targets
from foreknow.usecases.task.likely_files import Likely, Sources
from foreknow.usecases.task.task_names import Lookup

LONGEST_TASK = 8_000_000  # characters
_WITH_SYMBOLS = 3  # of the likely files, since each has to be read
_WORTH_READING = 0.05
_LONGEST_COMMAND = 12  # words; past this, what starts like a command may be a report's title


class Preflight(NamedTuple):
    task: str
    reading: Reading
    grounding: Grounding
    verdict: clarity.ClarityVerdict
    likely: list[Likely]
    targets: list[Place]  # what the task is expected to edit, surest first
    targets_are_guessed: bool
    settings: Settings
    history: History
    degraded: list[Degraded]
    llm: Audit

    @property
    def absent(self) -> list[Name]:
        """The names that the task cannot do without."""
        return clarity.absent(self.reading, self.grounding.names)


class Task(NamedTuple):
    """A task with all that is read for it before the graph is opened."""

    text: str
    reading: Reading
    settings: Settings
    history: History
    is_aside: bool  # a reply, or a short command such as "run the tests"


@reruns_on_cache_fault
def preflight(project: Project, text: str) -> Preflight:
    """Checks a task against the repository alone, which also builds the indexes."""
    with open_task(project, text) as (_, _, checked):
        return checked


@contextmanager
def open_task(project: Project, text: str, ranks: bool = True) -> Iterator[tuple[CodeGraph, FileTexts, Preflight]]:
    """Checks a task, and keeps the graph and the file texts open for further questions about it.

    Use it under `reruns_on_cache_fault`. `check_task` explains the last argument.
    """
    task = read_task(project, text)
    with project.open_graph() as graph:
        texts = FileTexts(project.root, graph)
        yield graph, texts, check_task(project, graph, texts, task, ranks)


def read_task(project: Project, text: str) -> Task:
    reading, settings = _read(text), settings_of(project)
    kind = intent.of(reading)
    is_aside = kind == intent.REPLY or (kind == intent.COMMAND and len(reading.words) <= _LONGEST_COMMAND)
    history = History(Timeline(Limits()), []) if is_aside else _history(project)
    return Task(text, reading, settings, history, is_aside)


def check_task(project: Project, graph: CodeGraph, texts: FileTexts, task: Task, ranks: bool = True) -> Preflight:
    """The task's clarity, likely files and targets.

    Without `ranks`, the likely files are left out where neither the verdict nor the targets rest on them.
    """
    text, reading, settings, history, is_aside = task
    lookup = Lookup(project, graph)
    found = task_targets.ground(lookup, reading)
    if is_aside or (not ranks and _names_its_targets(reading, found)):
        likely: list[Likely] = []
        unknown_words: set[str] = set()
    else:
        likely, unknown_words = _search(lookup, texts, history.timeline, text, reading, found)
    grounding = Grounding(found, [(file.path, file.confidence) for file in likely], unknown_words)
    verdict = clarity.judge(reading, grounding, project.settings.ask_threshold, settings.advice.questions)
    targets, are_guessed = _targets(reading, found, likely, verdict)
    return Preflight(
        task=text,
        reading=reading,
        grounding=grounding,
        verdict=verdict,
        likely=likely,
        targets=targets,
        targets_are_guessed=are_guessed,
        settings=settings,
        history=history,
        degraded=[*_unread_notice(reading), *gaps(graph), *history.degraded],
        llm=unasked(project.settings),
    )


def settings_of(project: Project) -> Settings:
    if not project.settings.files:
        return Settings()
    from foreknow.domain.task import settings_file

    return settings_file.load(project.settings.files)


def _read(task: str) -> Reading:
    if not task.strip():
        raise UsageError("the task is empty")
    if len(task) > LONGEST_TASK:
        raise UsageError(f"the task is longer than {LONGEST_TASK:,} characters; leave out some of what is pasted")
    return names.read(task)


def _unread_notice(reading: Reading) -> list[Degraded]:
    detail = f"only the first {parts.HEAD:,} and the last {parts.TAIL:,} characters of the task were read"
    return [Degraded("long-task", detail)] if reading.unread else []


def _names_its_targets(reading: Reading, found: list[Name]) -> bool:
    """Whether the task is short and names existing code, so that no search is needed to find what it edits."""
    is_short = len(reading.words) <= clarity.SHORT_TASK
    return is_short and bool(task_targets.of_request(found)) and any(name.status == DEFINED for name in found)


def _history(project: Project) -> History:
    if project.repo is None or not project.repo.head:
        why = "this folder is not a git repository" if project.repo is None else "there are no commits yet"
        return History(Timeline(Limits()), [Degraded("thin-history", f"{why}, so the answer rests on the files alone")])
    try:
        return cache.load(project.repo, Limits())
    except ForeknowError as error:  # the files' part of the answer still stands
        return History(Timeline(Limits()), [Degraded("no-history", f"the answer rests on the files alone: {error}")])


@reruns_on_cache_fault
def _search(
    lookup: Lookup, texts: FileTexts, timeline: Timeline, task: str, reading: Reading, found: list[Name]
) -> tuple[list[Likely], set[str]]:
    """The likely files, and the words of a short task that no file holds."""
    project, graph, repo = lookup.project, lookup.graph, lookup.project.repo
    asked = query.of(task)
    frames = lookup.frames(asked.frames)
    is_short = len(reading.words) <= clarity.SHORT_TASK
    certain = task_targets.certain(reading, found)

    def subjects(shas: Sequence[str]) -> list[str]:
        return log.subjects(repo, shas) if repo else []

    with open_cache(project.cache_folders, task_index.SCHEMA) as db:
        index = task_index.TaskIndex(db, project.progress)
        catalog = index.catalog(graph, project.work_tree())
        sources = Sources(graph, index, catalog, timeline, subjects)
        files = likely_files.likely_files(sources, asked, found, frames, certain)
        unknown = index.unknown(clarity.details_in(reading.words), catalog) if is_short else set()
    for rank, file in enumerate(files[:_WITH_SYMBOLS]):
        if not rank or file.confidence >= _WORTH_READING:
            files[rank] = likely_files.with_symbols(file, texts, asked, found, frames)
    return files, unknown


def _targets(
    reading: Reading, found: list[Name], files: list[Likely], verdict: clarity.ClarityVerdict
) -> tuple[list[Place], bool]:
    if len(reading.words) > clarity.SHORT_TASK:
        targets = [] if verdict.should_ask else task_targets.of_report(found, files)
        named = {place for name in task_targets.stated(found) for place in name.places}
        return targets, not named.issuperset(targets)
    if named_targets := task_targets.of_request(found):
        return named_targets, False
    # An unclear task is too weak a lead to predict from.
    targets = task_targets.guessed(files) if verdict.intent == intent.EDIT and not verdict.should_ask else []
    return targets, bool(targets)
