"""Says why a file is suggested, in facts that a person can check in seconds. The strongest come first."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from foreknow.base import paths, roles
from foreknow.base.redact import MARK
from foreknow.base.redact.files import holds_secrets, without_values
from foreknow.base.redact.literals import may_hold_secret
from foreknow.domain.diff import line_changes
from foreknow.domain.findings.rules.leftovers import BrokenReference
from foreknow.domain.ranking.change_features import ChangeFeatures
from foreknow.domain.ranking.ranked import ScoredFile
from foreknow.domain.ranking.suggestion import Evidence
from foreknow.graph.parse.facts import simple_name
from foreknow.history.timeline import Timeline


class Files(NamedTuple):
    text_of: Callable[[str], str]
    mask: Callable[[str, str], str]  # from a path and its text, the text without secrets


_VERBS = {"import": "imports", "call": "calls", "inherit": "extends", "override": "overrides"}
_FEW_HOLDERS = 6
_RECENT = 100
_MOST_LEFTOVERS = 3


def together(timeline: Timeline, changed: str, other: str) -> tuple[int, int]:
    """In how many of one file's commits the other changed too, and how many it has."""
    own = timeline.touches_of(changed)
    return len(set(own).intersection(timeline.touches_of(other))), len(own)


def leftovers(chance: ScoredFile, most: int | None = _MOST_LEFTOVERS) -> list[Evidence]:
    """The file's leftover references. Past `most`, one more fact says how many there are."""
    broken = sorted(chance.broken, key=lambda one: (not one.use.name, one.use.line))
    found = list(map(_leftover, broken[:most]))
    if rest := broken[len(found) :]:
        line = rest[0].use.line
        found.append(Evidence("leftover", f"line {line} has another leftover, of {len(broken)} in all", line))
    return found


def _leftover(broken: BrokenReference) -> Evidence:
    use, change = broken.use, broken.cause
    if use.name:
        what = f"{_VERBS.get(use.kind, 'uses')} `{use.name}`, which this commit removes from {change.old_path}"
    else:
        what = f"imports {change.old_path}, which this commit {'deletes' if change.status == 'D' else 'renames'}"
    return Evidence("leftover", f"line {use.line} still {what}", use.line)


def about(
    chance: ScoredFile, changed: Sequence[ChangeFeatures], timeline: Timeline, files: Files, in_full: bool = False
) -> tuple[Evidence, ...]:
    """Never empty. Each finder gives its best fact for each changed file."""
    path = chance.path
    ordered = sorted(changed, key=lambda clues: clues.diff is not chance.cause)[:20]
    found = leftovers(chance, None) if in_full else leftovers(chance)
    for finder in (_stale, _co_change, _uses_the_change, _named_alike, _used_by_the_change, _shared_word):
        for clues in ordered:
            fact = next(finder(path, clues, timeline, files), None)
            if fact and not any(fact.line and fact.line == earlier.line for earlier in found):
                found.append(fact)
                if finder is not _co_change or sum(one.kind == fact.kind for one in found) == 2:
                    break
    return tuple(found or [_habit(path, timeline)])


def _stale(path: str, clues: ChangeFeatures, timeline: Timeline, files: Files) -> Iterator[Evidence]:
    sighting = clues.sighting
    for word in sorted(sighting.vanished, key=lambda word: len(sighting.files_containing[word])):
        is_telling = line_changes.looks_like_a_name(word) or len(sighting.files_containing[word]) <= 3
        if (
            is_telling
            and path in sighting.files_containing[word]
            and (line := line_changes.first_line_with(word, files.text_of(path), path))
        ):
            said = _quoted(word, path, line, clues, files)
            yield Evidence("stale-text", f"line {line} still has `{said}`, which you changed in {clues.path}", line)
    for echo in sighting.leftover_lines:
        if echo.path == path:
            text = _quoted(echo.text, path, echo.line, clues, files)
            text = text if len(text) <= 60 else f"{text[:57]}..."
            yield Evidence(
                "stale-text", f"line {echo.line} still has `{text}`, which you changed in {clues.path}", echo.line
            )


def _co_change(path: str, clues: ChangeFeatures, timeline: Timeline, files: Files) -> Iterator[Evidence]:
    both, total = together(timeline, clues.old_path, path)
    if both:
        detail = f"changed with {clues.path} in {both} of {total} commits"
        latest = len(set(timeline.touches_of(clues.old_path)[-10:]).intersection(timeline.touches_of(path)))
        # A low share of a long history would not explain a high confidence.
        yield Evidence(
            "co-change",
            f"{detail}, and in {latest} of the last 10" if latest / 10 > 1.5 * both / total + 0.1 else detail,
        )


def _uses_the_change(path: str, clues: ChangeFeatures, timeline: Timeline, files: Files) -> Iterator[Evidence]:
    sighting = clues.sighting
    for symbols, how in (
        (sighting.diff.definitions.dropped, "removed"),
        (sighting.diff.definitions.header_changed, "redeclared"),
        (sighting.diff.definitions.touched, "changed"),
    ):
        names = {symbol.qualname for symbol in symbols}
        for use in sighting.usage.users:
            if use.source == path and use.name in names and use.line:
                detail = f"line {use.line} {_VERBS.get(use.kind, 'uses')} `{use.name}`, which you {how} in {clues.path}"
                yield Evidence("graph", detail, use.line)
    if any(link.path == path for link in sighting.usage.dependents):
        yield Evidence("graph", f"depends on {clues.path}")


def _named_alike(path: str, clues: ChangeFeatures, timeline: Timeline, files: Files) -> Iterator[Evidence]:
    if clues.about.get(path, {}).get("name.same"):
        is_test = roles.role_of(path) == roles.TEST and clues.role != roles.TEST
        yield Evidence("naming", f"is named as the test of {clues.path}" if is_test else f"is named like {clues.path}")


def _used_by_the_change(path: str, clues: ChangeFeatures, timeline: Timeline, files: Files) -> Iterator[Evidence]:
    sighting = clues.sighting
    for word, line in clues.unknown.items():
        for beside in line_changes.words_of([line]):
            is_defined = path in sighting.definers.get(beside, ()) or beside == paths.stem(path)
            if is_defined and not any(_is_secret(one, clues.path, line, files) for one in (word, beside)):
                yield Evidence(
                    "undefined", f"{clues.path} now uses `{word}` beside `{beside}`, and no other file has that name"
                )
    uses = [use for use in sighting.uses if use.target == path]
    for use in uses:
        if simple_name(use.name) in clues.added:
            yield Evidence("graph", f"defines `{use.name}`, which your new lines in {clues.path} use")
    if uses:
        yield Evidence("graph", f"{clues.path} depends on it")


def _shared_word(path: str, clues: ChangeFeatures, timeline: Timeline, files: Files) -> Iterator[Evidence]:
    holders = clues.sighting.files_containing
    words = [word for word in (*clues.lines.added_words, *clues.lines.removed_words) if path in holders.get(word, ())]
    for word in sorted(words, key=lambda word: (not line_changes.looks_like_a_name(word), len(holders[word]))):
        if len(holders[word]) <= _FEW_HOLDERS and (
            line := line_changes.first_line_with(word, files.text_of(path), path)
        ):
            said = _quoted(word, path, line, clues, files)
            yield Evidence("text", f"line {line} has `{said}`, as do the lines that you changed in {clues.path}", line)


def _quoted(text: str, path: str, line: int, clues: ChangeFeatures, files: Files) -> str:
    """Text that a line of `path` shares with the change, or a mark if it is a secret in either."""
    there = "\n".join(files.text_of(path).split("\n", line)[line - 1 : line])
    sides = ("\n".join(side) for hunk in clues.sighting.change.hunks for side in (hunk.removed, hunk.added))
    places = [(path, there), *((clues.path, side) for side in sides)]
    return MARK if any(_is_secret(text, where, around, files) for where, around in places) else text


def _is_secret(text: str, path: str, around: str, files: Files) -> bool:
    if text not in around:
        return False
    if holds_secrets(path):
        return text not in without_values(around).split()
    return may_hold_secret(around) and text not in files.mask(path, around)


def _habit(path: str, timeline: Timeline) -> Evidence:
    span = min(len(timeline), _RECENT)
    count = sum(position >= len(timeline.files) - span for position in timeline.touches_of(path))
    return Evidence("habit", f"changed in {count} of the last {span} commits")
