"""Says why the model names a file, in facts that a person can check. The strongest come first."""

from collections.abc import Iterator
from functools import partial

from foreknow.base import paths, roles
from foreknow.domain.change_set import features
from foreknow.domain.change_set.features import Seed
from foreknow.domain.findings import zones
from foreknow.domain.task import evidence
from foreknow.domain.task.evidence import FileEvidence, line_with, quoted_list
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import simple_name
from foreknow.history.timeline import Timeline
from foreknow.usecases.shared.file_texts import FileTexts
from foreknow.usecases.task import likely_files
from foreknow.usecases.task.change_set.candidates import Candidates
from foreknow.usecases.task.task_search import TaskSearch

_OFTEN = 0.2  # a share of commits
_LATELY = 20  # commits


def reasons_for(
    path: str, graph: CodeGraph, texts: FileTexts, found: TaskSearch, gathered: Candidates
) -> Iterator[FileEvidence]:
    """Yields the facts one by one, since the later ones take reading the file. It may yield none."""
    if path in found.certain or any(seed.path == path for seed in gathered.seeds):
        yield from likely_files.explain(path, found, texts)
        return
    seed = features.cause_of(path, gathered.seeds)
    both, total = seed.history.counts(path, _LATELY) if seed else (0, 0)
    detail = f"changed in {both} of the last {total} commits of {seed.path}" if seed else ""
    is_a_habit = both > 1 and both >= _OFTEN * total
    if is_a_habit:
        yield FileEvidence("co-change", detail)
    if seed:
        yield from _ties(path, seed, graph, texts)
    commits, latest = gathered.recent.with_source([path])
    if commits > 1 and commits >= _OFTEN * latest and not is_a_habit:
        yield FileEvidence("habit", f"changed in {commits} of the last {latest} commits of source code")
    if both > 1 and not is_a_habit:
        yield FileEvidence("co-change", detail)
    matches = gathered.matches.get(path, {})
    yield from evidence.match_evidence(found.query, matches, texts.text(path), partial(texts.symbols_with, path))[:2]
    if both == 1:
        yield FileEvidence("co-change", detail)
    if 1 < commits < _OFTEN * latest:
        yield FileEvidence("habit", f"changed in {commits} of the last {latest} commits of source code")


def translations_of(path: str, timeline: Timeline) -> list[FileEvidence]:
    """Returns the fact that a locale's neighbours usually change with it, if so. They are too many to list."""
    if zones.zone_of(path) != zones.LOCALE or not zones.is_source_language(path):
        return []
    commits = [timeline.files[position] for position in timeline.touches_of(path)[-_LATELY:]]
    beside = [sum(paths.folder(timeline.paths[file]) == paths.folder(path) for file in files) - 1 for files in commits]
    counts = [count for count in beside if count > 1]
    if len(counts) < 2 or 2 * len(counts) <= len(commits):
        return []
    how_often = f"{min(counts)} or more changed in {len(counts)} of its last {len(commits)} commits"
    return [FileEvidence("habit", f"the other locales go with it: {how_often}")]


def _ties(path: str, seed: Seed, graph: CodeGraph, texts: FileTexts) -> Iterator[FileEvidence]:
    ties = seed.ties.get(path, {})
    uses = (use for name in seed.edited for use in graph.users(seed.path, name) if use.source == path)
    if use := next(uses, None) if "graph.uses_edited" in ties else None:
        yield FileEvidence("graph", f"{evidence.USE_VERBS.get(use.kind, 'uses')} {quoted_list([use.name])}", use.line)
    elif "graph.names_edited" in ties:
        lines = {name: line for name in map(simple_name, seed.edited) if (line := line_with(name, texts.text(path)))}
        if lines:
            yield FileEvidence(
                "text", f"holds {quoted_list(lines)}, a name from {seed.path}", next(iter(lines.values()))
            )
    if "name.alike" in ties and roles.subject_of(path) == roles.subject_of(seed.path):
        is_its_test = roles.role_of(path) == roles.TEST != roles.role_of(seed.path)
        yield FileEvidence("naming", f"is named {'as the test of' if is_its_test else 'like'} {seed.path}")
    if "graph.user" in ties and not use:
        yield FileEvidence("graph", f"depends on {seed.path}")
    elif "graph.used" in ties:
        yield FileEvidence("graph", f"{seed.path} depends on it")
