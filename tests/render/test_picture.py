"""The pictures of an impact. The page is driven in headless Chromium."""

import random
import re
from itertools import combinations

import pytest
from playwright.sync_api import sync_playwright

from foreknow.graph.traverse.reach import Hop, ReachedFile, Target
from foreknow.render.impact.picture_tree import build_forest
from foreknow.render.shared.text import visible
from foreknow.usecases.impact.affected_files import Impact
from tests.support.projects import needed

SHOP = {
    "rates.py": "def rate(): ...\n",
    "cart.py": "from rates import rate\ndef total():\n    return rate()\n",
    "quote.py": "from rates import rate\ndef offer():\n    return rate()\n",
    "bill.py": "from cart import total\ndef amount_due():\n    return total()\n",
    "tests/test_bill.py": "from bill import amount_due\ndef test_it():\n    amount_due()\n",
    "README.md": "# Shop\n\nCall `cart.total()`.\n",
}
CALLER = "from cart import total\ndef use():\n    total()\n"
ODD_NAMES = [
    '<img src=x onerror="document.title=1">.py',
    "</script><b>bold.py",
    "<!--<script>.py",
    'a"] --> b["c.py',
    "```.py",
    "$data $& ${x}.py",
    "__init__/*a*/#35;&amp;.py",
    "1. www.example.py",
    "line\nbreak\u202e.py",
    "caf\udce9.py",
    "文档/说明.py",
]


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=needed("chromium"), args=quiet)


@pytest.fixture
def opened(browser, project, tmp_path):
    """Opens the page of some files, and checks afterwards that it neither failed nor asked for anything."""
    page = browser.new_page(viewport={"width": 1440, "height": 900}, offline=True)
    complaints, requests = [], []
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("request", lambda request: requests.append(request.url))
    file = tmp_path / "impact.html"

    def open_page(files, target="total"):
        done = project.write(files).forge("impact", target, "--all-relations", "--html", file)
        assert done.status == 0, done.err
        page.goto(file.as_uri())
        return page

    yield open_page
    page.close()
    assert (complaints, requests) == ([], [file.as_uri()])


def drawn(page, selector=".box.file"):
    return page.eval_on_selector_all(selector, "boxes => boxes.map(box => box.title)")


def test_the_page_shows_each_file_with_its_relation_and_evidence(opened):
    page = opened(SHOP)
    relations = {relation: drawn(page, f".box.{relation}") for relation in ("target", "reverse", "sibling", "forward")}
    assert relations == {
        "target": ["cart.py"],
        "reverse": ["bill.py", "tests/test_bill.py"],
        "sibling": ["quote.py"],
        "forward": ["rates.py"],
    }
    assert page.locator("#graph path").count() == 4
    assert "README.md:3" in page.inner_text("#panel")
    page.click("#panel >> text=tests/test_bill.py")
    assert page.locator("#panel ol li").all_inner_texts() == [
        "total changes\ncart.py",
        "amount_due calls it\nbill.py:3",
        "test_it calls it\ntests/test_bill.py:3",
    ]
    assert page.locator("#graph path.traced").count() == 2


def test_search_and_filters_keep_the_way_to_each_match(opened):
    page = opened(SHOP)
    page.keyboard.type("/OFFER")
    assert drawn(page) == ["cart.py", "rates.py", "quote.py"]
    assert drawn(page, ".box.context") == ["rates.py"]
    page.fill("#search", "no such (thing")
    assert (drawn(page), page.inner_text("#status")) == ([], "0 of 5 files match")
    page.click("#reset")
    page.click("#filters .test")
    assert drawn(page) == ["cart.py", "bill.py", "tests/test_bill.py"]


def test_hundreds_of_files_start_on_one_screen_and_all_can_be_reached(opened):
    many = {f"{top}/part{n % 7}/use{n}.py": CALLER for top in ("app", "lib", "tests") for n in range(100)}
    page = opened(SHOP | many)
    assert page.eval_on_selector("#viewport", "it => it.scrollHeight <= it.clientHeight")
    assert {"app", "lib"} <= {path.partition("/")[0] for path in drawn(page)}
    page.fill("#search", "lib use99")
    assert drawn(page) == ["cart.py", "lib/part1/use99.py"]
    page.fill("#search", "")
    while page.locator(".box.more").count():
        page.locator(".box.more").first.click()
    assert sorted(drawn(page)) == sorted({*SHOP, *many} - {"README.md"})
    places = page.eval_on_selector_all(".box", "boxes => boxes.map(box => box.getBoundingClientRect().toJSON())")
    assert not any(
        a["left"] < b["right"] and b["left"] < a["right"] and a["top"] < b["bottom"] and b["top"] < a["bottom"]
        for a, b in combinations(places, 2)
    )


def test_names_stay_text_in_the_page(opened):
    page = opened(SHOP | dict.fromkeys(ODD_NAMES, CALLER))
    for name in map(visible, ODD_NAMES):
        page.locator(".box.file").nth(drawn(page).index(name)).click()
        assert page.text_content("#panel h2") == name
    assert (page.title(), page.locator("img, b").count(), page.locator("script").count()) == (
        "Blast radius of total",
        0,
        2,
    )


def test_a_change_that_reaches_nothing_says_so(opened):
    page = opened({ODD_NAMES[0]: "x = 1\n"}, ODD_NAMES[0])
    assert page.text_content("#subject") == ODD_NAMES[0]
    assert "leads to no other file" in page.inner_text("#panel")


def mermaid(project, files, *flags):
    first, second, *lines, last = project.write(files).forge("impact", "total", "--mermaid", *flags).out.splitlines()
    assert (first, second, last) == ("```mermaid", "flowchart LR", "```")
    return [line.strip() for line in lines if "classDef" not in line]


def test_mermaid_draws_the_chains(project):
    assert mermaid(project, SHOP, "--all-relations") == [
        'n0["cart.py<br/>total"]:::target',
        'n1["bill.py"]:::reverse',
        'n2(["tests/test_bill.py"]):::reverse',
        'n3["rates.py"]:::forward',
        'n4["quote.py"]:::sibling',
        "n0 --> n1",
        "n1 --> n2",
        "n0 -. forward .-> n3",
        "n3 -. sibling .-> n4",
    ]


def test_mermaid_counts_what_it_leaves_out(project):
    assert 'more["and 1 more file"]' in mermaid(project, SHOP, "--limit", "1")


def test_names_stay_text_in_mermaid(project):
    lines = mermaid(project, {"cart.py": "def total(): ...\n"} | dict.fromkeys(ODD_NAMES, CALLER))
    boxes = [
        re.fullmatch(r'n\d+\["((?:[\w /.-]|#\d+;)+)"\]:::reverse', line) for line in lines[1:] if "n0 -" not in line
    ]
    labels = [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), box[1]) for box in boxes]
    assert sorted(labels) == sorted(map(visible, ODD_NAMES))


def test_any_chains_make_a_forest_with_each_file_once():
    chance = random.Random(1)
    paths = list("abcdefgh")
    for _ in range(300):
        chains = [["t", *chance.choices([*paths, "unlisted"], k=chance.randrange(4)), path] for path in paths]
        files = [
            ReachedFile(chain[-1], "reverse", 0.5, 1, tuple(Hop(path, "", "call", 1) for path in chain), False, ())
            for chain in chains
        ]
        limit = chance.randrange(9)
        root, *nodes = build_forest(Impact([Target("t")], files, [], [], []), limit)
        assert sorted(node.path for node in nodes) == paths[: limit or None]
        for at, node in enumerate(nodes, 1):
            assert node.parent < at
            assert [root, *nodes][node.parent].path in [hop.path for hop in node.reached.chain]
