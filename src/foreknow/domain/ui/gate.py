"""The design gate. Pure: values in, violations out."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from foreknow.domain.ui import colour, fingerprint, templates
from foreknow.domain.ui.fingerprint import Fingerprint, spelled
from foreknow.domain.ui.records import COLOUR, FONT, KINDS, RADIUS, SHADOW, SPACING, Check, Pair, Use, Value, Violation
from foreknow.domain.ui.style_presets import StylePreset

_AMONG = {COLOUR: "palette", SPACING: "spacing scale", FONT: "fonts", RADIUS: "radii", SHADOW: "shadows"}
_ANOTHER_COLOUR = 0.1  # in Oklab; beyond it one colour cannot stand in for another
_UTILITY = re.compile(r"-?(?:space-[xy]|gap-[xy]|[a-z]+)(?=-|$)")


class DesignVerdict(NamedTuple):
    violations: list[Violation]
    checks: list[Check]
    slop: float
    conform: float | None  # None without a fingerprint


def judge(
    uses: Sequence[Use],
    pairs: Iterable[Pair],
    own: Fingerprint | None,
    taste: StylePreset,
    is_excused: Callable[[Use], bool],
) -> DesignVerdict:
    """Only what is new counts: not a value of the fingerprint, nor one that `is_excused`."""
    fresh = [use for use in uses if not (own and (use.is_indirect or own.has(use)))]
    fresh = [use for use in fresh if not is_excused(use)]
    firsts: dict[str, dict[Value, Use]] = {kind: {} for kind in KINDS}
    for use in sorted(fresh, key=lambda use: use.is_indirect):
        firsts[use.kind].setdefault(use.value, use)
    new = " new" if own else ""
    found: list[tuple[str, str, list[Violation]]] = []
    if own:
        strays = [_stray(use, own) for use in fresh]
        found.append(("fingerprint", f"{len(strays)} off the project's fingerprint", strays))
    for name, kind, most in (
        ("colors", COLOUR, taste.colours),
        ("radii", RADIUS, taste.radii),
        ("shadows", SHADOW, taste.shadows),
    ):
        detail = f"{len(firsts[kind])}{new}, at most {most}"
        found.append((name, detail, list(_too_many(name, list(firsts[kind].values()), most, new))))
    if not own:
        found.append(("spacing", *_off_scale(firsts[SPACING], taste.on_scale)))
    weak = [pair for pair in pairs if not (own and fingerprint.pair_key(pair) in own.weak_pairs)]
    faint = list(dict.fromkeys(low_contrast(weak)))
    found.append(("contrast", f"{len(faint)} below WCAG AA", faint))
    slop, detail, generic = _generic(firsts, taste.slop)
    found.append(("generic", detail, generic))
    checks = [Check(name, not violations, detail) for name, detail, violations in found]
    conform = None
    if own:
        conform = round(sum(map(len, firsts.values())) / max(1, len({use[:2] for use in uses})), 2)
        detail = f"{conform} from the project's fingerprint, at most {taste.conform}"
        checks.append(Check("conform", conform <= taste.conform, detail))
    violations = dict.fromkeys(one for _, _, violations in found for one in violations)
    return DesignVerdict(sorted(violations, key=lambda one: one.place[:2]), checks, slop, conform)


def low_contrast(pairs: Iterable[Pair]) -> Iterator[Violation]:
    for pair in pairs:
        least = colour.required(pair.is_large)
        if (ratio := colour.ratio(pair.foreground, pair.background)) < least:
            better = colour.nearest_passing(pair.foreground, pair.background, least)
            both = f"{pair.foreground.spelled} on {pair.background.hex}"
            detail = f"{both}{pair.note} has contrast {colour.shown(ratio):.2f}, below {least:g}"
            nearest = better.hex if better else ""
            ground = colour.nearest_background(pair.foreground, pair.background, least)
            cure = f"{nearest} is enough" + (f", or {ground.hex} as the background" if ground else "")
            yield Violation("contrast", pair.place, f"{detail}; {cure}", COLOUR, both, nearest)


def _stray(use: Use, own: Fingerprint) -> Violation:
    detail = f"{_both(use)} is not in the project's {_AMONG[use.kind]}"
    options = [(spelled(value), _token(use, own.values[use.kind][value])) for value in own.nearest(use)]
    if not options:
        return Violation("fingerprint", use.place, detail, use.kind, use.written)
    detail += "; nearest is " + ", or ".join(f"{token} ({value})" if token else value for value, token in options)
    return Violation("fingerprint", use.place, detail, use.kind, use.written, options[0][0], options[-1][1])


def _token(use: Use, names: Sequence[str]) -> str:
    """A class for a class, with the same utility, and a variable for anything else."""
    variables = [name for name in names if fingerprint.is_variable(name)]
    classes = [name for name in names if not fingerprint.is_variable(name)]
    mine = _UTILITY.match(use.written.rpartition(":")[2]) if use.is_class else None
    if mine and classes and (theirs := _UTILITY.match(classes[0])):
        step = re.sub(r"^-[xytrblse]{1,2}(?=-|$)(?<!-sm)", "", classes[0][theirs.end() :]).partition("/")[0]
        return mine[0] + step
    if mine and (theme := re.fullmatch(rf"(?:var\(--{use.kind}-|theme\(\w+\.)(.+)\)", next(iter(variables), ""))):
        return f"{mine[0]}-{theme[1].replace('.', '-')}".removesuffix("-DEFAULT")
    return next(iter(variables), "")


def _both(use: Use) -> str:
    """As it was written, and as it is compared where that reads differently."""
    value = spelled(use.value)
    is_plain = use.written.lower().strip("'\"") == value or (use.kind in (SHADOW, FONT) and not use.is_class)
    return use.written if is_plain or value in use.written.lower() else f"{use.written} ({value})"


def _too_many(name: str, uses: Sequence[Use], most: int, new: str) -> Iterator[Violation]:
    """Points at the first value over the limit, and at the one among the others that could replace it."""
    if len(uses) > most:
        extra = uses[most]
        kept = (use.value for use in uses[:most])
        near = spelled(min(kept, key=lambda value: fingerprint.distance(extra.kind, extra.value, value), default=""))
        if near and extra.kind == COLOUR and colour.distance(str(extra.value), near) > _ANOTHER_COLOUR:
            near = ""
        noun = "colours" if name == "colors" else name
        detail = f"too many{new} {noun}: {len(uses)}, at most {most}; {_both(extra)} is the first over the limit"
        yield Violation(
            name, extra.place, detail + (f", and nearest is {near}" if near else ""), extra.kind, extra.written, near
        )


def _off_scale(spacing: dict[Value, Use], least: float) -> tuple[str, list[Violation]]:
    # An em is on the scale if it would be at the usual size of text.
    plain = {
        value: next((size for factor in use.scales if (size := round(float(value) * factor, 1)) % 4 == 0), value)
        for value, use in spacing.items()
    }
    base, share = fingerprint.scale(plain.values())
    if base is None:
        return "no spacing", []
    violations = []
    for value, use in spacing.items() if share < least else ():
        if not fingerprint.is_on_scale(float(plain[value]), base):
            near = spelled(float(max(1, round(float(value) / base)) * base))
            detail = f"{_both(use)} is off the {base}px spacing scale; nearest is {near}"
            violations.append(Violation("spacing", use.place, detail, SPACING, use.written, near))
    return f"{share:.0%} on a {base}px scale, at least {least:.0%}", violations


def _generic(firsts: dict[str, dict[Value, Use]], least: float) -> tuple[float, str, list[Violation]]:
    template, far = templates.closest(firsts)
    detail = f"{far} from {template.name if far < 1 else 'any template'}, at least {least}"
    if far >= least:
        return far, detail, []
    shared = [
        next((use for use in uses.values() if templates.is_like(kind, use.value, template) and _is_telling(use)), None)
        for kind, uses in firsts.items()
    ]
    signs = [use for use in shared if use]
    listed = ", ".join(use.written if use.is_class or use.kind != SHADOW else "a soft shadow" for use in signs)
    return far, detail, [Violation("generic", signs[0].place, f"too close to a generic template: {detail} ({listed})")]


def _is_telling(use: Use) -> bool:
    return use.kind != COLOUR or colour.hue(str(use.value)) is not None
