"""Python is read without a parser, so the reader is held against CPython's own."""

import ast
import random
import sysconfig
import warnings
from pathlib import Path

import pytest

import foreknow
from foreknow.base import textfile
from foreknow.domain.diff import line_changes
from foreknow.graph.languages import registry
from foreknow.graph.parse.extract import extract
from foreknow.graph.parse.facts import CALL, QUOTED, simple_name

LIBRARY = Path(sysconfig.get_path("stdlib"))
PACKAGES = ("", "asyncio", "email", "importlib", "logging", "unittest")
REAL = sorted(path for package in PACKAGES for path in (LIBRARY / package).glob("*.py"))
REAL += sorted(Path(foreknow.__file__).parent.rglob("*.py"))
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def read(text):
    return extract(registry.syntax_of("a.py"), text)


def parsed(text):
    with warnings.catch_warnings(action="ignore"):
        return list(ast.walk(ast.parse(text)))


def assert_agrees_with_cpython(text):
    nodes, facts = parsed(text), read(text)
    assert not facts.broken
    defined = [one for one in facts.definitions if one.kind in ("class", "function", "method", "fixture")]
    assert sorted((simple_name(one.qualname), one.line, one.end) for one in defined) == sorted(
        (node.name, min(part.lineno for part in (node, *node.decorator_list)), node.end_lineno)
        for node in nodes
        if isinstance(node, DEFINITIONS)
    )
    assert sorted((one.spec, one.name, one.line) for one in facts.imports if one.spec) == sorted(imports_in(nodes))

    chains = [use.chain for use in facts.references if use.chain[0] != QUOTED]
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    assert used - bound_in(nodes) - {"self", "cls", "super"} <= {chain[0] for chain in chains}
    members = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    assert members <= {name for chain in chains for name in chain[1:]}
    invented = {name for chain in chains for name in chain if name.isidentifier()} - used - members
    assert all(name in quoted_in(nodes) for name in invented), invented


def imports_in(nodes):
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((alias.name, "", alias.lineno) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module != "__future__":
            yield from (("." * node.level + (node.module or ""), alias.name, alias.lineno) for alias in node.names)


def bound_in(nodes):
    stored = {node.id for node in nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)}
    binders = [node for node in nodes if not isinstance(node, ast.alias | ast.keyword)]
    return stored | {getattr(node, field, None) for node in binders for field in ("arg", "name", "rest")}


def quoted_in(nodes):
    """Annotations may hold names in strings, and `global` and class patterns hold them in no node of their own."""
    words = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    words += [name for node in nodes if isinstance(node, ast.Global | ast.Nonlocal) for name in node.names]
    return " ".join([*words, *filter(None, bound_in(nodes))])


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 12))])
def test_real_files_read_as_cpython_parses_them(seed):
    for path in random.Random(seed).sample(REAL, 25):
        print(path)
        assert_agrees_with_cpython(textfile.decode(path.read_bytes()))


AWKWARD = {
    "code in strings and comments": (
        's = """\ndef no():\n    import no\n"""\nt = \'#\' + yes()  # def no(\nu = r"\\"" "\\\\"\n'
    ),
    "lines that go on": (
        "def f(a,\nb):\n    x = one \\\n        .two()\n    return (\nthree\n    )\nfrom a \\\n  import (b,\n c)\n"
    ),
    "a backslash before a statement": (
        "class A:\n  \\\n      def f(self): one()\n\\\n  def g(self): two()\n\\\n\\\ndef h(): three()\n"
    ),
    "bodies on the header's line": (
        "class A: x = one; y = two\ndef f(): return three\nif four: import a\nelse: import b\n"
    ),
    "tabs and form feeds": "class A:\n\tdef f(self):\n\t\tone()\n\x0c\ndef g():\n  two()\n",
    "comments at any depth": "def f():\n    one()\n# no\n    two()\n        # no\ndef g(): ...\n",
    "lambdas among colons": (
        "if lambda a=1, *b: one: two()\nx = {1: lambda: lambda k: k.three, 2: four}\ny: five = lambda: 0\n"
    ),
    "formatted strings": (
        "x = f'{one!r:>{two}} {{no}} {three[\"no\"]:%Y} \\N{EN DASH} {four=}' rf'\\d{five}', b'{no}'\n"
    ),
    "numbers and dots": "x = 1e5 + 0x1f + 1.\none(.5, 1.e3, 2j, ...)\nx = ...\ntwo()\n",
    "soft keywords as names": "match = one(type)\nmatch[0] = case\nmatch(two)\ntype(three).four = print\n",
    "lazy as a name": "lazy = one\nlazy.two, lazy_import = lazy in imports, 1\nraise lazy from three\n",
    "match": "match one:\n    case Two(x=a, y=[b, *_]) as c if c == three: four()\n    case -1 | Five.SIX | _: pass\n",
    "keywords against brackets": (
        "if(one):\n    assert(two)\nwhile'a'in three:\n    raise(four)from(five)\nfor(a)in[six]:del(a)\n"
    ),
    "asynchronous code": (
        "@one\n@two(\n  3)\nasync def f():\n    async with three as a, four as (b, c):\n        await five\n"
    ),
    "other alphabets": "class Größe(база):\n    def 面积(self): return 数.值  # é\nimport données as d\n",
    "deep brackets": "x = " + "[(" * 40 + "one" + ")]" * 40 + "\ndef f(): ...\n",
}


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_code_reads_as_cpython_parses_it(case):
    assert_agrees_with_cpython(AWKWARD[case])
    assert "no" not in {name for use in read(AWKWARD[case]).references for name in use.chain}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('x = f"{", ".join(one["no"])} {f"{two}"}"; three()', "one two three"),
        ('x = t"{one} no"', "one"),
        ("x = f'{one!r\n:>{two}} no'", "one two"),
        ("x = f'no {one(\n  two)} no', rf\"{\nthree\n} no\"; four()", "one two three four"),
        ('x = f"{one(  # no "\n  two)}"', "one two"),
        ("type Pair[T] = One | Two\nclass Box[T](Three): ...\ndef f[U: Four](u: U): ...", "One Two Three Four T"),
        ("try: ...\nexcept* One, Two: ...", "One Two"),
        ('print "no", one\nexec two in three', "one two three exec print"),
        (
            "def f(a: 'One | list[Two]', b: Literal['no'], c: 'no such', d:  Three = 1): ...",
            "One Two Three list Literal",
        ),
        ("def f():\n    for a, (b, *c) in one: [d, (e, g)] = a, b, c\n    return d, e, g", "one"),
        (
            "def f():\n    if (a := one()): two(no=a, to = 1)\n    return [b for b in three], lambda c: c",
            "one two three",
        ),
    ],
)
def test_the_names_that_a_file_takes_from_outside(text, names):
    """Also for syntax that is newer or older than the Python that runs this."""
    facts = read(text)
    assert not facts.broken
    assert {use.chain[0] for use in facts.references if use.chain[0].isidentifier()} == set(names.split())


@pytest.mark.parametrize(
    ("text", "imports"),
    [
        ("lazy import a.b, c as d\n", [("a.b", "", "a", 1), ("c", "", "d", 1)]),
        ("lazy from .a import (\n    b,\n    c as d,\n)\n", [(".a", "b", "b", 2), (".a", "c", "d", 3)]),
        ("lazy import a; lazy  from . import b\n", [("a", "", "a", 1), (".", "b", "b", 1)]),
        ("lazy \\\n  import a\n", [("a", "", "a", 2)]),
    ],
)
def test_a_lazy_import_is_an_import(text, imports):
    facts = read(text)
    assert not facts.broken and not facts.references
    assert [(one.spec, one.name, one.alias, one.line) for one in facts.imports] == imports


def test_a_diff_knows_a_lazy_import_too():
    lines = ("lazy import a", "lazy from a import b", "lazy = imported")
    assert [line_changes.is_import(line) for line in lines] == [True, True, False]


def test_a_chain_goes_on_over_comments_and_lines():
    facts = read("rows = (\n    Order.objects  # no.\n    .filter(a(), b=')')\n    # no\n    .first()\n)\n")
    assert facts.definitions[0].type == ("Order", "objects", "filter", CALL, "first", CALL)


WHOLE = (
    "class A:\n    def one(self, a):\n        if a:\n            x = log('x', [a])\n\n"
    "    def two(self):\n        run()\n"
)
SLIPS = {
    "a call left open": ("[a])", "[a]"),
    "a spare bracket": ("[a])", "[a]))"),
    "a string left open": ("'x'", "'x"),
    "a field left open": ("'x', [a])", "f'x {a"),
    "a formatted string left open": ("'x'", "f'{a} x"),
    "a long string left open": ("'x'", '"""x'),
    "parameters left open": ("(self, a):", "(self, a:"),
    "a header without its colon": ("(self, a):", "(self, a)"),
    "a condition without its colon": ("if a:", "if a"),
    "a block yet to be typed": ("x = log('x', [a])", ""),
    "a value yet to be typed": ("log('x', [a])", ""),
    "a member yet to be typed": ("log('x', [a])", "log."),
    "a doubled sign": ("x =", "x = ="),
    "a stray indent": ("if a:", "a"),
    "a dedent to no level": ("[a])\n", "[a])\n          a\n"),
    "prose": ("x = log('x', [a])", "some more here"),
    "a name that starts with a digit": ("x =", "1x ="),
    "a conflict": ("[a])\n", "[a])\n            <<<<<<< HEAD\n"),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_half_written_line_is_reported_and_hides_no_other(slip):
    text = WHOLE.replace(*SLIPS[slip])
    with pytest.raises(SyntaxError):
        parsed(text)
    facts = read(text)
    assert facts.broken
    assert [one.qualname for one in facts.definitions] == ["A", "A.one", "A.two"]
    assert ("A.two",) in [use.owners for use in facts.references if use.chain[0] == "run"]


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 10))])
def test_any_text_is_read_and_only_invalid_text_is_called_broken(seed):
    chooser = random.Random(seed)
    words = ("lambda", "for", "in", "as", "yield", ":=", "f'", "def", "class", "import", "match", "case", "    ")
    pieces = [*"()[]{}:;,.=@*#'\"\\ \n\n\t\0\1é", *words, ""]
    for _ in range(1500):
        text = chooser.choice([WHOLE, *AWKWARD.values()])
        for _ in range(chooser.randint(1, 3)):
            at = chooser.randrange(len(text) + 1)
            text = text[:at] + chooser.choice(pieces) + text[at + chooser.choice((0, 0, 1, 5)) :]
        if read(text).broken:
            with pytest.raises((SyntaxError, ValueError)):
                parsed(text)
                print(repr(text))
