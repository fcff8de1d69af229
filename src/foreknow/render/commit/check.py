"""The commit check's report, as JSON and as text."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from foreknow.domain.ranking import policy
from foreknow.domain.ranking.suggestion import Suggestion
from foreknow.render.commit.findings import finding_json, finding_lines
from foreknow.render.shared.text import counted, degraded_json, degraded_lines, shell_word, visible
from foreknow.usecases.commit.check import CheckReport, gave_up

if TYPE_CHECKING:
    from foreknow.usecases.commit.reported_findings import ReportedFinding

STATES = {
    "unstaged": "edited but not staged",
    "untracked": "untracked",
    "staged": "staged but not committed",
    "untouched": "untouched",
    "changed": "changed, but not everywhere",
}
_ALWAYS_SHOWN_CODES = ("unknown-path", "unread")
_NOTES = {
    "classic": "confidence favours recent commits, while co_commits and total_commits count every commit alike",
    "ranked": "confidence orders the files; for a commit it assumes that half of all commits lack a file, so the real "
    "chance is lower. co_commits and total_commits are plain counts and may be 0",
}


def as_json(report: CheckReport) -> dict[str, Any]:
    return {
        "staged": report.staged,
        "deleted": report.deleted,
        "findings": list(map(finding_json, report.findings)),
        "findings_total": report.findings_total,
        "missing": [
            suggestion_json(suggestion) | {"state": report.states.get(suggestion.path)} for suggestion in report.missing
        ],
        "missing_total": len(report.missing) + report.unlisted,
        "commits_analyzed": report.commits_analyzed,
        "model": report.model,
        "base": report.base,
        "amend": report.scope.amend,
        "blocked": report.blocked,
        "operation": report.operation,
        "note": _NOTES[report.model],
        "degraded": degraded_json(report.degraded),
    }


def suggestion_json(suggestion: Suggestion) -> dict[str, Any]:
    return {
        "path": suggestion.path,
        "confidence": suggestion.confidence,
        "lift": suggestion.lift,
        "because_of": suggestion.because_of,
        "co_commits": suggestion.co_commits,
        "total_commits": suggestion.total_commits,
        "evidence": [
            {"kind": kind, "detail": detail} | ({} if line is None else {"line": line})
            for kind, detail, line in suggestion.evidence
        ],
    }


def evidence_lines(suggestion: Suggestion) -> list[str]:
    """The evidence in words, each with its line number once."""
    return [
        visible(detail if not line or f"line {line} " in f"{detail} " else f"line {line}: {detail}")
        for _, detail, line in suggestion.evidence
    ]


def strength(report: CheckReport, suggestion: Suggestion) -> str:
    """A percentage where that is a real share or chance, and else a word."""
    if report.model == "classic" or report.scope.paths:
        return f"{suggestion.confidence:.0%}"
    return strength_in_words(suggestion.confidence)


def strength_in_words(confidence: float) -> str:
    """The commit model's confidence is far above the chance that a file was forgotten, so no number is printed."""
    level = "strong" if confidence >= policy.FAIL_UNDER else "fair" if confidence >= policy.FAIR else "weak"
    return f"{level} evidence"


def without_findings(report: CheckReport) -> list[Suggestion]:
    """The missing files that no reported finding names."""
    named = {place.file for finding in report.findings for place in finding.places}
    return [suggestion for suggestion in report.missing if suggestion.path not in named]


def claim_phrase(report: CheckReport) -> str:
    """The phrase that the report applies to each file, such as "may be missing from this change"."""
    if report.scope.paths:
        return "may go with the given paths"
    is_partly_there = not _named_files(report).isdisjoint(report.staged)
    return "may be missing from this change" + ", wholly or in part" * is_partly_there


def unlisted_lines(report: CheckReport) -> list[str]:
    """A line on the files or findings that `--top-k` leaves out, if there are any."""
    total = len(report.missing) + report.unlisted
    if report.unlisted:
        return [f"and {report.unlisted} more (--top-k {total} lists all)"]
    more = report.findings_total - len(report.findings)
    return [f"and {counted(more, 'more finding')} (--top-k {report.findings_total} lists all)"] * bool(more)


def as_text(
    report: CheckReport, shell_folder: str, colour: bool, only_named: bool = False, flags: Sequence[str] = ()
) -> str:
    """The report for a terminal. Empty unless there is a finding, a mistyped path or an unread file.

    The commands in it work when pasted in `shell_folder`. `flags` are the options that `forgot why` must repeat.
    `only_named` is for `git commit PATH`, which leaves out even what is staged.
    """
    if gave_up(report.degraded):
        return ""
    if not report.missing and not report.findings:
        return "\n".join(degraded_lines(entry for entry in report.degraded if entry.code in _ALWAYS_SHOWN_CODES))
    listed = {suggestion.path for suggestion in report.missing}
    count = max(len(listed) + report.unlisted, len(_named_files(report)))
    heading = f"forgot: {counted(count, 'file')} {claim_phrase(report)}."
    notes = {path: STATES[state] for path, state in report.states.items() if state in ("unstaged", "staged")}
    sections = [
        *(_finding_rows(finding, notes, colour) for finding in report.findings),
        [*_rows(report, colour), *unlisted_lines(report)],
        _git_add_lines(report, shell_folder, only_named),
        [
            *_legend(report),
            _why_command(report, shell_folder, flags),
            *_override_hints(report),
            *degraded_lines(report.degraded),
        ],
    ]
    body = ("\n".join(f"  {line}" for line in lines) for lines in sections if lines)
    return "\n\n".join([_styled(heading, "1;31" if report.blocked else "1;33", colour), *body])


def _named_files(report: CheckReport) -> set[str]:
    places = (place.file for finding in report.findings for place in finding.places)
    return {*places, *(suggestion.path for suggestion in report.missing)}


def _finding_rows(finding: "ReportedFinding", notes: dict[str, str], colour: bool) -> list[str]:
    fact, *rest = finding_lines(finding, notes)
    # `git add` is offered once for all files, in a form that works in the user's folder.
    return [_styled(fact, "1", colour), *(rest[:-1] if finding.rule == "untracked" else rest)]


def _rows(report: CheckReport, colour: bool) -> list[str]:
    suggestions = without_findings(report)
    width = max((len(visible(suggestion.path)) for suggestion in suggestions), default=0)
    rows = []
    for suggestion in suggestions:
        name, state = _styled(visible(suggestion.path).ljust(width), "1", colour), report.states.get(suggestion.path)
        rows.append(f"{name}  {strength(report, suggestion):>4}  {STATES[state] if state else ''}".rstrip())
        rows += [f"  {reason}" for reason in evidence_lines(suggestion)]
    return rows


def _legend(report: CheckReport) -> list[str]:
    if report.model == "classic":
        return ["Each percentage is a share of past commits, in which recent ones count for more."]
    has_percentages = bool(report.scope.paths and without_findings(report))
    return ["Each percentage is the estimated chance that the file changes in the same commit."] * has_percentages


def _first_pair(report: CheckReport) -> tuple[str, str]:
    """The changed file and the named file that the report's hints take as their example."""
    pairs = [(finding.because_of.file, finding.places[0].file) for finding in report.findings]
    pairs += [(suggestion.because_of, suggestion.path) for suggestion in report.missing]
    return next((pair for pair in pairs if pair[1] in report.blocking), pairs[0])


def _why_command(report: CheckReport, shell_folder: str, flags: Sequence[str]) -> str:
    repo = [] if _is_inside(report.root, shell_folder) else ["--repo", report.root]
    pair = [_path_from(report.root, shell_folder, path) for path in _first_pair(report)]
    model = ["--model", "classic"] if report.model == "classic" else []
    base = [] if report.scope.base is None else ["--base", report.scope.base]
    scope = [*base, *["--worktree"] * report.scope.worktree, *["--amend"] * report.scope.amend]
    given = [f"--given={path}" for path in report.scope.paths]
    words = ["forgot", "why", *repo, *pair, *scope, *given, *model, *flags]
    return "See the evidence: " + " ".join(map(shell_word, words))


def _override_hints(report: CheckReport) -> list[str]:
    if report.operation:
        return [f"A {report.operation} is in progress, so this does not block."]
    cause, path = _first_pair(report)
    silence = "To silence a pair, add a line to .forgotignore: " + visible(
        f"{_as_pattern(cause)} -> {_as_pattern(path)}"
    )
    if rule := next((finding.rule for finding in report.findings if finding.places[0].file == path), None):
        silence = f"To silence this rule there, add a line to .forgotignore: rule:{rule} {visible(_as_pattern(path))}"
    if not report.blocked:
        return [silence]
    skip_command = "FORGOT_SKIP=1 git commit" if report.scope.is_index else "FORGOT_SKIP=1"
    return [f"Left out on purpose? Skip this check alone with: {skip_command}", silence]


def _as_pattern(path: str) -> str:
    """A `.forgotignore` pattern for this path, and for no other that is likely to exist."""
    pattern = "".join(character if character.isprintable() and character not in "*\\#>→" else "?" for character in path)
    return pattern if "/" in path else f"/{pattern}"


def _git_add_lines(report: CheckReport, shell_folder: str, only_named: bool) -> list[str]:
    """A `git add` command for the missing files that have unstaged work, if any do."""
    needed = (finding.places[0].file for finding in report.findings if finding.rule == "untracked")
    edited = (path for path, state in report.states.items() if state in ("unstaged", "untracked"))
    paths = list(dict.fromkeys([*edited, *needed]))
    if not paths:
        return []
    words = ["git", "add"] if _is_inside(report.root, shell_folder) else ["git", "-C", report.root, "add"]
    for path in paths:
        path = _path_from(report.root, shell_folder, path)
        is_pattern = path.startswith(":") or any(character in path for character in "*?[\\")
        words.append(f":(literal){path}" if is_pattern else path)
    also = ["Then name these in `git commit` too: given paths, it takes no others."] if only_named else []
    return [" ".join(map(shell_word, words)), *also]


def _path_from(root: str, folder: str, path: str) -> str:
    """A repository path as a command that runs in `folder` must spell it."""
    if _is_inside(root, folder):
        path = os.path.relpath(os.path.join(root, path), folder).replace(os.sep, "/")
    return f"./{path}" if path.startswith("-") else path


def _is_inside(root: str, folder: str) -> bool:
    return os.path.join(folder, "").startswith(os.path.join(root, ""))


def _styled(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour else text
