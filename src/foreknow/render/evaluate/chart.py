"""The trade-off between false alarms and catches, as SVG."""

from collections.abc import Mapping, Sequence
from html import escape

Point = tuple[float, float]  # warns, caught

_WIDTH, _HEIGHT, _LEFT, _TOP, _RIGHT, _BOTTOM = 640, 456, 62, 56, 24, 54
_COLOURS = ("#0b6bcb", "#c2410c", "#57606a", "#15803d")
_SVG_ATTRIBUTES = 'role="img" font-family="sans-serif" font-size="13"'
_SPAN = 0.8  # where both axes end


def trade_off(curves: Mapping[str, Sequence[Point]], defaults: Mapping[str, Point]) -> str:
    """One line for each curve, and a dot for each strategy's default setting."""
    parts = [f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="#fff"/>', *_axes()]
    for index, (name, colour) in enumerate(zip(defaults, _COLOURS, strict=False)):
        inside = [point for point in curves.get(name, ()) if max(point) <= _SPAN]
        line = " ".join("{:.1f},{:.1f}".format(*_to_pixels(point)) for point in inside)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2.5"/>')
        # The names stand above the plot, where no curve can run through them.
        left, top = _LEFT + index % 2 * (_WIDTH - _LEFT) // 2, 14 + index // 2 * 20
        dots = [(left + 5, top), *([_to_pixels(defaults[name])] if max(defaults[name]) <= _SPAN else [])]
        parts += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="5" fill="{colour}"/>' for x, y in dots]
        label = f"{escape(name)}: warns {defaults[name][0]:.0%}, catches {defaults[name][1]:.0%}"
        parts.append(f'<text x="{left + 16}" y="{top + 4}" fill="{colour}">{label}</text>')
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" {_SVG_ATTRIBUTES}>'
    return "\n".join(
        [head, "<title>Held-back files named, against complete commits warned about</title>", *parts, "</svg>", ""]
    )


def _to_pixels(point: Point) -> tuple[float, float]:
    """A point's position in the picture, in pixels."""
    across, up = _WIDTH - _LEFT - _RIGHT, _HEIGHT - _TOP - _BOTTOM
    return _LEFT + point[0] / _SPAN * across, _TOP + (1 - point[1] / _SPAN) * up


def _axes() -> list[str]:
    (left, bottom), (right, top) = _to_pixels((0, 0)), _to_pixels((_SPAN, _SPAN))
    parts = []
    for step in range(round(_SPAN * 10) + 1):
        x, y = _to_pixels((step / 10, step / 10))
        parts += [
            f'<path d="M{x:.1f} {top:.1f}V{bottom:.1f}M{left:.1f} {y:.1f}H{right:.1f}" stroke="#e5e7eb"/>',
            f'<text x="{x:.1f}" y="{bottom + 18:.1f}" text-anchor="middle">{step * 10}%</text>',
            f'<text x="{left - 6:.1f}" y="{y + 4:.1f}" text-anchor="end">{step * 10}%</text>',
        ]
    return [
        *parts,
        f'<text x="{(left + right) / 2}" y="{_HEIGHT - 12}" text-anchor="middle">Complete commits warned about</text>',
        f'<text transform="translate(16 {(top + bottom) / 2}) rotate(-90)" text-anchor="middle">'
        "Held-back files named</text>",
    ]
