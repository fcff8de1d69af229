import random
import shutil
import sqlite3

import pytest

from foreknow.graph.index import CodeGraph
from foreknow.search import postings, terms
from tests.support import graphs
from tests.support.shop import FILES, checked

WORDS = ["parcel", "zone", "grams", "voucher", "rebate", "basket", "settle", "quote", "weigh", "ledger"]
TASK = "the voucher rebate of a parcel is weighed in the wrong zone"


def ranking(project):
    result = checked(project, TASK)
    matches = result.search.text_matches, result.search.subjects.matches
    return [
        (file.path, round(file.confidence, 6), [sorted(found.get(file.path, ())) for found in matches])
        for file in result.likely_files
    ]


@pytest.mark.parametrize(
    "forms",
    ["print printer printing prints", "parse parser parsed", "query queries", "match matches", "simplify simplified"],
)
def test_the_forms_of_a_word_share_a_stem(forms):
    assert len(set(map(terms.stem, forms.split()))) == 1


def test_a_name_is_found_by_its_pieces_in_any_style_and_script():
    for text in ("parseHTTPHeaders()", "parse_http_header", "PARSE_HTTP_HEADER # größe"):
        assert {"wpars", "whttp", "bpars http"} <= terms.text_terms(text, True).keys()
    assert terms.NAME + "größe" in terms.text_terms("Größe = 1", True)


@pytest.mark.parametrize("spare", [0, 2000])
def test_a_refreshed_index_answers_as_a_fresh_one(project, monkeypatch, spare):
    monkeypatch.setattr(postings, "_SPARE_TERMS", spare)
    chance = random.Random(spare)
    commits = []
    for turn in range(12):
        path = f"{chance.choice(WORDS[:4])}.py"
        text = f"def {'_'.join(chance.sample(WORDS, 2))}():\n    return {' + '.join(chance.choices(WORDS, k=9))}\n"
        is_gone = turn % 5 == 4 and (project.root / path).exists()
        commits.append(project.commit({path: None if is_gone else text}, " ".join(chance.sample(WORDS, 3))))
        if turn == 8:
            project.git("checkout", "-q", commits[4])
        refreshed = ranking(project)
        if turn % 4 == 3:
            for cache in ("forge", "forgot"):
                shutil.rmtree(project.root / ".git" / cache)
            assert refreshed == ranking(project) != []


@pytest.mark.parametrize("seed", range(3))
def test_edits_in_place_are_followed_without_a_look_at_every_file(project, monkeypatch, tmp_path, seed):
    chance, looks = random.Random(seed), []
    real = CodeGraph.text_blobs
    monkeypatch.setattr(CodeGraph, "text_blobs", lambda graph: looks.append(1) or real(graph))
    files = [f"{word}{end}" for word in WORDS[:3] for end in (".py", ".md", "_test.py")]
    texts = [f"def {word}():\n    return {' + '.join(chance.choices(WORDS, k=9))}\n" for word in WORDS[:4]]
    project.commit({path: chance.choice(texts) for path in files})
    ranking(project)
    for _ in range(6):
        for _ in range(2):
            project.write({chance.choice(files): chance.choice(texts)})
            graphs.refreshed(project.root)
        looks.clear()
        followed = ranking(project)
        assert not looks
        (index := project.root / ".git/forge/terms.sqlite").rename(tmp_path / "kept")
        assert followed == ranking(project) != []
        (tmp_path / "kept").replace(index)


@pytest.mark.parametrize("damage", ["truncated", "UPDATE files SET items = x'01'", "DROP TABLE subjects"])
def test_a_damaged_index_is_rebuilt(project, damage):
    project.commit(FILES | {"parcel.py": "zone = 1\n"})
    expected = ranking(project)
    file = project.root / ".git/forge/terms.sqlite"
    if damage == "truncated":
        file.write_bytes(file.read_bytes()[:5000])
    else:
        connection = sqlite3.connect(file, isolation_level=None)
        connection.execute(damage)
        connection.close()
    assert ranking(project) == expected != []


def test_odd_encodings_and_names_are_indexed(project):
    project.commit({"caf\udce9 zone.py": "voucher = 1\n".encode("utf-16"), "b.py": "rebate = 'é'\n".encode("latin-1")})
    found = project.forge("substrate", TASK, "--json").json["likelyFiles"]
    assert {file["path"] for file in found} == {"caf\udce9 zone.py", "b.py"}
