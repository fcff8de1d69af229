"""Resolves CSS custom properties, and works out which kind of design value each holds."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from foreknow.domain.ui import css
from foreknow.domain.ui.records import Declaration, StyleRule
from foreknow.domain.ui.tokens import Token, inside, is_call, serialize, significant, tokens, walk

_ROOT = re.compile(r"(?::where\()?(?::root|:host|html|body|\*)?\)?(?::not\(.*\))?")
_MOST_SUBSTITUTIONS = 200  # in one value, since variables that double each other grow exponentially
_DEEPEST = 24


class Variables:
    """The custom properties that a set of rules defines."""

    def __init__(self, rules: Iterable[StyleRule], inherited: Mapping[str, str]) -> None:
        """`inherited` are the project's variables, which these rules may override."""
        self.shared = dict(inherited)  # as the default theme sets them for the whole page
        self.scoped: dict[str, set[str]] = defaultdict(set)  # as other themes and components do
        for rule in rules:
            if definitions := defined_variables(rule):
                if not rule.condition and any(_ROOT.fullmatch(selector) for selector in css.selectors(rule.selector)):
                    self.shared |= definitions
                else:
                    for name, value in definitions.items():
                        self.scoped[name].add(value)

    def resolve(self, value: list[Token], local: Mapping[str, str] | None = None, sure: bool = False) -> str | None:
        """The value with each `var()` filled in, or None if one is unknown.

        With `sure`, a variable that only other rules set is unknown, since they may not apply.
        """

        def look_up(name: str) -> str | None:
            if local and name in local:
                return local[name]
            if name in self.shared:
                return self.shared[name]
            if name not in self.scoped:
                return None
            return min(self.scoped[name]) if not sure and len(self.scoped[name]) == 1 else f"var({name})"

        try:
            return _substitute(value, look_up, (), [_MOST_SUBSTITUTIONS])
        except LookupError:
            return None


def defined_variables(rule: StyleRule) -> dict[str, str]:
    return {
        declaration.name: serialize(declaration.value)
        for declaration in rule.declarations
        if declaration.name.startswith("--")
    }


def variables_used(value: Iterable[Token]) -> list[str]:
    """The variables that a value reads."""
    firsts = (significant(part.arguments)[:1] for part in walk(value) if is_call(part, "var"))
    return [first[0].value for first in firsts if first and first[0].type == "ident"]


def variable_kinds(declarations: Iterable[Declaration], kind_of: Callable[[str], str]) -> dict[str, str]:
    """The kind of each variable, from a CSS property that uses it, directly or through other variables."""
    kinds: dict[str, str] = {}
    feeds: dict[str, list[str]] = defaultdict(list)
    for declaration in declarations:
        if declaration.name.startswith("--"):
            feeds[declaration.name] += variables_used(declaration.value)
        elif kind := kind_of(declaration.name):
            for name in variables_used(declaration.value):
                kinds.setdefault(name, kind)
    waiting = list(kinds)
    for name in waiting:  # the list grows as the loop runs
        for source in feeds.get(name, ()):
            if source not in kinds:
                kinds[source] = kinds[name]
                waiting.append(source)
    return kinds


def _substitute(
    value: list[Token], look_up: Callable[[str], str | None], ancestors: tuple[str, ...], budget: list[int]
) -> str:
    pieces = []
    for part in value:
        if is_call(part, "var"):
            name = next(iter(variables_used([part])), "")
            budget[0] -= 1
            if name in ancestors or len(ancestors) > _DEEPEST or budget[0] < 0:
                raise LookupError(name)
            definition = look_up(name)
            if definition is None or definition.lower() == "initial":
                if "," not in part.arguments:
                    raise LookupError(name)
                inner = part.arguments[part.arguments.index(",") + 1 :]
            else:
                inner = tokens(definition)
            pieces.append(_substitute(inner, look_up, (*ancestors, name), budget).strip())
        elif part.type in ("function", "() block"):
            pieces.append(f"{getattr(part, 'name', '')}({_substitute(inside(part), look_up, ancestors, budget)})")
        else:
            pieces.append(" " if part.type in ("comment", "whitespace") else part.serialize())
    return "".join(pieces).strip()
