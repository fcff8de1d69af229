import pytest

from foreknow.render.verify import verify as render
from foreknow.usecases.shared.project import open_project
from foreknow.usecases.verify.verify import VerifyOptions, verify
from tests.support import schemas
from tests.support.suites import configured

SHOP = configured(command="test -d .") | {
    "shop/__init__.py": "",
    "shop/tax.py": "def net_price(a):\n    return a\n\n\ndef old_rate():\n    return 1\n",
    "shop/cart.py": "from shop import tax\n",
    "tests/test_tax.py": "def test_one():\n    assert 1\n\n\ndef test_two():\n    assert 2\n",
    "web/tax.js": "export function netPrice(a) {\n  return a;\n}\n",
    "web/tax.test.js": "it('nets', () => {\n  expect(1).toBe(1);\n});\n",
    "go.mod": "module shop\n",
    "tax/tax.go": "package tax\n\nfunc Net() int { return 1 }\n",
    "docs/use.md": "Call `old_rate` first.\n",
    "CHANGELOG.md": "Added `old_rate`.\n",
}


def after(project, edits, **options):
    project.commit(SHOP)
    return schemas.check(
        "forge",
        ["verify"],
        render.as_json(verify(open_project(str(project.write(edits).root)), VerifyOptions(**options)), 0),
    )


def findings(answer, lens):
    return [(one["file"], one["line"], one["detail"]) for one in answer["findings"] if one["lens"] == lens]


def test_names_that_resolve_nowhere_are_listed(project):
    python = """import json
from shop import tax
from shop.tax import net_price, gross_price
from .absent import thing


class Cart:
    def total(self, items, hook):
        rows = [row for row in items if (size := len(row))]
        return round_up(net_price(rows)) + tax.vat_rate() + tax.old_rate() + self.discount() + self.total()

    def dump(self, hook):
        return json.dumps(hook(), default=FALLBACK) + "not_called()"  # nor_this()
"""
    script = """import { netPrice, grossPrice } from './tax.js';
import * as tax from './tax.js';
import { missing } from './nowhere.js';
import lodash from 'lodash';

export function total(items, { hook }) {
  setTimeout(() => hook(new URL(lodash.first(items))));
  return roundUp(netPrice(items)) + tax.vatRate() + tax.netPrice(1);
}
"""
    go = 'package main\n\nimport (\n\t"fmt"\n\t"shop/tax"\n)\n\n'
    go += "func main() {\n\tf := len\n\tfmt.Println(f(nil), max(tax.Net(), tax.Gross()), helper(), absentHelper())\n}\n"
    helper = "package main\n\nfunc helper() int { return 1 }\n"
    answer = after(project, {"shop/cart.py": python, "web/cart.js": script, "main.go": go, "helper.go": helper})
    assert {(one["name"], one["line"]) for one in answer["unknownAt"]} == {
        *{("gross_price", 3), (".absent", 4), ("round_up", 10), ("vat_rate", 10), ("discount", 10), ("FALLBACK", 13)},
        *{("grossPrice", 1), ("./nowhere.js", 3), ("roundUp", 8), ("vatRate", 8)},
        *{("Gross", 10), ("absentHelper", 10)},
    }
    assert answer["status"] == "PASS"


def test_a_name_that_may_come_from_elsewhere_is_not(project):
    python = "from os.path import *\nfrom django.views import View\n\n\nclass A(View):\n    def get(self):\n"
    python += "        return self.dispatch(join('a'))\n"
    edits = {
        "shop/view.py": python,
        "web/setup.js": "globalThis.makeShop = () => 1;\n",
        "web/a.js": "export default makeShop();\n",
    }
    edits |= {
        "shop/json.py": "def own(): ...\n",
        "shop/dump.py": "import json\nfrom shop.json import own\n\njson.dumps(1)\n",
    }
    assert after(project, edits)["unknown"] == []


def test_a_clean_change_has_no_findings(project):
    moved = {
        "tests/test_tax.py": "def test_first():\n    assert 1\n",
        "tests/test_b.py": "def test_two():\n    assert 2\n",
    }
    added = "import pytest\n\n\n@pytest.mark.skipif(False, reason='')\ndef test_new():\n    assert 1\n"
    answer = after(project, moved | {"tests/test_c.py": added}, deep=True)
    assert (answer["ok"], answer["block"], answer["findings"], answer["residual"]) == (True, False, [], 0)


def test_a_doc_that_names_what_was_removed_is_found_but_a_changelog_is_not(project):
    answer = after(project, {"shop/tax.py": "def net_price(a):\n    return a\n"}, deep=True)
    assert findings(answer, "docsdrift") == [
        ("docs/use.md", 1, "`old_rate` is gone from `shop/tax.py`, and is still named")
    ]


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"tests/test_tax.py": "def test_one():\n    assert 1\n"}, "test_two was deleted"),
        ({"web/tax.test.js": None}, "nets was deleted"),
        ({"tests/test_tax.py": "@pytest.mark.skip\n" + SHOP["tests/test_tax.py"]}, "skipped by @pytest.mark.skip"),
        ({"web/tax.test.js": SHOP["web/tax.test.js"].replace("it(", "it.skip(")}, "skipped by it.skip('nets'"),
    ],
)
def test_a_test_that_was_deleted_or_skipped_blocks(project, edits, expected):
    answer = after(project, edits, deep=True)
    [(_, _, detail)] = findings(answer, "speclock")
    assert expected in detail
    assert (answer["status"], answer["block"], answer["tests"]["status"]) == ("FAIL", True, "PASS")


def test_a_secret_in_the_change_blocks_and_is_not_repeated(project):
    key = "AKIA" + "Q3EGRZ7TUV2WXY5B"
    answer = after(project, {"shop/keys.py": f"A = 1\nKEY = '{key}'\n"}, deep=True)
    assert findings(answer, "secrets") == [("shop/keys.py", 2, "a secret is added: AWS access key")]
    assert not answer["ok"]
    assert key not in str(answer)


def test_a_forgotten_companion_is_named_also_for_committed_work(project):
    project.commit(SHOP | {"shop/cart.py": "from shop.tax import old_rate\n\nRATE = old_rate()\n"})
    project.git("checkout", "-qb", "work")
    project.commit({"shop/tax.py": "def net_price(a):\n    return a\n"})
    answer = render.as_json(verify(open_project(str(project.root)), VerifyOptions(deep=True, base="main")))
    assert findings(answer, "impact")[0][0] == "shop/cart.py"
    assert answer["block"]
