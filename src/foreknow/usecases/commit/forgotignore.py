"""Reads `.forgotignore`: the paths that are never suggested, and the pairs of paths and the rules that are silenced."""

import os
from collections.abc import Callable, Iterable

from foreknow.base import globs, textfile
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.domain.findings.finding import RULES

FILE_NAME = ".forgotignore"
RULE_MARK = "rule:"


class ForgotignoreRules(NamedTuple):
    is_ignored: Callable[[str], bool]
    is_silenced: Callable[[str, str], bool]  # takes the changed path, then the suggested one
    silences_rule: Callable[[str, str], bool]  # takes the rule, then a path
    degraded: list[Degraded]

    def mutes(self, causes: Iterable[str], path: str) -> bool:
        """Whether the path is ignored, or silenced for a changed file under any of these names."""
        return self.is_ignored(path) or any(self.is_silenced(cause, path) for cause in causes)


def load_rules(root: str) -> ForgotignoreRules:
    """The rules of the repository at `root`. A line that cannot be used is noted in `degraded`."""
    path = os.path.join(root, FILE_NAME)
    if not os.path.isfile(path):
        return ForgotignoreRules(lambda path: False, lambda changed, suggested: False, lambda rule, path: False, [])
    with open(path, "rb") as file:
        return _parse(file.read())


def _parse(data: bytes) -> ForgotignoreRules:
    ignored: list[str] = []
    pairs: list[tuple[str, str]] = []
    by_rule: dict[str, list[str]] = {}
    degraded = []
    for number, line in enumerate(_lines(data), 1):
        line = _normalized(line.strip("\ufeff\x1a").strip())
        if not line or line.startswith("#"):
            continue
        uncommented = line.replace("\t#", " #").partition(" #")[0]
        sides = [side.strip() for side in uncommented.replace("<->", "->").replace("→", "->").split("->")]
        if uncommented.startswith(RULE_MARK):
            rule, *pattern = uncommented.removeprefix(RULE_MARK).split(None, 1) or [""]
            by_rule.setdefault(rule, []).extend(pattern or ["*"])
            if rule not in RULES:
                detail = f"line {number} of {FILE_NAME} is not used: the rules are {', '.join(RULES)}"
                degraded.append(Degraded("bad-rule", detail))
        elif len(sides) == 1:
            # " #" starts a comment far more often than it is part of a name, but both readings are safe.
            ignored += {line, uncommented}
        elif len(sides) == 2 and all(sides):
            pairs += [(sides[0], sides[1]), (sides[1], sides[0])][: 2 if "<->" in uncommented else 1]
        else:
            detail = f"line {number} of {FILE_NAME} is not used: a pair needs one pattern on each side of one ->"
            degraded.append(Degraded("bad-rule", detail))
    matchers = [(_matcher([left]), _matcher([right])) for left, right in pairs]
    silenced = {rule: _matcher(patterns) for rule, patterns in by_rule.items()}
    return ForgotignoreRules(
        _matcher(ignored),
        lambda changed, suggested: any(left(changed) and right(suggested) for left, right in matchers),
        lambda rule, path: rule in silenced and silenced[rule](path),
        degraded,
    )


def _matcher(patterns: list[str]) -> Callable[[str], bool]:
    matches = globs.matcher(patterns)
    return lambda path: matches(_normalized(path))


def _lines(data: bytes) -> list[str]:
    """The file's lines without NULs, which PowerShell's `>>` leaves by appending UTF-16 to a file of any encoding."""
    return textfile.as_saved(data).text.replace("\0", "").splitlines()


def _normalized(text: str) -> str:
    """One spelling for an accented letter, whether it came composed, decomposed or as a Latin-1 byte."""
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", textfile.as_saved(text.encode("utf-8", "surrogateescape")).text)
