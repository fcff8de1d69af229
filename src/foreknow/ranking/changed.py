"""One changed file. Its lines are read only when asked for, since a change may have very many files."""

import re
from functools import cached_property

from foreknow.graph.languages import language_of
from foreknow.ranking import edits
from foreknow.ranking.sighting import Sighting

# These look like comments, and may still declare a name.
_DECLARATIONS = r"#\s*define\b|.*@(?:method|property)\b|\*+\w"


class Changed:
    def __init__(self, sighting: Sighting) -> None:
        self.sighting = sighting
        self.status, self.path, self.old_path = sighting.change[:3]

    @cached_property
    def edit(self) -> edits.Edit:
        return edits.read(self.sighting.change)

    @cached_property
    def language(self) -> str | None:
        return language_of(self.path)

    @cached_property
    def new_code(self) -> list[str]:
        """Every added line that is neither a comment nor only moved. `edit` has just the start of a long change."""
        added, _ = edits.changed_lines(self.sighting.change)
        return [line for line in added if not edits.is_comment(line) or re.match(_DECLARATIONS, line)]

    @cached_property
    def written(self) -> set[str]:
        """The identifiers in `new_code`."""
        return set(edits.identifiers("\n".join(self.new_code)))
