"""Reads a shell line for what it runs, and for whether its exit status still tells of the tests."""

import re
import shlex
from typing import NamedTuple

from foreknow.domain.verify.declared import programs

_IDLE = frozenset({"echo", "printf", "true", ":", "exit", "cd", "set", "sleep", "export", "pwd", "ls"})
_FILTERS = frozenset(
    {"tee", "cat", "tail", "head", "grep", "sed", "awk", "sort", "uniq", "cut", "tr", "wc", "less", "true", "echo"}
)
_TIDYING = frozenset({"rm", "kill", "cp", "mv", "cat", "touch", "rmdir"})
_WRAPPERS = frozenset({"npx", "bunx", "cross-env", "env", "exec", "c8", "nyc", "time"})
_TESTS = re.compile(r"test|jest|mocha|\b(?:ava|tap|tox|nox|rspec|phpunit|check)\b")
_JOINTS = frozenset({"&&", "||", ";", "|", "&"})


class Step(NamedTuple):
    joint: str  # what ties it to the step before
    words: list[str]

    @property
    def program(self) -> list[str]:
        """Without variables and wrappers in front."""
        words = self.words
        while words and (re.match(r"\w+=|-|[({]$", words[0]) or words[0] in _WRAPPERS):
            words = words[1:]
        return words

    @property
    def name(self) -> str:
        return self.program[0].rpartition("/")[2] if self.program else ""


def steps(line: str) -> list[Step]:
    """Empty for a line that cannot be read."""
    # The `&` of a redirection starts no background job.
    line = re.sub(r"\d?>&[\d-]|&(?=>)", " ", line.replace("\\\n", " "))
    lexer = shlex.shlex(re.sub(r"(?m)(?:^|\s)#[^'\"\n]*$", "", line).strip().replace("\n", " ; "), None, True, ";&|()")
    lexer.whitespace_split, lexer.commenters = True, ""
    found = [Step("", [])]
    try:
        for word in lexer:
            if (bare := word.strip("()")) in _JOINTS:
                found.append(Step(bare, []))
            elif bare not in ("", "}"):
                found[-1].words.append(word)
    except ValueError:
        return []
    return [step for step in found if step.words or step.joint == "&"]


def runs_nothing(line: str) -> bool:
    found = steps(line)
    return bool(found) and all(step.name in _IDLE for step in found)


def hides_failure(line: str, stops_at_errors: bool = False) -> str:
    """The part of a line that lets it exit 0 after its tests fail, if any."""
    found = steps(line)
    for step in found:
        if step.name in ("sh", "bash") and step.program[1:2] == ["-c"] and (inner := hides_failure(step.program[-1])):
            return inner
    working = [at for at, step in enumerate(found) if step.name and step.name not in _IDLE | _FILTERS | _TIDYING]
    testing = [at for at in working if programs.runner(found[at].words)]
    testing = testing or [at for at in working if _TESTS.search(" ".join(found[at].program))] or working[-1:]
    if not testing or "$?" in line or any(step.name in ("if", "for", "while", "case") for step in found):
        return ""
    stops = stops_at_errors or re.search(r"\bset (?:-\w*e|-o errexit)", line)
    for at in range(testing[0] + 1, len(found)):
        step = found[at]
        if step.name == "false" or (step.name == "exit" and step.program[1:] != ["0"]):
            continue
        if step.joint == "||":
            handler = [step, *(later for later in found[at + 1 :] if later.joint in (";", "&&"))]
            hides = at not in testing and not any(
                re.match(r"false|exit [1-9]", " ".join(one.program)) for one in handler
            )
        elif step.joint == "|":
            hides = step.name in _FILTERS and "pipefail" not in line and not stops_at_errors
        else:
            hides = step.joint == "&" or (step.joint == ";" and not stops)
        if hides:
            return " ".join([step.joint, *step.words[:2]])
    return ""
