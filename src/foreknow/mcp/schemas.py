"""The little of JSON Schema that the tools need: writing it for an answer, and holding arguments to it."""

from collections.abc import Mapping
from typing import Any, NotRequired, get_args, get_origin, get_type_hints, is_typeddict

from foreknow.base.errors import UsageError

Schema = dict[str, Any]

_TYPES: dict[type, str] = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array"}


def of_shape(shape: Any) -> Schema:
    """Objects stay open, since an answer has more keys than it promises, and may gain some."""
    if is_typeddict(shape):
        properties = {key: of_shape(value) for key, value in get_type_hints(shape, include_extras=True).items()}
        required = [key for key in properties if key in shape.__required_keys__]
        return {"type": "object", "properties": properties, "required": required}
    if get_origin(shape) is NotRequired:
        return of_shape(get_args(shape)[0])
    if get_origin(shape) is list:
        return {"type": "array", "items": of_shape(get_args(shape)[0])}
    return {"type": _TYPES.get(shape, "object")}


def checked(arguments: Mapping[str, Any], schema: Schema) -> dict[str, Any]:
    """The arguments to call a tool with. Models often send null for what they mean to leave out."""
    known = schema["properties"]
    given = {name: value for name, value in arguments.items() if value is not None}
    if unknown := [name for name in given if name not in known]:
        raise UsageError(f"unknown argument {unknown[0]!r}; this tool takes {', '.join(known)}")
    if absent := [name for name in schema["required"] if name not in given]:
        raise UsageError(f"the argument {absent[0]!r} is required")
    return {name: _value(name, value, known[name]) for name, value in given.items()}


def _value(name: str, value: Any, schema: Schema) -> Any:
    wanted, found = schema["type"], _TYPES.get(type(value), "object")
    if (wanted, found) == ("integer", "number") and value.is_integer():
        return int(value)
    if wanted != found and (wanted, found) != ("number", "integer"):
        raise UsageError(f"{name} must be of type {wanted}, not {found}")
    if wanted == "array":
        return [_value(f"each of {name}", item, schema["items"]) for item in value]
    if wanted == "string":
        # A pasted log may hold NUL, and a text that was cut may end in half a character. No path or name has either.
        return value.replace("\0", " ").encode("utf-8", "replace").decode()
    return value
