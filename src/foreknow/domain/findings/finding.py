"""`Finding`: a fact about a change, with the places that it makes wrong."""

from collections.abc import Mapping, Sequence

from foreknow.base.named_tuple import NamedTuple

LEFTOVER, SAME_EDIT, SIBLING, SIGNATURE, DERIVED, UNTRACKED = RULES = (
    "leftover",
    "same-edit",
    "sibling",
    "signature",
    "derived",
    "untracked",
)
# A hint is too often beside the point to be reported by itself. The ranked model weighs it with its other evidence.
BLOCK, WARN, HINT = LEVELS = ("block", "warn", "hint")
_LONGEST_QUOTE = 80


class Place(NamedTuple):
    """A line of a file as it is after the change."""

    file: str  # it ends in `/` where a new file belongs in that folder
    line: int = 0  # 0 for the file as a whole
    text: str = ""


class Finding(NamedTuple):
    """What one rule says about one cause. In `detail` and `fix`, text from the repository stands in backticks."""

    rule: str
    kind: str  # which of the rule's cases this is
    level: str
    detail: str
    because_of: Place
    places: Sequence[Place]
    fix: str
    subject: str = ""  # the name or text that it is about, if there is one
    measures: Mapping[str, float] = {}  # what the level was decided on, as features for the ranked model

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(place.file for place in self.places))


def quote(text: str) -> str:
    """A text from the repository, for `detail` or `fix`."""
    shown = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."
    return "`" + shown.replace("`", "'") + "`"


def quote_all(texts: Sequence[str]) -> str:
    """The first three texts as a list in words, with the number of the others."""
    *head, last = [*map(quote, texts[:3]), *[f"{len(texts) - 3} more"] * (len(texts) > 3)]
    return f"{', '.join(head)} and {last}" if head else last
