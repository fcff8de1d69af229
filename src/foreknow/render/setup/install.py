"""`forge init`, `forge sync` and `forge doctor` as text and JSON."""

import difflib
import os
from collections.abc import Sequence
from typing import Any

from foreknow.base import redact, textfile
from foreknow.base.records import Degraded
from foreknow.domain.hosts import edits, tools
from foreknow.domain.hosts.edits import FileEdit
from foreknow.render.impact import atlas
from foreknow.render.shared.text import counted, degraded_json, degraded_lines, visible
from foreknow.usecases.setup.doctor import FAIL, Diagnosis
from foreknow.usecases.setup.install import CHECK, INIT, REMOVE, Outcome
from foreknow.usecases.setup.wiring import Step

_KINDS = {"rules": "rules", "mcp": "MCP server", "hooks": "hooks", "commit": "commit check"}
_PLANNED = {edits.CREATED: "create", edits.UPDATED: "update", edits.REMOVED: "remove"}
_FOUND = {edits.CREATED: "missing", edits.UPDATED: "outdated"}


def as_json(outcome: Outcome) -> dict[str, Any]:
    left = [Degraded("left-alone", f"{edit.path}: {edit.problem}") for edit in outcome.edits if edit.problem]
    return {
        "ok": outcome.ok,
        "action": outcome.action,
        "dryRun": outcome.is_preview,
        "tools": list(outcome.tools),
        "changed": [edit.path for edit in outcome.edits if edit.writes],
        "files": [_file_json(edit, outcome) for edit in outcome.edits],
        "commitRunner": outcome.runner or None,
        "index": {"files": outcome.indexed.files, "symbols": outcome.indexed.symbols} if outcome.indexed else None,
        "steps": [step._asdict() for step in outcome.steps],
        "degraded": degraded_json([*left, *outcome.degraded]),
    }


def _file_json(edit: FileEdit, outcome: Outcome) -> dict[str, Any]:
    data: dict[str, Any] = {"path": edit.path, "action": edit.action, "holds": _kinds(edit)}
    if edit.problem:
        data |= {"reason": edit.problem, "manualStep": "\n".join(_manual_step(edit, outcome))}
    if edit.writes and outcome.is_preview and outcome.action != CHECK:
        data["diff"] = "".join(f"{line}\n" for line in _diff(edit))
    return data


def as_text(outcome: Outcome) -> str:
    lines = [] if outcome.action == REMOVE else [_tools_line(outcome.tools)]
    listed = [edit for edit in outcome.edits if edit.action != edits.UNCHANGED]
    width = max((len(edit.path) for edit in listed), default=0)
    lines += [f"  {_verb(edit, outcome):<11}{edit.path:<{width}}  {_contents(edit)}" for edit in listed]
    for edit in listed:
        if edit.problem:
            first, *rest = _manual_step(edit, outcome)
            lines += ["", f"{edit.path} was left alone: {edit.problem}.", first, *(f"    {line}" for line in rest)]
        elif outcome.is_preview:
            lines += ["", *_diff(edit)]
    lines += [""] * bool(listed) + [_summary(outcome)]
    if outcome.indexed:
        lines.append(atlas.summary_text(outcome.indexed._replace(degraded=[])))
    return _printable([*lines, *degraded_lines(outcome.degraded), *_step_lines(outcome.steps)])


def _tools_line(names: Sequence[str]) -> str:
    titles = ", ".join(tools.BY_NAME[name].title for name in names)
    return f"tools: {titles or 'none (--tools LIST chooses some)'}"


def _verb(edit: FileEdit, outcome: Outcome) -> str:
    if edit.problem:
        return "left alone"
    return (_FOUND if outcome.action == CHECK else _PLANNED)[edit.action] if outcome.is_preview else edit.action


def _kinds(edit: FileEdit) -> list[str]:
    return list(dict.fromkeys(target.kind for target in edit.targets))


def _contents(edit: FileEdit) -> str:
    if edit.set_aside_as:
        return f"commit check, which then runs your hook, kept as {os.path.basename(edit.set_aside_as)}"
    if not edit.targets:
        return "it is a link again"
    return "your own hook is back" if edit.restored_from else ", ".join(_KINDS[kind] for kind in _kinds(edit))


def _manual_step(edit: FileEdit, outcome: Outcome) -> list[str]:
    if outcome.action == REMOVE:
        return ["Take out the parts that name foreknow by hand, or mend the file and run this again."]
    return ["Mend that and run this again, or add by hand:", *edit.by_hand.splitlines()]


def _summary(outcome: Outcome) -> str:
    changed, left = sum(edit.writes for edit in outcome.edits), sum(bool(edit.problem) for edit in outcome.edits)
    rest = f", {left} left alone" if left else ""
    if not changed:
        nothing = "nothing to remove" if outcome.action == REMOVE else "everything is up to date"
        return f"nothing changed{rest}" if left else nothing
    if outcome.action == CHECK:
        return f"{counted(changed, 'file')} out of date{rest}: run `forge sync`"
    if outcome.is_preview:
        return f"{counted(changed, 'file')} would change{rest}; nothing was written"
    undo = "; `forge init --remove` undoes it" if outcome.action == INIT else ""
    return f"{counted(changed, 'file')} changed{rest}{undo}"


def _diff(edit: FileEdit) -> list[str]:
    """The user's own lines may hold a token, as settings of MCP servers often do."""
    if edit.restored_from:
        return [f"rename from {os.path.basename(edit.restored_from)}", f"rename to {edit.path}"]
    old, new = ((textfile.decode_any(data or b"") or "").splitlines() for data in (edit.before, edit.after))
    names = [
        os.devnull if data is None else f"{side}/{edit.path}" for side, data in (("a", edit.before), ("b", edit.after))
    ]
    return [redact.redact(line) for line in difflib.unified_diff(old, new, names[0], names[1], lineterm="", n=2)]


def _step_lines(steps: Sequence[Step]) -> list[str]:
    return ["", "Left to you:", *(f"  {step.subject}: {step.detail}" for step in steps)] if steps else []


def _printable(lines: Sequence[str]) -> str:
    return "\n".join("\t".join(map(visible, line.split("\t"))) for line in lines)


def diagnosis_json(diagnosis: Diagnosis) -> dict[str, Any]:
    return {
        "ok": diagnosis.ok,
        "tools": list(diagnosis.tools),
        "checks": [check._asdict() for check in diagnosis.checks],
        "steps": [step._asdict() for step in diagnosis.steps],
        "degraded": [],
    }


def diagnosis_text(diagnosis: Diagnosis) -> str:
    width = max(len(check.name) for check in diagnosis.checks)
    lines = []
    for check in diagnosis.checks:
        lines.append(
            f"{check.status.upper() if check.status == FAIL else check.status:<5} {check.name:<{width}}  {check.detail}"
        )
        lines += [f"{'':<{width + 8}}{line}" for line in f"fix: {check.fix}".splitlines()] if check.fix else []
    failed = sum(check.status == FAIL for check in diagnosis.checks)
    verdict = counted(failed, "problem") if failed else "no problems"
    return _printable([*lines, "", verdict, *_step_lines(diagnosis.steps)])
