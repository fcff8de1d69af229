import random

import pytest

from foreknow.base.errors import UsageError
from foreknow.domain.ui import colour
from foreknow.usecases.ui.contrast import contrast


def by_the_standard(one, other):
    """WCAG 2.2's definition, written out for 8-bit colours."""

    def luminance(spelled):
        parts = [byte / 255 for byte in bytes.fromhex(spelled[1:])]
        linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
        return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    dark, light = sorted(map(luminance, (one, other)))
    return (light + 0.05) / (dark + 0.05)


def test_the_lightest_grey_that_passes_on_white_and_the_next(project):
    passing = project.forge("uicheck", "contrast", "#767676", "white", "--json")
    assert (passing.status, passing.json["ratio"], passing.json["level"], passing.json["pass"]) == (0, 4.54, "AA", True)
    failing = project.forge("uicheck", "#777777", "#fff", "--json")
    assert (failing.status, failing.json["ratio"], failing.json["level"]) == (1, 4.48, "fail")
    assert (failing.json["nearest"], failing.json["nearestRatio"]) == ("#767676", 4.54)
    text = project.forge("uicheck", "contrast", "777777", "white")
    assert text.status == 1
    assert "4.48:1" in text.out
    assert "#767676" in text.out


@pytest.mark.parametrize(
    ("text", "ground", "ratio"),
    [
        ("black", "WHITE", 21),
        ("red", "red", 1),
        ("#00f", "#FFF", 8.59),
        ("rebeccapurple", "white", 8.41),
        ("rgb(118, 118, 118)", "rgb(100% 100% 100%)", 4.54),
        ("hsl(0deg 100% 50%)", "white", 4.0),
        ("hwb(240 0% 0%)", "white", 8.59),
        ("oklch(62.8% 0.2577 29.23)", "white", 4.0),
        ("lab(0 0 0)", "color(display-p3 1 1 1)", 21),
        ("rgba(0, 0, 0, .5)", "white", 3.98),
        ("#0000", "white", 1),
        ("white", "rgb(0 0 0 / 50%)", 3.98),
        ("color-mix(in srgb, black 50%, transparent)", "white", 3.98),
        (" #767676; ", "white", 4.54),
    ],
)
def test_each_notation(text, ground, ratio):
    assert colour.rounded_ratio(contrast(text, ground).ratio) == ratio


def test_levels_depend_on_the_size_of_the_text():
    assert [contrast(grey, "white").level for grey in ("#595959", "#5a5a5a", "#949494")] == ["AAA", "AA", "fail"]
    assert [contrast(grey, "white", True).level for grey in ("#767676", "#949494", "#959595")] == ["AAA", "AA", "fail"]
    assert contrast("#767676", "white", enhanced=True).nearest.hex == "#595959"
    assert contrast("black", "#777", enhanced=True).nearest is None


def test_a_background_is_offered_where_it_is_the_smaller_change():
    darker = contrast("white", "#4c6ef5").nearest_background.hex
    assert 4.5 <= by_the_standard("#ffffff", darker) < 4.6
    assert contrast("#777", "white").nearest_background is None


def test_a_ratio_just_under_the_limit_is_not_rounded_up_to_it():
    assert 4.495 < by_the_standard("#0d6efd", "#fffffe") < 4.5
    result = contrast("#0d6efd", "#fffffe")
    assert (colour.rounded_ratio(result.ratio), result.passed) == (4.49, False)


def test_any_pair_follows_the_standard_and_the_nearest_colour_only_just_passes():
    chance = random.Random(1)
    for _ in range(60):
        text, ground = (f"#{chance.getrandbits(24):06x}" for _ in range(2))
        result = contrast(text, ground)
        assert result.ratio == pytest.approx(by_the_standard(text, ground))
        if not result.passed:
            assert 4.5 <= by_the_standard(result.nearest.hex, ground) < 4.65


@pytest.mark.parametrize("text", ["", "#12345", "#ggg", "rgb(1, 2)", "red blue", "var(--ink)", "(" * 5000, "1e999"])
def test_what_is_no_colour_is_refused(text):
    with pytest.raises(UsageError, match=r"foreground .* is not a colour"):
        contrast(text, "white")


def test_an_unknown_colour_is_named_with_its_place(project):
    done = project.forge("uicheck", "contrast", "black", "whte", "--json")
    assert done.status == 2
    assert done.json["error"] == "the background (second) argument, 'whte', is not a colour. Did you mean white?"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["desing", "a.css"], "Did you mean `design`?"),
        (["contrast", "red"], "takes two colours"),
        (["design", "--mint"], "--mint goes with fingerprint"),
        (["design", "--taste", "loud"], "not one of default, minimalist"),
        (["design", "absent.css"], "absent.css: no such file"),
    ],
)
def test_misuse_names_its_cause(project, arguments, message):
    done = project.forge("uicheck", *arguments)
    assert done.status == 2
    assert message in done.err
