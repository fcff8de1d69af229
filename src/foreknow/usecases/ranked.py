"""The ranked model's answer to the commit check."""

import os
from collections.abc import Sequence

from foreknow import config
from foreknow.errors import DeadlinePassed, SettingsError
from foreknow.git import ancestry, files
from foreknow.git.files import narrowed
from foreknow.git.repo import Repo
from foreknow.graph.atlas import Atlas, with_atlas
from foreknow.graph.snapshots import CommitTree
from foreknow.history.timeline import Timeline
from foreknow.ranking import policy, ranked, roles
from foreknow.ranking.clues import Clues
from foreknow.ranking.past import Past
from foreknow.ranking.ranked import Chance
from foreknow.ranking.sighting import Sighting
from foreknow.ranking.suggestion import Suggestion, best_first
from foreknow.records import Degraded
from foreknow.store.places import cache_folders
from foreknow.usecases.local_secrets import Redactor
from foreknow.usecases.lookups import Lookups
from foreknow.usecases.question import Question
from foreknow.usecases.setup import Answer, Setup
from foreknow.usecases.sightings import sight

_SHARE_FOR_INDEXING = 0.6
_TIME_TO_ANSWER = 0.3  # seconds, even if one large file made indexing overrun
THIN = 5  # commits


def ask(repo: Repo, timeline: Timeline, question: Question, setup: Setup, only: str | None = None) -> Answer:
    """With `only`, the answer is that file, however unlikely it is."""
    degraded = []
    if len(timeline) < THIN:
        degraded.append(Degraded("thin-history", f"the history has under {THIN} usable commits, which say little"))
    if not question.changes or (_only_adds_a_tool(question) and not only):
        return Answer([], len(timeline), policy.FAIL_UNDER, degraded)
    try:
        exclude = config.load(repo.root).exclude
    except SettingsError as error:  # a slip in the settings must not switch the check off
        exclude = ()
        degraded.append(Degraded("settings", str(error)))
    ranker = Ranker(repo, timeline, setup.top_k, setup.tuning.get("min_confidence"))

    def answer(atlas: Atlas | None) -> list[Suggestion]:
        repo.deadline = repo.deadline.at_least(_TIME_TO_ANSWER)
        return ranker.suggest(question, atlas, only)

    def work(atlas: Atlas) -> tuple[list[Suggestion], str]:
        return answer(atlas), atlas.unfinished

    folders = cache_folders("forge", repo.root, repo.git_dir) if setup.use_cache else []
    try:
        found, unfinished = with_atlas(
            folders, CommitTree(repo, repo.head), work, exclude, repo.deadline.share(_SHARE_FOR_INDEXING)
        )
    except DeadlinePassed as error:  # another run is indexing
        found, unfinished = answer(None), str(error)
    if unfinished:
        degraded.append(
            Degraded(DeadlinePassed.code, f"{unfinished}; the next run goes on, and `forge atlas` finishes")
        )
    return Answer(found, len(timeline), policy.FAIL_UNDER, degraded)


def _only_adds_a_tool(question: Question) -> bool:
    """To the trees, new settings files look like a new dependency's, which comes with a change to the manifest."""
    changes = question.changes
    return any(one.status == "A" for one in changes) and all(roles.sets_up_a_tool(one.path) for one in changes)


class Ranker:
    def __init__(self, repo: Repo, timeline: Timeline, top_k: int, min_confidence: float | None) -> None:
        self._repo = repo
        self._redact = Redactor(repo.root, repo)
        self._top_k = top_k
        self._min_confidence = min_confidence
        self._past = Past(timeline, ancestry.author_email(repo))

    def suggest(self, question: Question, atlas: Atlas | None, only: str | None = None) -> list[Suggestion]:
        """The atlas is that of the files before the change. Without one, the history answers alone."""
        # To an atlas that has not read its files yet, every word would seem new.
        lookups = Lookups(self._repo, atlas) if atlas and not (atlas.unfinished and not atlas.count("files")) else None
        changed = list(map(Clues, sight(lookups, question.changes) if lookups else map(Sighting, question.changes)))

        def is_open(path: str) -> bool:
            exists = os.path.lexists(os.path.join(self._repo.root, path)) or bool(atlas and atlas.has_file(path))
            return exists and not question.is_ignored(path)

        chances = ranked.chances(question.kind, self._past, changed, is_open, [only] if only else [])
        chosen = [one for one in chances if one.path == only] if only else self._chosen(question, chances)
        if lookups and any(change.hunks for change in question.changes):
            lookups.load(lookups.atlas.blob(chance.path) for chance in chosen)
        found = {one.path: self._explained(question, one, changed, lookups) for one in chosen}
        if atlas and not atlas.unfinished and any(clues.may_need_new_files() for clues in changed):
            from foreknow.usecases import untracked

            for one in untracked.needed(self._repo, atlas, changed):
                if one.path == only if only else not _is_muted(question, one.because_of, one.path):
                    found[one.path] = one
        return best_first(list(found.values()))

    def _chosen(self, question: Question, chances: list[Chance]) -> list[Chance]:
        rule = policy.policy_for(question.kind, self._min_confidence)

        def shown(found: list[Chance]) -> list[Chance]:
            return found[: policy.worth_showing([chance.confidence for chance in found], rule, self._top_k)]

        kept = [chance for chance in chances if not _is_muted(question, chance.cause.old_path, chance.path)]
        kept = [chance for chance in kept if not question.is_silenced(chance.cause.path, chance.path)]
        if not shown(kept):  # most checks end here, without asking git
            return []
        likely = {chance.path for chance in kept if chance.confidence >= rule.min_confidence}
        tracked = likely.intersection(files.tracked(self._repo, narrowed(likely)))
        return shown([chance for chance in kept if chance.path in tracked])

    def _explained(
        self, question: Question, chance: Chance, changed: Sequence[Clues], lookups: Lookups | None
    ) -> Suggestion:
        from foreknow.ranking import evidence

        timeline = self._past.timeline
        both, total = evidence.together(timeline, chance.cause.old_path, chance.path)
        lift = round(both / total * len(timeline) / len(timeline.touches_of(chance.path)), 2) if both else 0.0
        texts = evidence.Files(lookups.text_before if lookups else lambda path: "", self._redact.file)
        facts = evidence.about(chance, changed, timeline, texts)
        may_block = bool(chance.broken) or not (question.amendable and self._may_be_amending(chance, changed))
        return Suggestion(chance.path, chance.confidence, lift, chance.cause.path, both, total, facts, may_block)

    def _may_be_amending(self, chance: Chance, changed: Sequence[Clues]) -> bool:
        return (
            ranked.may_be_amending(self._past, changed, chance.path)
            and self._past.timeline.shas[-1] == self._repo.head
            and not ancestry.head_is_pushed(self._repo)
        )


def _is_muted(question: Question, cause: str, path: str) -> bool:
    return question.is_ignored(path) or question.is_silenced(cause, path)
