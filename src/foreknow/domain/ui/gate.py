"""The design gate: checks design values against the fingerprint, a style preset and WCAG contrast."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.ui import colour, fingerprint, templates
from foreknow.domain.ui.fingerprint import Fingerprint, format_value
from foreknow.domain.ui.records import (
    COLOUR,
    FONT,
    KINDS,
    RADIUS,
    SHADOW,
    SPACING,
    ColourPair,
    UiCheck,
    Value,
    ValueUse,
    Violation,
)
from foreknow.domain.ui.style_presets import StylePreset

_KIND_NAMES = {COLOUR: "palette", SPACING: "spacing scale", FONT: "fonts", RADIUS: "radii", SHADOW: "shadows"}
_ANOTHER_COLOUR = 0.1  # in Oklab; a colour further away is not suggested as a replacement
_UTILITY = re.compile(r"-?(?:space-[xy]|gap-[xy]|[a-z]+)(?=-|$)")


class DesignVerdict(NamedTuple):
    violations: list[Violation]
    checks: list[UiCheck]
    slop: float  # the distance from the nearest generic template
    conform: float | None  # the share of values that are off the fingerprint; None without one


def check_design(
    uses: Sequence[ValueUse],
    pairs: Iterable[ColourPair],
    minted: Fingerprint | None,
    preset: StylePreset,
    is_excused: Callable[[ValueUse], bool],
) -> DesignVerdict:
    """Runs every check. Values that are in the `minted` fingerprint, or that `is_excused`, do not count."""
    new_uses = [use for use in uses if not (minted and (use.is_indirect or minted.has(use)))]
    new_uses = [use for use in new_uses if not is_excused(use)]
    first_uses: dict[str, dict[Value, ValueUse]] = {kind: {} for kind in KINDS}
    for use in sorted(new_uses, key=lambda use: use.is_indirect):
        first_uses[use.kind].setdefault(use.value, use)
    new = " new" if minted else ""
    results: list[tuple[str, str, list[Violation]]] = []
    if minted:
        strays = [_off_fingerprint(use, minted) for use in new_uses]
        results.append(("fingerprint", f"{len(strays)} off the project's fingerprint", strays))
    for name, kind, most in (
        ("colors", COLOUR, preset.colours),
        ("radii", RADIUS, preset.radii),
        ("shadows", SHADOW, preset.shadows),
    ):
        detail = f"{len(first_uses[kind])}{new}, at most {most}"
        results.append((name, detail, list(_too_many(name, list(first_uses[kind].values()), most, new))))
    if not minted:
        results.append(("spacing", *_off_scale(first_uses[SPACING], preset.on_scale)))
    unaccepted = [pair for pair in pairs if not (minted and fingerprint.pair_key(pair) in minted.weak_pairs)]
    faint = list(dict.fromkeys(low_contrast(unaccepted)))
    results.append(("contrast", f"{len(faint)} below WCAG AA", faint))
    slop, detail, generic = _check_generic(first_uses, preset.slop)
    results.append(("generic", detail, generic))
    checks = [UiCheck(name, not violations, detail) for name, detail, violations in results]
    conform = None
    if minted:
        conform = round(sum(map(len, first_uses.values())) / max(1, len({use[:2] for use in uses})), 2)
        detail = f"{conform} from the project's fingerprint, at most {preset.conform}"
        checks.append(UiCheck("conform", conform <= preset.conform, detail))
    violations = dict.fromkeys(violation for _, _, violations in results for violation in violations)
    return DesignVerdict(sorted(violations, key=lambda violation: violation.place[:2]), checks, slop, conform)


def low_contrast(pairs: Iterable[ColourPair]) -> Iterator[Violation]:
    """Yields a violation for each pair below WCAG AA, with the nearest colour that passes."""
    for pair in pairs:
        least = colour.required_ratio(pair.is_large)
        if (ratio := colour.contrast_ratio(pair.foreground, pair.background)) < least:
            better = colour.nearest_passing(pair.foreground, pair.background, least)
            colours = f"{pair.foreground.hex_with_alpha} on {pair.background.hex}"
            detail = f"{colours}{pair.note} has contrast {colour.rounded_ratio(ratio):.2f}, below {least:g}"
            nearest = better.hex if better else ""
            ground = colour.nearest_background(pair.foreground, pair.background, least)
            advice = f"{nearest} is enough" + (f", or {ground.hex} as the background" if ground else "")
            yield Violation("contrast", pair.place, f"{detail}; {advice}", COLOUR, colours, nearest)


def _off_fingerprint(use: ValueUse, minted: Fingerprint) -> Violation:
    detail = f"{_describe(use)} is not in the project's {_KIND_NAMES[use.kind]}"
    options = [
        (format_value(value), _suggested_token(use, minted.values[use.kind][value])) for value in minted.nearest(use)
    ]
    if not options:
        return Violation("fingerprint", use.place, detail, use.kind, use.written)
    detail += "; nearest is " + ", or ".join(f"{token} ({value})" if token else value for value, token in options)
    return Violation("fingerprint", use.place, detail, use.kind, use.written, options[0][0], options[-1][1])


def _suggested_token(use: ValueUse, names: Sequence[str]) -> str:
    """The token to suggest: for a Tailwind class, a class of the same utility, and otherwise a variable."""
    variables = [name for name in names if fingerprint.is_variable(name)]
    classes = [name for name in names if not fingerprint.is_variable(name)]
    utility = _UTILITY.match(use.written.rpartition(":")[2]) if use.is_class else None
    if utility and classes and (known_utility := _UTILITY.match(classes[0])):
        step = re.sub(r"^-[xytrblse]{1,2}(?=-|$)(?<!-sm)", "", classes[0][known_utility.end() :]).partition("/")[0]
        return utility[0] + step
    if utility and (theme := re.fullmatch(rf"(?:var\(--{use.kind}-|theme\(\w+\.)(.+)\)", next(iter(variables), ""))):
        return f"{utility[0]}-{theme[1].replace('.', '-')}".removesuffix("-DEFAULT")
    return next(iter(variables), "")


def _describe(use: ValueUse) -> str:
    """A value as it was written, followed by its normalized form if that looks different."""
    value = format_value(use.value)
    is_plain = use.written.lower().strip("'\"") == value or (use.kind in (SHADOW, FONT) and not use.is_class)
    return use.written if is_plain or value in use.written.lower() else f"{use.written} ({value})"


def _too_many(name: str, uses: Sequence[ValueUse], most: int, new: str) -> Iterator[Violation]:
    """Reports the first value over the limit, with the nearest earlier value as its replacement."""
    if len(uses) > most:
        extra = uses[most]
        kept = (use.value for use in uses[:most])
        near = format_value(
            min(kept, key=lambda value: fingerprint.distance(extra.kind, extra.value, value), default="")
        )
        if near and extra.kind == COLOUR and colour.distance(str(extra.value), near) > _ANOTHER_COLOUR:
            near = ""
        noun = "colours" if name == "colors" else name
        detail = f"too many{new} {noun}: {len(uses)}, at most {most}; {_describe(extra)} is the first over the limit"
        yield Violation(
            name, extra.place, detail + (f", and nearest is {near}" if near else ""), extra.kind, extra.written, near
        )


def _off_scale(spacing: dict[Value, ValueUse], least: float) -> tuple[str, list[Violation]]:
    """A summary, and the lengths that are off the spacing scale if less than the `least` share is on it."""
    # An em is on the scale if it would be at the usual size of text.
    unscaled = {
        value: next((size for factor in use.scales if (size := round(float(value) * factor, 1)) % 4 == 0), value)
        for value, use in spacing.items()
    }
    base, share = fingerprint.spacing_scale(unscaled.values())
    if base is None:
        return "no spacing", []
    violations = []
    for value, use in spacing.items() if share < least else ():
        if not fingerprint.is_on_scale(float(unscaled[value]), base):
            near = format_value(float(max(1, round(float(value) / base)) * base))
            detail = f"{_describe(use)} is off the {base}px spacing scale; nearest is {near}"
            violations.append(Violation("spacing", use.place, detail, SPACING, use.written, near))
    return f"{share:.0%} on a {base}px scale, at least {least:.0%}", violations


def _check_generic(first_uses: dict[str, dict[Value, ValueUse]], least: float) -> tuple[float, str, list[Violation]]:
    """The distance from the nearest generic template, a summary, and a violation if it is under `least`."""
    template, distance = templates.closest(first_uses)
    detail = f"{distance} from {template.name if distance < 1 else 'any template'}, at least {least}"
    if distance >= least:
        return distance, detail, []
    shared = [
        next(
            (use for use in uses.values() if templates.is_like(kind, use.value, template) and _is_distinctive(use)),
            None,
        )
        for kind, uses in first_uses.items()
    ]
    examples = [use for use in shared if use]
    listed = ", ".join(use.written if use.is_class or use.kind != SHADOW else "a soft shadow" for use in examples)
    return (
        distance,
        detail,
        [Violation("generic", examples[0].place, f"too close to a generic template: {detail} ({listed})")],
    )


def _is_distinctive(use: ValueUse) -> bool:
    return use.kind != COLOUR or colour.hue(str(use.value)) is not None
