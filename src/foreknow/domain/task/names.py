"""Tokenises a task, finds the code names in it, and works out whether each is to be edited or created."""

import re
from collections.abc import Iterator

from foreknow.base import paths
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.task import pasted_text
from foreknow.domain.task import vocabulary as words

WORD, SYMBOL, PATH, LITERAL, PAUSE, STOP = "word", "symbol", "path", "literal", "pause", "stop"
# The role of a name: the task edits it (so it must exist), creates it, or does neither.
EDIT, NEW, OTHER = "edit", "new", "other"

MOST_NAMES = 40
_LONGEST_NAME = 200
_LOOK_BACK = 12
# Thai, Japanese, Chinese and Korean text may touch a name with no space between, but is no part of it.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# The path of a page under a router that goes by file names, as in `app/(shop)/[id]/page.tsx` or `routes/+page.svelte`.
_SEGMENT = r"(?:[\w.@$+-]|\[\[?[\w.=-]{1,40}\]\]?|\([\w.-]{0,40}\)){1,100}"
_ROUTED_PATH = (
    rf"`?(?<![\w/.-])(?=\S{{0,200}}?/[\w.-]{{0,40}}[\[($+@])((?:{_SEGMENT}+/){{1,20}}+{_SEGMENT}\.[a-z]{{2,6}})\b`?"
)
_TOKEN = re.compile(
    r"""(?P<address>\b[a-z]{2,10}://\S+|\bwww\.\S+|\b[\w.+-]{1,64}@\w+\.[\w.]+)
    |`(?P<code>[^`\n]{1,200})`
    |(?<!\w)(?:"(?P<double>[^"\n]{1,200})"|'(?P<single>[^'\n]{1,200})'(?!\w))
    |(?P<flag>(?<![\w-])--?[A-Za-z][\w-]*)
    |(?P<bare>(?:[A-Za-z]:\\|[~.]{0,2}[/\\]|[.$])?\w+(?:(?:::|->|[-./\\#']|[/\\]\.|:(?=\w))\w+)*/?(?:\(\)?)?)
    |(?P<sign>[<>=!]=|[-=]>|[<>=%])
    |(?P<pause>,)
    |(?P<stop>[.;:!?](?!\S)|\n)""",
    re.VERBOSE,
)
_IDENTIFIER = re.compile(r"\$?[^\W\d]\w*(?:\.[^\W\d]\w*)*")


class TaskToken(NamedTuple):
    kind: str
    text: str
    is_marked: bool = False  # clearly written as code: in backticks, or with parentheses
    line: int = 0  # as in `app.py:12`


class NameMention(NamedTuple):
    """A name or a path as it occurs in a task, before it is looked up."""

    text: str
    kind: str  # SYMBOL, PATH, or WORD for a plain word where a name could stand, as in "make redirect return ..."
    role: str
    line: int = 0
    is_pasted: bool = False


class ParsedTask(NamedTuple):
    """The tokens of a task's prose, and the names in its prose and its pasted text."""

    tokens: list[TaskToken]  # of the prose
    mentions: list[NameMention]  # those of the prose first
    has_paste: bool
    unread_characters: int

    @property
    def words(self) -> list[str]:
        """The plain words of the prose, in lower case."""
        return [token.text.lower() for token in self.tokens if token.kind == WORD]


def parse_task(task: str) -> ParsedTask:
    """Parses a task. At most MOST_NAMES names are kept, with preference for those to edit or create."""
    prose, pasted, unread = pasted_text.split(task)
    tokens = list(_tokenize(prose))
    mentions: dict[str, NameMention] = {}
    role = OTHER
    for index, token in enumerate(tokens):
        if token.kind in (SYMBOL, PATH):
            role = _role_of(tokens, index, role)
            if token.text not in mentions or mentions[token.text].role == OTHER:
                mentions[token.text] = NameMention(token.text, token.kind, role, token.line)
        elif _is_bare_object(tokens, index) or _is_well_known_file(tokens, index):
            mentions.setdefault(token.text, NameMention(token.text, WORD, role := EDIT))
    # The last frames of a trace are nearest to the error, and a path is more specific than a name, so these go first.
    in_paste = [token for token in _tokenize(pasted) if token.kind in (SYMBOL, PATH)][::-1]
    for token in sorted(in_paste, key=lambda token: token.kind != PATH):
        mentions.setdefault(token.text, NameMention(token.text, token.kind, OTHER, token.line, is_pasted=True))
    kept = set(sorted(mentions, key=lambda text: mentions[text].role == OTHER)[:MOST_NAMES])
    return ParsedTask(tokens, [mentions[text] for text in mentions if text in kept], bool(pasted.strip()), unread)


def _tokenize(text: str) -> Iterator[TaskToken]:
    has_routed_path = any(mark in text for mark in ("/[", "/(", "/$", "/+", "/@", ".$"))
    for index, part in enumerate(re.split(_ROUTED_PATH, text) if has_routed_path else [text]):
        yield from _classify(part, marked=False) if index % 2 else _plain_tokens(part)


def _plain_tokens(text: str) -> Iterator[TaskToken]:
    if not text.isascii():
        text = re.sub(f"(?<![`/{_UNSPACED}])[{_UNSPACED}]++(?![/.]\\w)", r" \g<0> ", text.replace("\u2019", "'"))
    for match in _TOKEN.finditer(re.sub(r"\b[Ss]ort (?:it |this |that )?out\b", "sort-out", text)):
        group = match.lastgroup or ""
        matched = match[group]
        if group in (PAUSE, STOP):
            yield TaskToken(group, matched)
        elif group == "bare":
            yield from _classify(matched, marked=False)
        elif group == "code":
            yield from _backtick_tokens(matched.strip())
        elif group in ("double", "single") and _has_file_suffix(matched) and ("/" in matched or " " not in matched):
            yield from _classify(matched, marked=False)
        else:
            yield TaskToken(LITERAL, matched)


def _backtick_tokens(code: str) -> Iterator[TaskToken]:
    name = code.lstrip("@").partition("(")[0]
    if " " not in name or (_has_file_suffix(name) and "/" in name.partition(" ")[0]):
        yield from _classify(name, marked=True)
        if name == code or code.endswith("()"):
            return
    else:
        yield from (token for token in _tokenize(code) if token.kind in (SYMBOL, PATH))
    yield TaskToken(LITERAL, code)


def _classify(text: str, marked: bool) -> Iterator[TaskToken]:
    """Yields the tokens for one unspaced text: a path (with its symbol, if any), a symbol, a word or a literal."""
    is_called = text.endswith(("(", "()"))
    text = text.removesuffix(")").removesuffix("(").replace("\\", "/")
    if not text or len(text) > _LONGEST_NAME:
        return
    file, *rest = re.split(r"::?(?!/)|#L?", text)
    if (text.lower() in words.PRODUCTS and not marked) or (text[0] == "." and text[1:] in words.FILE_SUFFIXES):
        yield TaskToken(WORD, text)
    elif (_has_file_suffix(file) and not (is_called and not rest)) or "/" in file:
        place = rest[0] if rest else ""
        yield TaskToken(PATH, file, marked, int(place) if place.isdecimal() and len(place) < 9 else 0)
        if _IDENTIFIER.fullmatch(member := ".".join(rest)):
            yield TaskToken(SYMBOL, member, is_marked=True)
    elif _IDENTIFIER.fullmatch(name := re.sub("::|->|#", ".", text).lstrip(".")):
        is_marked = marked or is_called
        if text.startswith(".") and not is_called:
            yield TaskToken(PATH, text, marked)
        else:
            yield TaskToken(SYMBOL if is_marked or _looks_like_code(name) else WORD, name, is_marked)
    else:
        yield TaskToken(LITERAL if marked or text[0].isdecimal() else WORD, text)


def _has_file_suffix(text: str) -> bool:
    return paths.suffix(text).lower() in words.FILE_SUFFIXES


def _looks_like_code(name: str) -> bool:
    if "." in name:
        return any(len(part) > 1 for part in name.split("."))  # not "e.g"
    is_plural_acronym = name.endswith("s") and name[:-1].isupper()
    return "_" in name or not (name[1:] == name[1:].lower() or name.isupper() or is_plural_acronym)


def _clause_before(tokens: list[TaskToken], index: int) -> list[TaskToken]:
    """Returns the tokens before `index` in the same sentence, nearest first and without commas."""
    before = [token for token in reversed(tokens[max(0, index - _LOOK_BACK) : index]) if token.kind != PAUSE]
    return before[: next((count for count, token in enumerate(before) if token.kind == STOP), None)]


def _role_of(tokens: list[TaskToken], index: int, last_role: str) -> str:
    """Returns EDIT, NEW or OTHER for the name at `index`, by the verb and the preposition before it."""
    token = tokens[index]
    before = _clause_before(tokens, index)
    preceding = [earlier.text.lower() if earlier.kind in (WORD, LITERAL) else "" for earlier in before]
    governing = [word for word in preceding if word not in words.DESCRIPTORS]
    verb = next((word for word in preceding if word in words.VERBS), "")
    if not governing:
        return EDIT if _must_be_local(tokens, index) and _is_surely_code(token) else OTHER
    nearest = governing[0]
    if nearest == "" or (nearest in ("and", "or") and governing[1:2] == [""]):
        return last_role  # it continues a list of names
    if nearest in ("new", "called", "named") or (verb in words.MOVING and nearest in ("to", "into", "as", "->", "=>")):
        return NEW
    if nearest in ("export", "extract", "make") and preceding[0] in ("a", "an"):
        return NEW
    if verb in words.CREATING:
        if words.PREPOSITIONS.isdisjoint(preceding[: preceding.index(verb)]):
            return NEW
        if token.kind == PATH and nearest in ("in", "at", "under", "as", "into"):
            return NEW
        is_about = nearest == "for" and not {"test", "tests", "docs", "docstring"}.isdisjoint(preceding)
        is_on_a_member = nearest == "on" and token.kind == SYMBOL and token.text[0].isupper() and "." in token.text
        if nearest == "to" or is_about or is_on_a_member:
            return EDIT if _must_be_local(tokens, index) else OTHER
    is_place = nearest in words.PLACES or (nearest == "from" and verb in words.TAKING)
    is_object = nearest in words.EDITING or (is_place and _is_surely_code(token))
    return EDIT if is_object and _must_be_local(tokens, index) else OTHER


def _is_surely_code(token: TaskToken) -> bool:
    """False for an unmarked name such as "NumPy", which may be a product's."""
    return token.is_marked or token.kind == PATH or not (token.text.isalnum() and token.text[0].isupper())


def _must_be_local(tokens: list[TaskToken], index: int) -> bool:
    """Whether a name must be defined here. False for the error in "fix KeyError" and for "fix the NumPy import"."""
    token = tokens[index]
    if token.text.endswith(("Error", "Exception", "Warning")) and token.kind == SYMBOL:
        return False
    following = tokens[index + 1] if index + 1 < len(tokens) else TaskToken(STOP, "")
    if (
        _is_surely_code(token)
        or following.kind != WORD
        or (index and tokens[index - 1].text.lower() in ("make", "let"))
    ):
        return True
    return following.text.lower() in words.GRAMMAR or following.text.lower() in words.DESCRIPTORS


def _is_bare_object(tokens: list[TaskToken], index: int) -> bool:
    """Whether a plain word may be a name, because it follows a verb with no article: "change validate to ..."."""
    word = tokens[index].text.lower()
    if tokens[index].kind != WORD or not index or tokens[index - 1].text.lower() not in words.EDITING:
        return False
    if index > 1 and tokens[index - 2].kind == WORD and tokens[index - 2].text.lower() in words.VERBS:
        return False  # "add debug log"
    common = (words.GRAMMAR, words.BROAD, words.VAGUE, words.DESCRIPTORS, words.CHECKED, words.ABOUT_PROSE)
    # A plural needs no article either: "update tests".
    if any(word in known for known in common) or (word.endswith("s") and not word.endswith(("ss", "us"))):
        return False
    following = tokens[index + 1] if index + 1 < len(tokens) else TaskToken(STOP, "")
    is_last_word = following.kind != WORD or following.text.lower() in words.GRAMMAR
    return is_last_word or tokens[index - 1].text.lower() in ("make", "let")


def _is_well_known_file(tokens: list[TaskToken], index: int) -> bool:
    """Whether a word is the file that a task's first clause edits, as in "update the readme"."""
    if tokens[index].kind != WORD or tokens[index].text.lower() not in words.WELL_KNOWN_FILES or index > _LOOK_BACK:
        return False
    before = [token.text.lower() for token in tokens[:index] if token.text.lower() not in words.DESCRIPTORS]
    following = tokens[index + 1] if index + 1 < len(tokens) else TaskToken(STOP, "")
    # "the changelog parser" is no file, and in "and update the readme" the task's own files are others.
    is_whole = following.kind != WORD or following.text.lower() in words.GRAMMAR | {"file"}
    if not before or not is_whole or not {"and", "then", "as", "like", ",", ".", ";", "\n"}.isdisjoint(before):
        return False
    is_place = before[-1] in words.PLACES or (before[-1] == "to" and following.kind == STOP)
    return before[-1] in words.EDITING or (is_place and not "".join(before[-2:-1]).endswith(("ed", "shown", "given")))
