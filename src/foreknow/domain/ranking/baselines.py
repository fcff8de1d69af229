"""Simple strategies that the models are compared with: file-naming conventions, and popularity."""

from collections.abc import Iterable

from foreknow.base import paths, roles

_TEST_PREFIXES = ("test_", "test-", "spec_", "Test")
_TEST_SUFFIXES = (
    "_unittest",
    "_tests",
    "_test",
    "-test",
    ".test-d",
    ".test",
    "_spec",
    ".spec",
    "Tests",
    "Test",
    "Spec",
)
_HEADERS = frozenset({"h", "hh", "hpp", "hxx", "pyi"})


class NamingPairs:
    """Finds files whose names pair by convention, in any folder: source and test or header, test and snapshot."""

    def __init__(self, known: Iterable[str]) -> None:
        self._by_subject: dict[str, set[str]] = {}
        for path in known:
            self.add(path)

    def add(self, path: str) -> None:
        self._by_subject.setdefault(_subject(path), set()).add(path)

    def discard(self, path: str) -> None:
        self._by_subject.get(_subject(path), set()).discard(path)

    def partners(self, path: str) -> list[str]:
        """For each other kind of file with the same subject, those whose folders are most like this file's."""
        kind, folders = _kind(path), _folders(path)
        best: dict[str, tuple[int, list[str]]] = {}
        for other in self._by_subject.get(_subject(path), ()):
            if (other_kind := _kind(other)) == kind:
                continue
            distance = len(folders ^ _folders(other))
            if other_kind not in best or distance < best[other_kind][0]:
                best[other_kind] = (distance, [other])
            elif distance == best[other_kind][0]:
                best[other_kind][1].append(other)
        return [
            other for _, other in sorted((distance, partner) for distance, tied in best.values() for partner in tied)
        ]

    def namesakes(self, path: str) -> list[str]:
        """The partners, then every other file with the same subject, nearest first."""
        folders = _folders(path)
        others = self._by_subject.get(_subject(path), set()) - {path}
        nearest = sorted(others, key=lambda other: (len(folders ^ _folders(other)), other))
        return list(dict.fromkeys([*self.partners(path), *nearest]))


def most_changed(scores: dict[str, float]) -> list[str]:
    """The popularity baseline: all files, most often changed first, whatever the change is."""
    return sorted(scores, key=lambda path: (-scores[path], path))


def _subject(path: str) -> str:
    """What a file is about: `auth` for auth.py, test_auth.py, AuthTest.java and auth.spec.js.snap."""
    name = paths.stem(path.removesuffix(".snap")).removesuffix(".d")
    name = next((name.removeprefix(mark) for mark in _TEST_PREFIXES if name.startswith(mark)), name)
    name = next((name.removesuffix(mark) for mark in _TEST_SUFFIXES if name.endswith(mark)), name)
    if name in ("", "index", "__init__", "mod"):
        name = paths.basename(paths.folder(path))
    return name.strip("_").lower().replace("-", "_")


def _kind(path: str) -> str:
    if path.endswith(".snap"):
        return "snapshot"
    if roles.is_test(path):
        return "test"
    if paths.suffix(path) in _HEADERS or path.endswith(".d.ts"):
        return "header"
    return "doc" if roles.is_doc(path) else "source"


def _folders(path: str) -> set[str]:
    return set(path.split("/")[:-1])
