"""What is read from each kind of interface file."""

import random

import pytest

from foreknow.domain.ui import colour, reading


def read(name, text, others=None, version=3):
    return reading.read({name: text, **(others or {})}, reading.StyleContext(tailwind=version))


def found(name, text, **more):
    result = read(name, text, **more)
    assert not result.problems
    return {(use.place.line, use.value) for use in result.uses if use.place.path == name}


def weak(name, text):
    pairs = read(name, text).pairs
    return [
        pair.place.line for pair in pairs if colour.contrast_ratio(*pair[:2]) < colour.required_ratio(pair.is_large)
    ]


def test_css_values_are_read_whatever_their_spelling():
    text = """/* color: #111; margin: 3px */
    #bad, a[href="#fff"] { content: "#222"; background: url(#333) RED; animation-name: blue; width: 13px }
    @media (min-width: 700px) { a { &:hover { margin: 0 auto -.5rem calc(4px * 2 + 1rem) !important } } }
    a { border: 1px solid hsl(240 100% 50% / .5); border-radius: 50%; color: transparent;
        background-image: linear-gradient(#0f0,
                                          rgb(1 2 3)); *zoom: 1 }
    b { font: bold 12px/1.5 "Fira Sans", serif; box-shadow: rgba(0,0,0,.2) 0 .125rem 4px }
    @font-face { font-family: Unused; src: url(a.woff) }"""
    assert found("a.css", text) == {
        (2, "#ff0000"),
        (3, 8),
        (3, 24),
        (4, "#0000ff"),
        (4, 9999),
        (5, "#00ff00"),
        (6, "#010203"),
        (7, "fira sans"),
        (7, "0 2px 4px 0 #00000033"),
    }


def test_a_custom_property_has_the_kind_of_its_use_or_its_name():
    text = """:root { --a: 12px; --b: var(--a);
      --card-radius: 6px; --font-size: 15px; --letter-spacing: 3px;
      --brand-rgb: 13, 110, 253; --ink: 0 0% 20%;
      --loop: var(--loop) }
    a { padding: calc(var(--b) * 2); color: var(--loop); margin: var(--absent, 5px) }"""
    assert found("a.css", text) == {(1, 12), (2, 6), (3, "#0d6efd"), (3, "#333333"), (5, 24), (5, 5)}


def test_variables_that_double_each_other_end():
    chain = "".join(f"--v{n + 1}: var(--v{n}) var(--v{n});" for n in range(60))
    assert (1, 4) in found("a.css", f":root {{ --v0: 4px; {chain} }} a {{ margin: var(--v60) }}")


def test_html():
    text = """<!doctype html><p>color: #111 and class="p-9"</p><!-- <b style="color: #222"> -->
    <style>
      a { color: #333; margin: {{ gap }}px }
    </style><script>let a = "<i style='color: #444'>"</script>
    <div id="a"
         class="p-4
                bg-[#555]" style="font-family: &quot;Lato&quot;;
         margin: 7px">"""
    assert found("a.html", text) == {(3, "#333333"), (6, 16), (7, "#555555"), (7, "lato"), (8, 7)}


def test_tsx():
    text = """const Box = styled.div<Props>`
      color: ${(p) => p.ink};
      padding: 9px;
    `;
    const note = "p-9 color: #111"; // className="m-9"
    export const A = ({ on }: Props) => (
      <a href="#abc" className={cn("md:hover:-mt-2", on && `rounded-lg ${x}`, { "gap-1.5": on })}
         style={{ marginTop: 13, color: on ? "#222" : theme.ink, width: 40 }}>
        <B sx={{ padding: 3 }} icon={<i className="text-blue-500/50 text-sm border-2" />} />
      </a>
    );"""
    assert found("a.tsx", text) == {(3, 9), (7, 8), (7, 6), (8, 13), (8, "#222222"), (9, "#3b82f6")}


def test_vue():
    text = """<template>
      <a class="p-1" :class="{ 'm-2': on }" :style="{ color: '#111', gap: size + 'px' }" @click="a > b" />
    </template>
    <style lang="scss" scoped>
    $edge: 3px; // color: #222
    a { b { border-radius: $edge; background: rgba(#333, .5) } @include wide { margin: 5px } }
    </style>"""
    assert found("a.vue", text) == {(2, 4), (2, 8), (2, "#111111"), (5, 3), (6, 3), (6, "#333333"), (6, 5)}


def test_svelte():
    text = """<script>let on = 1 > 2</script>
    {#if a < b}<a on:click={() => (on = "x")} class="p-1 {on ? 'm-2' : ''}" class:gap-3={on}
       style:color="#111" style="margin: {gap}px; padding: 5px">a</a>{/if}
    <style>a { color: #222 }</style>"""
    assert found("a.svelte", text) == {(2, 4), (2, 8), (2, 12), (3, "#111111"), (3, 5), (4, "#222222")}


def test_tailwind_follows_the_projects_theme_and_version():
    page = '<a class="bg-brand text-blue-500 p-gutter rounded-sm">'
    config = "export default { theme: { colors: { brand: { DEFAULT: '#123456' } }, spacing: { gutter: '18px' } } }"
    assert found("a.html", page, others={"tailwind.config.js": config}) == {
        (1, "#123456"),
        (1, "#3b82f6"),
        (1, 18),
        (1, 2),
    }
    theme = '@import "tailwindcss"; @theme { --color-*: initial; --color-brand: #123456; } a { @apply m-2; }'
    assert found("a.html", page, others={"app.css": theme}, version=4) == {(1, "#123456"), (1, "#2b7fff"), (1, 4)}
    assert (1, 8) in found("app.css", theme)


def test_a_class_that_the_project_defines_is_not_tailwinds():
    assert found("a.html", '<a class="p-3 m-3">', others={"a.css": ".p-3 { padding: 1rem }"}) == {(1, 12)}


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("a.css", "a { background: #fff;\n color: #777 }", [2]),
        ("a.css", ":root { --ink: #777 } a { background: #fff }\n a:hover { color: var(--ink) }", [2]),
        ("a.css", ".card { background: #fff;\n p { color: #777 } }", [2]),
        ("a.css", "body { background: #fff }\n .note { color: #777 }", [2]),
        ("a.html", '<div class="bg-white p-4">\n<p class="text-gray-400">Hi</p></div>', [2]),
        ("a.jsx", '<div style={{ background: "white" }}>\n<p style={{ color: "#777" }}>{name}</p></div>', [2]),
        ("a.css", "a { background: #fff; color: #777; font-size: 2rem }", []),
        ("a.css", "a:disabled { background: #fff; color: #777 }", []),
        ("a.css", "a { background: url(a.png) #fff; color: #777 }", []),
        ("a.css", "body { background: #fff } nav { background: #000 } .link { color: #eee }", []),
        ("a.css", ".dark { --ink: #eee } a { background: #fff; color: var(--ink) }", []),
        ("a.html", '<div class="bg-white"><div class="hero"><p class="text-white">Hi</p></div></div>', []),
        ("a.jsx", '<div className="bg-white"><Card><p className="text-white">Hi</p></Card></div>', []),
        ("a.jsx", '<a className={on ? "bg-black text-white" : "bg-white"}>Hi</a>', []),
    ],
)
def test_contrast_is_judged_only_where_both_colours_are_sure(name, text, lines):
    assert weak(name, text) == lines


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("a { color: red }\nb { color: red;\ni { color: blue }\n", "a.css:2:3: `{` is never closed"),
        ("a { color: red }\n}\nb { color: red }", "a.css:2:1: `}` closes nothing"),
        ("a {\n color red;\n}", "a.css:2:11: expected `property: value`"),
        ("a {\n color: red\n margin: 0 }", "a.css:2:2: a `;` is missing after the value of `color`"),
        ("a {\n color: ; }", "a.css:2:2: `color` has no value"),
        ("a {\n content: 'b;\n}", "a.css:2:11: a string is never closed"),
        ("a {\n color: rgb(1, 2, 3;\n}", "a.css:2:9: `rgb(` is never closed"),
        ("a { }\n/* note\nb { }", "a.css:2:1: a comment is never closed"),
        ("a { }\ncolor: red;", "a.css:2:1: the declaration of `color` is outside any rule"),
        ("a {\n color: blurple }", "a.css:2: `blurple` is not a colour"),
        ("a {\n border: 1px solid #12345 }", "a.css:2: `#12345` is not a colour"),
        ("a {\n background: rgb(1, 2) }", "a.css:2: `rgb(1, 2)` is not a colour"),
        ("a {" * 3000, "a.css: it is nested too deeply to be read"),
    ],
    ids=lambda value: value[:30],
)
def test_broken_css_is_named_with_its_place(text, problem):
    assert list(map(str, read("a.css", text).problems)) == [problem]


def test_valid_css_that_cannot_be_computed_is_no_problem():
    text = """a { color: currentColor; color: CanvasText; color: rgb(from red r g b); color: rgb(var(--a) / 50%);
      background: none; background: color-mix(in srgb, currentcolor, red); color: red\\9; color: -webkit-link;
      filter: progid:DXImageTransform.Microsoft.gradient(enabled=false); --empty: ; fill: url(#a) }
      *:hover { color: inherit } a { *:focus { color: red } } @import "a.css"; @layer a, b;"""
    assert read("a.css", text).problems == []


def test_any_damage_to_a_file_is_survived():
    samples = {
        "a.css": ":root{--a:4px;--c:#fff}a{margin:calc(var(--a)*2);color:color-mix(in srgb,red 5%,var(--c));font:a}",
        "a.vue": '<a :style="{color:`#111`}" class="p-[3px] bg-[#000]/50" style="box-shadow:0 0 1px red"><style>a{b:c}',
        "a.svelte": "<a class={on ? 'p-1' : `m-2 ${a}`} style:gap={1} style={{margin: 1}}>b</a>",
        "a.tsx": '<a className={cn("p-1")} style={{ margin: a ? 1 : "2px" }}>{css`gap: ${a}px;`}</a>',
    }
    chance = random.Random(1)
    for name, sample in samples.items():
        for _ in range(150):
            letters = list(sample)
            for _ in range(chance.randint(1, 4)):
                letters[chance.randrange(len(letters))] = chance.choice(["", "\n", "1e999", *"{}()[]<>\"'`\\,;:/*%#0-"])
            text = "".join(letters)
            result = read(name, text)
            lines = [use.place.line for use in result.uses] + [problem.line for problem in result.problems]
            assert all(1 <= line <= text.count("\n") + 1 for line in lines), text
