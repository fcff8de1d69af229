"""Checks whether a recipe's commands can hide a test failure or discard uncommitted work."""

import re
from collections.abc import Sequence

from foreknow.domain.verify.declared import programs, shell
from foreknow.domain.verify.recipe import RecipeCall

_DISCARDS_WORK = re.compile(
    r"git (?:clean(?!.* -\w*[Xn])|reset --hard|(?:checkout|restore)(?: --| -f)? \.$|stash(?! list))"
)


def hidden_failure(calls: Sequence[RecipeCall]) -> str:
    """Returns how the recipe can exit 0 after its tests fail, or an empty string."""
    has_runner = any(call.runner for call in calls)
    for call in calls:
        if not call.runner and not _may_be_test(call, has_runner):
            continue
        for line in call.lines:
            if line.ignored_by:
                return f"{line.owner} hides failure with {line.ignored_by}"
            if part := shell.hides_failure(line.text, line.stops_at_errors):
                return f"{line.owner} hides failure with `{part}`"
    return ""


def discards_work(calls: Sequence[RecipeCall]) -> str:
    """Returns the command that would discard uncommitted work, or an empty string."""
    return next((call.text for call in calls if call.folder is not None and _DISCARDS_WORK.match(call.text)), "")


def _may_be_test(call: RecipeCall, has_runner: bool) -> bool:
    """Whether an unknown command may run tests. Beside a known runner, most only start or stop a server."""
    if call.kind != programs.OTHER or call.words[0] in ("kill", "pkill"):
        return False
    if any(re.search("lint|format|clean|build|server|start|stop|p(?:re|ost)test", line.owner) for line in call.lines):
        return False
    is_script = call.words[0] in ("sh", "bash", "node") or re.search(r"/|\.py$", call.words[0])
    is_named_so = re.search(r"test|spec", call.text) and not call.lines[-1].text.rstrip().endswith("&")
    return not has_runner or bool(is_script and is_named_so)
