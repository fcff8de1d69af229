"""One changed file. Its lines are read only when asked for, since a change may have very many files."""

import re
from functools import cached_property

from foreknow.domain.diff import line_changes
from foreknow.domain.diff.change_context import ChangeContext
from foreknow.graph.files.file_types import language_of

# These look like comments, and may still declare a name.
_DECLARATIONS = r"#\s*define\b|.*@(?:method|property)\b|\*+\w"


class ChangedFile:
    def __init__(self, sighting: ChangeContext) -> None:
        self.sighting = sighting
        self.status, self.path, self.old_path = sighting.change[:3]

    @cached_property
    def edit(self) -> line_changes.LineChanges:
        return line_changes.read(self.sighting.change)

    @cached_property
    def language(self) -> str | None:
        return language_of(self.path)

    @cached_property
    def new_code(self) -> list[str]:
        """Every added line that is neither a comment nor only moved. `edit` has just the start of a long change."""
        added, _ = line_changes.changed_lines(self.sighting.change)
        return [line for line in added if not line_changes.is_comment(line) or re.match(_DECLARATIONS, line)]

    @cached_property
    def written(self) -> set[str]:
        """The identifiers in `new_code`."""
        return set(line_changes.identifiers("\n".join(self.new_code)))
