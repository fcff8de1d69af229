"""Splits a shell line into steps, and checks whether its exit status still reflects the tests."""

import re
import shlex

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.verify.declared import programs

_IDLE = frozenset({"echo", "printf", "true", ":", "exit", "cd", "set", "sleep", "export", "pwd", "ls"})
_FILTERS = frozenset(
    {"tee", "cat", "tail", "head", "grep", "sed", "awk", "sort", "uniq", "cut", "tr", "wc", "less", "true", "echo"}
)
_TIDYING = frozenset({"rm", "kill", "cp", "mv", "cat", "touch", "rmdir"})
_WRAPPERS = frozenset({"npx", "bunx", "cross-env", "env", "exec", "c8", "nyc", "time"})
_TESTS = re.compile(r"test|jest|mocha|\b(?:ava|tap|tox|nox|rspec|phpunit|check)\b")
_OPERATORS = frozenset({"&&", "||", ";", "|", "&"})


class ShellStep(NamedTuple):
    """One simple command of a shell line."""

    operator: str  # the operator before it, such as `&&`; empty for the first
    words: list[str]

    @property
    def program(self) -> list[str]:
        """The words without variables and wrappers in front."""
        words = self.words
        while words and (re.match(r"\w+=|-|[({]$", words[0]) or words[0] in _WRAPPERS):
            words = words[1:]
        return words

    @property
    def name(self) -> str:
        return self.program[0].rpartition("/")[2] if self.program else ""


def steps(line: str) -> list[ShellStep]:
    """Returns the steps of a line. Empty if it cannot be parsed."""
    # The `&` of a redirection starts no background job.
    line = re.sub(r"\d?>&[\d-]|&(?=>)", " ", line.replace("\\\n", " "))
    lexer = shlex.shlex(re.sub(r"(?m)(?:^|\s)#[^'\"\n]*$", "", line).strip().replace("\n", " ; "), None, True, ";&|()")
    lexer.whitespace_split, lexer.commenters = True, ""
    parsed = [ShellStep("", [])]
    try:
        for word in lexer:
            if (bare := word.strip("()")) in _OPERATORS:
                parsed.append(ShellStep(bare, []))
            elif bare not in ("", "}"):
                parsed[-1].words.append(word)
    except ValueError:
        return []
    return [step for step in parsed if step.words or step.operator == "&"]


def runs_nothing(line: str) -> bool:
    """Whether a line has only commands such as `echo` and `cd`."""
    parsed = steps(line)
    return bool(parsed) and all(step.name in _IDLE for step in parsed)


def hides_failure(line: str, stops_at_errors: bool = False) -> str:
    """Returns the part of a line that lets it exit 0 after its tests fail, or an empty string."""
    parsed = steps(line)
    for step in parsed:
        if step.name in ("sh", "bash") and step.program[1:2] == ["-c"] and (inner := hides_failure(step.program[-1])):
            return inner
    working = [index for index, step in enumerate(parsed) if step.name and step.name not in _IDLE | _FILTERS | _TIDYING]
    testing = [index for index in working if programs.find_runner(parsed[index].words)]
    testing = testing or [index for index in working if _TESTS.search(" ".join(parsed[index].program))] or working[-1:]
    if not testing or "$?" in line or any(step.name in ("if", "for", "while", "case") for step in parsed):
        return ""
    stops = stops_at_errors or re.search(r"\bset (?:-\w*e|-o errexit)", line)
    for index in range(testing[0] + 1, len(parsed)):
        step = parsed[index]
        if step.name == "false" or (step.name == "exit" and step.program[1:] != ["0"]):
            continue
        if step.operator == "||":
            handler = [step, *(later for later in parsed[index + 1 :] if later.operator in (";", "&&"))]
            hides = index not in testing and not any(
                re.match(r"false|exit [1-9]", " ".join(later.program)) for later in handler
            )
        elif step.operator == "|":
            hides = step.name in _FILTERS and "pipefail" not in line and not stops_at_errors
        else:
            hides = step.operator == "&" or (step.operator == ";" and not stops)
        if hides:
            return " ".join([step.operator, *step.words[:2]])
    return ""
