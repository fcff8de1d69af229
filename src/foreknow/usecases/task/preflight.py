"""`forge preflight`: checks whether a task is clear enough to start, and finds the code that it refers to."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from foreknow.base.errors import ForeknowError, UsageError
from foreknow.base.git import log
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.store.database import open_cache, reruns_on_cache_fault
from foreknow.domain.task import clarity, intent, names, pasted_text
from foreknow.domain.task.evidence import LikelyFile
from foreknow.domain.task.grounding import GroundedName, Grounding, Place
from foreknow.domain.task.names import ParsedTask
from foreknow.domain.task.settings import TaskSettings
from foreknow.graph.index import CodeGraph
from foreknow.history import cache
from foreknow.history.cache import History
from foreknow.history.timeline import HistoryLimits, Timeline
from foreknow.usecases.shared.file_texts import FileTexts
from foreknow.usecases.shared.llm_audit import LlmAudit, empty_audit
from foreknow.usecases.shared.project import Project, graph_notices
from foreknow.usecases.task import edit_targets, likely_files, term_index
from foreknow.usecases.task.name_lookup import NameLookup
from foreknow.usecases.task.task_search import SearchSources, TaskSearch, search_task

LONGEST_TASK = 8_000_000  # characters
_LONGEST_COMMAND = 12  # words; a longer text that starts like a command may be a bug report


class Preflight(NamedTuple):
    """A checked task: its clarity, its likely files and its targets."""

    task: str
    parsed: ParsedTask
    grounding: Grounding
    verdict: clarity.ClarityVerdict
    search: TaskSearch | None  # None for a reply or a short command
    likely_files: list[LikelyFile]
    targets: list[Place]  # what the task is expected to edit, most certain first
    targets_are_guessed: bool
    settings: TaskSettings
    history: History
    degraded: list[Degraded]
    llm: LlmAudit

    @property
    def absent_names(self) -> list[GroundedName]:
        """The names that the task needs and the repository does not have."""
        return clarity.absent_names(self.parsed, self.grounding.names)


class PreparedTask(NamedTuple):
    """A parsed task with its settings and history, which are all loaded before the graph is opened."""

    text: str
    parsed: ParsedTask
    settings: TaskSettings
    history: History
    skips_search: bool  # true for a reply, or a short command such as "run the tests"


@reruns_on_cache_fault
def preflight(project: Project, text: str) -> Preflight:
    """Checks a task against the repository, with no language model. It also brings the indexes up to date."""
    with open_task(project, text) as (_, _, checked):
        return checked


@contextmanager
def open_task(project: Project, text: str) -> Iterator[tuple[CodeGraph, FileTexts, Preflight]]:
    """Checks a task, and keeps the graph and the file texts open for further questions about it.

    Use it under `reruns_on_cache_fault`.
    """
    task = prepare_task(project, text)
    with project.open_graph() as graph:
        texts = FileTexts(project.root, graph)
        yield graph, texts, check_task(project, graph, texts, task)


def prepare_task(project: Project, text: str) -> PreparedTask:
    """Parses a task, and loads the settings and the history. Raises `UsageError` if it is empty or too long."""
    parsed, settings = _parse_task(text), load_task_settings(project)
    task_intent = intent.classify(parsed)
    is_short_command = task_intent == intent.COMMAND and len(parsed.words) <= _LONGEST_COMMAND
    skips_search = task_intent == intent.REPLY or is_short_command
    history = _empty_history() if skips_search else _load_history(project)
    return PreparedTask(text, parsed, settings, history, skips_search)


def check_task(project: Project, graph: CodeGraph, texts: FileTexts, task: PreparedTask) -> Preflight:
    """Returns the task's clarity verdict, likely files and targets."""
    text, parsed, settings, history, skips_search = task
    lookup = NameLookup(project, graph)
    grounded = edit_targets.ground_names(lookup, parsed)
    found, unknown_words = (
        (None, set()) if skips_search else _search_files(lookup, history.timeline, text, parsed, grounded)
    )
    likely = likely_files.with_symbols(likely_files.rank_files(found), found, texts) if found else []
    grounding = Grounding(grounded, [(file.path, file.confidence) for file in likely], unknown_words)
    verdict = clarity.check_clarity(parsed, grounding, project.settings.ask_threshold, settings.substrate.questions)
    targets, are_guessed = _choose_targets(parsed, grounded, likely, verdict)
    return Preflight(
        task=text,
        parsed=parsed,
        grounding=grounding,
        verdict=verdict,
        search=found,
        likely_files=likely,
        targets=targets,
        targets_are_guessed=are_guessed,
        settings=settings,
        history=history,
        degraded=[*_unread_notice(parsed), *graph_notices(graph, targets), *history.degraded],
        llm=empty_audit(project.settings),
    )


def load_task_settings(project: Project) -> TaskSettings:
    """Returns the `route` and `substrate` settings, or their defaults if the project has no settings file."""
    if not project.settings.files:
        return TaskSettings()
    from foreknow.domain.task import settings_file

    return settings_file.load(project.settings.files)


def _parse_task(task: str) -> ParsedTask:
    if not task.strip():
        raise UsageError("the task is empty")
    if len(task) > LONGEST_TASK:
        raise UsageError(f"the task is longer than {LONGEST_TASK:,} characters; leave out some of what is pasted")
    return names.parse_task(task)


def _unread_notice(parsed: ParsedTask) -> list[Degraded]:
    detail = f"only the first {pasted_text.HEAD:,} and the last {pasted_text.TAIL:,} characters of the task were read"
    return [Degraded("long-task", detail)] if parsed.unread_characters else []


def _load_history(project: Project) -> History:
    """Returns the commit history. If there is none to read, it is empty and has a notice that says why."""
    if project.repo is None or not project.repo.head:
        reason = "this folder is not a git repository" if project.repo is None else "there are no commits yet"
        return _empty_history(Degraded("thin-history", f"{reason}, so the answer rests on the files alone"))
    try:
        return cache.load(project.repo, HistoryLimits())
    except ForeknowError as error:  # the rest of the answer does not need the history
        return _empty_history(Degraded("no-history", f"the answer rests on the files alone: {error}"))


def _empty_history(*notices: Degraded) -> History:
    return History(Timeline(HistoryLimits()), list(notices))


@reruns_on_cache_fault
def _search_files(
    lookup: NameLookup, timeline: Timeline, task: str, parsed: ParsedTask, grounded: list[GroundedName]
) -> tuple[TaskSearch, set[str]]:
    """Returns the result of the search, and the words of a short task that occur in no file."""
    project, graph, repo = lookup.project, lookup.graph, lookup.project.repo

    def subjects(shas: Sequence[str]) -> list[str]:
        return log.subjects(repo, shas) if repo else []

    with open_cache(project.cache_folders, term_index.SCHEMA) as db:
        index = term_index.TermIndex(db, project.progress)
        catalog = index.catalog(graph, project.work_tree())
        found = search_task(SearchSources(graph, index, catalog, timeline, subjects), lookup, task, parsed, grounded)
        is_short = len(parsed.words) <= clarity.SHORT_TASK
        return found, index.unknown_words(clarity.detail_words(parsed.words), catalog) if is_short else set()


def _choose_targets(
    parsed: ParsedTask, grounded: list[GroundedName], likely: list[LikelyFile], verdict: clarity.ClarityVerdict
) -> tuple[list[Place], bool]:
    """Returns what the task will edit, and whether any of that is guessed from the likely files."""
    if len(parsed.words) > clarity.SHORT_TASK:
        targets = [] if verdict.should_ask else edit_targets.long_task_targets(grounded, likely)
        named = {place for name in edit_targets.names_to_edit(grounded) for place in name.places}
        return targets, not named.issuperset(targets)
    if named_targets := edit_targets.short_task_targets(grounded):
        return named_targets, False
    # No target is guessed for an unclear task, because its likely files are too unreliable.
    targets = edit_targets.guessed_targets(likely) if verdict.intent == intent.EDIT and not verdict.should_ask else []
    return targets, bool(targets)
