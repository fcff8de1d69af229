"""The evidence behind a suggestion."""

import os
from typing import NamedTuple

from foreknow.git import files
from foreknow.git.log import Commit
from foreknow.git.repo import Repo, open_repo
from foreknow.history import cache
from foreknow.history.timeline import Timeline
from foreknow.ranking.classic import Classic, Options, Pair
from foreknow.ranking.suggestion import Suggestion
from foreknow.records import Degraded
from foreknow.usecases import ignored
from foreknow.usecases.local_secrets import Redactor
from foreknow.usecases.question import Question, Scope, about, about_paths, locate, merge_base, with_staged_renames
from foreknow.usecases.setup import Setup


class Explanation(NamedTuple):
    path: str
    other: str
    pair: Pair
    lift: float
    ranked: Suggestion | None  # None with the classic model
    commits: list[Commit]  # those that changed both, newest first, cut to the limit
    held_back: list[str]  # why a change to `path` alone would not name `other`
    degraded: list[Degraded]


class Unknown(NamedTuple):
    typed: str
    near: list[str]


def why(setup: Setup, first: str, second: str, limit: int, scope: Scope) -> Explanation | Unknown:
    repo = open_repo(setup.folder)
    tip = repo.head
    repo.head = tip if scope.base is None else merge_base(repo, scope.base)
    timeline, degraded = cache.load(repo, setup.limits, setup.use_cache)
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
    if is_classic or path == other:
        found, reasons = None, _below_floors(pair, lift, model.options)
    else:
        question = about(repo, timeline, scope, setup.folder, tip, lines=True)
        found, reasons, gaps = _ranked(repo, timeline, setup, question, path, other)
        degraded = [*degraded, *gaps]
    rules = ignored.rules(repo.root)
    if rules.is_ignored(other) or rules.is_silenced(path, other):
        reasons.append(f"it is in {ignored.FILE_NAME}")
    if other not in files.tracked(repo, [other]) and not (found and found.evidence[0].kind == "untracked"):
        reasons.append("it is not a tracked file")
    return Explanation(path, other, pair, lift, found, commits, reasons, degraded)


def _ranked(
    repo: Repo, timeline: Timeline, setup: Setup, question: Question, path: str, other: str
) -> tuple[Suggestion | None, list[str], list[Degraded]]:
    """Asks what `check` would have been asked: about the whole change if `path` is in it, else about `path`."""
    from foreknow.usecases import ranked

    staged = {*question.changed, *question.deleted}
    if path not in staged or other in staged:
        question = about_paths(repo, timeline, [os.path.join(repo.root, path)], setup.folder, lines=True)
    shown = ranked.ask(repo, timeline, question, setup)
    found = next(iter(ranked.ask(repo, timeline, question, setup, only=other).suggestions), None)
    is_shown = any(one.path == other for one in shown.suggestions[: setup.top_k])
    unlikely = [f"it is too unlikely at {found.confidence:.0%}"] if found and not is_shown else []
    rules = question.is_ignored(other) or question.is_silenced(path, other)
    return found, [] if rules else unlikely, shown.degraded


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
