"""Finds the files that have a name. An index proposes them, and each is then read, so that the fact is true."""

import re
from collections.abc import Iterable, Sequence

from foreknow.base import paths
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.change_set import members
from foreknow.domain.findings import zones
from foreknow.domain.task.evidence import line_with
from foreknow.graph.index import CodeGraph
from foreknow.search import terms
from foreknow.usecases.shared.file_texts import FileTexts
from foreknow.usecases.task.task_search import TaskSearch

MOST_READ = 400  # files, for one name
_MOST_OF_A_FEATURE = 80  # a word in more files is the project's vocabulary
_OF_TRANSLATIONS = ("translations", "locales")  # folders


class Holder(NamedTuple):
    path: str
    line: int  # the first that has the name; 0 if none has
    spelling: str


class Held(NamedTuple):
    files: list[Holder]
    unread: int = 0  # how many more the index proposed


def is_kept_up(path: str) -> bool:
    """Whether people edit a file to follow the code. A record keeps old names, and a tool builds a manual's site."""
    zone = zones.zone_of(path)
    return zone != zones.RECORD and not (zone == zones.DOC and path.endswith((".html", ".js", ".json")))


def is_translation(path: str) -> bool:
    """Whether a file has the texts of a language other than the source's."""
    is_a_locale = zones.zone_of(path) == zones.LOCALE or paths.basename(paths.folder(path)) in _OF_TRANSLATIONS
    return is_a_locale and zones.zone_of(path) != zones.CODE and not zones.is_source_language(path)


class Holders:
    def __init__(self, graph: CodeGraph, texts: FileTexts, found: TaskSearch) -> None:
        self.texts = texts
        self._graph = graph
        self._found = found

    def of_name(self, name: str, in_any_case: bool) -> Held:
        """Returns the files that have a whole name or text. `in_any_case` also finds `fullName` for `full_name`."""
        spellings = members.spellings(name) if in_any_case else [name]
        proposed = self.proposed_for(spellings)
        found = (self.holder(path, spellings) for path in proposed[:MOST_READ])
        return Held([holder for holder in found if holder.line], len(proposed[MOST_READ:]))

    def of_feature(self, word: str) -> Held:
        """Returns the files that have a rare word, also inside a longer name, as `SlackForm` has "Slack"."""
        stems = terms.stems(word)
        by_stem = self._found.text_search.files_with(terms.WORD + stems[0]) if len(stems) == 1 else []
        proposed = list(dict.fromkeys([*self.proposed_for(members.spellings(word)), *by_stem]))
        if len(proposed) > _MOST_OF_A_FEATURE:  # each language has a copy of every text
            proposed = [path for path in proposed if not is_translation(path)]
        pattern = "[-_ ]?".join(map(re.escape, members.spellings(word)[-1].split("-")))
        found = []
        for path in proposed if len(proposed) <= _MOST_OF_A_FEATURE else ():
            if match := re.search(pattern, text := self.texts.text(path), re.IGNORECASE):
                found.append(Holder(path, text.count("\n", 0, match.start()) + 1, match[0]))
        return Held(found)

    def proposed_for(self, spellings: Iterable[str]) -> list[str]:
        """Returns the files that may have one of the spellings, those of the first spelling first."""
        keys = dict.fromkeys(spelling.lower() for spelling in spellings)
        # The index splits at hyphens, so `full-name` would propose every file that has both words.
        plain = [key for index, key in enumerate(keys) if not index or "-" not in key]
        return list(dict.fromkeys(path for key in plain for path in self._graph.files_containing(key)))

    def holder(self, path: str, spellings: Sequence[str]) -> Holder:
        """Returns the first of the spellings that a file has, with its line."""
        text = self.texts.text(path)
        lines = ((spelling, line_with(spelling, text)) for spelling in spellings)
        return next((Holder(path, line, spelling) for spelling, line in lines if line), Holder(path, 0, ""))
