"""Reads the members of a set from its text, in any language, and finds where another file lists them."""

import re
from collections import Counter
from collections.abc import Sequence

from foreknow.base import roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.diff import blocks, comments, terms

_MOST_MEMBERS = 14  # to search for
# A member is quoted in evidence, so it must look like a word and not like a key or a token.
_WORD_LIKE = r"(?:--)?[A-Za-z]+\d{0,3}(?:[_-][A-Za-z]+\d{0,3})*"
_LONGEST_MEMBER = 40
_MODIFIER = r"(?:pub(?:\(\w+\))?|va[lr]|let|const|case|readonly|export|static|field)"
_DECLARATIONS = (
    r"""(?:t\.|\$table->)(?!index)\w+[ (]+[:"'](\w+)""",  # a column in Rails or Laravel
    r"(?:private|protected|public|internal)\b[^(=;{:]*?\$?(\w+)\s*[;={:]",
    rf"""(?:{_MODIFIER} +)*["'`:]?([\w-]+)\b(?![.(]\w| \w+\()""",
)
_KEYWORDS = """
    def async class func fn fun function end return if for pass private public protected use pub where impl id Meta
    objects string number boolean null undefined PRIMARY CONSTRAINT UNIQUE FOREIGN
"""
_NOT_MEMBERS = frozenset(_KEYWORDS.split())
_TABLE = r"""(?im)^[ \t]*(?:create_table|create table(?: if not exists)?|model) ["`]?(?:\w+\.)?{name}(?:e?s)?\b"""
_FAMILIES = (r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+", r"--[a-z]+(?:-[a-z\d]+)*")  # settings, and flags
_RUBY_ENTRY = r"""t\.|["':]|\w+(?::| =)"""
_GO_ENUM_WITHIN = 6  # lines from a type to its constants
_LINES_FOR_EACH = 8  # how far apart the members of one list may stand


class Listing(NamedTuple):
    """Where a file has several members of a set close together."""

    names: list[str]  # as the file spells them
    line: int  # of the first


def spellings(name: str) -> list[str]:
    """Returns a name, and the same words in the other cases that a stack uses: `full_name`, `fullName` and so on."""
    if not name.isascii():
        return [name]
    words = [word.lower() for word in re.findall(r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*|\d+", name)]
    pascal = "".join(map(str.capitalize, words))
    others = ["_".join(words), pascal[:1].lower() + pascal[1:], pascal, "_".join(words).upper(), "-".join(words)]
    return list(dict.fromkeys([name, *filter(None, others)]))


def members_of(path: str, lines: Sequence[str], header: int) -> list[str]:
    """Returns the fields, cases or keys of the block that opens at a line. Its methods are no members."""
    if not 0 < header <= len(lines):
        return []
    while header < len(lines) and lines[header - 1].lstrip().startswith(("@", "#[", "[")):
        header += 1
    if re.fullmatch(r"type \w+ \w+", lines[header - 1]) and "const (" in lines[header : header + _GO_ENUM_WITHIN]:
        header = lines.index("const (", header) + 1
    body = re.sub(r'(?s)""".*?"""', "", "\n".join(lines[number - 1] for number in blocks.body_of(lines, header)))
    if fillable := re.search(r"(?s)\$fillable = \[(.*?)\]", body):  # all that a model of Laravel says of its columns
        return _word_like(terms.strings(fillable[1]))
    code = [line for line in body.split("\n") if line.strip() not in ("", "{") and not comments.is_comment(line, path)]
    if not code:  # the whole set stands on one line
        inner = re.split(r"[=\[{(]", lines[header - 1][:1000], maxsplit=1)[-1]
        entries = [entry.strip(" [{(") for entry in re.split("[,|]", inner)]
        return _word_like(list(map(_declared, entries))) if len(entries) > 1 else []
    entries = [line.strip()[:300] for line in code if blocks.indentation(line) == blocks.indentation(code[0])]
    if path.endswith(".rb"):  # most lines of a class there call a macro
        entries = [entry for entry in entries if re.match(_RUBY_ENTRY, entry)]
    return _word_like(list(map(_declared, entries)))


def is_enumeration(header: str, listed: Sequence[str]) -> bool:
    """Whether a definition's members are the cases of one kind, as against the fields of a record."""
    is_declared = re.search(
        r"\benum\b|Enum\b|Choices\b|^type \w+ (?:u?int\w*|string)$|^(?:export )?type \w+ =[^{]*$", header
    )
    is_a_table = re.match(r"(?:(?:export|const|var|static|pub) )*[A-Z][A-Z_]+\b.*=", header)
    return bool(is_declared or is_a_table) or all(map(str.isupper, listed))


def table_line(name: str, text: str) -> int:
    """Returns the line of a schema file at which a model's table begins, or 0."""
    match = re.search(_TABLE.format(name="_?".join(map(re.escape, roles.singular_words(name)))), text)
    return text.count("\n", 0, match.start()) + 1 if match else 0


def family_of(name: str, text: str) -> list[str]:
    """Returns the settings or flags of a text that a new one joins: those with its first word, or else any."""
    pattern = next((pattern for pattern in _FAMILIES if re.fullmatch(pattern, name)), "")
    found = Counter(re.findall(rf"(?<![\w-]){pattern}\b", text) if pattern else ())
    others = [other for other in found if other != name]
    kin = [other for other in others if roles.singular_words(other)[:1] == roles.singular_words(name)[:1]]
    return _word_like(kin if len(kin) > 1 else others)


def sample(members: Sequence[str]) -> Sequence[str]:
    """Returns members from all over a large set. Those of several words are preferred, being seldom chance."""
    telling = list(filter(terms.is_distinctive, members))
    pool = telling if len(members) > _MOST_MEMBERS and 2 * len(telling) > _MOST_MEMBERS else members
    return (
        [pool[index * len(pool) // _MOST_MEMBERS] for index in range(_MOST_MEMBERS)]
        if len(pool) > _MOST_MEMBERS
        else pool
    )


def listing(members: Sequence[str], text: str, is_close: bool) -> Listing:
    """Returns the most members that a text has, each in any spelling. With `is_close`, they must stand together."""
    reach = _LINES_FOR_EACH * len(members) if is_close else len(text)
    hits = []
    for member in members:
        for spelling in spellings(member):
            for _, offset in zip(range(_LINES_FOR_EACH), terms.offsets(spelling, text), strict=False):
                hits.append((offset, member, spelling))
    placed, line, counted = [], 1, 0
    for offset, member, spelling in sorted(hits):
        line, counted = line + text.count("\n", counted, offset), offset
        placed.append((line, member, spelling))
    best = Listing([], 0)
    for start, (first, _, _) in enumerate(placed if is_close else placed[:1]):
        near = {member: spelling for line, member, spelling in placed[start:] if line - first <= reach}
        if len(near) > len(best.names):
            best = Listing(list(near.values()), first)
    return best


def _declared(line: str) -> str:
    matches = (re.match(pattern, line) for pattern in _DECLARATIONS)
    return next((match[1] for match in matches if match), "")


def _word_like(names: Sequence[str]) -> list[str]:
    kept = [name for name in dict.fromkeys(names) if name not in _NOT_MEMBERS and 1 < len(name) <= _LONGEST_MEMBER]
    return [name for name in kept if re.fullmatch(_WORD_LIKE, name)]
