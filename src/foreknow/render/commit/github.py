"""The commit check's report as GitHub Actions workflow commands, which become annotations."""

from foreknow.render.commit.annotations import annotations_of, notices
from foreknow.render.shared.text import visible
from foreknow.usecases.commit.check import CheckReport

_MESSAGE_ESCAPES = {ord(character): f"%{ord(character):02X}" for character in "%\r\n"}
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | {ord(character): f"%{ord(character):02X}" for character in ":,"}


def as_commands(report: CheckReport) -> str:
    lines = [
        _command(level, "\n".join(message), file=place.file, line=str(place.line or 1))
        for _, level, place, message, _, _ in annotations_of(report)
    ]
    lines += [_command("warning" if is_partial else "notice", text) for is_partial, text in notices(report)]
    return "\n".join(lines)


def _command(level: str, message: str, **location: str) -> str:
    properties = [f"{name}={visible(value.translate(_PROPERTY_ESCAPES))}" for name, value in location.items()]
    return f"::{level} {','.join([*properties, 'title=forgot'])}::{message.translate(_MESSAGE_ESCAPES)}"
