"""The subset of JSON Schema that the tools need: generating output schemas, and validating arguments."""

from collections.abc import Mapping
from types import UnionType
from typing import Any, NotRequired, get_args, get_origin, get_type_hints, is_typeddict

from foreknow.base.errors import UsageError

Schema = dict[str, Any]

_TYPES: dict[type, str] = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array"}


def schema_of(shape: Any) -> Schema:
    """The schema of a type. Objects allow more keys, since a result has more than it promises and may gain some."""
    if is_typeddict(shape):
        properties = {key: schema_of(value) for key, value in get_type_hints(shape, include_extras=True).items()}
        required = [key for key in properties if key in shape.__required_keys__]
        return {"type": "object", "properties": properties, "required": required}
    if get_origin(shape) is NotRequired:
        return schema_of(get_args(shape)[0])
    if get_origin(shape) is list:
        return {"type": "array", "items": schema_of(get_args(shape)[0])}
    if get_origin(shape) is UnionType:
        return {"type": [_TYPES.get(member, "null") for member in get_args(shape)]}
    return {"type": _TYPES.get(shape, "object")}


def validated_arguments(arguments: Mapping[str, Any], schema: Schema) -> dict[str, Any]:
    """The validated arguments of a call. Nulls are dropped, since models often send null for "not given"."""
    known = schema["properties"]
    given = {name: value for name, value in arguments.items() if value is not None}
    if unknown := [name for name in given if name not in known]:
        raise UsageError(f"unknown argument {unknown[0]!r}; this tool takes {', '.join(known)}")
    if absent := [name for name in schema["required"] if name not in given]:
        raise UsageError(f"the argument {absent[0]!r} is required")
    return {name: _validated_value(name, value, known[name]) for name, value in given.items()}


def _validated_value(name: str, value: Any, schema: Schema) -> Any:
    expected, actual = schema["type"], _TYPES.get(type(value), "object")
    if (expected, actual) == ("integer", "number") and value.is_integer():
        return int(value)
    if expected != actual and (expected, actual) != ("number", "integer"):
        raise UsageError(f"{name} must be of type {expected}, not {actual}")
    if expected == "array":
        return [_validated_value(f"each of {name}", item, schema["items"]) for item in value]
    if expected == "string":
        # A pasted log may hold NUL, and a text that was cut may end in half a character. No path or name has either.
        return value.replace("\0", " ").encode("utf-8", "replace").decode()
    return value
