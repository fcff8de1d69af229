"""The evidence behind a suggestion."""

import os
from typing import NamedTuple

from foreknow.base.deadline import NEVER
from foreknow.base.git import files
from foreknow.base.git.log import Commit
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded
from foreknow.domain.ranking import policy
from foreknow.domain.ranking.classic import Classic, Options, Pair
from foreknow.domain.ranking.suggestion import Suggestion, rests_on_the_code
from foreknow.history import cache
from foreknow.usecases.commit import forgotignore
from foreknow.usecases.commit.check import Asked, answer_to, gather
from foreknow.usecases.commit.check_input import Scope, about_paths, locate, with_staged_renames
from foreknow.usecases.commit.check_options import Answer, CheckOptions
from foreknow.usecases.shared.local_secrets import Redactor


class Explanation(NamedTuple):
    path: str
    other: str
    pair: Pair
    lift: float
    ranked: Suggestion | None  # None with the classic model
    commits: list[Commit]  # those that changed both, newest first, cut to the limit
    held_back: list[str]  # why the check does not list `other`; empty if it does
    degraded: list[Degraded]
    is_unlisted: bool = False  # the check finds it, and `--top-k` leaves it out


class Unknown(NamedTuple):
    typed: str
    near: list[str]


def why(setup: CheckOptions, first: str, second: str, limit: int, scope: Scope) -> Explanation | Unknown:
    """Asks what `check` was asked: about the whole change if `first` is in it, else about `first` alone."""
    asked = gather(setup, scope, NEVER)
    repo, timeline = asked.repo, asked.timeline
    path, other = (locate(repo, timeline, typed, setup.folder) for typed in (first, second))
    if not path or not other:
        return _unknown(repo, second if path else first)
    known_as = with_staged_renames(repo, timeline, {path: path, other: other})
    is_classic = setup.model == "classic"
    # The ranked model counts every commit alike.
    model = Classic(timeline, Options(**setup.tuning) if is_classic else Options(half_life=0))
    own = model.commits(known_as[path])
    shared = sorted(set(own).intersection(model.commits(known_as[other])), reverse=True)
    if path == other:
        pair = Pair(float(bool(own)), len(own), len(own))
    else:
        pair = model.pairs(known_as[path]).get(known_as[other], Pair(0.0, 0, len(own)))
    lift = pair.confidence and pair.confidence / model.base_rate(known_as[other])
    commits = cache.look_up(repo, [timeline.shas[position] for position in shared[: limit or None]], setup.use_cache)
    redact = Redactor(repo.root, repo)
    commits = [commit._replace(subject=redact(commit.subject)) for commit in commits]
    is_in_change = path in asked.question.changed or path in asked.question.deleted
    if not is_in_change:
        asked = _about_one_path(asked, setup, path)
    answer = answer_to(asked, setup)
    named = next((one for one in (*answer.suggestions, *answer.unlisted) if one.path == other), None)
    found = None if is_classic else _ranked(asked, setup, path, other, named)
    if named:
        reasons = [] if named in answer.suggestions else [_cut_off(answer)]
    elif other in asked.question.changed or other in asked.question.deleted:
        reasons = ["it is already in the change" if is_in_change else "it is the same file"]
    else:
        reasons = _below_floors(pair, lift, model.options) if is_classic else []
        reasons += _left_out(asked, path, other, found)
        reasons = reasons or [_too_weak(asked, setup, answer, found)]
    degraded = [*asked.degraded, *asked.question.degraded, *([] if is_classic else answer.degraded)]
    return Explanation(path, other, pair, lift, found, commits, reasons, degraded, bool(named and reasons))


def _about_one_path(asked: Asked, setup: CheckOptions, path: str) -> Asked:
    repo = asked.repo
    question = about_paths(repo, asked.timeline, [os.path.join(repo.root, path)], setup.folder, lines=True)
    return asked._replace(scope=Scope([path]), question=question)


def _ranked(asked: Asked, setup: CheckOptions, path: str, other: str, named: Suggestion | None) -> Suggestion | None:
    """The ranked model's chance and evidence for `other`. If the check names it, the chance is the check's."""
    from foreknow.usecases.commit import ranked

    if not named and (other in asked.question.changed or other in asked.question.deleted):
        if path == other:
            return None
        asked = _about_one_path(asked, setup, path)
    answer = ranked.ask(asked.repo, asked.timeline, asked.question, setup, only=other)
    found = next(iter(answer.suggestions), None)
    if named and found and rests_on_the_code(found) == rests_on_the_code(named):
        return named._replace(evidence=found.evidence)
    return named or found


def _cut_off(answer: Answer) -> str:
    total = len(answer.suggestions) + len(answer.unlisted)
    return f"it is one of {total} files that the check finds, and --top-k {total} lists them all"


def _left_out(asked: Asked, path: str, other: str, found: Suggestion | None) -> list[str]:
    question, reasons = asked.question, []
    causes = {path, question.changed.get(path, path), found.because_of if found else path}
    if question.is_ignored(other) or any(question.is_silenced(cause, other) for cause in causes):
        reasons.append(f"it is in {forgotignore.FILE_NAME}")
    if other not in files.tracked(asked.repo, [other]) and not (found and rests_on_the_code(found)):
        reasons.append("it is not a tracked file")
    return reasons


def _too_weak(asked: Asked, setup: CheckOptions, answer: Answer, found: Suggestion | None) -> str:
    if found is None:
        return "with the other changed files, it is below a floor"
    from foreknow.usecases.commit import ranked

    if ranked.only_adds_a_tool(asked.question):
        return "the change only sets up a tool"
    rule = policy.policy_for(asked.question.kind, setup.tuning.get("min_confidence"))
    named = [one.confidence for one in (*answer.suggestions, *answer.unlisted)]
    if found.confidence < min(named, default=max(rule.min_confidence, rule.worth_saying)):
        return f"it is too unlikely at {found.confidence:.0%}"
    return "other files have closer ties to the change, and the check weighs only those"


def _below_floors(pair: Pair, lift: float, options: Options) -> list[str]:
    floors = (
        ("--min-support", pair.total_commits, options.min_support),
        ("--min-co-count", pair.co_commits, options.min_co_count),
        ("--min-confidence", round(pair.confidence, 4), options.min_confidence),
        ("--min-lift", round(lift, 9), options.min_lift),
    )
    return [f"{value:.4g} is below {flag} {floor:g}" for flag, value, floor in floors if value < floor]


def _unknown(repo: Repo, typed: str) -> Unknown:
    from difflib import get_close_matches

    tracked = files.tracked(repo)
    same_name = [path for path in tracked if path.endswith(f"/{typed}")]
    return Unknown(typed, same_name[:3] or get_close_matches(typed, tracked, 3, 0.7))
