"""Escaping, clipping and other helpers that the text reports share."""

from collections.abc import Iterable

from foreknow.base.records import Degraded

LONGEST_QUOTE = 200


def visible(text: str) -> str:
    """The text with control characters escaped, so that text from a repository cannot control a terminal."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else _escaped(character) for character in text)


def visible_lines(text: str) -> str:
    """As `visible`, but it keeps tabs and line ends."""
    return "\n".join("\t".join(map(visible, line.split("\t"))) for line in text.split("\n"))


def clipped(text: str, most: int = LONGEST_QUOTE) -> str:
    """As `visible`, in at most `most` characters. It cuts out the middle, since the end of a path matters most."""
    shown = visible(text if len(text) <= 2 * most else text[:most] + text[-most:])
    if len(shown) <= most:
        return shown
    end = (most - 3) // 3
    return f"{shown[: most - 3 - end]}...{shown[len(shown) - end :]}"


def prompt_safe(text: str, most: int = LONGEST_QUOTE) -> str:
    """As `clipped`, for an agent's prompt: `</` is escaped, so the text cannot close a tag that a host wraps it in."""
    return clipped(text, most).replace("</", "<\\/")


def quoted(text: str, most: int = LONGEST_QUOTE) -> str:
    """As `prompt_safe`, and in backticks that the text cannot close, to mark it as data."""
    return "`" + prompt_safe(text, most).replace("`", "'") + "`"


def shell_word(text: str) -> str:
    """The text quoted as one shell word."""
    if text and all(character.isalnum() or character in "@%+:,./-_" for character in text):
        return text
    if text.isprintable():
        return "'" + text.replace("'", "'\\''") + "'"
    raw = text.encode("utf-8", "surrogateescape")
    return (
        "$'" + "".join(chr(byte) if 32 <= byte < 127 and byte not in b"'\\" else f"\\x{byte:02x}" for byte in raw) + "'"
    )


def counted(number: int, noun: str) -> str:
    """A number with its noun: "1 file", "2 files"."""
    return f"{number} {noun}" + ("" if number == 1 else "s")


def degraded_json(degraded: Iterable[Degraded]) -> list[dict[str, str]]:
    return [{"code": entry.code, "detail": entry.detail} for entry in dict.fromkeys(degraded)]


def degraded_lines(degraded: Iterable[Degraded]) -> list[str]:
    return [f"note ({entry.code}): {visible(entry.detail)}" for entry in dict.fromkeys(degraded)]


def _escaped(character: str) -> str:
    if "\udc80" <= character <= "\udcff":  # a byte that is not UTF-8
        return f"\\x{ord(character) - 0xDC00:02x}"
    return character.encode("unicode_escape").decode()


def section(heading: str, items: list[str]) -> list[str]:
    """Returns the lines of a bulleted list under a heading, or no lines if the list is empty."""
    return [f"{heading}:", *(f"  - {visible(item)}" for item in items)] if items else []
