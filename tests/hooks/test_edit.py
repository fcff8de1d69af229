"""The callers that an edit has just broken."""

import inspect
import random
import re

import pytest

from foreknow.domain.diff import arity
from tests.support.hook_runs import Agent

TAX = "def rate(country):\n    return 1\n\n\nclass Bill:\n    def __init__(self, sum): ...\n    def pay(self): ...\n"
CART = "from tax import Bill, rate\n\n\ndef total():\n    Bill(1).pay()\n    return rate('se')\n"
GO = "package shop\n\nfunc Rate(a, b int) int { return a }\n"
JAVA = "package shop;\npublic class Tax {\n  static int rate(java.util.Map<String, Long> a) { return 1; }\n}\n"
RUST = "mod cart;\npub struct Tax;\nimpl Tax {\n    pub fn rate<'a>(&'a self, a: &'a str) {}\n}\n"
TS = "export function rate(a: number) {}\n"
FILES = {
    "tax.py": TAX,
    "cart.py": CART,
    "go.mod": "module shop\n",
    "tax.go": GO,
    "cart.go": "package shop\n\nfunc Total() int { return Rate(1, 2) }\n",
    "shop/Tax.java": JAVA,
    "shop/Cart.java": "package shop;\nclass Cart {\n  int total() { return Tax.rate(null); }\n}\n",
    "Cargo.toml": '[package]\nname = "shop"\n',
    "src/lib.rs": RUST,
    "src/cart.rs": 'use crate::Tax;\nfn total(tax: Tax) {\n    tax.rate("a, b");\n}\n',
    "tax.ts": TS,
    "cart.ts": "import { rate } from './tax';\nrate(1);\n",
}


@pytest.fixture
def agent(project):
    project.commit(FILES)
    return Agent(project)


def callers(agent, files):
    """Those that the last edit is said to break, in a new session. The edits are then taken back."""
    *earlier, last = files.items()
    agent.project.write(dict(earlier))
    said = Agent(agent.project, repr(files)).edit(dict([last]))
    agent.project.git("stash", "-u")
    return set(re.findall(r"`([^`]+:\d+)`", said))


def test_a_broken_caller_is_named_with_its_line(agent):
    for files, expected in (
        ({"tax.py": TAX.replace("rate", "levy")}, {"cart.py:1", "cart.py:6"}),
        ({"tax.py": TAX.replace("pay", "settle")}, {"cart.py:5"}),
        ({"tax.py": TAX.replace("country", "country, year")}, {"cart.py:6"}),
        ({"tax.py": TAX.replace("sum", "*, sum")}, {"cart.py:5"}),
        ({"tax.py": TAX.replace("def rate", "def levy") + "rate(2)\n"}, {"cart.py:1", "cart.py:6", "tax.py:8"}),
        ({"tax.py": None}, {"cart.py:1", "cart.py:5", "cart.py:6"}),
        ({"tax.go": GO.replace("Rate", "Levy")}, {"cart.go:3"}),
        ({"tax.go": GO.replace("a, b", "a")}, {"cart.go:3"}),
        ({"shop/Tax.java": JAVA.replace("> a", "> a, int b")}, {"shop/Cart.java:3"}),
        ({"src/lib.rs": RUST.replace("str)", "str, b: u8)")}, {"src/cart.rs:3"}),
        ({"tax.ts": TS.replace("number", "number, b: (x: A, y: B) => C")}, {"cart.ts:2"}),
    ):
        assert callers(agent, files) == expected, files


def test_an_edit_that_breaks_nobody_gets_silence(agent):
    moved = TAX.replace("def rate(country):\n    return 1\n", "")
    for files in (
        {"tax.py": TAX.replace("1", "2")},
        {"tax.py": TAX.replace("country", "land, year=(1, 2), *more")},
        {"tax.py": TAX.replace("rate", "levy") + "rate = levy\n"},
        {"tax.py": "from library import rate\n" + moved},
        {"tax.py": "from library import *\n" + moved},
        {"tax.py": TAX.replace("Bill", "Bill(library.Base)").replace("    def pay(self): ...\n", "")},
        {"tax.py": TAX.replace("def rate(country):", "def rate(country")},
        {"cart.py": CART.replace("rate", "levy"), "tax.py": TAX.replace("rate", "levy")},
        {"cart.py": CART.replace("'se'", "'se', year=1"), "tax.py": TAX.replace("country", "country, year")},
        {"rates.go": GO, "tax.go": "package shop\n"},
        {"tax.go": GO.replace("int)", "int, more ...int)")},
        {"shop/Tax.java": JAVA.replace("{\n", "{\n  static int rate(int a, int b) { return 1; }\n")},
        {"tax.ts": TS.replace("number", "number, b?: number")},
        {"new.py": "def rate(): ...\n"},
    ):
        assert callers(agent, files) == set(), files


def test_a_break_is_mentioned_once(agent):
    assert "`rate` is gone from `tax.py`" in agent.edit({"tax.py": TAX.replace("rate", "levy")})
    assert agent.edit({"tax.py": TAX.replace("rate", "levy") + "\nX = 1\n"}) == ""


def test_a_file_that_a_shell_command_took_away_counts(agent):
    agent.start().project.git("mv", "tax.ts", "levy.ts")
    said = agent.fire("PostToolUse", tool_name="Bash", tool_input={"command": "git mv tax.ts levy.ts"}).text
    assert "`tax.ts` is renamed, and is still imported: `cart.ts:1`" in said


def test_a_call_fits_exactly_when_python_says_so():
    chance = random.Random(7)
    verdicts = set()
    for _ in range(400):
        plain, optional, star, named, rest = (chance.randrange(3) for _ in range(5))
        parts = [*("a", "b: dict[str, int]")[:plain], *("c=(1, 2)", "d='),'")[:optional]]
        parts += ["*more" if star else "*"] * bool(star or named) + [*("e", "f=x < y")[:named]] + ["**all"] * (rest > 1)
        signature = f"({', '.join(parts)})"
        positional = chance.randrange(4)
        keywords = chance.sample("efz", chance.randrange(3))
        given = [*["g(1, 2)", "a == b", "'x,'"][:positional], *(f"{name}=[1, 2]" for name in keywords)]
        try:
            function = eval(f"lambda {signature[1:-1].replace(': dict[str, int]', '')}: 0", {"x": 1, "y": 2})
            fits = bool(inspect.signature(function).bind(*range(positional), **dict.fromkeys(keywords)))
        except TypeError:
            fits = False
        call = arity.call_at(f"f({', '.join(given)})", 1, "python")
        assert arity.read_parameters(signature, "python").accepts(call) == fits, (signature, given)
        verdicts.add(fits)
    assert verdicts == {True, False}
