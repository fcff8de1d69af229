"""Records for the result of looking up a task's names in the repository."""

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.task.names import PATH, WORD, NameMention

DEFINED = "defined"  # a definition, a file or a folder
MENTIONED = "mentioned"  # occurs only in the text of a file, like a parameter, a key or an imported name
NEW = "new"  # the task creates it
EXTERNAL = "external"  # not in the repository, and need not be, like a library's name
ABSENT = "absent"  # not in the repository, although the task needs it to be


class Place(NamedTuple):
    """A file, or a definition in it."""

    path: str
    symbol: str = ""  # the qualified name; empty for the whole file


class GroundedName(NamedTuple):
    """A name from a task, with its status and its definitions in the repository."""

    mention: NameMention
    status: str
    places: tuple[Place, ...] = ()
    near: tuple[str, ...] = ()  # similar names, which are suggested but never used in its place
    rival_files: tuple[str, ...] = ()  # unrelated files that each define it, if the task does not say which it means

    @property
    def is_a_file(self) -> bool:
        """Whether it is a path, or a word that stands for one, as "the readme" does."""
        is_whole = bool(self.places) and not self.places[0].symbol
        return self.mention.kind == PATH or (self.mention.kind == WORD and is_whole)


class Grounding(NamedTuple):
    """All that the repository shows about a task, as input to the clarity check."""

    names: list[GroundedName]
    likely_files: list[tuple[str, float]]  # the likely files with their confidence, best first
    unknown_words: set[str]  # the plain words of a short task that occur in no file
