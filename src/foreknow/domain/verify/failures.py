"""Turns what a runner reported into failures that can be stored and shown."""

import os
import re
from collections.abc import Sequence

from foreknow.base import paths
from foreknow.base.redact import redact
from foreknow.domain.verify.results import ReportedFailure
from foreknow.domain.verify.runs import Failure
from foreknow.domain.verify.signature import signature, uncoloured
from foreknow.domain.verify.suite import Suite
from foreknow.domain.verify.tree import Tree, within


def error_lines(output: str) -> str:
    """Returns the lines of output that most probably say what went wrong."""
    lines = [
        line.strip() for line in output.split("\n") if line.strip() and not re.match(r"npm (?:error|ERR!)|> ", line)
    ]
    errors = [line for line in lines if re.search(r"(?i)error\b|\bfail|^E ", line) and not line.startswith("make")]
    return "\n".join(errors[:3] or lines[-3:])


def to_failure(suite: Suite, failed: ReportedFailure, is_described: bool, secrets: Sequence[str]) -> Failure:
    """Returns a failure as it is stored and shown: with its path from the root, redacted, and with a signature."""
    file = _project_path(suite, failed.file)
    # pytest's ids start with the file, as seen from wherever it ran.
    is_id = file and failed.name.partition("::")[0] == failed.file
    name = file + failed.name.removeprefix(failed.file) if is_id else failed.name
    name = redact(strip_root(name, suite.tree), secrets)[:300] or file or suite.label
    message = redact(strip_root(uncoloured(failed.message), suite.tree), secrets)[:500] if is_described else ""
    return Failure(name, file, failed.line, message, signature(message, name, file))


def _project_path(suite: Suite, file: str) -> str:
    """Returns a reported file's path from the root, or an empty string if it is not in the project."""
    path = (
        paths.relative(suite.tree.root, file.removeprefix("file://"), suite.directory)
        if file and "\0" not in file
        else None
    )
    if path and suite.tree.has(path):
        return path
    file = file.replace(os.sep, "/")
    # A declared command may have run the tests in a folder below its own.
    same_name = [candidate for candidate in suite.tree.named(paths.basename(file)) if within(candidate, suite.folder)]
    matching = [candidate for candidate in same_name if candidate.endswith(f"/{paths.join(file)}")]
    return matching[0] if len(matching) == 1 else ""


def strip_root(text: str, tree: Tree) -> str:
    for root in (tree.root, tree.original_root):
        slashed = root.replace(os.sep, "/")
        for spelling in (
            f"file://{slashed}/",
            f"file:///{slashed}/",
            f"{slashed}/",
            os.path.join(os.path.normpath(root), ""),
        ):
            text = text.replace(spelling, "")
    return text
