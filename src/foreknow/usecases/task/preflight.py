"""`forge preflight`: is a task clear enough to start, and where in the repository does it point?"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from foreknow.base.errors import ForeknowError, UsageError
from foreknow.base.git import log
from foreknow.base.records import Degraded
from foreknow.base.store.database import Database, with_cache
from foreknow.base.store.places import cache_folders
from foreknow.domain.task import clarity, intent, names, parts, query
from foreknow.domain.task.grounding import DEFINED, Grounding, Name, Place
from foreknow.domain.task.names import Reading
from foreknow.domain.task.settings import Settings
from foreknow.graph.files.snapshots import WorkTree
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

Result = TypeVar("Result")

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
    texts: FileTexts  # good only while the atlas is open
    degraded: list[Degraded]
    llm: Audit

    @property
    def absent(self) -> list[Name]:
        """The names that the task cannot do without."""
        return clarity.absent(self.reading, self.grounding.names)


def preflight(project: Project, task: str) -> Preflight:
    """By the repository alone, so it is also what warms the indexes."""
    return on_task(project, task, lambda _, checked: checked)


def reviewed(project: Project, task: str) -> Preflight:
    """With a model's vote, if that layer is on."""
    checked = preflight(project, task)
    if not project.settings.uses_model:
        return checked
    from foreknow.usecases.llm.review import Case, review

    case, audit = review(project, Case(checked))
    return (case.checked or checked)._replace(llm=audit)


def on_task(project: Project, task: str, work: Callable[[CodeGraph, Preflight], Result], ranks: bool = True) -> Result:
    """Checks the task, and runs `work`, which must only read, while the atlas is still open.

    Without `ranks`, the likely files are left out where neither the verdict nor the targets rest on them.
    """
    reading, settings = _read(task), settings_of(project)
    kind = intent.of(reading)
    is_aside = kind == intent.REPLY or (kind == intent.COMMAND and len(reading.words) <= _LONGEST_COMMAND)
    history = History(Timeline(Limits()), []) if is_aside else _history(project)

    def check(atlas: CodeGraph) -> Result:
        lookup = Lookup(project, atlas)
        found = task_targets.ground(lookup, reading)
        texts = FileTexts(project.root, atlas)
        is_named = len(reading.words) <= clarity.SHORT_TASK and task_targets.of_request(found)
        skips = is_aside or (not ranks and is_named and any(name.status == DEFINED for name in found))
        files, unknown = ([], set()) if skips else _search(lookup, texts, history.timeline, task, reading, found)
        grounding = Grounding(found, [(file.path, file.confidence) for file in files], unknown)
        verdict = clarity.judge(reading, grounding, project.settings.ask_threshold, settings.advice.questions)
        targets, are_guessed = _targets(reading, found, files, verdict)
        detail = f"only the first {parts.HEAD:,} and the last {parts.TAIL:,} characters of the task were read"
        degraded = [Degraded("long-task", detail)] * bool(reading.unread) + gaps(atlas) + history.degraded
        audit = unasked(project.settings)
        checked = Preflight(
            task, reading, grounding, verdict, files, targets, are_guessed, settings, history, texts, degraded, audit
        )
        return work(atlas, checked)

    return project.with_atlas(check)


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


def _history(project: Project) -> History:
    if project.repo is None or not project.repo.head:
        why = "this folder is not a git repository" if project.repo is None else "there are no commits yet"
        return History(Timeline(Limits()), [Degraded("thin-history", f"{why}, so the answer rests on the files alone")])
    try:
        return cache.load(project.repo, Limits())
    except ForeknowError as error:  # the files' part of the answer still stands
        return History(Timeline(Limits()), [Degraded("no-history", f"the answer rests on the files alone: {error}")])


def _search(
    lookup: Lookup, texts: FileTexts, timeline: Timeline, task: str, reading: Reading, found: list[Name]
) -> tuple[list[Likely], set[str]]:
    """The likely files, and the words of a short task that no file holds."""
    project, atlas, repo = lookup.project, lookup.atlas, lookup.project.repo
    tree = WorkTree(project.root, repo)
    asked = query.of(task)
    frames = lookup.frames(asked.frames)
    is_short = len(reading.words) <= clarity.SHORT_TASK
    certain = task_targets.certain(reading, found)

    def subjects(shas: Sequence[str]) -> list[str]:
        return log.subjects(repo, shas) if repo else []

    def search(db: Database) -> tuple[list[Likely], set[str]]:
        index = task_index.TaskIndex(db, project.progress)
        catalog = index.catalog(atlas, tree)
        files = likely_files.likely_files(
            Sources(atlas, index, catalog, timeline, subjects), asked, found, frames, certain
        )
        return files, index.unknown(clarity.details_in(reading.words), catalog) if is_short else set()

    folders = cache_folders("forge", project.root, repo.git_dir if repo else None)
    files, unknown = with_cache(folders, task_index.SCHEMA, search)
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
