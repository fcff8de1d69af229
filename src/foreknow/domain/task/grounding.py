"""What a repository says about the names in a task."""

from typing import NamedTuple

from foreknow.domain.task.names import Mention

DEFINED = "defined"  # a definition, a file or a folder
MENTIONED = "mentioned"  # only in the text of some file, as a parameter, a key or an imported name is
NEW = "new"  # the task brings it about
EXTERNAL = "external"  # unknown here, and the task does not need it to be: a library's, say
ABSENT = "absent"


class Place(NamedTuple):
    path: str
    symbol: str = ""  # the qualified name; empty for the whole file


class Name(NamedTuple):
    mention: Mention
    status: str
    places: tuple[Place, ...] = ()
    near: tuple[str, ...] = ()  # what may have been meant; never used in its place
    rivals: tuple[str, ...] = ()  # the files between which the task does not choose


class Grounding(NamedTuple):
    names: list[Name]
    leads: list[tuple[str, float]]  # the likely files with their confidence, best first
    unknown: set[str]  # the plain words of a short task that no file holds
