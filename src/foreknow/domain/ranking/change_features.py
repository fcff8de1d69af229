"""What one changed file's diff, graph edges and name say: of the change itself, and of each other file."""

import re
from collections import Counter
from collections.abc import Iterable

from foreknow.base import paths, roles
from foreknow.domain.diff import line_changes
from foreknow.domain.diff.comments import is_comment
from foreknow.domain.ranking.change_context import ChangeContext
from foreknow.domain.ranking.history_stats import Features
from foreknow.graph.parse.facts import CALLABLES, simple_name

_CALLED = re.compile(r"(?:(\.|::|->)|\b)([^\W\d]\w{2,})(\()?")
_STRING = re.compile(r""""[^"]*"|'[^']*'""")
_TICKET = re.compile(r"#\d{2,}|(?:issues?|pull|pr)\W{1,3}\d{2,}", re.IGNORECASE)
_NOTICE = re.compile(r"version(?:added|changed)|[Dd]eprecat|@since")
_CONTROL = re.compile(r"(?:\} )?(?:if|elif|else|for|while|switch|case|match|return|raise|throw|try|catch|except)\b")
_ASSERTION = re.compile(r"assert|expect|ASSERT|EXPECT|Assert|\bt\.\w+\(|should|must_")
_TEST_CASE = re.compile(
    r"(?:def|func|fn|fun|void) \W?[tT]est|^(?:it|test|describe)\b|^@Test|^#\[\w*:*test|^TEST|^\[Fact"
)


class ChangeFeatures:
    def __init__(self, sighting: ChangeContext) -> None:
        self.sighting = sighting
        self.diff = diff = sighting.diff
        self.path, self.old_path, self.role, self.lines = diff.path, diff.old_path, diff.role, diff.lines
        self.added = set(self.lines.added_words)
        self.about: dict[str, Features] = {}  # by candidate
        self.word_pieces = Counter(piece for word in self.lines.added_words[:200] for piece in roles.pieces(word))
        # Names that the repository has nowhere, with the added line that uses each.
        self.unknown = self._unknown()
        self.new_words = [word for word in self.lines.added_words if sighting.files_containing.get(word) == []]
        # New definitions that the file's own new lines do not use.
        text = "\n".join(self.lines.added)
        self.unused = [word for word in self.new_words if word in self.lines.defined and text.count(word) == 1]
        self.shape = self._shape()
        self._from_names()
        self._from_words()
        self._from_graph()

    def note(self, files: Iterable[str], feature: str, amount: float = 1) -> None:
        for path in files:
            noted = self.about.setdefault(path, {})
            noted[feature] = noted.get(feature, 0) + amount

    def others(self, word: str) -> list[str]:
        own = self.old_path
        return [path for path in self.sighting.files_containing.get(word, ()) if path != own]

    def may_need_new_files(self) -> bool:
        language = self.diff.language
        sees_its_package = language not in ("python", "javascript")
        return language is not None and bool(self.shape["imports"] or (self.unknown and sees_its_package))

    def _unknown(self) -> dict[str, str]:
        holders = self.sighting.files_containing
        found: dict[str, str] = {}
        is_code = self.role in (roles.SOURCE, roles.TEST, roles.EXAMPLE, roles.HEADER)
        new = {word for word in self.lines.added_words if word in holders and not holders[word]} - self.lines.defined
        for line in self.lines.added if new else ():
            if is_code and is_comment(line, self.path):
                continue
            code = _STRING.sub('""', line) if is_code else line
            for accessor, word, call in _CALLED.findall(code):
                if word not in new or word.lower().startswith("test"):
                    continue
                if is_code and not accessor and re.search(rf"\b{word}\s*(?:,\s*\w+\s*)*:?=\s", code):
                    new.discard(word)  # a new variable
                elif accessor or call or line_changes.is_import(line) or line_changes.looks_like_a_name(word):
                    found.setdefault(word, line)
        return {word: line for word, line in found.items() if word in new}

    def _shape(self) -> Features:
        edit, sighting = self.lines, self.sighting
        added = [line for line in edit.added if not is_comment(line, self.path)]
        removed = [line for line in edit.removed if not is_comment(line, self.path)]
        before = set(edit.removed_words)
        text = "\n".join(edit.added)
        return {
            "added": len(added),
            "removed": len(removed),
            "comments": len(edit.added) + len(edit.removed) - len(added) - len(removed),
            "hunks": len(sighting.change.hunks),
            "words_in": len(self.added - before),
            "words_out": len(before - self.added),
            "defines": len(edit.defined - before),
            "defines_public": sum(
                not name.startswith("_") and sighting.files_containing.get(name) == [] for name in edit.defined
            ),
            "control": sum(bool(_CONTROL.match(line)) for line in added)
            - sum(bool(_CONTROL.match(line)) for line in removed),
            "imports": sum(map(line_changes.is_import, added)),
            "assertions": sum(bool(_ASSERTION.search(line)) for line in added),
            "cases": sum(bool(_TEST_CASE.search(line)) for line in added),
            "tickets": len(_TICKET.findall(text)),
            "notices": len(_NOTICE.findall(text)),
            "versions": sum(word[0].isdecimal() for word in self.added - before),
            "strings": len(set(_STRING.findall("\n".join(added))) - set(_STRING.findall("\n".join(removed)))),
            "in_functions": sum(symbol.kind in CALLABLES for symbol in sighting.diff.definitions.touched),
            "likeness": _likeness(edit),
            "growth": len(edit.added) / (sighting.size / 40 + 5),
            "reheaded": len(sighting.diff.definitions.header_changed),
            "dropped": len(sighting.first_dropped),
        }

    def _from_names(self) -> None:
        subject, folders = roles.subject_of(self.path), roles.folder_words(self.path)
        same = [path for path in self.sighting.namesakes if roles.subject_of(path) == subject]
        for path in self.sighting.namesakes:
            words, theirs = set(roles.subject_of(path)), roles.folder_words(path)
            self.note([path], "name.alike", len(words.intersection(subject)) / len(words.union(subject)))
            if path in same:
                self.note([path], "name.same", (1 + len(folders & theirs)) / (1 + len(folders | theirs)))
                self.note([path], "name.only", 1 / sum(roles.role_of(one) == roles.role_of(path) for one in same))

    def _from_words(self) -> None:
        sighting = self.sighting
        before = set(self.lines.removed_words)
        groups = (
            ("diff.added", self.added - before),
            ("diff.kept", self.added & before),
            ("diff.removed", before - self.added),
            ("diff.vanished", sighting.vanished),
            ("diff.nearby", set(sighting.nearby) - self.added - before),
            ("diff.pieces", sighting.pieces),
            ("graph.names_its_symbols", sighting.defined_names),
            ("diff.names_file", {paths.basename(self.path), paths.stem(self.path)}),
        )
        for feature, words in groups:
            for word in sorted(words):
                if others := self.others(word):
                    self.note(others, feature, 1 / len(others))
                    if feature == "diff.vanished" and line_changes.looks_like_a_name(word):
                        self.note(
                            others, "diff.version" if word[0].isdecimal() else "diff.vanished_name", 1 / len(others)
                        )
                    elif len(others) == 1 and feature in ("diff.added", "diff.kept", "diff.removed"):
                        self.note(others, "diff.exclusive")
        copies = Counter(echo.text for echo in sighting.leftover_lines)
        for echo in sighting.leftover_lines:
            self.note([echo.path], "diff.echo", min(len(echo.text), 60) / 60 / copies[echo.text])
            self.note([echo.path], "diff.echo_share", 1 / min(len(self.lines.removed), 10))

    def _from_graph(self) -> None:
        sighting = self.sighting
        for link in sighting.usage.dependents:
            self.note([link.path], "graph.dependent", 1 / len(sighting.usage.dependents))
            self.note([link.path], "graph.dependent_names", link.names)
        touched = {symbol.qualname for symbol in sighting.diff.definitions.touched}
        changed = self.added.union(self.lines.removed_words)
        reached = set()
        for use in sighting.uses:
            self.note([use.target], "graph.dependency_names")
            if not touched.isdisjoint(use.owners):
                self.note([use.target], "graph.touched_uses")
            if simple_name(use.name) in changed:
                self.note([use.target], "graph.line_uses")
                reached.add(use.target)
        for word in sorted(changed.intersection(sighting.definers)):
            if others := [path for path in sighting.definers[word] if path != sighting.change.old_path]:
                rarity = 1 / len(sighting.files_containing.get(word) or range(40)) ** 0.5
                self.note(others, "graph.defines_word", rarity / len(others))
        for feature, symbols in (
            ("touched", sighting.diff.definitions.touched),
            ("reheaded", sighting.diff.definitions.header_changed),
            ("dropped", sighting.first_dropped),
        ):
            for name in dict.fromkeys(symbol.qualname for symbol in symbols):
                if users := [use.source for use in sighting.usage.users if use.name == name]:
                    self.note(users, f"graph.uses_{feature}", 1 / len(users))
                if others := self.others(simple_name(name)):
                    self.note(others, "graph.names_touched", 1 / len(others))
        self.note((use.source for use in sighting.usage.users if not use.name), "graph.imports_gone")


def _likeness(edit: line_changes.LineChanges) -> float:
    """Near 1 where the new lines only reword or rearrange the old ones."""
    before, after = set(edit.removed_words), set(edit.added_words)
    return (len(before & after) + 0.5) / (len(before | after) + 0.5)
