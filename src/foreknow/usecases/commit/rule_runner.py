"""Runs the rules on a change: with the index if that can be brought up to date quickly, and else without it."""

from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress

from foreknow.base.errors import DeadlinePassed
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded, FileChange
from foreknow.base.store.cache_paths import cache_folders
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.findings import engine, habits
from foreknow.domain.findings.codebase import MANY, MOST_CAUSES, Codebase
from foreknow.domain.findings.finding import HINT, Finding
from foreknow.graph.files.snapshots import CommitTree
from foreknow.graph.index import CodeGraph, open_graph, was_finished
from foreknow.history.timeline import Timeline
from foreknow.usecases.commit.blob_texts import BlobTexts
from foreknow.usecases.commit.commit_sources import CommitSources

_SHARE_FOR_CATCHING_UP = 0.2
_SHARE_FOR_RULES = 0.95

Outcome = tuple[Codebase, list[Finding], list[Degraded]]


@reruns_on_cache_fault
def run_on_commit(
    repo: Repo,
    changes: Sequence[FileChange],
    timeline: Timeline,
    texts: BlobTexts,
    exclude: Sequence[str],
    use_cache: bool,
    causes: Collection[str] | None,
) -> Outcome:
    """The findings for a change to `repo.head`. The `Codebase` can still give the lines of their places."""
    sources = CommitSources(repo.within(repo.deadline.share(_SHARE_FOR_RULES)), changes, texts, has_work_tree=True)
    folders = cache_folders("forge", repo.root, repo.git_dir) if use_cache else []
    deadline = repo.deadline.share(_SHARE_FOR_CATCHING_UP)
    with suppress(DeadlinePassed):  # which is also raised while another run is indexing
        if deadline.remaining() is None or was_finished(folders, deadline):
            with open_graph(folders, CommitTree(repo, repo.head), exclude, deadline) as sources.index:
                if not sources.index.unfinished:
                    return _run(Codebase(changes, sources, causes), sources, timeline)
    from foreknow.usecases.commit.scanned_sources import ScannedSources

    with ExitStack() as resources:
        sources = ScannedSources(sources, exclude, resources)
        return _run(Codebase(changes, sources, causes), sources, timeline)


def run_in_the_past(
    repo: Repo, graph: CodeGraph, changes: Sequence[FileChange], timeline: Timeline, texts: BlobTexts
) -> list[Finding]:
    """The findings for a replayed commit. `graph` is that of `repo.head`, and no file is untracked."""
    sources = CommitSources(repo, changes, texts, has_work_tree=False)
    sources.index = graph
    return _run(Codebase(changes, sources), sources, timeline)[1]


def _run(code: Codebase, sources: CommitSources, timeline: Timeline) -> Outcome:
    findings: list[Finding] = []
    degraded = []
    try:
        findings.extend(engine.run_rules(code, sources.repo.deadline))  # it keeps what came before an error
        findings.extend(habits.missing_fragment(code, timeline))
    except DeadlinePassed as error:
        degraded.append(Degraded(error.code, f"not every rule was run: {error}"))
    findings = engine.without_repeats(habits.quieted(findings, code, timeline))
    if any(finding.subject in code.sampled for finding in findings if finding.level != HINT):
        degraded.append(Degraded("capped", f"a name is in over {MANY} files, and only that many were read"))
    if (unread := sum(bool(diff.hunks) for diff in code.causes) - MOST_CAUSES) > 0:
        degraded.append(Degraded("capped", f"the lines of {unread} changed files were searched for references only"))
    return code, findings, [*sources.degraded, *degraded]
