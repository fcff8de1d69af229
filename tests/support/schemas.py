"""Checks an answer against its schema in docs/schemas/. Here, unlike for users, a key that is not listed fails."""

import json
from functools import cache

from tests.support.folders import CHECKOUT

FOLDER = CHECKOUT / "docs" / "schemas"


def _closed(part):
    return {"additionalProperties": False} | part if "properties" in part else part


@cache
def _validator(name):
    from jsonschema import Draft202012Validator
    from referencing import Registry, Resource

    pages = {path.name: json.loads(path.read_bytes(), object_hook=_closed) for path in FOLDER.glob("*.json")}
    registry = Registry().with_resources((file, Resource.from_contents(page)) for file, page in pages.items())
    return Draft202012Validator(pages[name], registry=registry)


def check(program, args, answer):
    """Returns the answer if it fits the schema of the command in `args`, and else raises AssertionError."""
    if program == "forgot":
        name = f"forgot-{args[0] if args[0] in ('why', 'eval', 'cache') else 'check'}.json"
    else:
        name = f"forge-{args[0]}.json"
    if not (FOLDER / name).exists():  # no such command, so only an error reply can fit
        name = "forge-atlas.json"
    for error in _validator(name).iter_errors(json.loads(json.dumps(answer))):
        causes = [f"{cause.json_path}: {cause.message[:200]}" for cause in error.context or [error]]
        raise AssertionError("\n".join([f"the answer does not fit {name}", *causes]))
    return answer
