"""`forgot why`: the evidence that ties two files, and why the check does or does not list the second."""

import os
from collections.abc import Sequence
from difflib import get_close_matches

from foreknow.base.deadline import NEVER
from foreknow.base.git import files
from foreknow.base.git.log import Commit
from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings import unneeded
from foreknow.domain.ranking import policy
from foreknow.domain.ranking.classic import ClassicModel, ClassicOptions, CoChange
from foreknow.domain.ranking.suggestion import Suggestion
from foreknow.history import cache
from foreknow.usecases.commit import forgotignore, ranked
from foreknow.usecases.commit.check import CheckRequest, prepare_request, run_model, with_findings
from foreknow.usecases.commit.check_input import CheckScope, locate, read_paths, with_staged_renames
from foreknow.usecases.commit.check_options import CheckOptions, ModelAnswer
from foreknow.usecases.commit.commit_sources import CommitSources
from foreknow.usecases.commit.findings import Found
from foreknow.usecases.commit.reported_findings import ReportedFinding
from foreknow.usecases.shared.local_secrets import Redactor

_ALL = 200  # findings, and places of each


class PairExplanation(NamedTuple):
    """How `other` relates to `path`, in the history and in the model's answer."""

    path: str
    other: str
    pair: CoChange
    lift: float
    ranked: Suggestion | None  # None with the classic model
    commits: list[Commit]  # those that changed both, newest first, cut to the limit
    held_back: list[str]  # why the check does not list `other`; empty if it does
    degraded: list[Degraded]
    is_unlisted: bool = False  # the check finds it, and `--top-k` leaves it out
    findings: Sequence[ReportedFinding] = ()  # those that name `other`, with all their places in it
    is_commit: bool = False  # whether the question is about a whole change, and not about paths


class UnknownPath(NamedTuple):
    """A typed path that the repository lacks, and similar ones that it has."""

    typed: str
    near: list[str]


def why(options: CheckOptions, first: str, second: str, limit: int, scope: CheckScope) -> PairExplanation | UnknownPath:
    """Explains a pair as `check` sees it: within the whole change if `first` is in it, else from `first` alone."""
    request = prepare_request(options, scope, NEVER)
    repo, timeline = request.repo, request.timeline
    path, other = (locate(repo, timeline, typed, options.folder) for typed in (first, second))
    if not path or not other:
        return _unknown_path(repo, second if path else first)
    known_as = with_staged_renames(repo, timeline, {path: path, other: other})
    is_classic = options.model == "classic"
    # The ranked model counts every commit alike.
    model = ClassicModel(timeline, ClassicOptions(**options.tuning) if is_classic else ClassicOptions(half_life=0))
    own_commits = model.commits(known_as[path])
    shared = sorted(set(own_commits).intersection(model.commits(known_as[other])), reverse=True)
    if path == other:
        pair = CoChange(float(bool(own_commits)), len(own_commits), len(own_commits))
    else:
        pair = model.pairs(known_as[path]).get(known_as[other], CoChange(0.0, 0, len(own_commits)))
    lift = pair.confidence and pair.confidence / model.base_rate(known_as[other])
    commits = cache.read_commits(
        repo, [timeline.shas[position] for position in shared[: limit or None]], options.use_cache
    )
    redact = Redactor(repo.root, repo)
    commits = [commit._replace(subject=redact(commit.subject)) for commit in commits]
    is_in_change = path in request.check_input.changed or path in request.check_input.deleted
    if not is_in_change:
        request = _request_for_path(request, options, path)
    answer = run_model(request, options)
    listed = next(
        (suggestion for suggestion in (*answer.suggestions, *answer.unlisted) if suggestion.path == other), None
    )
    scored = None if is_classic else _ranked_suggestion(request, options, path, other, listed)
    if listed:
        reasons = [] if listed in answer.suggestions else [_top_k_reason(answer)]
    elif other in request.check_input.changed or other in request.check_input.deleted:
        reasons = ["it is already in the change" if is_in_change else "it is the same file"]
    else:
        reasons = _floor_reasons(pair, lift, model.options) if is_classic else []
        reasons += _exclusion_reasons(request, path, other, scored)
        reasons = reasons or [_low_confidence_reason(request, options, answer, scored)]
    found = request.found or Found()
    findings = found.about(other).report(_ALL)
    if findings and not listed:  # a folder, or a file of the change
        reasons = []
    degraded = [
        *request.degraded,
        *request.check_input.degraded,
        *found.degraded,
        *([] if is_classic else answer.degraded),
    ]
    is_unlisted, is_commit = bool(listed and reasons), request.check_input.kind == policy.COMMIT
    return PairExplanation(
        path, other, pair, lift, scored, commits, reasons, degraded, is_unlisted, findings, is_commit
    )


def _request_for_path(request: CheckRequest, options: CheckOptions, path: str) -> CheckRequest:
    repo = request.repo
    check_input = read_paths(repo, request.timeline, [os.path.join(repo.root, path)], options.folder, lines=True)
    request = request._replace(scope=CheckScope([path]), check_input=check_input)
    return request if request.found is None else with_findings(request, options)


def _ranked_suggestion(
    request: CheckRequest, options: CheckOptions, path: str, other: str, listed: Suggestion | None
) -> Suggestion | None:
    """The ranked model's confidence and evidence for `other`. If the check lists it, the confidence is the check's."""
    if not listed and (other in request.check_input.changed or other in request.check_input.deleted):
        if path == other:
            return None
        request = _request_for_path(request, options, path)
    answer = ranked.suggest_files(
        request.repo, request.timeline, request.check_input, request.found or Found(), options, only=other
    )
    scored = next(iter(answer.suggestions), None)
    if listed and scored:
        return listed._replace(evidence=scored.evidence)
    return listed or scored


def _top_k_reason(answer: ModelAnswer) -> str:
    total = len(answer.suggestions) + len(answer.unlisted)
    return f"it is one of {total} files that the check finds, and --top-k {total} lists them all"


def _exclusion_reasons(request: CheckRequest, path: str, other: str, scored: Suggestion | None) -> list[str]:
    check_input, reasons = request.check_input, []
    causes = {path, check_input.changed.get(path, path), scored.because_of if scored else path}
    if check_input.rules.mutes(causes, other) or (request.found and other in request.found.silenced):
        reasons.append(f"it is in {forgotignore.FILE_NAME}")
    if request.found is not None and not (scored and scored.level):
        sources = CommitSources(request.repo, check_input.changes, check_input.texts, has_work_tree=True)
        diffs = [FileDiff(change, sources) for change in check_input.changes]
        reasons += filter(None, [unneeded.reason_against(other, diffs)])
    if other not in files.tracked(request.repo, [other]) and not (scored and scored.level):
        reasons.append("it is not a tracked file")
    return reasons


def _low_confidence_reason(
    request: CheckRequest, options: CheckOptions, answer: ModelAnswer, scored: Suggestion | None
) -> str:
    if scored is None:
        return "with the other changed files, it is below a floor"
    if ranked.only_adds_a_tool(request.check_input):
        return "the change only sets up a tool"
    rule = policy.policy_for(request.check_input.kind, options.tuning.get("min_confidence"))
    confidences = [suggestion.confidence for suggestion in (*answer.suggestions, *answer.unlisted)]
    if scored.confidence < min(confidences, default=max(rule.min_confidence, rule.worth_saying)):
        return "the evidence is too weak"
    return "other files have closer ties to the change, and the check weighs only those"


def _floor_reasons(pair: CoChange, lift: float, options: ClassicOptions) -> list[str]:
    floors = (
        ("--min-support", pair.total_commits, options.min_support),
        ("--min-co-count", pair.co_commits, options.min_co_count),
        ("--min-confidence", round(pair.confidence, 4), options.min_confidence),
        ("--min-lift", round(lift, 9), options.min_lift),
    )
    return [f"{value:.4g} is below {flag} {floor:g}" for flag, value, floor in floors if value < floor]


def _unknown_path(repo: Repo, typed: str) -> UnknownPath:
    tracked = files.tracked(repo)
    same_name = [path for path in tracked if path.endswith(f"/{typed}")]
    return UnknownPath(typed, same_name[:3] or get_close_matches(typed, tracked, 3, 0.7))
