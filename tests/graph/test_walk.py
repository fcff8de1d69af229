"""How the walk goes from definition to definition."""

import random
import shutil

import pytest

from foreknow.graph.traverse.reach import Target
from foreknow.usecases.impact.affected_files import find_impact
from tests.support.graphs import ask_project

SHAPES = {
    "base.py": "class Shape:\n    def area(self): ...\n    def name(self): ...\n",
    "circle.py": (
        "from base import Shape\nclass Circle(Shape):\n"
        "    def __init__(self): ...\n    def __len__(self): ...\n    def area(self): ...\n    def roll(self): ...\n"
    ),
    "square.py": "from base import Shape\nclass Square(Shape):\n    def area(self): ...\n",
    "measure.py": "from base import Shape\ndef measure(shape: Shape):\n    return shape.area()\n",
    "label.py": "from base import Shape\ndef label(shape: Shape):\n    return shape.name()\n",
    "make.py": "from circle import Circle\ndef make():\n    return [Circle()]\n",
    "play.py": "from make import make\ndef play():\n    for one in make():\n        one.roll()\n",
    "dice.py": "def throw(die):\n    die.roll()\n",
}


def impact(project, *targets, **options):
    given = [Target(*target.split(":")) for target in targets]
    return ask_project(project.root, lambda graph: find_impact(graph, given, **options))


def reached(project, *targets, **options):
    return {file.path: file for file in impact(project, *targets, **options).files}


def test_confidence_decays_along_the_chain_for_six_files(project):
    project.write({f"m{n}.py": f"from m{n - 1} import f{n - 1}\ndef f{n}():\n    f{n - 1}()\n" for n in range(9)})
    files = reached(project, "m0.py:f0")
    assert [(path, file.hops) for path, file in files.items()] == [(f"m{n}.py", n) for n in range(7)]
    assert files["m2.py"].confidence == pytest.approx((0.95 * 0.85) ** 2)
    assert [hop[:3] for hop in files["m2.py"].chain] == [
        ("m0.py", "f0", "target"),
        ("m1.py", "f1", "call"),
        ("m2.py", "f2", "call"),
    ]
    assert list(reached(project, "m0.py:f0", cut_off=0.7)) == ["m0.py", "m1.py"]


def test_a_chain_may_be_longer_than_pythons_stack(project):
    steps = "".join(f"def f{n + 1}():\n    f{n}()\n" for n in range(1500))
    project.write({"a.py": f"def f0(): ...\n{steps}", "b.py": "import a\na.f1500()\n"})
    assert len(reached(project, "a.py:f0", cut_off=0, most_work=None)["b.py"].chain) == 1502


def test_only_the_definitions_that_use_it_carry_the_change_on(project):
    project.write(
        {
            "core.py": "def f(): ...\n",
            "middle.py": "from core import f\ndef uses():\n    f()\ndef apart(): ...\n",
            "idle.py": "from core import f\ndef rest(): ...\n",
            "hit.py": "from middle import uses\nuses()\n",
            "safe.py": "from middle import apart\nfrom idle import rest\napart(), rest()\n",
        }
    )
    assert set(reached(project, "core.py:f")) == {"core.py", "middle.py", "idle.py", "hit.py"}


def test_an_override_reaches_the_callers_of_its_base_but_not_the_other_overrides(project):
    files = reached(project.write(SHAPES), "circle.py:Circle.area")
    assert set(files) == {"circle.py", "measure.py"}
    assert [hop.kind for hop in files["measure.py"].chain] == ["target", "dispatch", "call"]


def test_a_base_method_reaches_its_overrides_and_its_callers(project):
    files = reached(project.write(SHAPES), "base.py:Shape.area")
    assert set(files) == {"base.py", "circle.py", "square.py", "measure.py"}


@pytest.mark.parametrize("member", ["__init__", "__len__"])
def test_a_member_that_the_language_calls_reaches_the_users_of_its_class(project, member):
    files = reached(project.write(SHAPES), f"circle.py:Circle.{member}")
    assert set(files) == {"circle.py", "make.py", "play.py"}
    assert not files["play.py"].guessed


def test_a_guess_is_weaker_labelled_and_only_within_reach(project):
    files = reached(project.write(SHAPES), "circle.py:Circle.roll")
    assert set(files) == {"circle.py", "play.py"}
    assert files["play.py"].guessed and files["play.py"].confidence < 0.5
    assert set(reached(project, "circle.py:Circle.roll", guesses=False)) == {"circle.py"}


def test_a_guess_at_a_common_name_is_kept_where_the_class_is_named(project):
    project.write({f"w{n}.py": f"class W{n}:\n    def run(self): ...\ndef go(w):\n    w.run()\n" for n in range(60)})
    project.write({"test_w.py": "from w0 import W0\ndef test_it(build):\n    build(W0).run()\n"})
    assert impact(project, "w0.py:W0.run").tests == ["test_w.py"]
    assert reached(project, "w0.py:W0.run")["test_w.py"].chain[-1].kind == "guess"


def test_an_importer_that_uses_nothing_of_a_file_ranks_below_its_users(project):
    project.write({"a.py": "def f(): ...\n", "idle.py": "import a\n", "user.py": "import a\nx = a.f\n"})
    assert list(reached(project, "a.py")) == ["user.py", "idle.py"]


def test_a_class_includes_its_members(project):
    assert "measure.py" in reached(project.write(SHAPES), "circle.py:Circle")


def test_a_method_that_only_a_library_calls_is_guessed_to_reach_the_users_of_its_class(project):
    project.write(
        {
            "coder.py": "import json\nclass Coder(json.JSONEncoder):\n    def default(self, o): ...\n",
            "test_coder.py": "from coder import Coder\ndef test_it():\n    Coder().encode(1)\n",
        }
    )
    assert reached(project, "coder.py:Coder.default")["test_coder.py"].guessed


def test_a_fixture_carries_the_change_to_the_tests_that_ask_for_it(project):
    project.write(
        {
            "app.py": "def create(): ...\n",
            "tests/conftest.py": "import pytest, app\n@pytest.fixture\ndef client():\n    return app.create()\n",
            "tests/test_a.py": "def test_it(client): ...\n",
            "tests/test_b.py": "def test_it(): ...\n",
        }
    )
    assert impact(project, "app.py:create").tests == ["tests/test_a.py"]


def test_when_no_test_reaches_it_the_tests_of_its_file_are_offered(project):
    project.write(
        {
            "cli.py": "def do_sync(): ...\ndef main(name):\n    globals()['do_' + name]()\n",
            "test_cli.py": "from cli import main\ndef test_it():\n    main('sync')\n",
        }
    )
    answer = impact(project, "cli.py:do_sync")
    assert (answer.tests, [file.path for file in answer.files]) == (["test_cli.py"], ["cli.py"])


def hub(users):
    files = {"core.py": "def f(): ...\n", "hub.py": "from core import f\ndef g():\n    f()\n"}
    return files | {f"test_{n}.py": "from hub import g\ndef test_it():\n    g()\n" for n in range(users)}


def test_a_hub_is_damped_in_the_middle_of_a_chain_but_not_as_the_target(project):
    project.write(hub(80))
    assert reached(project, "core.py:f")["test_0.py"].confidence == pytest.approx((0.95 * 0.85) ** 2 / 2)
    assert reached(project, "hub.py:g")["test_0.py"].confidence == pytest.approx(0.95 * 0.85)


def test_a_walk_that_is_cut_short_says_so_and_keeps_every_direct_user(project):
    project.write(hub(30) | {"far.py": "from test_0 import test_it\ntest_it()\n"})
    answer = impact(project, "hub.py:g", most_work=5)
    assert (len(answer.tests), [entry.code for entry in answer.degraded]) == (30, ["capped"])
    assert "far.py" not in [file.path for file in answer.files]
    assert "far.py" in reached(project, "hub.py:g", most_work=None)


def test_the_test_named_for_the_target_comes_first(project):
    calls = "from cart import total\ndef test_it():\n    total()\n"
    project.write({"cart.py": "def total(): ...\n", "test_api.py": calls, "test_cart.py": calls})
    assert impact(project, "cart.py:total").tests == ["test_cart.py", "test_api.py"]


def test_siblings_and_forward_files_come_only_when_asked_for(project):
    project.write(
        {
            "deep.py": "def deep(): ...\n",
            "shared.py": "from deep import deep\ndef help():\n    deep()\n",
            "unrelated.py": "def other(): ...\n",
            "target.py": "import shared, unrelated\ndef f():\n    shared.help()\ndef g():\n    unrelated.other()\n",
            "sibling.py": "import shared\ndef h():\n    shared.help()\n",
            "both.py": "import shared, target\ndef k():\n    shared.help(), target.f()\n",
        }
    )
    assert set(reached(project, "target.py:f")) == {"target.py", "both.py"}
    relations = {path: file.relation for path, file in reached(project, "target.py:f", all_relations=True).items()}
    assert list(relations.items()) == [
        ("target.py", "reverse"),
        ("both.py", "reverse"),
        ("sibling.py", "sibling"),
        ("shared.py", "forward"),
        ("deep.py", "forward"),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_the_walk_finds_exactly_the_callers_whatever_was_indexed_before(project, seed):
    chance = random.Random(seed)
    nodes = [(f"m{file}", f"f{number}") for file in range(6) for number in range(2)]
    calls = {node: chance.sample(nodes, chance.choice((0, 1, 1, 2))) for node in nodes}
    files = dict.fromkeys((f"{module}.py" for module, _ in nodes), "import m0, m1, m2, m3, m4, m5\n")
    for (module, name), callees in calls.items():
        files[f"{module}.py"] += f"def {name}():\n    return [{', '.join(f'{m}.{n}()' for m, n in callees)}]\n"
    for path in chance.sample(sorted(files), len(files)):  # each file gets its id in a different order
        impact(project.write({path: files[path]}))
    callers = {nodes[0]}
    for _ in range(6):
        callers |= {node for node, callees in calls.items() if callers.intersection(callees)}
    answer = impact(project, "m0.py:f0")
    assert {file.path for file in answer.files} == {f"{module}.py" for module, _ in callers}
    shutil.rmtree(project.root / ".git/forge")
    assert impact(project, "m0.py:f0") == answer


def test_the_line_of_a_dependent_lies_in_the_definition_that_is_shown(project):
    users = "from core import run\ndef zebra():\n    run()\ndef ant():\n    held = run\n    run()\n"
    project.write({"core.py": "def run(): ...\n", "users.py": users})
    assert reached(project, "core.py:run")["users.py"].chain[-1] == ("users.py", "zebra", "call", 3)
