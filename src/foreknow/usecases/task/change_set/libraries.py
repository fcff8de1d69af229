"""Finds where a project declares and imports a library. Its name may be a common word, as `requests` is."""

import re
from collections.abc import Sequence

from foreknow.base import roles
from foreknow.usecases.task.change_set.holders import Holder, Holders

# Each has the name where it says NAME.
_DECLARED = (
    r"^[ \t]*NAME[ \t]*(?:$|[=<>~!\[;])",
    r"""["']NAME *[<>=~\["']""",
    r"/NAME(?:/v\d+)? v\d",  # go.mod
)
_IMPORTED = (
    r"^[ \t]*(?:import|from|use|extern crate) NAME(?![\w-])",
    r"""(?:from|import|require)[ (]["']NAME["'/]""",
    r'^(?:import |\t)(?:\w+ )?"\S+/NAME(?:/\S+)?"$',  # Go
)


def users_of_library(name: str, held: Sequence[Holder], holders: Holders) -> list[Holder]:
    """Returns the manifests that declare a library, and the files that import it. Empty unless there are both."""
    manifests = [holder.path for holder in held if roles.role_of(holder.path) == roles.MANIFEST]
    declaring = _matching(_DECLARED, name, manifests, holders)
    importing = _matching(_IMPORTED, name, [holder.path for holder in held], holders) if declaring else []
    return [*declaring, *importing] if importing else []


def _matching(forms: Sequence[str], name: str, files: Sequence[str], holders: Holders) -> list[Holder]:
    found, pattern = [], "|".join(forms).replace("NAME", re.escape(name))
    for path in files:
        if match := re.search(pattern, text := holders.texts.text(path), re.MULTILINE):
            found.append(Holder(path, text.count("\n", 0, match.start()) + 1, name))
    return found
