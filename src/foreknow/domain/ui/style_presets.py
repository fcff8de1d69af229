"""The presets that `--taste` selects: limits for the design gate."""

from foreknow.base.named_tuple import NamedTuple


class StylePreset(NamedTuple):
    colours: int = 8
    radii: int = 3
    shadows: int = 3
    on_scale: float = 0.9  # the least share of spacing on one scale
    slop: float = 0.25  # the least distance from a generic template
    conform: float = 0.5  # the greatest distance from the project's fingerprint


DEFAULT = "default"
PRESETS = {
    DEFAULT: StylePreset(),
    "minimalist": StylePreset(colours=5, radii=2, shadows=1, on_scale=1.0, conform=0.3),
    "brutalist": StylePreset(colours=5, radii=0, shadows=1, on_scale=0.75, slop=0.4),
    "editorial": StylePreset(colours=6, radii=1, shadows=1, slop=0.35),
    "corporate": StylePreset(radii=2, shadows=2, on_scale=1.0, slop=0.15, conform=0.3),
    "playful": StylePreset(colours=12, radii=5, shadows=4, on_scale=0.75, conform=0.6),
}
