"""`forge reuse`: only what the tests passed on is served as proven."""

import time

import pytest

from foreknow.domain.memory import matching
from tests.support.ledgers import FILES, TAX, forge
from tests.support.projects import DAY
from tests.support.suites import WITH_PYTEST

SPEC = "compute the total price of a shopping cart including sales tax"
ANY_CHECK = {".forge/forge.config.json": '{"verify": {"command": "git --version", "trustExitStatus": true}}'}


@pytest.fixture
def shop(project):
    project.commit(FILES | ANY_CHECK | {"shop/tax.py": f"from shop import rates\n{TAX}", "shop/rates.py": "LOW = 6\n"})
    return project


def mint(project):
    return forge(project, "reuse", "mint", SPEC, "--file", "shop/cart.py")


def asked(project, text=SPEC):
    return forge(project, "reuse", "query", text)


def test_a_minted_file_that_is_overwritten_is_not_served_as_proven(project):
    project.commit(FILES)
    assert project.forge("verify", env=WITH_PYTEST).status == 0
    assert project.forge("reuse", "mint", SPEC, "--file", "shop/cart.py", "--json").json["serves"]
    answer = project.forge("reuse", "query", SPEC, "--json").json
    assert (answer["tier"], answer["proven"], answer["artifact"]["file"]) == ("exact", True, "shop/cart.py")
    project.write({"shop/cart.py": "def total(amount):\n    return 0\n"})
    answer = asked(project)
    assert (answer["tier"], answer["proven"], answer["artifact"]) == ("miss", False, None)
    assert "shop/cart.py has changed" in answer["reasons"][0]
    assert not mint(project)["serves"] and not asked(project)["proven"]
    project.git("checkout", "shop/cart.py")
    assert asked(project)["proven"]


@pytest.mark.parametrize("path", ["shop/tax.py", "shop/rates.py", "pyproject.toml"])
def test_a_changed_dependency_voids_the_proof(shop, path):
    forge(shop, "verify")
    mint(shop)
    shop.write({"shop/mail.py": "x = 1\n"})
    assert asked(shop)["proven"]
    shop.write({path: (shop.root / path).read_text() + "x = 1\n"})
    assert f"its dependency {path} has changed" in asked(shop)["reasons"][0]
    assert forge(shop, "substrate", SPEC)["reuse"] == {"tier": "miss"}


def test_only_verify_proves_and_it_renews_an_old_proof(shop, monkeypatch):
    minted = forge(shop, "reuse", "mint", SPEC, "--symbol", "total", "--ref", "HEAD")
    forge(shop, "ledger", "ratify", minted["id"])
    assert not minted["serves"] and not asked(shop)["proven"]
    forge(shop, "verify")
    assert asked(shop)["artifact"]["symbol"] == "total"
    later = time.time() + 200 * DAY
    monkeypatch.setattr(time, "time", lambda: later)
    assert "is old" in asked(shop)["reasons"][0]
    forge(shop, "verify")
    assert asked(shop)["proven"]
    forge(shop, "ledger", "retract", minted["id"], "--reason", "wrong")
    assert not asked(shop)["proven"] and not forge(shop, "reuse", "mint", SPEC, "--symbol", "total")["serves"]


def test_proven_code_is_followed_told_to_a_task_and_counted(shop):
    forge(shop, "verify")
    claim = mint(shop)["id"]
    assert mint(shop)["existed"]
    shop.git("mv", "shop/cart.py", "shop/basket.py")
    assert asked(shop)["artifact"]["file"] == "shop/basket.py"
    answer = forge(shop, "substrate", f"Write a function to {SPEC}")
    assert (answer["reuse"]["tier"], answer["reuse"]["artifact"]["id"]) == ("near", claim)
    assert "shop/basket.py" in answer["memory"]["advisory"]
    assert asked(shop, "total price of a shopping cart with tax")["tier"] == "adapt"
    asked(shop, "parse a date")
    stats = forge(shop, "reuse", "stats")
    assert (stats["events"], stats["byOutcome"]) == (3, {"exact": 1, "near": 0, "adapt": 1, "miss": 1})
    assert stats["savedEstimate"] == int(len(FILES["shop/cart.py"]) / 3.6)


def test_with_nothing_minted_existing_functions_are_offered_as_unproven(shop):
    shop.write({"shop/text.py": 'def tidy(title):\n    """Turns a title into a URL slug."""\n    return title\n'})
    for description, symbols in (
        ("calculate the tax on an amount", ["compute_tax"]),
        ("make a URL slug from a title", ["tidy"]),
        ("send a receipt by e-mail", ["send_receipt"]),
        ("rotate an image by ninety degrees", []),
    ):
        answer = asked(shop, description)
        assert (answer["tier"], answer["artifact"]) == ("miss", None)
        assert [(one["symbol"], one["proven"]) for one in answer["candidates"][:1]] == [(one, False) for one in symbols]


@pytest.mark.parametrize(
    ("asked_for", "minted", "tier"),
    [
        ("Parse an ISO date.", "parse an iso  date", "exact"),
        ("parses ISO dates", "parse an ISO date", "near"),
        ("convert YAML to JSON", "convert JSON to YAML", "adapt"),
        ("keep rows that are not empty", "keep rows that are empty", "adapt"),
        ("keep rows with age > 18", "keep rows with age < 18", "adapt"),
        ("parse a URL", "parse an ISO date", "miss"),
    ],
)
def test_tiers(asked_for, minted, tier):
    assert matching.match_tier(asked_for, minted)[0] == tier
