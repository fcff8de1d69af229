"""Small pieces that every text report uses."""

from collections.abc import Iterable

from foreknow.base.records import Degraded

LONGEST_QUOTE = 200


def visible(text: str) -> str:
    """Text from a repository with its control characters spelled out, so that it cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else _spelled(letter) for letter in text)


def visible_lines(text: str) -> str:
    """Code keeps its tabs and line ends."""
    return "\n".join("\t".join(map(visible, line.split("\t"))) for line in text.split("\n"))


def clipped(text: str, most: int = LONGEST_QUOTE) -> str:
    """As `visible`, in at most so many characters. The middle goes, since the end of a path says most."""
    shown = visible(text if len(text) <= 2 * most else text[:most] + text[-most:])
    if len(shown) <= most:
        return shown
    end = (most - 3) // 3
    return f"{shown[: most - 3 - end]}...{shown[len(shown) - end :]}"


def inert(text: str, most: int = LONGEST_QUOTE) -> str:
    """As `clipped`, for an agent's prompt: it cannot close the tag in which a host wraps a hook's words."""
    return clipped(text, most).replace("</", "<\\/")


def quoted(text: str, most: int = LONGEST_QUOTE) -> str:
    """As `inert`, and marked as data by backticks that it cannot close."""
    return "`" + inert(text, most).replace("`", "'") + "`"


def shell_word(text: str) -> str:
    """One word that a shell reads back as exactly this text."""
    if text and all(letter.isalnum() or letter in "@%+:,./-_" for letter in text):
        return text
    if text.isprintable():
        return "'" + text.replace("'", "'\\''") + "'"
    raw = text.encode("utf-8", "surrogateescape")
    return (
        "$'" + "".join(chr(byte) if 32 <= byte < 127 and byte not in b"'\\" else f"\\x{byte:02x}" for byte in raw) + "'"
    )


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")


def degraded_json(degraded: Iterable[Degraded]) -> list[dict[str, str]]:
    return [{"code": entry.code, "detail": entry.detail} for entry in degraded]


def degraded_lines(degraded: Iterable[Degraded]) -> list[str]:
    return [f"note ({entry.code}): {visible(entry.detail)}" for entry in degraded]


def _spelled(letter: str) -> str:
    if "\udc80" <= letter <= "\udcff":  # a byte that is not UTF-8
        return f"\\x{ord(letter) - 0xDC00:02x}"
    return letter.encode("unicode_escape").decode()
