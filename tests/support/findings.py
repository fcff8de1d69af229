"""Stages a change in a real repository, and runs the rules on it: with the index, and without one."""

from unittest import mock

from foreknow.base.errors import DeadlinePassed
from foreknow.base.git.repo import open_repo
from foreknow.usecases.commit import check_input, findings, rule_runner


def without_an_index():
    return mock.patch.object(rule_runner, "open_graph", side_effect=DeadlinePassed("another run is indexing"))


def staged_findings(project):
    """The reported findings, which must not depend on whether there is an index."""

    def run():
        repo = open_repo(str(project.root))
        change = check_input.read_staged(repo, lines=True)
        return findings.find(repo, change, findings.quick_history(repo).timeline).report(5)

    with without_an_index():
        scanned = run()
    assert run() == scanned
    return scanned


def after(project, files, change, untracked=None):
    """The findings for a change, in which a pair is a replacement, a text is the file, and None deletes it."""
    project.commit(files)
    for path, edit in change.items():
        assert not isinstance(edit, tuple) or edit[0] in files[path]
    project.stage(
        {path: files[path].replace(*edit, 1) if isinstance(edit, tuple) else edit for path, edit in change.items()}
    )
    project.write(untracked or {})
    found = staged_findings(project)
    for place in (place for finding in found for place in finding.places if place.line):
        assert (project.root / place.file).read_text().split("\n")[place.line - 1].strip() == place.text
    return found


def named(found, rule):
    """Each place as `file:line`, or as `file` alone. All findings must be of this rule."""
    assert {finding.rule for finding in found} <= {rule}
    return sorted(f"{file}:{line}" if line else file for finding in found for file, line, _ in finding.places)
