"""The ledger on disk: merging, damage, line ends, versions and links."""

import json
import random
import shutil
from pathlib import Path

import pytest

from foreknow.base.errors import NewerFormat, StoreError
from foreknow.domain.memory import claims, index, lines
from foreknow.domain.memory.ledger_folder import TEAM, LedgerFolder
from tests.support.folders import STORED
from tests.support.ledgers import FILES, TAX_TASK, TOKEN, add, forge, reply, segments, show, stored_bytes, told
from tests.support.projects import DAY, START, Project

VERSION_1 = STORED / "ledger_v1"


@pytest.fixture
def shop(project):
    project.commit(FILES)
    return project


def clone(project, name):
    project.git("clone", "-q", ".", f"../{name}")
    return Project(project.root.parent / name)


def root(project):
    audit = forge(project, "ledger", "verify")
    return audit["root"], audit["claims"], audit["outcomes"]


def statement(text, at=START, by="a", **more):
    fields = {"kind": "fact", "body": {"text": text}, "scope": {"files": [], "symbols": []}} | more
    return lines.new_record(
        lines.CLAIM, lines.claim_id(fields["kind"], fields["body"], fields["scope"]), at, by, fields
    )


def shelve(project, records, writer=""):
    LedgerFolder(TEAM, str(project.root), ".forge/ledger", str(project.root.parent / "lock"), writer).append(records)
    return project


def test_two_clones_merge_with_plain_git_in_either_order(shop, monkeypatch):
    shared = add(shop, "Amounts are cents", "--symbol", "compute_tax")
    shop.commit()
    left, right = clone(shop, "left"), clone(shop, "right")
    for side, verdict in ((left, "ratify"), (right, "retract")):
        monkeypatch.setenv("FORGE_AUTHOR", side.root.name)
        add(side, "Both sides say this")
        forge(side, "ledger", verdict, shared, "--reason", "checked")
        forge(side, "ledger", "ratify", add(side, f"Only {side.root.name} says this"))
        side.commit()
        side.git("branch", "own")
    for side, other in ((left, right), (right, left)):
        side.git("pull", "-q", "--no-rebase", "--no-edit", str(other.root), "own")
    assert left.git("rev-parse", "HEAD^{tree}") == right.git("rev-parse", "HEAD^{tree}")
    assert root(left) == root(right) and root(left)[1:] == (4, 4)
    assert show(left, shared) == show(right, shared) and len(show(left, shared)["evidence"]) == 2


def test_branches_of_one_clone_merge_rebase_and_pick_without_conflict(shop):
    for branch in ("one", "two", "three"):
        shop.git("checkout", "-q", "-b", branch, "main")
        for step in ("first", "second"):
            add(shop, f"{branch} {step}")
            shop.commit()
    shop.git("rebase", "-q", "two")
    shop.git("cherry-pick", "one")
    shop.git("merge", "-q", "--no-edit", "one")
    assert root(shop)[1] == forge(shop, "ledger")["total"] == 6
    shop.git("checkout", "-q", "main")
    assert forge(shop, "ledger", "query", "first")["results"] == []


def random_records(chance):
    stated = [statement(f"rule {n % 4}", START + chance.randrange(3), chance.choice("ab")) for n in range(6)]
    for _ in range(14):
        kind = chance.choice((lines.RATIFY, lines.RETRACT, lines.EVIDENCE))
        fields = {"oracle": "test.run", "result": chance.choice(("confirm", "contradict")), "ref": chance.choice("xy")}
        at, by = START + chance.randrange(3) * DAY, chance.choice("ab")
        stated.append(lines.new_record(kind, chance.choice(stated)["claim"], at, by, fields | {"note": ""}))
    return stated


@pytest.mark.parametrize("seed", range(6))
def test_merging_is_commutative_associative_and_idempotent(tmp_path, seed):
    chance = random.Random(seed)
    records = random_records(chance)
    parts = {name: shelve(Project(tmp_path / name), chance.sample(records, 10)) for name in "abc"}

    def merged(name, *others):
        into = Project(tmp_path / name)
        for other in others:
            forge(into, "ledger", "merge", other.root)
        return into

    def view(project):
        return root(project), forge(project, "ledger", "at", "2020-10-01", "--limit", "0")["rows"]

    a, b, c = parts.values()
    ab = merged("ab", a, b)
    assert view(ab) == view(merged("ba", b, a)) == view(merged("abab", a, b, a, b)) != view(a)
    assert view(merged("ab-c", ab, c)) == view(merged("a-bc", a, merged("bc", b, c)))
    written = stored_bytes(ab.root)
    assert forge(ab, "ledger", "merge", ab.root)["records"] == forge(ab, "ledger", "merge", a.root)["records"] == 0
    assert stored_bytes(ab.root) == written


@pytest.mark.parametrize("seed", range(50))
def test_a_claim_is_the_same_in_any_order_of_its_records_and_with_repeats(seed):
    chance = random.Random(seed)
    records = random_records(chance)
    own = [(TEAM, record) for record in records if record["claim"] == records[0]["claim"]]
    shuffled = chance.sample(own * 2, 2 * len(own))
    assert claims.claim_from_records(own) == claims.claim_from_records(shuffled)
    assert 0 < claims.claim_from_records(own).confidence(START + chance.randrange(-9, 900) * DAY) < 1


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (lambda line: line[:70], "the line is cut short"),
        (lambda line: line[: line.index("é".encode()) + 1], "the line is cut short"),
        (lambda line: line.replace(b"middle", b"muddle"), "the line does not match its checksum"),
        (lambda line: b"\0" * len(line), "the line is not JSON"),
        (lambda line: b"<<<<<<< HEAD", "the line is not JSON"),
        (lambda line: b"[" * 100_000, "the line is not JSON"),
        (lambda line: b"[1]", "the line has no format version"),
        (lambda line: lines.encode_line(statement("x", pins="p")).strip(), "a field is missing or of the wrong type"),
        (
            lambda line: lines.encode_line(statement("x", commit="--output=x")).strip(),
            "a field is missing or of the wrong type",
        ),
    ],
)
def test_a_damaged_line_is_reported_and_kept_and_the_rest_is_read(project, spoil, problem):
    first, _, last = (add(project, f"The {place} café rule") for place in ("first", "middle", "last"))
    [segment] = segments(project)
    before, middle, after = segment.read_bytes().splitlines()
    segment.write_bytes(b"\n".join([before, spoil(middle), after, b""]))
    audit = reply(project, "ledger", "verify")
    issue = {"file": f".forge/ledger/{segment.name}", "line": 2, "problem": problem}
    assert (audit.status, audit.data["ok"], audit.data["claims"], audit.data["issues"]) == (1, False, 2, [issue])
    answer = forge(project, "ledger", "query", "café")
    assert {one["id"] for one in answer["results"]} == {first, last} and answer["degraded"][0]["code"] == "damaged"
    [moved] = forge(project, "ledger", "verify", "--fix")["issues"]
    assert (segment.parent / moved["movedTo"]).read_bytes() == spoil(middle) + b"\n"
    assert root(project)[1] == 2 and forge(project, "ledger")["degraded"] == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16-le", "utf-16-be"])
def test_a_torn_character_in_a_segment_with_a_byte_order_mark_damages_only_its_line(project, encoding):
    first, _ = (add(project, f"The {place} café rule") for place in ("first", "last"))
    [segment] = segments(project)
    text = "\ufeff" * encoding.startswith("utf-16") + segment.read_text("utf-8")
    torn = text[: text.rindex("é") + 1].encode(encoding)[:-1]
    segment.write_bytes(torn)
    assert [result["id"] for result in forge(project, "ledger", "query", "café")["results"]] == [first]
    assert [issue["line"] for issue in reply(project, "ledger", "verify").data["issues"]] == [2]
    assert segment.read_bytes() == torn


def test_a_record_that_is_added_after_a_torn_one_is_whole(project):
    add(project, "The torn rule")
    [segment] = segments(project)
    segment.write_bytes(segment.read_bytes()[:-30])
    claim = add(project, "The next rule")
    assert [one["id"] for one in forge(project, "ledger", "query", "rule")["results"]] == [claim]
    assert len(reply(project, "ledger", "verify").data["issues"]) == 1


def test_merge_leaves_damage_and_secrets_behind_and_says_so(project, tmp_path):
    other = shelve(Project(tmp_path / "other"), [statement("sound"), statement(f"use {TOKEN}")])
    segments(other)[0].write_bytes(segments(other)[0].read_bytes() + b'{"v":1,')
    merged = forge(project, "ledger", "merge", other.root / ".forge" / "ledger")
    assert (merged["claims"], merged["records"], merged["quarantined"]) == (1, 1, 2)
    assert TOKEN.encode() not in stored_bytes(project.root)


def test_a_windows_checkout_changes_no_id_and_makes_nothing_stale(shop):
    ids = [add(shop, "Naïve rounding", "--symbol", "compute_tax"), add(shop, "Lower case", "--file", "shop/mail.py")]
    shop.commit()
    shop.git("clone", "-q", "--config", "core.autocrlf=true", ".", "../windows")
    windows = Project(shop.root.parent / "windows")
    [segment] = segments(windows)
    assert segment.read_bytes().count(b"\r\n") == 2
    text = segment.read_text("utf-8")
    for saved in (segment.read_bytes(), text.encode("utf-8-sig"), text.encode("utf-16"), text.strip().encode()):
        segment.write_bytes(saved)
        assert root(windows) == root(shop)
        assert [show(windows, claim) for claim in ids] == [show(shop, claim) for claim in ids]
    assert add(windows, "Lower case", "--file", "shop/mail.py") == ids[1] and root(windows) == root(shop)


def test_a_newer_format_is_refused_and_left_untouched(shop, tmp_path):
    claim = add(shop, "Round down", "--symbol", "compute_tax")
    other = shelve(Project(tmp_path / "other"), [statement("more")])
    (shop.root / ".forge" / "ledger" / "later.jsonl").write_text('{"v":2,"shape":"unknown"}\n{torn')
    written = stored_bytes(shop.root / ".forge")
    for arguments in (
        *(("ledger", *rest) for rest in (["add", "x"], ["query", "round"], ["stats"], ["verify", "--fix"])),
        *(("ledger", *rest) for rest in (["ratify", claim], ["merge", other.root], ["at", "today"])),
        ("cortex", "status"),
        ("reuse", "mint", "tax", "--file", "shop/tax.py"),
    ):
        with pytest.raises(NewerFormat, match=r"later\.jsonl has format version 2.*upgrade foreknow"):
            reply(shop, *arguments)
    with pytest.raises(NewerFormat):
        reply(other, "ledger", "merge", shop.root)
    answer = forge(shop, "substrate", TAX_TASK)
    assert answer["memory"]["items"] == [] and "format version 2" in json.dumps(answer["degraded"])
    assert shop.forge("ledger", "stats").status == 2 and stored_bytes(shop.root / ".forge") == written


@pytest.mark.parametrize("link", [".forge", ".forge/ledger"])
def test_a_linked_folder_is_refused(shop, tmp_path, link):
    (outside := tmp_path / "outside").mkdir()
    (shop.root / link).parent.mkdir(exist_ok=True)
    (shop.root / link).symlink_to(outside)
    for arguments in (
        ("ledger", "add", "x"),
        ("ledger", "verify", "--fix"),
        ("reuse", "mint", "x", "--symbol", "total"),
    ):
        with pytest.raises(StoreError, match="symbolic link"):
            reply(shop, *arguments)
    assert list(outside.iterdir()) == []


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_a_linked_segment_is_never_written_through(shop, tmp_path, link):
    add(shop, "first")
    [segment] = segments(shop)
    (outside := tmp_path / "outside").write_bytes(content := b"torn\n" + segment.read_bytes())
    segment.unlink()
    link(segment, outside)
    claim = add(shop, "second")
    assert reply(shop, "ledger", "verify", "--fix").data["issues"][0]["file"].endswith(segment.name)
    assert outside.read_bytes() == content and show(shop, claim)["text"] == "second"


def test_a_pin_never_leads_out_of_the_project(shop, tmp_path):
    (tmp_path / "outside.py").write_text("x = 1\n")
    pins = [{"path": path, "symbol": "\ud800", "hash": ""} for path in ("../outside.py", "\ud800", "a\0b")]
    shelve(shop, [record := statement("Round compute_tax down \ud800", pins=pins)])
    assert show(shop, record["claim"])["staleReason"].count("is gone") == 3
    assert told(shop, TAX_TASK) == []


def test_a_task_sees_each_change_to_a_ledger_of_many_segments(shop, monkeypatch):
    monkeypatch.setattr(index, "_MANY_SEGMENTS", 0)
    monkeypatch.setattr(index, "RACY_NS", 0)
    claim = add(shop, "Round down", "--symbol", "compute_tax")
    assert told(shop, TAX_TASK) == told(shop, TAX_TASK) == [claim]
    shop.stage()
    forge(shop, "ledger", "retract", claim, "--reason", "wrong")
    assert len(segments(shop)) == 1 and told(shop, TAX_TASK) == []
    shop.git("checkout", ".")
    assert told(shop, TAX_TASK) == [claim]


def test_a_damaged_index_is_rebuilt(shop):
    claim = add(shop, "Round down")
    show(shop, claim)
    (shop.root / ".git" / "forge" / "memory.sqlite").write_bytes(b"junk" * 2000)
    assert show(shop, claim)["text"] == "Round down"


def test_a_version_1_ledger_opens(shop):
    """The files under ledger_v1 were written by the first release, and must never change."""
    shutil.copytree(VERSION_1, shop.root / ".forge" / "ledger")
    assert root(shop) == ("f3d36a17ab2845f5", 5, 4)
    then = {one["id"]: (one["kind"], one["val"]) for one in forge(shop, "ledger", "at", "2024-01-01")["rows"]}
    assert then == {
        "726e9053668e79a1": ("fact", 0.654),
        "34cc7c49e3b06c34": ("artifact", 0.641),
        "efc65d1da4105550": ("lesson", 0.641),
        "4bce272e5cf6145a": ("decision", 0.5),
    }
    assert forge(shop, "ledger")["stale"] == 0
    assert add(shop, "Amounts are whole öre", "--symbol", "compute_tax") == "726e9053668e79a1"
    assert {"726e9053668e79a1", "efc65d1da4105550"} == set(told(shop, TAX_TASK))
    assert "is old" in forge(shop, "reuse", "query", "total of a cart with tax")["reasons"][0]
