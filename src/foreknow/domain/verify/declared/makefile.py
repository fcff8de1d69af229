"""Reads a Makefile for what a target runs. make is never asked, since even `make -n` runs commands."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence

from foreknow.base import paths
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.verify.recipe import UNKNOWN, Recipe, RecipeLine, TaskId
from foreknow.domain.verify.tree import Tree

TOOLS = ("make", "gmake")
FILES = ("GNUmakefile", "makefile", "Makefile")

_BUILT_IN = {"CC": "cc", "CXX": "g++", "AR": "ar", "RM": "rm -f", "MAKE": "make"}
_ASSIGNMENT = re.compile(r"((?:(?:export|override|private)\s+)*)([^\s:=?+!]+)\s*(:{1,3}=|[?+!]?=)\s*(.*)", re.DOTALL)
_RULE = re.compile(r"((?:\$[({][^)}]*[)}]|[^:=])+?)\s*&?::?(?!=)(.*)")
_REFERENCE = re.compile(r"\$(?:\(([^()$]*)\)|\{([^{}$]*)\}|([^({]))")
# While a text is expanded, these stand for what must not be expanded again.
_DOLLAR, _UNKNOWN, _OPEN, _CLOSE = "\ue000\ue001\ue002\ue003"
_FINISHED = str.maketrans({_DOLLAR: "$", _UNKNOWN: UNKNOWN, _OPEN: "(", _CLOSE: ")"})
_MAX_DEPTH = 12
_MAX_LENGTH = 100_000


class _Rule(NamedTuple):
    needs: list[str]
    lines: list[str]
    assignments: list[re.Match[str]]  # for this target and its prerequisites


class _Variables:
    """make's variables, with enough of its expansion rules to read a test recipe."""

    def __init__(self, values: Mapping[str, str], exported: Sequence[str] = ()) -> None:
        self.values = dict(values)
        self.exported = list(exported)  # "*" for all
        self._expanded: dict[str, str] = {}

    def assign(self, assignment: re.Match[str], is_conditional: bool = False) -> None:
        prefix, name, operator, value = assignment.groups()
        if operator == "?=":
            value = self.values.get(name, os.environ.get(name, value))
        elif operator == "+=":
            value = f"{self.values.get(name, '')} {value}".strip()
        elif operator != "=":
            value = _UNKNOWN if operator == "!=" else self.expand(value)
        self.values[name] = value.strip() + f" {_UNKNOWN}" * is_conditional
        self.exported += [name] * ("export" in prefix)
        self._expanded.clear()

    def expand(self, text: str, depth: int = 0) -> str:
        text = text.replace("$$", _DOLLAR)
        for _ in range(_MAX_DEPTH):
            text, count = _REFERENCE.subn(lambda match: self._value("".join(match.groups("")), depth), text)
            if not count or len(text) > _MAX_LENGTH:
                break
        return text if len(text) <= _MAX_LENGTH else _UNKNOWN

    def environment(self) -> dict[str, str]:
        """Returns the variables that make passes to a recipe's shell."""
        names = [name for name in self.values if name.isidentifier() and name not in (*_BUILT_IN, "CURDIR", "PWD")]
        passed = (name for name in names if name in os.environ or {name, "*"}.intersection(self.exported))
        return {name: self.expand(self.values[name]).translate(_FINISHED) for name in passed if name != "SHELL"}

    def _value(self, name: str, depth: int) -> str:
        function, _, arguments = name.partition(" ")
        if name == "shell pwd":
            return self.values["CURDIR"]
        if function == "call":
            return f"{self._value(arguments.partition(',')[0].strip(), depth)} {_UNKNOWN}"
        if arguments or ":" in name or _UNKNOWN in name or depth > _MAX_DEPTH:
            return _UNKNOWN
        if name not in self._expanded:
            self._expanded[name] = _UNKNOWN  # for a variable that refers to itself
            inherited = os.environ.get(name, "").replace("$", _DOLLAR)
            value = self.expand(self.values[name], depth + 1) if name in self.values else inherited
            self._expanded[name] = value.replace("(", _OPEN).replace(")", _CLOSE)
        return self._expanded[name]


class _Makefile:
    def __init__(self, tree: Tree, folder: str, path: str) -> None:
        self._tree, self._folder = tree, folder
        place = os.path.normpath(os.path.join(tree.root, folder))
        built_in = {name: os.environ.get(name, value) for name, value in _BUILT_IN.items()}
        self.variables = _Variables({**built_in, "CURDIR": place, "PWD": place})
        self.rules: dict[str, _Rule] = {}
        self._included: set[str] = set()
        self._read(path)

    def lines(self, target: str, inherited: _Variables, seen: set[str]) -> Iterator[RecipeLine]:
        """Yields the shell lines of a target, those of its prerequisites first."""
        if target in seen or len(seen) > 500:
            return
        seen.add(target)
        rule = self.rules.get(target, _Rule([], [], []))
        variables = _Variables(inherited.values | {"@": target, "^": " ".join(rule.needs)}, inherited.exported)
        variables.values["<"] = "".join(rule.needs[:1])
        for assignment in rule.assignments:
            variables.assign(assignment)
        # A file with no recipe of its own may be made by a pattern rule.
        patterns = [name for name in self.rules if "%" in name and not rule.lines and _may_match(target, name)]
        for need in (*rule.needs, *patterns):
            yield from self.lines(need, variables, seen)
        ignored = self.rules.get(".IGNORE")
        by_rule = "`.IGNORE`" if ignored and target in (ignored.needs or [target]) else ""
        stops = re.search(r"-\w*[eo]", " ".join(variables.values.get(name, "") for name in (".SHELLFLAGS", "SHELL")))
        parts = [re.split(r"^([@+\s-]*)", variables.expand(line), maxsplit=1)[1:] for line in rule.lines]
        if ".ONESHELL" in self.rules and parts:
            parts = [[parts[0][0], "\n".join(text for _, text in parts)]]
        for marks, text in parts:
            why = "a leading `-`" if "-" in marks else by_rule
            env, owner = variables.environment(), f"the {target.translate(_FINISHED)} target"
            yield RecipeLine(text.translate(_FINISHED), self._folder, env, owner, why, bool(stops))

    def _read(self, path: str) -> None:
        self._included.add(path)
        text = re.sub(r"[ \t]*\\\n\s*", " ", self._tree.text(path))
        current: list[_Rule] = []
        conditions = 0
        for body, line in re.findall(r"(?ms)^(?:((?:export )?define .*?)\nendef|([^\n]*))$", text):
            if line.startswith("\t") and current:
                for rule in current:
                    rule.lines.append(line.strip() + f" {_UNKNOWN}" * bool(conditions))
                continue
            if body:
                line = re.sub(r"define\s+([^\s:=]+).*\n?", r"\1 = ", body, count=1)
            else:
                line = re.sub(r"(?<!\\)#.*", "", line).strip()
            word, _, rest = line.replace("(", " (", 1).partition(" ")
            if word in ("ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"):
                conditions = max(0, conditions + word.startswith("if") - (word == "endif"))
            elif assignment := _ASSIGNMENT.fullmatch(line):
                self.variables.assign(assignment, bool(conditions))
                current = []
            elif word in ("include", "-include", "sinclude"):
                for name in self.variables.expand(line.partition(" ")[2]).split():
                    if (other := self._tree.resolve(self._folder, name)) and other not in self._included:
                        self._read(other)
            elif word == "export" or line.startswith(".EXPORT_ALL_VARIABLES"):
                self.variables.exported += rest.split() or ["*"]
            elif rule_line := _RULE.fullmatch(line):
                current = self._add_rule(*rule_line.groups())

    def _add_rule(self, targets: str, rest: str) -> list[_Rule]:
        rules = [self.rules.setdefault(name, _Rule([], [], [])) for name in self.variables.expand(targets).split()]
        assignment = _ASSIGNMENT.fullmatch(rest.strip())
        needs, _, inline = rest.partition(";")
        for rule in rules:
            if assignment and ";" not in assignment[2]:
                rule.assignments.append(assignment)
            else:
                rule.needs.extend(name for name in self.variables.expand(needs).split() if name != "|")
                rule.lines.extend(filter(None, [inline.strip()]))
        return rules


def recipe(tree: Tree, folder: str, name: str) -> Recipe | None:
    """Returns a target's recipe, or None if there is no such target. An empty name means the default target."""
    if not (path := tree.first_file(folder, FILES)):
        return None
    makefile = _Makefile(tree, folder, path)
    first = next((target for target in makefile.rules if not target.startswith(".") and "%" not in target), "")
    name = name or makefile.variables.values.get(".DEFAULT_GOAL", first)
    if name not in makefile.rules:
        return None
    lines = list(makefile.lines(name, makefile.variables, set()))
    return Recipe(TaskId("make", folder, name), ["make", name], f"the `{name}` target of {path}", lines)


def tasks_called(tree: Tree, folder: str, words: Sequence[str]) -> list[TaskId]:
    """Returns the targets that a `make` command line builds. Empty if they cannot be determined."""
    names = []
    rest = iter(words[1:])
    for word in rest:
        if word.startswith(("-C", "--directory")):
            given = word.removeprefix("-C").removeprefix("--directory").removeprefix("=") or next(rest, "")
            if (inner := tree.resolve(folder, given)) is None:
                return []
            folder = inner
        elif word.startswith(("-f", "--file", "--makefile")):
            return []
        elif not word.startswith("-") and "=" not in word and not word.isdigit():
            names.append(word)
    return [TaskId("make", folder, name) for name in names or [""]]


def _may_match(target: str, pattern: str) -> bool:
    start, _, end = pattern.partition("%")
    is_open = _UNKNOWN in target or ("%" in target and target != pattern)
    return is_open or (target.startswith(start) and target.endswith(end) and bool(end or paths.folder(start)))
