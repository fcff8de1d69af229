"""Turns text, names and paths into the search terms for files and commits. A term's first letter is its field."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from foreknow.base import paths

WORD = "w"  # the stem of a word, or of a piece of a name
NAME = "i"  # a whole name, whatever its case and underscores
PAIR = "b"  # two stems that follow each other
PHRASE = "q"  # three words that follow each other in a string
TOP, MEMBER = "d", "m"  # the exact name of a definition
DEFINED = "e"  # the joined stems of a definition's name
DEFINED_WORD, DEFINED_PAIR = "n", "o"
FILE = "s"  # the joined stems of the file's name
FILE_WORD, FOLDER_WORD = "f", "p"
PLAIN = (WORD, FILE_WORD, FOLDER_WORD)  # every word of a file's text and path

_MAX_TOKEN_LENGTH = 60
_TOKEN = re.compile(r"[^\W\d]\w+")
_SPACED = bytes(byte if chr(byte).isalnum() or byte == ord("_") else 32 for byte in range(128)) * 2
_PIECE = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_a-zA-Z]+")
_SENTENCE = re.compile("|".join(rf"{mark}([^{mark}\n]{{0,40}} [^{mark}\n]{{8,300}}){mark}" for mark in "\"'"))
_ENDINGS = ("ication", "ization", "isation", "ation", "ator", "ment", "ing", "ion", "ize", "ise", "ate", "er", "ed")
# These files are named by their folder.
_NAMED_BY_FOLDER = frozenset({"__init__", "index", "mod", "lib", "main"})


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """The stem of a lower-case word. It need not be a word, only the same for "printer", "printing" and "prints"."""
    if len(word) > 3 and word[-1] == "s" and word[-2] not in "su":
        word = word[:-1]
    for _ in range(2):
        if not word.endswith(_ENDINGS):
            break
        ending = next((suffix for suffix in _ENDINGS if word.endswith(suffix) and len(word) - len(suffix) > 3), "")
        word = word.removesuffix(ending)
    if len(word) > 3:
        word = word[:-1] if word[-1] == "e" else word
        word = word[:-1] if len(word) > 4 and (word[-1] in "iy" or word[-1] == word[-2]) else word
        word = word[:-2] if len(word) > 6 and word.endswith("at") else word
    return word


def pieces(name: str) -> list[str]:
    """The lower-case words of a name such as `parseHTTP_headers`."""
    return [piece.lower() for piece in _PIECE.findall(name) if len(piece) > 1]


@lru_cache(maxsize=1 << 17)
def stems(name: str) -> tuple[str, ...]:
    """The stems of a name's words."""
    return tuple(map(stem, pieces(name)))


def folded(name: str) -> str:
    """A name in lower case, without underscores."""
    return name.replace("_", "").lower()


def tokens(text: str) -> list[str]:
    """The words and identifiers of a text."""
    return [token for token in _TOKEN.findall(text) if len(token) <= _MAX_TOKEN_LENGTH]


def pairs(stemmed: Iterable[str]) -> Iterator[str]:
    return (f"{first} {second}" for first, second in pairwise(stemmed))


def phrases(text: str) -> Iterator[str]:
    """Each run of three consecutive words in a text."""
    words = re.findall(r"[^\W\d_]{2,20}", text.lower())
    return map(" ".join, zip(words, words[1:], words[2:], strict=False))


def text_terms(text: str, is_source: bool) -> Counter[str]:
    """The terms of a file's text, counted. Only source gets pairs and phrases, which would double the index."""
    counts: Counter[str] = Counter()
    count_of = counts.get
    # Splitting is several times as fast as a pattern.
    split = text.encode().translate(_SPACED).decode().split() if text.isascii() else _TOKEN.findall(text)
    for token, count in Counter(split).items():
        for term in _token_terms(token, is_source):
            counts[term] = count_of(term, 0) + count
    if is_source:
        for double, single in _SENTENCE.findall(text.replace('"""', "\n")):
            counts.update(PHRASE + phrase for phrase in phrases(double or single))
    return counts


@lru_cache(maxsize=1 << 17)
def _token_terms(token: str, with_pairs: bool) -> tuple[str, ...]:
    if not 1 < len(token) <= _MAX_TOKEN_LENGTH or token[0].isdecimal():
        return ()
    stemmed = stems(token)
    paired = [PAIR + pair for pair in pairs(stemmed)] if with_pairs else []
    return NAME + folded(token), *(WORD + piece for piece in stemmed), *paired


def definition_terms(qualnames: Iterable[str]) -> Iterator[str]:
    for qualname in qualnames:
        container, _, name = qualname.rpartition(".")
        stemmed = stems(name)
        yield (MEMBER if container else TOP) + name
        yield DEFINED + "".join(stemmed)
        yield from (DEFINED_WORD + piece for piece in stemmed)
        yield from (DEFINED_PAIR + pair for pair in pairs(stemmed))


def path_terms(path: str) -> Iterator[str]:
    folder, name = paths.folder(path), paths.stem(path)
    if name in _NAMED_BY_FOLDER and folder:
        name = paths.basename(folder)
    yield FILE + "".join(stems(name))
    yield from (FILE_WORD + piece for piece in stems(name))
    yield from (FOLDER_WORD + piece for piece in stems(folder))


def subject_terms(subject: str) -> Counter[str]:
    """The terms of a commit's subject, counted."""
    names = tokens(subject)
    stemmed = [piece for name in names for piece in stems(name)]
    whole = [NAME + folded(name) for name in names if len(stems(name)) > 1]
    return Counter([*(WORD + piece for piece in stemmed), *whole])
