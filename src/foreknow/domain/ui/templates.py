"""Generic looks, such as stock Bootstrap, and the distance of a set of design values from them."""

from collections.abc import Callable, Collection, Mapping
from functools import cache

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.ui import colour, fingerprint, tailwind
from foreknow.domain.ui.records import COLOUR, FONT, PILL, RADIUS, SHADOW, Value

# Chosen, not measured. A missing kind counts as different, so a few lines never match a template.
_WEIGHTS = {COLOUR: 0.4, FONT: 0.2, RADIUS: 0.2, SHADOW: 0.2}
_SAME_COLOUR = 0.025
_SAME_SHADOW = 4  # pixels, over its four lengths
_PLATFORM = ("system-ui", "-apple-system", "ui-sans-serif")


class Template(NamedTuple):
    name: str
    values: Mapping[str, Collection[Value]]


def closest(values: Mapping[str, Collection[Value]]) -> tuple[Template, float]:
    """The nearest template and the distance to it, from 0 to 1."""
    distances = [(template, _distance(values, template)) for template in _templates()]
    return min(distances, key=lambda entry: entry[1])


def is_like(kind: str, value: Value, template: Template) -> bool:
    """Whether the template has this value, or one very close to it."""
    if kind == FONT:
        return value in template.values[FONT]
    most = {COLOUR: _SAME_COLOUR, SHADOW: _SAME_SHADOW}.get(kind, 0)
    return any(fingerprint.distance(kind, value, other) <= most for other in template.values.get(kind, ()))


def _distance(values: Mapping[str, Collection[Value]], template: Template) -> float:
    is_distinctive: dict[str, Callable[[Value], bool]] = {
        COLOUR: lambda value: colour.hue(str(value)) is not None,  # every look has greys
        RADIUS: lambda value: value != PILL,
    }
    likeness = 0.0
    for kind, weight in _WEIGHTS.items():
        if distinctive := list(filter(is_distinctive.get(kind), values[kind])):
            likeness += weight * sum(is_like(kind, value, template) for value in distinctive) / len(distinctive)
    return round(1 - likeness, 2)


@cache
def _templates() -> list[Template]:
    def tailwind_values(*starts: str) -> list[Value]:
        return [
            value for version in (3, 4) for name, value in tailwind.defaults(version).items() if name.startswith(starts)
        ]

    soft: dict[str, Collection[Value]] = {
        FONT: ("inter", "poppins", "geist", *_PLATFORM),
        RADIUS: (6.0, 8.0, 12.0, 16.0, 20.0, 24.0),
        SHADOW: [*tailwind_values("shadow-sm", "shadow-md", "shadow-lg", "shadow-xl", "shadow-2xl"), "0 10px 30px 0"],
    }
    violets = tailwind_values("color-indigo", "color-violet", "color-purple", "color-pink")
    bootstrap: dict[str, Collection[Value]] = {
        COLOUR: ("#0d6efd", "#007bff", "#0b5ed7", "#0056b3", "#198754", "#28a745", "#dc3545", "#ffc107", "#0dcaf0"),
        FONT: _PLATFORM,
        RADIUS: (4.0, 6.0, 8.0),
        SHADOW: ("0 2px 4px 0", "0 8px 16px 0", "0 16px 48px 0"),
    }
    return [
        Template("the violet landing page", {**soft, COLOUR: [*violets, "#667eea", "#764ba2"]}),
        Template("Tailwind's blue starter", {**soft, COLOUR: tailwind_values("color-blue")}),
        Template("stock Bootstrap", bootstrap),
    ]
