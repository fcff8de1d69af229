"""Reads a file of tasks whose fix is known: JSON lines, gzipped if the name ends in `.gz`."""

import gzip
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

# A patch's header for a file that exists before and after. A new or deleted file has /dev/null on one side.
_MODIFIED_FILE = re.compile(r"^--- a/(.+?)\t?\n\+\+\+ b/", re.MULTILINE)


class KnownTask(NamedTuple):
    id: str
    repo: str  # OWNER/NAME
    base_commit: str  # the commit before the fix
    text: str
    modified: list[str]  # by the fix


def read(file: Path) -> list[KnownTask]:
    """Takes SWE-bench's fields, or `id`, `text` and `modified` for `instance_id`, `problem_statement` and `patch`."""
    opener = gzip.open if file.suffix == ".gz" else open
    try:
        with opener(file, "rt", encoding="utf-8") as lines:
            return [_task(json.loads(line)) for line in lines if line.strip()]
    except KeyError as error:
        raise SystemExit(f"{file}: a task lacks the field {error}") from error
    except (OSError, ValueError) as error:
        raise SystemExit(f"{file}: {error}") from error


def _task(row: dict[str, Any]) -> KnownTask:
    if "instance_id" in row:
        modified = _MODIFIED_FILE.findall(row["patch"])
        return KnownTask(row["instance_id"], row["repo"], row["base_commit"], row["problem_statement"], modified)
    return KnownTask(row["id"], row["repo"], row["base_commit"], row["text"], row["modified"])
