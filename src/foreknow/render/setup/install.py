"""`forge init`, `forge sync` and `forge doctor` as text and JSON."""

import difflib
import os
from collections.abc import Sequence
from typing import Any

from foreknow.base import redact, textfile
from foreknow.base.records import Degraded
from foreknow.domain.hosts import agents
from foreknow.domain.hosts.editing import edits
from foreknow.domain.hosts.editing.edits import FileEdit
from foreknow.render.impact import atlas
from foreknow.render.shared.text import counted, degraded_json, degraded_lines, visible
from foreknow.usecases.setup.doctor import FAIL, Diagnosis
from foreknow.usecases.setup.install import CHECK, INIT, REMOVE, SetupResult
from foreknow.usecases.setup.wiring import ManualStep

_KIND_TITLES = {"rules": "rules", "mcp": "MCP server", "hooks": "hooks", "commit": "commit check"}
_PREVIEW_VERBS = {edits.CREATED: "create", edits.UPDATED: "update", edits.REMOVED: "remove"}
_CHECK_VERBS = {edits.CREATED: "missing", edits.UPDATED: "outdated"}


def as_json(result: SetupResult) -> dict[str, Any]:
    refused = [Degraded("left-alone", f"{edit.path}: {edit.problem}") for edit in result.edits if edit.problem]
    return {
        "ok": result.ok,
        "action": result.action,
        "dryRun": result.is_preview,
        "tools": list(result.tools),
        "changed": [edit.path for edit in result.edits if edit.writes],
        "files": [_file_json(edit, result) for edit in result.edits],
        "commitRunner": result.runner or None,
        "index": {"files": result.indexed.files, "symbols": result.indexed.symbols} if result.indexed else None,
        "steps": _steps_json(result.steps),
        "degraded": degraded_json([*refused, *result.degraded]),
    }


def _file_json(edit: FileEdit, result: SetupResult) -> dict[str, Any]:
    data: dict[str, Any] = {"path": edit.path, "action": edit.action, "holds": _kinds(edit)}
    if edit.problem:
        data |= {"reason": edit.problem, "manualStep": "\n".join(_manual_step(edit, result))}
    if edit.writes and result.is_preview and result.action != CHECK:
        data["diff"] = "".join(f"{line}\n" for line in _diff(edit))
    return data


def as_text(result: SetupResult) -> str:
    lines = [] if result.action == REMOVE else [_tools_line(result.tools)]
    listed = [edit for edit in result.edits if edit.action != edits.UNCHANGED]
    width = max((len(edit.path) for edit in listed), default=0)
    lines += [f"  {_verb(edit, result):<11}{edit.path:<{width}}  {_contents(edit)}" for edit in listed]
    for edit in listed:
        if edit.problem:
            first, *rest = _manual_step(edit, result)
            lines += ["", f"{edit.path} was left alone: {edit.problem}.", first, *(f"    {line}" for line in rest)]
        elif result.is_preview:
            lines += ["", *_diff(edit)]
    lines += [""] * bool(listed) + [_summary(result)]
    if result.indexed:
        lines.append(atlas.summary_text(result.indexed._replace(degraded=[])))
    return _printable([*lines, *degraded_lines(result.degraded), *_step_lines(result.steps)])


def _tools_line(names: Sequence[str]) -> str:
    titles = ", ".join(agents.load(name).title for name in names)
    return f"tools: {titles or 'none (--tools LIST chooses some)'}"


def _verb(edit: FileEdit, result: SetupResult) -> str:
    if edit.problem:
        return "left alone"
    return (
        (_CHECK_VERBS if result.action == CHECK else _PREVIEW_VERBS)[edit.action] if result.is_preview else edit.action
    )


def _kinds(edit: FileEdit) -> list[str]:
    return list(dict.fromkeys(target.kind for target in edit.targets))


def _contents(edit: FileEdit) -> str:
    if edit.set_aside_as:
        return f"commit check, which then runs your hook, kept as {os.path.basename(edit.set_aside_as)}"
    if not edit.targets:
        return "it is a link again"
    return "your own hook is back" if edit.restored_from else ", ".join(_KIND_TITLES[kind] for kind in _kinds(edit))


def _manual_step(edit: FileEdit, result: SetupResult) -> list[str]:
    if result.action == REMOVE:
        return ["Take out the parts that name foreknow by hand, or mend the file and run this again."]
    return ["Mend that and run this again, or add by hand:", *edit.by_hand.splitlines()]


def _summary(result: SetupResult) -> str:
    changed, refused = sum(edit.writes for edit in result.edits), sum(bool(edit.problem) for edit in result.edits)
    rest = f", {refused} left alone" if refused else ""
    if not changed:
        nothing = "nothing to remove" if result.action == REMOVE else "everything is up to date"
        return f"nothing changed{rest}" if refused else nothing
    if result.action == CHECK:
        return f"{counted(changed, 'file')} out of date{rest}: run `forge sync`"
    if result.is_preview:
        return f"{counted(changed, 'file')} would change{rest}; nothing was written"
    undo = "; `forge init --remove` undoes it" if result.action == INIT else ""
    return f"{counted(changed, 'file')} changed{rest}{undo}"


def _diff(edit: FileEdit) -> list[str]:
    """The edit as a unified diff. It is redacted, since the settings of MCP servers often hold tokens."""
    if edit.restored_from:
        return [f"rename from {os.path.basename(edit.restored_from)}", f"rename to {edit.path}"]
    old, new = ((textfile.decode_any(data or b"") or "").splitlines() for data in (edit.before, edit.after))
    names = [
        os.devnull if data is None else f"{side}/{edit.path}" for side, data in (("a", edit.before), ("b", edit.after))
    ]
    return [redact.redact(line) for line in difflib.unified_diff(old, new, names[0], names[1], lineterm="", n=2)]


def _steps_json(steps: Sequence[ManualStep]) -> list[dict[str, str]]:
    return [{"subject": step.subject, "detail": step.detail} for step in steps]


def _step_lines(steps: Sequence[ManualStep]) -> list[str]:
    return ["", "Left to you:", *(f"  {step.subject}: {step.detail}" for step in steps)] if steps else []


def _printable(lines: Sequence[str]) -> str:
    return "\n".join("\t".join(map(visible, line.split("\t"))) for line in lines)


def diagnosis_json(diagnosis: Diagnosis) -> dict[str, Any]:
    return {
        "ok": diagnosis.ok,
        "tools": list(diagnosis.tools),
        "checks": [
            {"name": check.name, "status": check.status, "detail": check.detail, "fix": check.fix}
            for check in diagnosis.checks
        ],
        "steps": _steps_json(diagnosis.steps),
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
