"""Explains why a file is suggested, in facts that a person can check in seconds. The strongest come first."""

from collections.abc import Callable, Iterator, Sequence

from foreknow.base import paths, roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.redact import MARK
from foreknow.base.redact.files import holds_secrets, without_values
from foreknow.base.redact.literals import may_hold_secret
from foreknow.domain.diff import line_changes
from foreknow.domain.findings import zones
from foreknow.domain.findings.finding import HINT, Finding
from foreknow.domain.ranking.change_features import ChangeFeatures
from foreknow.domain.ranking.ranked import ScoredFile
from foreknow.domain.ranking.suggestion import Evidence
from foreknow.graph.parse.facts import simple_name
from foreknow.history.timeline import Timeline


class QuotedFiles(NamedTuple):
    """Reads the files that evidence quotes."""

    text_of: Callable[[str], str]
    mask: Callable[[str, str], str]  # from a path and its text, the text without secrets
    detail_of: Callable[[Finding], str]  # without secrets


_VERBS = {
    "request": "requests the route of",
    "link": "links to the route of",
    "import": "imports",
    "call": "calls",
    "inherit": "extends",
    "override": "overrides",
}
_FEW_FILES = 6
_RECENT = 100
_MOST_PLACES = 3


def co_change_counts(timeline: Timeline, changed: str, other: str) -> tuple[int, int]:
    """How many of the changed file's commits changed the other too, and how many commits it has."""
    commits = timeline.touches_of(changed)
    return len(set(commits).intersection(timeline.touches_of(other))), len(commits)


def finding_facts(scored: ScoredFile, detail_of: Callable[[Finding], str], in_full: bool) -> list[Evidence]:
    """A fact for each place that a finding has in the file. Past a few, one more fact says how many there are."""
    findings = [finding for finding in scored.findings if finding.level != HINT] or scored.findings[
        : None if in_full else 1
    ]
    places = [(finding, place.line) for finding in findings for place in finding.places if place.file == scored.path]
    shown = places[: None if in_full else _MOST_PLACES]
    facts = [Evidence(_kind(finding), detail_of(finding), line or None) for finding, line in shown]
    if rest := places[len(shown) :]:
        finding, line = rest[0]
        facts.append(Evidence(_kind(finding), f"another place, of {len(places)} in all", line or None))
    return facts


def _kind(finding: Finding) -> str:
    return HINT if finding.level == HINT else finding.rule


def explain(
    scored: ScoredFile, changed: Sequence[ChangeFeatures], timeline: Timeline, texts: QuotedFiles, in_full: bool = False
) -> tuple[Evidence, ...]:
    """The evidence for a file, never empty: its findings, then the best fact of each kind (two of co-change)."""
    path = scored.path
    ordered = sorted(changed, key=lambda file: file.path != scored.cause)[:20]
    facts = finding_facts(scored, texts.detail_of, in_full)
    # A record rightly keeps old words.
    stale = () if zones.zone_of(path) == zones.RECORD else (_stale_text,)
    for finder in (*stale, _co_change, _uses_the_change, _named_alike, _used_by_the_change, _shared_word):
        for file in ordered:
            fact = next(finder(path, file, timeline, texts), None)
            if fact and not any(fact.line and fact.line == earlier.line for earlier in facts):
                facts.append(fact)
                if finder is not _co_change or sum(earlier.kind == fact.kind for earlier in facts) == 2:
                    break
    return tuple(facts or [_change_rate(path, timeline)])


def _stale_text(path: str, file: ChangeFeatures, timeline: Timeline, texts: QuotedFiles) -> Iterator[Evidence]:
    context = file.context
    for word in sorted(context.vanished, key=lambda word: len(context.files_containing[word])):
        is_distinctive = line_changes.looks_like_a_name(word) or len(context.files_containing[word]) <= 3
        if (
            is_distinctive
            and path in context.files_containing[word]
            and (line := line_changes.first_line_with(word, texts.text_of(path), path))
        ):
            quote = _quoted(word, path, line, file, texts)
            yield Evidence("stale-text", f"line {line} still has `{quote}`, which you changed in {file.path}", line)
    for leftover in context.leftover_lines:
        if leftover.path == path:
            text = _quoted(leftover.text, path, leftover.line, file, texts)
            text = text if len(text) <= 60 else f"{text[:57]}..."
            yield Evidence(
                "stale-text",
                f"line {leftover.line} still has `{text}`, which you changed in {file.path}",
                leftover.line,
            )


def _co_change(path: str, file: ChangeFeatures, timeline: Timeline, texts: QuotedFiles) -> Iterator[Evidence]:
    both, total = co_change_counts(timeline, file.old_path, path)
    if both:
        detail = f"changed with {file.path} in {both} of {total} commits"
        latest = len(set(timeline.touches_of(file.old_path)[-10:]).intersection(timeline.touches_of(path)))
        # A low share of a long history would not explain a high confidence.
        yield Evidence(
            "co-change",
            f"{detail}, and in {latest} of the last 10" if latest / 10 > 1.5 * both / total + 0.1 else detail,
        )


def _uses_the_change(path: str, file: ChangeFeatures, timeline: Timeline, texts: QuotedFiles) -> Iterator[Evidence]:
    context = file.context
    for symbols, how in (
        (context.diff.definitions.dropped, "removed"),
        (context.diff.definitions.header_changed, "redeclared"),
        (context.diff.definitions.touched, "changed"),
    ):
        names = {symbol.qualname for symbol in symbols}
        for use in context.usage.users:
            if use.source == path and use.name in names and use.line:
                detail = f"line {use.line} {_VERBS.get(use.kind, 'uses')} `{use.name}`, which you {how} in {file.path}"
                yield Evidence("graph", detail, use.line)
    if any(link.path == path for link in context.usage.dependents):
        yield Evidence("graph", f"depends on {file.path}")


def _named_alike(path: str, file: ChangeFeatures, timeline: Timeline, texts: QuotedFiles) -> Iterator[Evidence]:
    if file.by_candidate.get(path, {}).get("name.same"):
        is_test = roles.role_of(path) == roles.TEST and file.role != roles.TEST
        yield Evidence("naming", f"is named as the test of {file.path}" if is_test else f"is named like {file.path}")


def _used_by_the_change(path: str, file: ChangeFeatures, timeline: Timeline, texts: QuotedFiles) -> Iterator[Evidence]:
    context = file.context
    for word, line in file.unknown.items():
        for beside in line_changes.words_of([line]):
            is_defined = path in context.definers.get(beside, ()) or beside == paths.stem(path)
            if is_defined and not any(_is_secret(name, file.path, line, texts) for name in (word, beside)):
                yield Evidence(
                    "undefined", f"{file.path} now uses `{word}` beside `{beside}`, and no other file has that name"
                )
    uses = [use for use in context.uses if use.target == path]
    for use in uses:
        if simple_name(use.name) in file.added_words:
            yield Evidence("graph", f"defines `{use.name}`, which your new lines in {file.path} use")
    if uses:
        yield Evidence("graph", f"{file.path} depends on it")


def _shared_word(path: str, file: ChangeFeatures, timeline: Timeline, texts: QuotedFiles) -> Iterator[Evidence]:
    containing = file.context.files_containing
    words = [word for word in (*file.lines.added_words, *file.lines.removed_words) if path in containing.get(word, ())]
    for word in sorted(words, key=lambda word: (not line_changes.looks_like_a_name(word), len(containing[word]))):
        if len(containing[word]) <= _FEW_FILES and (
            line := line_changes.first_line_with(word, texts.text_of(path), path)
        ):
            quote = _quoted(word, path, line, file, texts)
            yield Evidence("text", f"line {line} has `{quote}`, as do the lines that you changed in {file.path}", line)


def _quoted(text: str, path: str, line: int, file: ChangeFeatures, texts: QuotedFiles) -> str:
    """Text that a line of `path` shares with the change, or the redaction mark if it is a secret in either."""
    line_text = "\n".join(texts.text_of(path).split("\n", line)[line - 1 : line])
    sides = ("\n".join(side) for hunk in file.context.change.hunks for side in (hunk.removed, hunk.added))
    places = [(path, line_text), *((file.path, side) for side in sides)]
    return MARK if any(_is_secret(text, place, around, texts) for place, around in places) else text


def _is_secret(text: str, path: str, around: str, texts: QuotedFiles) -> bool:
    """Whether `text` is a secret where it stands in `around`, a passage of the file at `path`."""
    if text not in around:
        return False
    if holds_secrets(path):
        return text not in without_values(around).split()
    return may_hold_secret(around) and text not in texts.mask(path, around)


def _change_rate(path: str, timeline: Timeline) -> Evidence:
    """The fact of last resort: how often the file has changed lately."""
    span = min(len(timeline), _RECENT)
    count = sum(position >= len(timeline.files) - span for position in timeline.touches_of(path))
    return Evidence("habit", f"changed in {count} of the last {span} commits")
