"""Custom properties: what they hold, and what they are for."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from foreknow.domain.ui import css
from foreknow.domain.ui.records import Declaration, Rule
from foreknow.domain.ui.tokens import Token, inside, is_call, significant, spelled, tokens, walk

_ROOT = re.compile(r"(?::where\()?(?::root|:host|html|body|\*)?\)?(?::not\(.*\))?")
_MOST = 200  # substitutions in one value; variables that double each other grow without bound
_DEEPEST = 24


class Variables:
    def __init__(self, rules: Iterable[Rule], inherited: Mapping[str, str]) -> None:
        """`inherited` are the project's, for names that these rules do not set."""
        self.shared = dict(inherited)  # as the default theme sets them for the whole page
        self.scoped: dict[str, set[str]] = defaultdict(set)  # as other themes and components do
        for rule in rules:
            if own := defined(rule):
                if not rule.condition and any(_ROOT.fullmatch(one) for one in css.selectors(rule.selector)):
                    self.shared |= own
                else:
                    for name, value in own.items():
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
            return _filled(value, look_up, (), [_MOST])
        except LookupError:
            return None


def defined(rule: Rule) -> dict[str, str]:
    return {one.name: spelled(one.value) for one in rule.declarations if one.name.startswith("--")}


def named(value: Iterable[Token]) -> list[str]:
    """The variables that a value reads."""
    firsts = (significant(part.arguments)[:1] for part in walk(value) if is_call(part, "var"))
    return [first[0].value for first in firsts if first and first[0].type == "ident"]


def purposes(declarations: Iterable[Declaration], kind_of: Callable[[str], str]) -> dict[str, str]:
    """The kind of each variable, by a property that it ends up in."""
    found: dict[str, str] = {}
    feeds: dict[str, list[str]] = defaultdict(list)
    for one in declarations:
        if one.name.startswith("--"):
            feeds[one.name] += named(one.value)
        elif kind := kind_of(one.name):
            for name in named(one.value):
                found.setdefault(name, kind)
    waiting = list(found)
    for name in waiting:  # grows
        for source in feeds.get(name, ()):
            if source not in found:
                found[source] = found[name]
                waiting.append(source)
    return found


def _filled(
    value: list[Token], look_up: Callable[[str], str | None], opened: tuple[str, ...], budget: list[int]
) -> str:
    pieces = []
    for part in value:
        if is_call(part, "var"):
            name = next(iter(named([part])), "")
            budget[0] -= 1
            if name in opened or len(opened) > _DEEPEST or budget[0] < 0:
                raise LookupError(name)
            held = look_up(name)
            if held is None or held.lower() == "initial":
                if "," not in part.arguments:
                    raise LookupError(name)
                inner = part.arguments[part.arguments.index(",") + 1 :]
            else:
                inner = tokens(held)
            pieces.append(_filled(inner, look_up, (*opened, name), budget).strip())
        elif part.type in ("function", "() block"):
            pieces.append(f"{getattr(part, 'name', '')}({_filled(inside(part), look_up, opened, budget)})")
        else:
            pieces.append(" " if part.type in ("comment", "whitespace") else part.serialize())
    return "".join(pieces).strip()
