"""The records of a change set: the files that a task will have to change."""

from collections.abc import Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.domain.task.evidence import FileEvidence

# The rules, named as those of the commit check that would speak if the file were forgotten.
RULES = LEFTOVER, SIBLING, SIGNATURE, DERIVED = "leftover", "sibling", "signature", "derived"


class ChangeEntry(NamedTuple):
    """A file to change, with the chance that the task changes it and the reasons."""

    path: str  # ends in `/` where a new file belongs in that folder
    confidence: float  # a rule gives 0 to a file that must not be named
    evidence: Sequence[FileEvidence] = ()
    is_stated: bool = False  # the task itself says to edit it
    is_home: bool = False  # it defines the set that the task adds to
    names: Sequence[str] = ()  # that a rule found in the file, as they are spelt there

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")


class ChangeSet(NamedTuple):
    entries: Sequence[ChangeEntry] = ()  # best first, after those that the task states
    degraded: Sequence[Degraded] = ()


def implied(
    path: str, confidence: float, rule: str, detail: str, line: int = 0, names: Sequence[str] = ()
) -> ChangeEntry:
    """Returns the entry for one fact of a rule."""
    return ChangeEntry(path, confidence, [FileEvidence(rule, detail, line)], names=names)
