"""The commit check's report as GitHub Actions workflow commands, which become annotations."""

from foreknow.render.commit.annotations import findings, notices
from foreknow.render.shared.text import visible
from foreknow.usecases.commit.check import Report

_IN_MESSAGE = {ord(letter): f"%{ord(letter):02X}" for letter in "%\r\n"}
_IN_PROPERTY = _IN_MESSAGE | {ord(letter): f"%{ord(letter):02X}" for letter in ":,"}


def as_commands(report: Report) -> str:
    lines = [
        _command(one.level, "\n".join(one.message), file=one.suggestion.path, line=str(one.line))
        for one in findings(report)
    ]
    lines += [_command("warning" if partial else "notice", text) for partial, text in notices(report)]
    return "\n".join(lines)


def _command(level: str, message: str, **place: str) -> str:
    properties = [f"{name}={visible(value.translate(_IN_PROPERTY))}" for name, value in place.items()]
    return f"::{level} {','.join([*properties, 'title=forgot'])}::{message.translate(_IN_MESSAGE)}"
