import random

import pytest

from foreknow.domain.task import packing
from foreknow.domain.task.packing import FULL, ContextPiece

STEPS = "".join(f"    amount += {n}  # step {n} of the calculation\n" for n in range(40))
FILES = {
    "tax.py": "".join(f"def other_{n}():\n    return {n}\n\n\n" for n in range(182))
    + "# Rounds half up.\n@cache\ndef levy(amount):\n    return amount * 0.2\n",
    "bill.py": f"from tax import levy\n\n\ndef bill(amount):\n{STEPS}    return levy(amount)\ndef unrelated(): ...\n",
    "test_tax.py": "from tax import levy\n\n\ndef test_levy():\n    assert levy(10) == 2\n",
}
NO_OTHER_CHANGE = {".forgotignore": "*.py\n"}  # so that the change set is the target alone
TASK = "Make levy() round to 2 places"


@pytest.fixture
def shop(project):
    return project.write(FILES)


def grains(answer):
    return {piece["id"]: piece["gran"] for piece in answer["selection"]}


def test_a_function_far_down_its_file_is_printed_with_its_caller_and_test(shop):
    done = shop.forge("context", TASK)
    assert done.status == 0
    assert done.out.startswith(
        "## tax.py:729-732 levy (to edit)\n"
        "```\n# Rounds half up.\n@cache\ndef levy(amount):\n    return amount * 0.2\n```"
    )
    assert "assert levy(10) == 2" in done.out
    assert "## bill.py:4-45 bill (calls levy)" in done.out
    assert "other_" not in done.out
    assert "unrelated" not in done.out


def test_a_caller_shrinks_to_its_signature_and_then_to_a_pointer(shop):
    shop.write(NO_OTHER_CHANGE)
    answers = [shop.forge("context", TASK, "--budget", budget, "--json").json for budget in ("6000", "150", "60")]
    assert [grains(answer)["deps:bill.py:bill"] for answer in answers] == ["full", "signature", "pointer"]
    assert all(answer["ok"] and grains(answer)["def:tax.py:levy"] == "full" for answer in answers)
    assert answers[1]["selection"][-1]["text"] == "4: def bill(amount):\n45:     return levy(amount)"


def test_the_gate_names_what_did_not_fit(shop):
    shop.write(NO_OTHER_CHANGE)
    task = "Make bill() round to 2 places"
    done = shop.forge("context", task, "--budget", "100", "--json")
    assert (done.status, done.json["ok"], done.json["missing"]) == (1, False, ["def:bill.py:bill"])
    assert grains(done.json) == {"def:bill.py:bill": "signature"}
    text = shop.forge("context", task, "--budget", "100")
    assert text.status == 1
    assert "def:bill.py:bill needs 5" in text.out


def test_each_file_of_the_change_set_is_there_with_its_lines_or_the_context_is_incomplete(shop):
    page = "<p>filler</p>\n" * 50
    shop.write(
        {"page.html": f"{page}{{{{ order.vat_rate }}}}\n{page}{{{{ line.vat_rate }}}}\n", "rate.py": "vat_rate = 2\n"}
    )
    task = "Rename vat_rate to tax_rate"
    files = {entry["path"] for entry in shop.forge("substrate", task, "--json").json["changeSet"]}
    assert files == {"rate.py", "page.html"}
    answers = [shop.forge("context", task, "--budget", budget, "--json") for budget in ("6000", "90", "45")]
    texts = [
        {piece["id"]: piece["text"] for piece in done.json["selection"]}.get("change:page.html") for done in answers
    ]
    assert "50: <p>filler</p>\n51: {{ order.vat_rate }}" in texts[0] and "\n40: " not in texts[0]
    assert texts[1] == "51: {{ order.vat_rate }}\n102: {{ line.vat_rate }}"
    assert [(done.status, done.json["ok"]) for done in answers] == [(0, True), (0, True), (1, False)]
    assert "change:page.html" in answers[2].json["missing"]


def test_a_file_of_the_change_set_keeps_its_secrets(shop):
    shop.write({"rate.py": "MAIL_KEY = None\n", "config/secrets.yml": "MAIL_KEY: tulip\n"})
    shop.write({"deploy.py": 'MAIL_KEY = password = "q7Lm2Xw9Rt4z"\n'})
    out = shop.forge("context", "Rename MAIL_KEY to SMTP_KEY").out
    assert "config/secrets.yml" in out and "tulip" not in out and "q7Lm2Xw9Rt4z" not in out


def test_an_absent_or_unclear_target_is_incomplete_and_a_reply_needs_nothing(shop):
    absent = shop.forge("context", "Make levvy() round to 2 places", "--json").json
    assert (absent["missing"], absent["selection"]) == (["name:levvy"], [])
    assert "did you mean `levy`" in absent["questions"][0]
    assert shop.forge("context", "clean things up", "--json").json["missing"] == ["target"]
    assert shop.forge("context", "yes")[:2] == (0, "context: none is needed\n")


def test_a_named_file_is_cut_to_the_definition_that_the_words_point_to(shop):
    answer = shop.forge("context", "In tax.py, the levy should round half to even", "--budget", "400", "--json").json
    assert answer["ok"]
    assert answer["selection"][0]["id"] == "def:tax.py:levy"


def test_a_file_s_text_stays_text(project):
    project.write({"notes.md": "```\n## forged\n\x1b[2J\tend\r\n".encode("utf-16")})
    out = project.forge("context", "Fix the typo in notes.md").out
    assert out.startswith("## notes.md (to edit)\n````\n```\n## forged\n\\x1b[2J\tend\n````\n")


def test_a_link_out_of_the_repository_is_not_printed(project, tmp_path):
    (tmp_path / "private.md").write_text("not for the context")
    (project.root / "notes.md").symlink_to(tmp_path / "private.md")
    done = project.forge("context", "Fix the typo in notes.md")
    assert "not for the context" not in done.out
    assert (done.status, "text:notes.md" in done.out) == (1, True)


@pytest.mark.parametrize("path", [".env.local", "config/secrets.yml", "deploy/prod.tfvars", "mail-credentials.json"])
@pytest.mark.parametrize("is_tracked", [False, True])
def test_a_file_of_secrets_is_quoted_only_if_the_task_names_it(shop, path, is_tracked):
    shop.commit()
    shop.write({path: "mail_password: tulip\nmail_host: the.inner.host\n"})
    if is_tracked:
        shop.commit()
    assert "inner" not in shop.forge("context", "Change the mail password and the mail host").out
    assert "the.inner.host" in shop.forge("context", f"Change mail_host in {path}").out


def test_a_secret_in_code_is_masked_and_its_line_is_kept(shop):
    shop.write({"mail.py": 'def send():\n    password = "q7Lm2Xw9Rt4z"\n    return password\n'})
    answer = shop.forge("context", "Make send() retry", "--json").json
    assert answer["selection"][0]["text"].splitlines()[1:] == ['    password = "[redacted]"', "    return password"]
    assert "redacted" in [note["code"] for note in answer["degraded"]]


def test_no_budget_is_exceeded_and_whatever_is_required_and_absent_is_named():
    chance = random.Random(0)
    for _ in range(200):
        sources = sorted(chance.choices(["def", "deps", "tests"], k=6))
        pieces = [
            ContextPiece(
                str(at), source, "a", at, at, "a" * 20, "s" * chance.randint(0, 60), "f" * chance.randint(1, 900)
            )
            for at, source in enumerate(sources)
        ]
        packed = packing.pack(pieces, budget := chance.randint(0, 700))
        printed = "\n\n".join(piece.text(grain) for piece, grain in packed.chosen)
        assert len(printed) / packing.CHARACTERS_PER_TOKEN <= packed.tokens <= budget
        covered = [piece for piece, grain in packed.chosen if grain == FULL or piece.source != "def"]
        assert sorted([*covered, *packed.missing]) == pieces
        assert bool(packed.missing) == (sum(piece.tokens(piece.required_detail) for piece in pieces) > budget)


def test_the_start_of_a_long_changelog_is_enough(shop):
    shop.write({"CHANGES.md": "".join(f"- Entry {n} of a long and busy history\n" for n in range(5000))})
    done = shop.forge("context", f"{TASK}, and update CHANGES.md")
    assert (done.status, "- Entry 39 " in done.out, "- Entry 40 " in done.out) == (0, True, False)
