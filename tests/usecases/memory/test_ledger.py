"""`forge ledger` and `forge recall`: claims, their confidence, and the code that they are tied to."""

import time
from pathlib import Path

import pytest

from foreknow.base.errors import UsageError
from tests.support.ledgers import FILES, TAX, TOKEN, add, forge, reply, segments, show, stored_bytes
from tests.support.projects import DAY, Project


@pytest.fixture
def shop(project):
    project.commit(FILES)
    return project


@pytest.fixture
def later(monkeypatch):
    now = time.time()
    return lambda days: monkeypatch.setattr(time, "time", lambda: now + days * DAY)


def found(project, text, *options):
    return [one["id"] for one in forge(project, "ledger", "query", text, *options)["results"]]


def test_what_is_added_is_found_at_once_by_its_words_or_its_code(shop):
    cents = shop.forge("ledger", "add", "Amounts are whole cents", "--symbol", "compute_tax", "--json").json["id"]
    port, cache = add(shop, "Staging listens on port 8443"), add(shop, "キャッシュは毎晩消去される")
    [best] = shop.forge("ledger", "query", "amount in cents", "--json").json["results"]
    assert (best["id"], best["kind"], best["val"], best["files"]) == (cents, "fact", 0.5, ["shop/tax.py"])
    assert found(shop, "computeTax") == found(shop, "tax.py") == [cents]
    assert (found(shop, "8443"), found(shop, "キャッシュ"), found(shop, "zebra")) == ([port], [cache], [])


def test_the_same_claim_has_one_id_and_repeating_it_earns_nothing(shop, monkeypatch):
    claim = add(shop, "Café prices\r\ninclude  tax", "--file", "./shop/tax.py")
    written = stored_bytes(shop.root / ".forge")
    again = forge(shop, "ledger", "add", "Cafe\u0301 prices include tax", "--file", shop.root / "shop" / "tax.py")
    assert (again["id"], again["existed"], stored_bytes(shop.root / ".forge")) == (claim, True, written)
    monkeypatch.setenv("FORGE_AUTHOR", "second")
    add(shop, "Café prices include tax", "--file", "tax.py")
    shown = show(shop, claim[:6])
    assert (shown["val"], [one["by"] for one in shown["provenanceAll"]]) == (0.5, ["test@example.com", "second"])
    assert add(shop, "Café prices include tax", "--file", "shop/cart.py") != claim


def test_confidence_moves_on_each_persons_last_word_and_fades(shop, monkeypatch, later):
    claim = add(shop, "Receipts go out at night")
    assert forge(shop, "ledger", "ratify", claim)["ratifies"] == claim
    assert forge(shop, "ledger", "ratify", claim)["existed"]
    assert show(shop, claim)["val"] == round(1.9 / 2.9, 3)
    assert forge(shop, "ledger")["val"] == {"dormant": 0, "uncertain": 0, "trusted": 1}
    later(45)
    assert show(shop, claim)["val"] == round(1.45 / 2.45, 3)
    monkeypatch.setenv("FORGE_AUTHOR", "second")
    forge(shop, "ledger", "retract", claim, "--reason", "they go out at once")
    assert forge(shop, "ledger", "add", "Receipts go out at night")["tombstoned"]
    assert (found(shop, "receipts"), forge(shop, "ledger")["tombstoned"]) == ([], 1)
    blame = forge(shop, "ledger", "blame", claim)
    assert [one["reason"] for one in blame["tombstones"]] == ["they go out at once"]
    assert blame["val"] == round(1.45 / 3.45, 3) > blame["valTrustWeighted"]
    later(1)  # a clock that is behind the retraction's
    forge(shop, "ledger", "ratify", claim)
    assert found(shop, "receipts") == [claim]


def test_the_past_can_be_read_and_compared(shop, later):
    kept, dropped, fading = (add(shop, f"The {word} rule") for word in ("kept", "dropped", "fading"))
    forge(shop, "ledger", "ratify", fading)
    later(30)
    forge(shop, "ledger", "ratify", kept)
    forge(shop, "ledger", "retract", dropped, "--reason", "wrong")
    new = add(shop, "The new rule")
    assert {one["id"]: one["val"] for one in forge(shop, "ledger", "at", "20d")["rows"]}.keys() == {
        kept,
        dropped,
        fading,
    }
    assert forge(shop, "ledger", "at", "2001-01-01") == {"day": "2001-01-01", "claims": 0, "rows": [], "degraded": []}
    moved = forge(shop, "ledger", "diff", "29d", "today")
    lists = [[one["id"] for one in moved[key]] for key in ("appeared", "retired", "strengthened", "weakened")]
    assert lists == [[new], [dropped], [kept], [fading]]


def test_a_claim_follows_its_definition_and_is_stale_once_that_changes(shop):
    claim = add(shop, "Round down", "--file", "shop/tax.py", "--symbol", "compute_tax")

    def standing(files):
        shop.write(files)
        shown = show(shop, claim)
        return shown.get("staleReason") or f"{shown['files'][0]}:{shown['symbols'][0]}"

    reformatted = "import os\r\n\r\n" + TAX.replace("kr", "$").replace("\n", " \r\n\r\n")
    assert standing({"shop/tax.py": reformatted.encode("utf-16")}) == "shop/tax.py:compute_tax"
    assert standing({"shop/tax.py": TAX.replace("compute_tax", "levy")}) == "shop/tax.py:levy"
    assert standing({"shop/tax.py": "", "shop/duty.py": TAX}) == "shop/duty.py:compute_tax"
    assert standing({"shop/duty.py": None}) == "shop/tax.py:compute_tax is gone"
    assert standing({"shop/tax.py": TAX.replace("25", "20")}) == "shop/tax.py:compute_tax has changed"
    [result] = forge(shop, "ledger", "query", "round")["results"]
    assert (result["stale"], result["state"], forge(shop, "ledger")["stale"]) == (True, "stale", 1)
    forge(shop, "ledger", "ratify", claim)
    assert standing({}) == standing({"shop/tax.py": TAX}) == "shop/tax.py:compute_tax"
    shop.commit({"shop/tax.py": None, "shop/vat.py": TAX.replace("compute_tax", "levy")})
    assert standing({}) == "shop/vat.py:levy"


def test_a_deleted_definition_is_not_taken_for_its_twin(shop):
    shop.write({"shop/steps.py": "def start():\n    pass\n\n\ndef stop():\n    pass\n"})
    claim = add(shop, "Called once", "--symbol", "start")
    shop.write({"shop/steps.py": "def stop():\n    pass\n"})
    assert show(shop, claim)["stale"]


def test_a_claim_follows_its_files(shop):
    odd = '-a "b"\n\udce9.txt'
    shop.commit({odd: "one\n", "logo.png": b"\0\1"})
    claim = add(shop, "These belong together", "--file", "shop/tax.py", f"--file={odd}", "--file", "logo.png")
    shop.write({"shop/tax.py": None, "shop/vat.py": TAX})
    assert (show(shop, claim)["files"], show(shop, claim)["stale"]) == (["shop/vat.py", odd, "logo.png"], False)
    shop.commit({"shop/vat.py": TAX + "RATE = 1\n", "logo.png": b"\0\2"})
    assert show(shop, claim)["staleReason"] == "shop/vat.py has changed; logo.png has changed"
    assert [one["id"] for one in forge(shop, "cortex", "why", "shop/vat.py")["lessons"]] == [claim]


def test_names_in_the_text_tie_a_claim_without_flags(shop):
    added = forge(shop, "ledger", "add", "`compute_tax` must agree with shop/cart.py and json.loads")
    assert (added["files"], added["symbols"]) == (["shop/tax.py", "shop/cart.py"], ["compute_tax"])
    shop.write({"shop/cart.py": "pass\n"})
    assert not show(shop, added["id"])["stale"]


def test_an_unknown_target_is_named_with_near_ones_and_nothing_is_stored(shop):
    for arguments, near in (
        (("add", "x", "--symbol", "compute_taxx"), ["compute_tax"]),
        (("add", "x", "--file", "shop/taxx.py"), ["shop/tax.py"]),
        (("add", "x", "--file", "../outside.py"), []),
        (("show", "abcdef"), []),
    ):
        done = reply(shop, "ledger", *arguments)
        assert (done.status, done.data["found"], done.data["near"]) == (2, False, near)
    assert not (shop.root / ".forge").exists()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("add", " "), "is empty"),
        (("add", "x" * 5000), "longer than 4,000"),
        (("add",), "takes TEXT"),
        (("add", "x", "--file", "shop"), "not one file"),
        (("qeury", "x"), "Did you mean `query`"),
        (("show", "%"), "not a claim's id"),
        (("retract", "abcd"), "needs --reason"),
        (("query", "x", "--file", "a"), "takes no --file"),
        (("at", "soon"), "not a date"),
        (("diff", "2030-01-01", "2020-01-01"), "later than"),
        (("merge", "shop"), "holds no ledger"),
    ],
)
def test_misuse_names_its_cause(shop, arguments, complaint):
    with pytest.raises(UsageError, match=complaint):
        reply(shop, "ledger", *arguments)


def test_secrets_are_redacted_before_they_are_stored(shop):
    claim = add(shop, f"Deploy with {TOKEN}")
    forge(shop, "ledger", "ratify", claim, "--reason", f"tried {TOKEN}")
    forge(shop, "ledger", "retract", claim, "--reason", "now password=hunter2hunter2")
    forge(shop, "recall", "add", TOKEN, f"postgres://me:hunter2hunter2@db/x and {TOKEN}")
    forge(shop, "reuse", "mint", f"tax for {TOKEN}", "--file", "shop/tax.py", "--ref", TOKEN)
    forge(shop, "reuse", "query", f"tax for {TOKEN}")
    everything = stored_bytes(shop.root, Path.home())
    assert TOKEN[4:].lower().encode() not in everything.lower() and b"hunter2" not in everything
    assert show(shop, claim)["text"] == "Deploy with [redacted]"


def test_a_claim_cannot_steer_a_terminal(shop):
    claim = add(shop, "Clear \x1b[2J\x07 the \u202e screen")
    for arguments in (("show", claim), ("blame", claim), ("query", "screen"), ("at", "today"), ("diff", "1d")):
        text = reply(shop, "ledger", *arguments).text
        assert "\\x1b[2J" in text and text.replace("\n", "").isprintable()


def test_a_folder_without_git_has_a_ledger_too(tmp_path):
    plain = Project(tmp_path / "plain").write(FILES)
    claim = add(plain, "Round down", "--symbol", "compute_tax")
    assert found(plain, "round") == [claim] and len(segments(plain)) == 1


def test_personal_facts_are_seen_from_any_project_and_stay_out_of_all(shop, tmp_path):
    other = Project(tmp_path / "other")
    claim = add(shop, "I prefer tabs", "--personal")
    assert (found(other, "tabs", "--personal"), found(shop, "tabs")) == ([claim], [])
    for name, fact in (("editor", "vim"), ("Editor", "emacs"), ("editor", "vim"), ("indent", "i prefer TABS.")):
        forge(shop, "recall", "add", name, fact)
    assert [one["text"] for one in forge(other, "recall", "list")["facts"]] == [
        "I prefer tabs",
        "vim",
        "i prefer TABS.",
    ]
    assert [one["id"] for one in forge(other, "recall", "consolidate")["removed"]] == [claim]
    assert reply(other, "recall").text == "editor: vim\nindent: i prefer TABS."
    assert forge(other, "recall", "consolidate")["removed"] == []
    assert shop.git("status", "--porcelain") == "" and not list(other.root.iterdir())
