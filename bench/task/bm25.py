"""The baseline for likely files: textbook BM25 over each source file's path and text, without the product's index."""

import re
from collections import Counter
from math import log
from pathlib import Path

from bench.corpus import git
from foreknow.base import roles

_K1, _B = 1.2, 0.75
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def word_counts(text: str) -> Counter[str]:
    """The words in lower case, with names split at underscores and capitals. Single letters are dropped."""
    return Counter(word.lower() for word in _WORD.findall(text) if len(word) > 1)


class Bm25:
    """Ranks the files of a work tree as it moves between commits. A file is read again only if it changed."""

    def __init__(self, clone: Path) -> None:
        self._clone = clone
        self._documents: dict[tuple[str, str], Counter[str]] = {}  # by path and blob

    def rank(self, text: str) -> list[str]:
        """The source files that share a word with `text`, best first."""
        self._refresh()
        documents = {path: words for (path, _), words in self._documents.items()}
        lengths = {path: words.total() for path, words in documents.items()}
        mean_length = sum(lengths.values()) / max(len(lengths), 1)
        scores: Counter[str] = Counter()
        for word, in_query in word_counts(text).items():
            matches = [path for path, words in documents.items() if word in words]
            idf = log(1 + (len(documents) - len(matches) + 0.5) / (len(matches) + 0.5))
            for path in matches:
                count = documents[path][word]
                saturated = count / (count + _K1 * (1 - _B + _B * lengths[path] / mean_length))
                scores[path] += (1 + log(in_query)) * idf * saturated
        return sorted(scores, key=lambda path: (-scores[path], path))

    def _refresh(self) -> None:
        documents = {}
        for entry in git(self._clone, "ls-tree", "-r", "-z", "HEAD").split("\0")[:-1]:
            mode, _, blob, path = entry.split(maxsplit=3)
            if mode.startswith("100") and roles.role_of(path) in (roles.SOURCE, roles.HEADER):
                documents[path, blob] = self._documents.get((path, blob)) or self._read(path)
        self._documents = documents

    def _read(self, path: str) -> Counter[str]:
        return word_counts(f"{path}\n{(self._clone / path).read_bytes().decode(errors='replace')}")
