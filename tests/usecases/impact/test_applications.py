"""`forge impact` and its other readers, where tests reach code by routes, templates and the framework."""

import random

import pytest

from foreknow.graph.conventions import registry
from foreknow.graph.files.file_types import format_of
from foreknow.graph.refresh.file_facts import packed_facts
from foreknow.search import words
from foreknow.usecases.shared.project import graph_notices
from tests.graph.test_refresh import APPLICATIONS
from tests.support.graphs import ask_project

URLS = (
    "from django.urls import path\nfrom shop import views\n"
    "urlpatterns = [\n    path('cart/<int:pk>/', views.cart, name='cart'),\n    path('help/', views.help_page),\n]\n"
)
SITE = {
    "manage.py": "",
    "conf/settings.py": "ROOT_URLCONF = 'shop.urls'\nMIDDLEWARE = ['shop.timing.Timer']\n",
    "shop/__init__.py": "",
    "shop/urls.py": URLS,
    "shop/timing.py": "def now(): ...\nclass Timer:\n    def __call__(self, request):\n        return now()\n",
    "shop/models.py": "class Cart:\n    def total(self): ...\n    def weight(self): ...\ndef unused(): ...\n",
    "shop/views.py": "def cart(request, pk):\n    return render(request, 'cart.html')\n"
    "def help_page(request):\n    return render(request, 'help.html')\n",
    "shop/migrations/0001_initial.py": "operations = []\n",
    "templates/base.html": "<a href=\"{% url 'cart' 1 %}\"></a>\n",
    "templates/cart.html": "{% extends 'base.html' %}\n{{ cart.total }}\n{{ item.weight }}\n",
    "templates/help.html": "{% extends 'base.html' %}\n",
    "tests/test_cart.py": "def test_cart(client):\n    client.get('/cart/1/')\n",
    "tests/test_help.py": "def test_help(client):\n    client.get('/help/')\n",
    "tests/test_sums.py": "def test_sum(): ...\n",
}
CART, HELP, SUMS = (f"tests/test_{name}.py" for name in ("cart", "help", "sums"))


@pytest.fixture
def site(project):
    project.commit(SITE)
    return project


def impact(project, *target):
    return project.forge("impact", *target, "--json", "--limit", "0").json


@pytest.mark.parametrize(
    ("target", "tests"),
    [
        ("Cart.total", [CART]),
        ("Cart.weight", [CART]),
        ("cart", [CART]),  # every page links to it, and none of them runs it
        ("templates/help.html", [HELP]),
        ("templates/base.html", [CART, HELP]),
        ("shop/urls.py", [CART, HELP]),
        ("/help/", [HELP]),
    ],
)
def test_a_test_is_selected_through_its_route(site, target, tests):
    answer = impact(site, target)
    assert sorted(answer["predictedTests"]) == tests
    assert answer["testSelection"] == {"basis": "reached", "reasons": []}


def test_each_step_of_the_chain_has_its_kind_and_the_last_its_line(site):
    [test] = [file for file in impact(site, "Cart.total")["impacted"] if file["file"] == CART]
    assert test["path"] == ["shop/models.py", "templates/cart.html", "shop/views.py", CART]
    assert (test["edgeKinds"], test["line"]) == (["template", "template", "request"], 2)


@pytest.mark.parametrize("typed", ["/cart/7/", "GET /cart/<pk>", "/cart/{id}/?a=1"])
def test_a_route_is_a_target(site, typed):
    answer = impact(site, typed)
    assert answer["targets"] == [
        {"file": "shop/views.py", "symbol": "cart"},
        {"file": "shop/urls.py", "symbol": "/cart/*"},
    ]
    assert {"templates/base.html", CART} <= set(answer["impactedFiles"])


def test_a_url_that_no_route_serves_is_unknown(site):
    assert site.forge("impact", "/carts/7/", "--json").json["found"] is False


def test_an_edit_of_the_url_list_selects_the_tests_of_its_routes(site):
    site.write({"shop/urls.py": URLS.replace("name='cart'", "name='cart', kwargs={}")})
    assert sorted(impact(site, "--diff")["predictedTests"]) == [CART, HELP]


@pytest.mark.parametrize(
    ("target", "cause", "file"),
    [
        ("now", "middleware", "conf/settings.py"),
        ("ROOT_URLCONF", "settings", "conf/settings.py"),
        ("shop/migrations/0001_initial.py", "schema", "shop/migrations/0001_initial.py"),
    ],
)
def test_what_the_framework_runs_for_every_test_widens_the_selection(site, target, cause, file):
    answer = impact(site, target)
    assert sorted(answer["predictedTests"]) == [CART, HELP, SUMS]
    [reason] = answer["testSelection"]["reasons"]
    assert (answer["testSelection"]["basis"], reason["cause"], reason["file"]) == ("widened", cause, file)
    assert f"widened: {reason['detail']}" in site.forge("impact", target).out


@pytest.mark.parametrize("command", [("impact", "unused"), ("substrate", "Make unused() in shop/models.py return 1")])
def test_an_empty_list_says_that_it_proves_nothing(site, command):
    answer = site.forge(*command, "--json").json
    assert answer.get("impact", answer)["testSelection"]["basis"] == "unknown"
    assert "does not mean that none is affected" in site.forge(*command).out


def test_every_reader_says_why_it_widened(site, tmp_path):
    site.write({"shop/timing.py": SITE["shop/timing.py"].replace("now(): ...", "now(): return 1")})
    [reason] = impact(site, "now")["testSelection"]["reasons"]
    assert site.forge("verify", "--affected", "--plan", "--json").json["widened"] == [reason]
    assert reason["detail"] in site.forge("verify", "--affected", "--plan").out
    assert reason["detail"] in site.forge("substrate", "Make now() in shop/timing.py return 2").out
    site.forge("impact", "now", "--html", str(tmp_path / "page.html"))
    assert reason["detail"] in (tmp_path / "page.html").read_text()


def test_a_full_run_does_not_start_with_a_widened_selection(site):
    site.write({"conf/settings.py": SITE["conf/settings.py"] + "DEBUG = True\n", "tests/test_sums.py": "A = 1\n"})
    steps = site.forge("verify", "--plan", "--json").json["plan"]
    assert [step["command"] for step in steps] == ["pytest"]


@pytest.mark.parametrize("task", ["Add a title to templates/help.html", "Make now() return 2"])
def test_imagine_covers_a_template_and_middleware(site, task):
    answer = site.forge("imagine", task, "--json").json
    assert len(answer["tests"]) == 1
    assert answer["predictedBreaks"][0]["tests"] == answer["tests"]


@pytest.mark.parametrize(("path", "command"), [("templates/help.html", f"pytest {HELP}"), ("shop/timing.py", "pytest")])
def test_verify_runs_the_tests_of_a_template_and_all_for_middleware(site, path, command):
    site.write({path: SITE[path].replace("now()\n", "now() + 1\n") + "\n"})
    assert site.forge("verify", "--affected", "--plan").out.splitlines()[1].strip() == command


def test_scope_and_context_follow_a_template(site):
    groups = site.forge("scope", "shop/models.py", "shop/views.py", "--json").json["clusters"]
    assert len(groups) == 1
    assert "templates/cart.html" in site.forge("context", "Round the result of Cart.total").out


def test_adding_moving_and_deleting_changes_the_next_answer(site):
    assert impact(site, "help_page")["predictedTests"] == [HELP]
    site.write({"shop/urls.py": URLS.replace("help/", "faq/")})
    assert impact(site, "help_page")["testSelection"]["basis"] == "nearby"
    site.write({"shop/urls.py": URLS, "templates/cart.html": None, "shop/templates/cart.html": "{{ cart.total }}"})
    assert impact(site, "Cart.total")["predictedTests"] == [CART]
    site.write({"shop/templates/cart.html": None})
    assert impact(site, "Cart.total")["predictedTests"] == []
    assert "shop/views.py" in impact(site, "templates/cart.html")["impactedFiles"]


@pytest.mark.parametrize("unclosed", ["{% if a ", "{{ item.name "])
def test_a_broken_template_gets_one_note_and_keeps_its_other_edges(site, unclosed):
    site.write({"templates/cart.html": f"{unclosed}\n{SITE['templates/cart.html']}"})
    answer = impact(site, "Cart.total")
    assert answer["degraded"] == [
        {"code": "unparsed", "detail": "1 only partly parsed: templates/cart.html (syntax error)"}
    ]
    assert answer["predictedTests"] == [CART]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_template_as_people_save_it_gives_the_same_edges(site, encoding):
    before = impact(site, "Cart.total")
    site.write({"templates/cart.html": SITE["templates/cart.html"].replace("\n", "\r\n").encode(encoding)})
    assert impact(site, "Cart.total") == before


def test_a_fault_in_the_route_table_is_reported(site, monkeypatch):
    monkeypatch.setattr(registry, "route_table", lambda ws: [][0])
    assert "the routes (resolver fault)" in ask_project(site.root, graph_notices)[0].detail


def test_no_secret_in_a_url_or_a_path_is_stored(site):
    secrets = ("T04KQ9ZXB7x2Lm8Qp", "hunter2swordfish9", "Zk93hQp1xLw82Mnb7")
    code = f"client.get('/cart/{secrets[0]}/?key=1')\nPASSWORD = '/{secrets[1]}'\nopen('keys/{secrets[2]}.json')\n"
    page = f'<a href="/cart/{secrets[0]}/"><img src="{{% static \'{secrets[2]}.png\' %}}">\n'
    site.write({"tests/test_more.py": code, "templates/more.html": page, "a.css": f"a {{ b: url(/{secrets[2]}.png) }}"})
    assert "tests/test_more.py" in impact(site, "cart")["predictedTests"]
    stored = b"".join(file.read_bytes() for file in (site.root / ".git/forge").glob("atlas*"))
    assert [secret for secret in secrets if secret.encode() in stored] == []


@pytest.mark.parametrize("seed", range(4))
def test_no_half_edited_file_is_a_fault_of_a_convention(seed, monkeypatch):
    monkeypatch.setenv("FORGE_DEBUG", "1")
    chooser = random.Random(seed)
    for path, text in ((path, text) for files in APPLICATIONS for path, text in files.items() if isinstance(text, str)):
        for _ in range(4 if text and format_of(path) else 0):
            start = chooser.randrange(len(text))
            edited = text[:start] + chooser.choice(["", text[start + chooser.randrange(1, 9) :]])
            assert packed_facts(path, edited, words.distinct(path, text))[0] in ("", "syntax error"), edited


@pytest.mark.parametrize(
    ("path", "unit"),
    [("a.html", "{#"), ("a.html", "@if ("), ("a.blade.php", "@includeWhen("), ("a.haml", "\n"), ("a.sh", "a/")],
)
def test_a_file_of_one_repeated_opening_is_read_in_one_pass(path, unit):
    text = "{{ a }}" + unit * (200_000 // len(unit))
    assert packed_facts(path, text, words.distinct(path, text))[0] == ""


def test_what_go_s_init_calls_reaches_a_blank_import(project):
    project.commit(
        {
            "go.mod": "module shop\n",
            "driver/driver.go": "package driver\nfunc init() { register() }\nfunc register() {}\nfunc other() {}\n",
            "main.go": 'package main\nimport _ "shop/driver"\n',
        }
    )
    assert "main.go" in impact(project, "register")["impactedFiles"]
    assert "main.go" not in impact(project, "other")["impactedFiles"]


def test_a_validator_reaches_the_users_of_its_class_though_other_code_calls_its_name(site):
    forms = "class Base:\n    def {0}(self): ...\nclass Order(Base):\n    def {0}(self): ...\n"
    test = "from shop.forms import Order\ndef test_order():\n    Order().is_valid()\n"
    for name, basis in (("clean", "reached"), ("tidy", "nearby")):
        site.write({"shop/forms.py": forms.format(name), "tests/test_order.py": test})
        assert impact(site, f"Order.{name}")["testSelection"]["basis"] == basis


@pytest.mark.parametrize(("module", "basis"), [("signals", "widened"), ("sockets", "unknown")])
def test_a_receiver_of_the_project_s_own_signal_widens_the_selection(site, module, basis):
    ready = f"from shop.{module} import paid\nfrom shop.models import unused\npaid.connect(unused)\n"
    site.write({f"shop/{module}.py": "paid = make()\n", "shop/apps.py": ready})
    assert impact(site, "unused")["testSelection"]["basis"] == basis
