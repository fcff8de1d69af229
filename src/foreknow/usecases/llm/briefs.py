"""Collects what a model is shown for each topic: a few facts from the repository, never whole files."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from foreknow.base import paths, roles
from foreknow.base.records import FileChange
from foreknow.base.redact.files import holds_secrets
from foreknow.domain.llm import rails
from foreknow.domain.llm.schema import MOST_FILES
from foreknow.domain.task.tier import RouteSignals
from foreknow.graph.files.work_tree_text import read_text
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import simple_name
from foreknow.graph.traverse.reach import REVERSE, TOP_LEVEL, Target
from foreknow.usecases.drift.anchor import AnchorReport
from foreknow.usecases.impact.affected_files import Impact
from foreknow.usecases.shared.local_secrets import Redactor
from foreknow.usecases.task.preflight import Preflight

_MOST_NAMES = 12
_MOST_LIKELY_FILES = 5
_MOST_FILES_PER_NAME = 300  # a name that occurs in more files says little about any of them
_MOST_READ = 60  # files
_LONGEST_LINE = 300  # a longer one is generated
_MOST_CHANGED_LINES = 12
_NAMED_BY_FOLDER = ("__init__", "index", "mod", "lib", "main")


def task_facts(preflight: Preflight, redact: Redactor) -> dict[str, Any]:
    """The names that the task mentions, and its likely files."""
    # Names are checked against the redacted task: out of its sentence, a password looks like any name.
    public = redact(preflight.task)
    written = (name for name in preflight.grounding.names if name.places or not name.mention.is_pasted)
    names = islice((name for name in written if name.mention.text in public), _MOST_NAMES)
    return {
        "names": [
            {"name": name.mention.text, "status": name.status, "in": [place.path for place in name.places[:3]]}
            for name in names
        ],
        "likelyFiles": [file.path for file in preflight.likely_files[:_MOST_LIKELY_FILES]],
    }


def route_facts(signals: RouteSignals) -> dict[str, Any]:
    return {"filesToEdit": signals.files, "filesThatUseThem": signals.fanout}


def target_names(graph: CodeGraph, targets: Sequence[Target]) -> dict[str, Target]:
    """The words by which another file could refer to a target."""
    names: dict[str, Target] = {}
    for target in targets:
        if target.qualname not in ("", TOP_LEVEL):
            names.setdefault(simple_name(target.qualname), target)
            continue
        stem = paths.stem(target.path)
        names.setdefault(paths.basename(paths.folder(target.path)) if stem in _NAMED_BY_FOLDER else stem, target)
        for symbol in graph.symbols_in(target.path) if not target.qualname else ():
            if "." not in symbol.qualname:
                names.setdefault(symbol.qualname, Target(target.path, symbol.qualname))
    return dict(islice(((name, target) for name, target in names.items() if name), _MOST_NAMES))


def dependents(impact: Impact) -> set[str]:
    """The targets' files, and those that the graph already knows to depend on them."""
    return {target.path for target in impact.targets} | {file.path for file in impact.files if file.relation == REVERSE}


def impact_facts(
    root: str, graph: CodeGraph, impact: Impact, names: dict[str, Target], redact: Redactor
) -> dict[str, Any] | None:
    """The targets, and lines of unlinked files that mention them. None if there are none, so no vote could count."""
    candidates = list(islice(_candidates(root, graph, names, dependents(impact), redact), MOST_FILES))
    targets = [f"{target.path}:{target.qualname}".rstrip(":") for target in impact.targets[:_MOST_NAMES]]
    return {"targets": targets, "files": candidates} if candidates else None


def _candidates(
    root: str, graph: CodeGraph, names: dict[str, Target], known: set[str], redact: Redactor
) -> Iterator[dict[str, str]]:
    rarest_first = sorted((graph.files_containing(name, _MOST_FILES_PER_NAME) for name in names), key=len)
    containing = dict.fromkeys(path for files in rarest_first for path in files)
    unlinked = (
        path for path in containing if path not in known and not roles.is_doc(path)
    )  # a document does not break
    for path in islice(filter(_may_be_quoted, unlinked), _MOST_READ):
        text = read_text(root, path) or ""
        if match := rails.find_reference(text, names):
            line = text.split("\n", match[1])[match[1] - 1].strip()
            if len(line) <= _LONGEST_LINE:
                yield {"file": path, "line": redact.redact_file(path, line)}


def anchor_facts(anchor: AnchorReport, redact: Redactor) -> dict[str, Any]:
    """The goal, and the first changed lines of each off-goal file."""
    changes = {change.path: change for change in anchor.work.changes}
    files = [{"file": path, "change": _first_lines(changes[path], redact)} for path in anchor.off_goal[:MOST_FILES]]
    return {"goal": anchor.goal, "onGoal": anchor.on_goal[:MOST_FILES], "files": files}


def _first_lines(change: FileChange, redact: Redactor) -> str:
    sides = (side for hunk in change.hunks for side in (("removed", hunk.removed), ("added", hunk.added)))
    # Each side is redacted whole, so that a key that spans several lines is recognised.
    shown = (
        f"{label}: {line.strip()}"
        for label, lines in sides
        for line in redact.redact_file(change.path, "\n".join(lines[:200])).split("\n")
        if line.strip()
    )
    return "\n".join(islice(shown, _MOST_CHANGED_LINES if _may_be_quoted(change.path) else 0))


def _may_be_quoted(path: str) -> bool:
    """False for a file that may hold secrets, where redaction by patterns is not safe enough."""
    name = paths.basename(path).lower()
    return not name.startswith((".", "id_", "secret", "credential")) and not holds_secrets(path)
