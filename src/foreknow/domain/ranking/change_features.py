"""Features from one changed file's diff, graph edges and name: of the change itself, and of each related file."""

import re
from collections import Counter
from collections.abc import Iterable

from foreknow.base import paths, roles
from foreknow.domain.diff import line_changes
from foreknow.domain.diff.comments import is_comment
from foreknow.domain.ranking.change_context import ChangeContext
from foreknow.domain.ranking.history_stats import Features
from foreknow.graph.parse.facts import CALLABLES, simple_name

# These stay strings, so that a check compiles only the patterns that its lines need.
_CALLED = r"(?:(\.|::|->)|\b)([^\W\d]\w{2,})(\()?"
_STRING = r""""[^"]*"|'[^']*'"""
_KEY = r"""["']?([\w.@/-]+)["']? *[:=]"""
_TICKET = r"(?i)#\d{2,}|(?:issues?|pull|pr)\W{1,3}\d{2,}"
_NOTICE = r"version(?:added|changed)|[Dd]eprecat|@since"
_CONTROL = r"(?:\} )?(?:if|elif|else|for|while|switch|case|match|return|raise|throw|try|catch|except)\b"
_ASSERTION = r"assert|expect|ASSERT|EXPECT|Assert|\bt\.\w+\(|should|must_"
_TEST_CASE = r"(?:def|func|fn|fun|void) \W?[tT]est|^(?:it|test|describe)\b|^@Test|^#\[\w*:*test|^TEST|^\[Fact"


class ChangeFeatures:
    """The features of one changed file. `shape` describes its edit, and `by_candidate` its ties to other files."""

    def __init__(self, context: ChangeContext) -> None:
        self.context = context
        self.diff = diff = context.diff
        self.path, self.old_path, self.role, self.lines = diff.path, diff.old_path, diff.role, diff.lines
        self.added_words = set(self.lines.added_words)
        self.by_candidate: dict[str, Features] = {}
        self.word_pieces = Counter(
            piece for word in self.lines.added_words[:200] for piece in roles.singular_words(word)
        )
        self.unknown = self._unknown_names()
        self.new_words = [word for word in self.lines.added_words if context.files_containing.get(word) == []]
        # New definitions that the file's own new lines do not use.
        text = "\n".join(self.lines.added)
        self.unused_names = [word for word in self.new_words if word in self.lines.defined and text.count(word) == 1]
        self.shape = self._shape()
        self._add_name_features()
        self._add_word_features()
        self._add_graph_features()

    def _add(self, files: Iterable[str], feature: str, amount: float = 1) -> None:
        for path in files:
            features = self.by_candidate.setdefault(path, {})
            features[feature] = features.get(feature, 0) + amount

    def other_files_with(self, word: str) -> list[str]:
        """The other files that contain a word; none for a common word."""
        return [path for path in self.context.files_containing.get(word, ()) if path != self.old_path]

    def _unknown_names(self) -> dict[str, str]:
        """The names that the added lines use and that no file contains, each with the first line that uses it."""
        files_containing = self.context.files_containing
        unknown: dict[str, str] = {}
        is_code = self.role in (roles.SOURCE, roles.TEST, roles.EXAMPLE, roles.HEADER)
        new_words = {word for word in self.lines.added_words if word in files_containing and not files_containing[word]}
        new_words -= self.lines.defined
        for line in self.lines.added if new_words else ():
            if is_code and is_comment(line, self.path):
                continue
            code = re.sub(_STRING, '""', line) if is_code else line
            for accessor, word, call in re.findall(_CALLED, code):
                if word not in new_words or word.lower().startswith("test"):
                    continue
                if is_code and not accessor and re.search(rf"\b{word}\s*(?:,\s*\w+\s*)*:?=\s", code):
                    new_words.discard(word)  # a new variable
                elif accessor or call or line_changes.is_import(line) or line_changes.looks_like_a_name(word):
                    unknown.setdefault(word, line)
        return {word: line for word, line in unknown.items() if word in new_words}

    def _shape(self) -> Features:
        lines, context = self.lines, self.context
        added = [line for line in lines.added if not is_comment(line, self.path)]
        removed = [line for line in lines.removed if not is_comment(line, self.path)]
        before = set(lines.removed_words)
        text = "\n".join(lines.added)
        return {
            "added": len(added),
            "removed": len(removed),
            "comments": len(lines.added) + len(lines.removed) - len(added) - len(removed),
            "hunks": len(context.change.hunks),
            "words_in": len(self.added_words - before),
            "words_out": len(before - self.added_words),
            "defines": len(lines.defined - before),
            "defines_public": sum(
                not name.startswith("_") and context.files_containing.get(name) == [] for name in lines.defined
            ),
            "control": sum(bool(re.match(_CONTROL, line)) for line in added)
            - sum(bool(re.match(_CONTROL, line)) for line in removed),
            "imports": sum(map(line_changes.is_import, added)),
            "assertions": sum(bool(re.search(_ASSERTION, line)) for line in added),
            "cases": sum(bool(re.search(_TEST_CASE, line)) for line in added),
            "tickets": len(re.findall(_TICKET, text)) if text else 0,
            "notices": len(re.findall(_NOTICE, text)) if text else 0,
            "versions": sum(word[0].isdecimal() for word in self.added_words - before),
            "strings": len(set(re.findall(_STRING, "\n".join(added))) - set(re.findall(_STRING, "\n".join(removed)))),
            "in_functions": sum(symbol.kind in CALLABLES for symbol in context.diff.definitions.touched),
            "likeness": _likeness(lines),
            "growth": len(lines.added) / (context.size / 40 + 5),
            "reheaded": len(context.diff.definitions.header_changed),
            "dropped": len(context.first_dropped),
            # The kind of edit, on which the worth of a habit depends.
            "rewords": bool(removed) and sorted(map(_without_values, added)) == sorted(map(_without_values, removed)),
            "inserts": bool(added) and not removed,
            "keys": len(_keys(added) ^ _keys(removed)),
        }

    def _add_name_features(self) -> None:
        subject, folders = roles.subject_of(self.path), roles.folder_words(self.path)
        same_subject = [path for path in self.context.namesakes if roles.subject_of(path) == subject]
        for path in self.context.namesakes:
            words, their_folders = set(roles.subject_of(path)), roles.folder_words(path)
            self._add([path], "name.alike", len(words.intersection(subject)) / len(words.union(subject)))
            if path in same_subject:
                self._add([path], "name.same", (1 + len(folders & their_folders)) / (1 + len(folders | their_folders)))
                self._add(
                    [path], "name.only", 1 / sum(roles.role_of(other) == roles.role_of(path) for other in same_subject)
                )

    def _add_word_features(self) -> None:
        context = self.context
        before = set(self.lines.removed_words)
        groups = (
            ("diff.added", self.added_words - before),
            ("diff.kept", self.added_words & before),
            ("diff.removed", before - self.added_words),
            ("diff.vanished", context.vanished),
            ("diff.nearby", set(context.nearby) - self.added_words - before),
            ("diff.pieces", context.pieces),
            ("graph.names_its_symbols", context.defined_names),
            ("diff.names_file", {paths.basename(self.path), paths.stem(self.path)}),
        )
        for feature, words in groups:
            for word in sorted(words):
                if others := self.other_files_with(word):
                    self._add(others, feature, 1 / len(others))
                    if feature == "diff.vanished" and line_changes.looks_like_a_name(word):
                        self._add(
                            others, "diff.version" if word[0].isdecimal() else "diff.vanished_name", 1 / len(others)
                        )
                    elif len(others) == 1 and feature in ("diff.added", "diff.kept", "diff.removed"):
                        self._add(others, "diff.exclusive")
        copies = Counter(leftover.text for leftover in context.leftover_lines)
        for leftover in context.leftover_lines:
            self._add([leftover.path], "diff.echo", min(len(leftover.text), 60) / 60 / copies[leftover.text])
            self._add([leftover.path], "diff.echo_share", 1 / min(len(self.lines.removed), 10))

    def _add_graph_features(self) -> None:
        context = self.context
        for link in context.usage.dependents:
            self._add([link.path], "graph.dependent", 1 / len(context.usage.dependents))
            self._add([link.path], "graph.dependent_names", link.names)
        touched = {symbol.qualname for symbol in context.diff.definitions.touched}
        changed = self.added_words.union(self.lines.removed_words)
        for use in context.uses:
            self._add([use.target], "graph.dependency_names")
            if not touched.isdisjoint(use.owners):
                self._add([use.target], "graph.touched_uses")
            if simple_name(use.name) in changed:
                self._add([use.target], "graph.line_uses")
        for word in sorted(changed.intersection(context.definers)):
            if others := [path for path in context.definers[word] if path != context.change.old_path]:
                rarity = 1 / len(context.files_containing.get(word) or range(40)) ** 0.5
                self._add(others, "graph.defines_word", rarity / len(others))
        for feature, symbols in (
            ("touched", context.diff.definitions.touched),
            ("reheaded", context.diff.definitions.header_changed),
            ("dropped", context.first_dropped),
        ):
            for name in dict.fromkeys(symbol.qualname for symbol in symbols):
                if users := [use.source for use in context.usage.users if use.name == name]:
                    self._add(users, f"graph.uses_{feature}", 1 / len(users))
                if others := self.other_files_with(simple_name(name)):
                    self._add(others, "graph.names_touched", 1 / len(others))
        self._add((use.source for use in context.usage.users if not use.name), "graph.imports_gone")


def _keys(lines: list[str]) -> set[str]:
    return {key[1] for line in lines if (key := re.match(_KEY, line))}


def _without_values(line: str) -> str:
    key = re.match(_KEY, line)
    return line[: key.end() if key else 0] + re.sub(_STRING, "", line[key.end() if key else 0 :])


def _likeness(lines: line_changes.LineChanges) -> float:
    """The overlap of the old and new words: near 1 where the new lines only rearrange the old ones."""
    before, after = set(lines.removed_words), set(lines.added_words)
    return (len(before & after) + 0.5) / (len(before | after) + 0.5)
