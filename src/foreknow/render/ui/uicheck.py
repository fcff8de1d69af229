"""The reports of `forge uicheck contrast`, `fingerprint` and `design`."""

from collections.abc import Sequence
from typing import Any, TypeVar

from foreknow.domain.ui import colour, fingerprint
from foreknow.domain.ui.gate import DesignVerdict
from foreknow.domain.ui.records import COLOUR, FONT, RADIUS, SHADOW, SPACING, ParseProblem, UiCheck, Value, Violation
from foreknow.domain.ui.style_presets import PRESETS
from foreknow.render.shared.text import clipped, counted, degraded_json, degraded_lines
from foreknow.usecases.ui.contrast import Contrast
from foreknow.usecases.ui.design import DesignResult, FingerprintResult

Item = TypeVar("Item")

_LONGEST_TEXT = 400


def contrast_json(result: Contrast) -> dict[str, Any]:
    nearest = result.nearest
    return {
        "pass": result.passed,
        "ratio": colour.rounded_ratio(result.ratio),
        "level": result.level,
        "required": result.required,
        "foreground": result.foreground.hex_with_alpha,
        "background": result.background.hex_with_alpha,
        "nearest": nearest.hex if nearest else None,
        "nearestRatio": colour.rounded_ratio(colour.contrast_ratio(nearest, result.background)) if nearest else None,
        "nearestBackground": result.nearest_background.hex if result.nearest_background else None,
        "degraded": [],
    }


def contrast_text(result: Contrast) -> str:
    data = contrast_json(result)
    size = "large" if result.is_large else "normal"
    goal = "AAA" if result.required > colour.required_ratio(result.is_large) else "AA"
    verdict = f"passes {result.level}" if result.passed else f"fails {goal}"
    lines = [f"{data['foreground']} on {data['background']}: {data['ratio']:.2f}:1, {verdict} for {size} text"]
    if not result.passed:
        lines[0] += f", which needs {result.required:g}:1"
        advice = f"nearest that is enough: {data['nearest']} ({data['nearestRatio'] or 0:.2f}:1)"
        lines.append(advice if result.nearest else "no colour of text is enough on this background")
    if result.nearest_background:
        lines.append(f"or keep the text, on {result.nearest_background.hex}")
    if result.background.alpha < 1:
        lines.append("the background is translucent, and was laid on white")
    return "\n".join(lines)


def fingerprint_json(taken: FingerprintResult, limit: int) -> dict[str, Any]:
    values = taken.fingerprint.values
    base, share = fingerprint.spacing_scale(values[SPACING])

    def lengths(kind: str) -> list[float]:
        return sorted(
            int(value) if float(value).is_integer() else float(value)
            for value in first_items(list(values[kind]), limit)
        )

    return {
        "palette": first_items(list(values[COLOUR]), limit),
        "paletteSize": len(values[COLOUR]),
        "hueBuckets": fingerprint.hue_buckets(values[COLOUR]),
        "spacing": lengths(SPACING),
        "spacingLevels": len(values[SPACING]),
        "spacingBase": base,
        "spacingOnScale": round(share, 2),
        "fontFamilies": first_items(list(values[FONT]), limit),
        "radii": lengths(RADIUS),
        "radiusLevels": len(values[RADIUS]),
        "shadows": first_items(list(values[SHADOW]), limit and max(1, limit // 10)),
        "shadowLevels": len(values[SHADOW]),
        "fileCount": len(taken.fingerprint.sources),
        "minted": taken.minted or None,
        **_problems_json(taken.problems, limit),
        "degraded": degraded_json(taken.degraded),
    }


def fingerprint_text(taken: FingerprintResult, limit: int) -> str:
    values = taken.fingerprint.values
    base, share = fingerprint.spacing_scale(values[SPACING])

    def row(title: str, kind: str, most: int = limit, between: str = " ") -> str:
        shown: list[Value] = first_items(list(values[kind]), most)
        words = map(fingerprint.format_value, sorted(shown) if kind in (SPACING, RADIUS) else shown)
        more = f"{between}and {len(values[kind]) - len(shown)} more" if len(shown) < len(values[kind]) else ""
        return f"{title} ({len(values[kind])}): {between.join(map(clipped, words)) or 'none'}{more}"

    lines = [
        f"Fingerprint of {counted(len(taken.fingerprint.sources), 'file')}",
        row("palette", COLOUR),
        row("spacing", SPACING) + (f"; {share:.0%} on a {base}px scale" if base else ""),
        row("fonts", FONT, between=", "),
        row("radii", RADIUS),
        row("shadows", SHADOW, limit and max(1, limit // 4), "; "),
        *([f"Minted as {taken.minted}. Commit it."] if taken.minted else []),
        *([] if taken.problems else degraded_lines(taken.degraded)),
    ]
    return "\n".join(lines) if taken.fingerprint.sources else ""


def design_json(result: DesignResult, limit: int) -> dict[str, Any]:
    return {
        "pass": result.passed,
        **gate_json(result.verdict, result.has_fingerprint, result.taste),
        **findings_json(result.violations, result.verdict.checks, limit),
        "files": first_items(result.files, limit),
        "fileCount": len(result.files),
        **_problems_json(result.problems, limit),
        "degraded": degraded_json(result.degraded),
    }


def design_text(result: DesignResult, limit: int) -> str:
    if not result.files:
        return "" if result.problems else "No interface file has changed."
    state = "PASS" if result.passed else "FAIL" if result.violations else "INCOMPLETE"
    summary = f"{counted(len(result.violations), 'violation')} in {counted(len(result.files), 'file')}"
    lines = [*violation_lines(result.violations, limit), f"design: {state}, {summary}"]
    if not result.has_fingerprint:
        lines.append("There is no fingerprint to compare with: `forge uicheck fingerprint FILES --mint` saves one.")
    return "\n".join([*lines, *([] if result.problems else degraded_lines(result.degraded))])


def problems_text(problems: Sequence[ParseProblem], limit: int) -> str:
    return "\n".join(
        [*(clipped(str(problem), _LONGEST_TEXT) for problem in first_items(problems, limit)), *_more(problems, limit)]
    )


def gate_json(verdict: DesignVerdict, has_fingerprint: bool, taste: str) -> dict[str, Any]:
    return {
        "slop": verdict.slop,
        "conform": verdict.conform,
        "hasProjectFingerprint": has_fingerprint,
        "taste": taste,
        "tauSlop": PRESETS[taste].slop,
        "tauConform": PRESETS[taste].conform,
    }


def findings_json(violations: Sequence[Violation], checks: Sequence[UiCheck], limit: int) -> dict[str, Any]:
    return {
        "violations": [_violation_json(violation) for violation in _limited(violations, limit)],
        "violationCount": len(violations),
        "checks": [{"id": check.name, "pass": check.passed, "detail": check.detail} for check in checks],
    }


def violation_lines(violations: Sequence[Violation], limit: int) -> list[str]:
    def place(violation: Violation) -> str:
        return violation.place.selector or (f"{violation.path}:{violation.line}" if violation.line else violation.path)

    lines = [
        clipped(f"{place(violation)}: {violation.check}: {violation.detail}", _LONGEST_TEXT)
        for violation in _limited(violations, limit)
    ]
    return [*lines, *_more(violations, limit)]


def first_items(items: Sequence[Item], limit: int) -> list[Item]:
    """The first `limit` items, or all if it is 0."""
    return list(items[: limit or None])


def _limited(violations: Sequence[Violation], limit: int) -> list[Violation]:
    """At most `limit` violations, in order. The checks take turns, so that no kind of violation is hidden."""
    seen: dict[str, int] = {}
    turns = []
    for position, violation in enumerate(violations):
        seen[violation.check] = seen.get(violation.check, 0) + 1
        turns.append((seen[violation.check], position))
    return [violations[position] for position in sorted(position for _, position in first_items(sorted(turns), limit))]


def _more(items: Sequence[object], limit: int) -> list[str]:
    return [f"and {len(items) - limit} more (--limit 0 lists all)"] if 0 < limit < len(items) else []


def _violation_json(violation: Violation) -> dict[str, Any]:
    where = (
        {"selector": violation.place.selector}
        if violation.place.selector
        else {"file": violation.path, "line": violation.line}
    )
    extras = {"kind": violation.kind, "value": violation.value, "nearest": violation.nearest, "token": violation.token}
    shown = {key: text[:_LONGEST_TEXT] for key, text in extras.items() if text}
    return {"check": violation.check, **where, **shown, "detail": violation.detail[:_LONGEST_TEXT]}


def _problems_json(problems: Sequence[ParseProblem], limit: int) -> dict[str, Any]:
    listed = [
        {
            "file": problem.path,
            "line": problem.line or None,
            "column": problem.column or None,
            "detail": problem.detail[:_LONGEST_TEXT],
        }
        for problem in first_items(problems, limit)
    ]
    return {"problems": listed, **({"error": str(problems[0])[:_LONGEST_TEXT]} if problems else {})}
