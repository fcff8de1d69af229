"""The rule `sibling`."""

import pytest

from tests.support.findings import after, named, staged_findings

SETTINGS = ("DB_HOST", "DB_PORT", "DB_USER")
STATES = ("Draft", "Sent", "Paid")


def lines(pattern, names):
    return "".join(pattern.replace("@", name) + "\n" for name in names)


def locale(*keys):
    return "{\n" + lines('  "@": "x",', keys) + '  "last": "x"\n}\n'


RUST = {
    "src/lib.rs": f"pub enum State {{\n{lines('    @,', STATES)}}}\n",
    "src/label.rs": "fn label(s: State) -> u8 {\n    match s {\n"
    f"{lines('        State::@ => 1,', STATES)}    }}\n}}\n",
    "src/first.rs": "const FIRST: State = State::Draft;\n",
}
FOUND = {
    "a setting in Go": (
        {
            "c.go": "package c\n\nfunc load() {\n" + lines('\tread("@")', SETTINGS) + "}\n",
            ".env.sample": lines("@=", SETTINGS),
            "README.md": "Set DB_HOST.\n",
        },
        {"c.go": ('\tread("DB_USER")', '\tread("DB_NAME")\n\tread("DB_USER")')},
        [".env.sample:2"],
    ),
    "a setting in Node": (
        {
            "config.js": f"export default {{\n{lines('  @: process.env.@,', SETTINGS)}}}\n",
            "docs/env.md": lines("- `@`: text", SETTINGS),
        },
        {"config.js": ("}", "  DB_NAME: process.env.DB_NAME,\n}")},
        ["docs/env.md:3"],
    ),
    "a setting under a key of its own": (
        {
            "config.js": "export default {\n"
            + "".join(f"  {name[3:].lower()}: process.env.{name},\n" for name in SETTINGS)
            + "}\n",
            ".env.example": lines("@=", SETTINGS),
        },
        {"config.js": ("}", "  name: process.env.DB_NAME,\n}")},
        [".env.example:3"],
    ),
    "a Rust variant": (RUST, {"src/lib.rs": ("    Paid,\n", "    Paid,\n    Refunded,\n")}, ["src/label.rs:5"]),
    "a table by a Python enum": (
        {
            "a.py": "class State(Enum):\n" + lines("    @ = auto()", STATES),
            "b.py": "LABELS = {\n" + lines("    State.@: 1,", STATES) + "}\n",
        },
        {"a.py": ("    Paid", "    Void = auto()\n    Paid")},
        ["b.py:3"],
    ),
    "a Go constant": (
        {
            "a.go": "package a\n\nconst (\n\tStateDraft = iota\n\tStateSent\n\tStatePaid\n)\n",
            "b.go": "package a\n\nfunc f() {\n\tswitch s {\n" + lines("\tcase State@:", STATES) + "\t}\n}\n",
        },
        {"a.go": (")", "\tStateVoid\n)")},
        ["b.go:7"],
    ),
    "a text that no locale has": (
        {
            "locale/en.json": locale("cart.title", "cart.empty"),
            "locale/de.json": locale("cart.title", "cart.empty"),
            "a.vue": lines("<b>{{ $t('cart.@') }}</b>", ("title", "empty")),
        },
        {"a.vue": lines("<b>{{ $t('cart.@') }}</b>", ("title", "empty", "coupon"))},
        ["locale/en.json:3"],
    ),
    "a C# case": (
        {
            "State.cs": "enum State\n{\n    Draft,\n    Sent,\n    Paid\n}\n",
            "Label.cs": f"class L {{ void F() {{ switch (s) {{\n{lines('  case State.@: break;', STATES)}}} }} }}\n",
        },
        {"State.cs": ("    Paid\n", "    Paid,\n    Refunded\n")},
        ["Label.cs:4"],
    ),
    "a key in Rails locales": (
        {
            f"config/locales/{name}.yml": f"{name}:\n  cart:\n{lines('    @: x', ('title', 'empty', 'total'))}"
            for name in ("en", "fr")
        },
        {"config/locales/en.yml": ("    total", "    coupon: x\n    total")},
        ["config/locales/fr.yml:4"],
    ),
    "a key in Java bundles": (
        {f"i18n/messages{end}.properties": lines("cart.@=x", ("title", "empty", "total")) for end in ("", "_de")},
        {"i18n/messages.properties": ("cart.total", "cart.coupon=x\ncart.total")},
        ["i18n/messages_de.properties:2"],
    ),
    "a variable of one theme": (
        {
            f"{name}.css": f":root {{\n{lines('  --@-color: red;', ('link', 'text', 'page'))}}}\n"
            for name in ("light", "dark")
        },
        {"light.css": ("}", "  --note-color: red;\n}")},
        ["dark.css:4"],
    ),
    "a header in the build list": (
        {f"src/{name}.h": "int x;\n" for name in ("loop", "pipe", "timer")}
        | {"Makefile.am": "HEADERS = \\\n" + lines("  src/@.h \\", ("loop", "pipe", "timer"))},
        {"src/signal.h": "int y;\n"},
        ["Makefile.am:2"],
    ),
    "a new language": (
        {f"lang/{name}/a.php": "<?php\n" for name in ("de", "en", "fr")}
        | {"config/app.php": "<?php\nreturn ['en', 'de', 'fr'];\n"},
        {"lang/hu/a.php": "<?php\n"},
        ["config/app.php:2"],
    ),
    "a test in the list of tests": (
        {
            "test/a.c": lines("TEST_IMPL(pipe_@) {\n}", ("open", "close")),
            "test/list.h": lines("TEST_ENTRY (pipe_@)", ("open", "close")),
        },
        {"test/a.c": lines("TEST_IMPL(pipe_@) {\n}", ("open", "close", "bind"))},
        ["test/list.h:2"],
    ),
    "an export": (
        {
            "p/errors.py": lines("class @Error(Exception): ...", STATES),
            "p/__init__.py": lines("from .errors import @Error", STATES),
        },
        {"p/errors.py": lines("class @Error(Exception): ...", (*STATES, "Refund"))},
        ["p/__init__.py:3"],
    ),
}
LOOK_ALIKES = {
    "a list that has the member": (
        RUST,
        {
            "src/lib.rs": ("    Paid,\n", "    Paid,\n    Void,\n"),
            "src/label.rs": ("    }", "        State::Void => 2,\n    }"),
        },
    ),
    "a file that only uses some functions": (
        {"a.py": lines("def read_@(): ...", "xyz"), "b.py": "import a\n" + lines("a.read_@()", "xyz")},
        {"a.py": lines("def read_@(): ...", "xyzw")},
    ),
    "a new import": (
        {name: lines("import @", ("json", "shutil", "time")) for name in ("a.py", "b.py")},
        {"a.py": ("import time", "import textwrap\nimport time")},
    ),
    "a reworded text": (
        {f"locale/{name}.json": locale("a.one", "a.two", "a.six") for name in ("en", "de")},
        {"locale/en.json": ('"x"', '"y"')},
    ),
    "a build that takes files by a pattern": (
        {f"src/{name}.c": "int x;\n" for name in ("loop", "pipe", "timer")} | {"Makefile": "SOURCES = src/*.c\n"},
        {"src/signal.c": "int y;\n"},
    ),
}


@pytest.mark.parametrize("case", FOUND)
def test_a_list_that_lacks_the_new_member_is_named(project, case):
    files, change, places = FOUND[case]
    assert named(after(project, files, change), "sibling") == places


@pytest.mark.parametrize("case", LOOK_ALIKES)
def test_a_look_alike_gives_no_finding(project, case):
    assert after(project, *LOOK_ALIKES[case]) == []


@pytest.mark.parametrize(("is_together", "places"), [(True, 1), (False, 0)])
def test_locales_that_a_service_fills_in_later_are_not_asked_for(project, is_together, places):
    keys = ["a.one", "a.two", "a.six"]
    for number in range(10):
        keys.append(f"a.key{number}")
        english, german = ({f"locale/{name}.json": locale(*keys)} for name in ("en", "de"))
        for files in [english | german] if is_together else [english, german]:
            project.commit(files)
    project.stage({"locale/en.json": locale(*keys, "a.new")})
    assert len(named(staged_findings(project), "sibling")) == places
