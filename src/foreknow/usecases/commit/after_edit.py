"""The edit hook's check: the findings that an agent's last edit causes, judged with all of the uncommitted work."""

from collections.abc import Callable, Sequence

from foreknow.base import paths
from foreknow.base.git import files, work_tree_diff
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded
from foreknow.domain.findings.finding import HINT
from foreknow.usecases.commit import check_input, findings
from foreknow.usecases.commit.reported_findings import ReportedFinding

_MOST_NAMED = 5


def findings_of_edit(
    repo: Repo, edited: Sequence[str], is_new: Callable[[object], bool]
) -> tuple[list[ReportedFinding], list[Degraded]]:
    """The findings with only those places that `is_new` accepts. It is asked once about each fact and file."""
    own, _ = work_tree_diff.changes(repo, repo.head, files.limiting_paths(edited))
    if not findings.has_substance([change for change in own if not change.path.startswith(paths.LEDGER)]):
        return [], []
    work = check_input.work_tree_input(repo)
    found = findings.find(repo, work, findings.quick_history(repo).timeline, causes=set(edited))
    new = []
    for finding in found.findings:
        fact = (finding.rule, finding.subject or (finding.detail if finding.places[0].line else finding.kind))
        untold = {path for path in finding.files if finding.level != HINT and is_new((*fact, path))}
        if places := [place for place in finding.places if place.file in untold]:
            new.append(finding._replace(places=places))
    return found._replace(findings=new).report(_MOST_NAMED), list(found.degraded)
