"""Inputs on which comparable tools miss a dependent or invent one, through the command line."""

import json

import pytest

AUTH = {
    "src/auth.js": (
        "export function verifyToken(t) { return t.length > 10; }\nexport function hash(text) { return text; }\n"
    ),
    "src/login.js": "import { verifyToken } from './auth.js';\nexport function login(t) { return verifyToken(t); }\n",
    "src/session.js": "import { verifyToken } from './auth';\nexport const open = (t) => verifyToken(t);\n",
    "src/store.js": "import { hash } from './auth.js';\nexport const key = (t) => hash(t);\n",
}
COMMON_JS = {
    "auth.js": "function verify(t) {}\nfunction hash(t) {}\nmodule.exports = { verify, hash };\n",
    "login.js": "const { verify } = require('./auth');\nexports.login = (t) => verify(t);\n",
    "store.js": "const auth = require('./auth');\nexports.key = (t) => auth.hash(t);\n",
}
TAX = {
    "shop/__init__.py": "",
    "shop/tax.py": "def rate(): ...\n",
    "plain.py": "import shop.tax\nshop.tax.rate()\n",
    "module_alias.py": "import shop.tax as t\nt.rate()\n",
    "from_import.py": "from shop.tax import rate\nrate()\n",
    "from_alias.py": "from shop.tax import rate as r\nr()\n",
}
BARREL = {
    "package.json": json.dumps({"workspaces": ["packages/*"]}),
    "packages/ui/package.json": json.dumps({"name": "@x/ui", "exports": {"./parts": "./parts/index.ts"}}),
    "packages/ui/parts/button.ts": "export default function button() {}\n",
    "packages/ui/parts/label.ts": "export function label() {}\n",
    "packages/ui/parts/index.ts": "export { default as Button } from './button';\nexport * from './label';\n",
    "packages/ui/parts/form.ts": "import { Button } from '.';\nexport const form = () => Button();\n",
    "packages/app/page.ts": "import { Button } from '@x/ui/parts';\nButton();\n",
    "packages/app/title.ts": "import { label } from '@x/ui/parts';\nlabel();\n",
}
TWO_TSCONFIGS = {
    f"packages/{name}/{path}": text
    for name in "ab"
    for path, text in {
        "tsconfig.json": json.dumps({"compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["src/*"]}}}),
        "src/util.ts": "export const util = 1;\n",
        "src/main.ts": "import { util } from '@/util';\nconsole.log(util);\n",
    }.items()
}
TWO_JAVA_MODULES = {
    "one/pom.xml": "<project><artifactId>one</artifactId></project>",
    "two/pom.xml": "<project><artifactId>two</artifactId></project>",
    "one/src/main/java/x/Util.java": "package x;\npublic class Util { public static void go() {} }\n",
    "two/src/main/java/x/Util.java": "package x;\npublic class Util { public static void go() {} }\n",
    "one/src/main/java/y/Main.java": "package y;\nimport x.Util;\nclass Main { void run() { Util.go(); } }\n",
}
LOGGER = {
    "go.mod": "module example.com/web\n",
    "logger.go": "package web\nfunc Logger() int { return 1 }\n",
    "logger_test.go": 'package web\nimport "testing"\nfunc TestLogger(t *testing.T) { Logger() }\n',
    "tree.go": "package web\nfunc Tree() {}\n",
    "tree_test.go": 'package web\nimport "testing"\nfunc TestTree(t *testing.T) { Tree() }\n',
}

DEPENDENTS = {
    "one function of two": (AUTH, "verifyToken", {"src/auth.js", "src/login.js", "src/session.js"}),
    "one CommonJS export of two": (COMMON_JS, "verify", {"auth.js", "login.js"}),
    "aliased imports": (TAX, "shop/tax.py", {"plain.py", "module_alias.py", "from_import.py", "from_alias.py"}),
    "call through a module object": (
        {
            "p/__init__.py": "",
            "p/rates.py": "def lookup(): ...\n",
            "p/bill.py": "from p import rates\nrates.lookup()\n",
        },
        "lookup",
        {"p/rates.py", "p/bill.py"},
    ),
    "barrel": (
        BARREL,
        "packages/ui/parts/button.ts",
        {"packages/ui/parts/index.ts", "packages/ui/parts/form.ts", "packages/app/page.ts"},
    ),
    "nearest tsconfig": (TWO_TSCONFIGS, "packages/b/src/util.ts", {"packages/b/src/main.ts"}),
    "C# namespace": (
        {
            "Cart.cs": "namespace Shop.Core { public class Cart {} }\n",
            "Page.cs": "using Shop.Core;\nnamespace Web { class Page { Cart cart = new Cart(); } }\n",
        },
        "Cart.cs",
        {"Page.cs"},
    ),
    "PHP namespace": (
        {
            "src/Cart.php": "<?php\nnamespace Shop;\nclass Cart {}\n",
            "web/Page.php": "<?php\nnamespace Web;\nuse Shop\\Cart;\nclass Page { function go() { new Cart(); } }\n",
        },
        "Shop\\Cart",
        {"src/Cart.php", "web/Page.php"},
    ),
    "a library's call and a platform's global": (
        {
            "packages/audio/record.ts": "export function record() {}\nexport function fetch() {}\n",
            "packages/server/main.ts": "import { meter } from 'telemetry';\nmeter.record(1);\nfetch('/');\n",
        },
        "packages/audio/record.ts",
        set(),
    ),
    "the same class in this module": (
        TWO_JAVA_MODULES,
        "one/src/main/java/x/Util.java",
        {"one/src/main/java/y/Main.java"},
    ),
    "the same class in another module": (TWO_JAVA_MODULES, "two/src/main/java/x/Util.java", set()),
    "direction": (
        {
            "types.ts": "export interface Shape { area(): number }\n",
            "leaf.ts": "import { Shape } from './types';\nexport class Leaf implements Shape { area() { return 1 } }\n",
            "other.ts": "import { Shape } from './types';\nexport class Other implements Shape { area() {} }\n",
            "page.ts": "import { Leaf } from './leaf';\nnew Leaf();\n",
        },
        "leaf.ts",
        {"page.ts"},
    ),
}

SRC_LAYOUT = {
    "src/shop/__init__.py": "from .cart import total as total\nfrom .cart import clear as clear\n",
    "src/shop/cart.py": "class Limits:\n    most = 5\nSIZES = [1, 2]\ndef total(): ...\ndef clear(): ...\n",
    "tests/test_total.py": "from shop.cart import total\ndef test_it():\n    total()\n",
    "tests/test_checkout.py": "import shop.cart\ndef test_it():\n    shop.cart.total()\n",
    "tests/test_package.py": "import shop\ndef test_it():\n    shop.total()\n",
    "tests/test_clear.py": "import shop\ndef test_it():\n    shop.clear()\n",
    "tests/test_most.py": "from shop.cart import Limits\ndef test_it():\n    assert Limits.most == 5\n",
    "tests/test_each.py": (
        "import pytest\nfrom shop import cart\n@pytest.mark.parametrize('size', cart.SIZES)\ndef test_it(size): ...\n"
    ),
}
TESTS = {
    "src layout and re-export": (
        SRC_LAYOUT,
        "total",
        {"tests/test_total.py", "tests/test_checkout.py", "tests/test_package.py"},
    ),
    "class attribute": (SRC_LAYOUT, "Limits.most", {"tests/test_most.py"}),
    "parametrisation": (SRC_LAYOUT, "SIZES", {"tests/test_each.py"}),
    "same Go package": (LOGGER, "logger.go", {"logger_test.go"}),
    "tests that only their folder marks": (
        {
            "lib/view.js": "exports.render = () => 1;\n",
            "test/view.js": "const { show } = require('./support/show');\nit('works', () => show());\n",
            "test/support/show.js": "const view = require('../../lib/view');\nexports.show = () => view.render();\n",
        },
        "render",
        {"test/view.js"},
    ),
    "tests inside a Rust file": (
        {
            "Cargo.toml": '[package]\nname = "x"\n',
            "src/lib.rs": "pub fn add() {}\n#[cfg(test)]\nmod tests { use super::*; #[test] fn it() { add(); } }\n",
        },
        "add",
        {"src/lib.rs"},
    ),
}


@pytest.mark.parametrize(("files", "target", "expected"), DEPENDENTS.values(), ids=DEPENDENTS)
def test_exactly_the_dependents_are_impacted(project, files, target, expected):
    assert set(project.write(files).forge("impact", target, "--json").json["impactedFiles"]) == expected


@pytest.mark.parametrize(("files", "target", "expected"), TESTS.values(), ids=TESTS)
def test_exactly_the_tests_that_reach_it_are_predicted(project, files, target, expected):
    assert set(project.write(files).forge("impact", target, "--json").json["predictedTests"]) == expected


@pytest.mark.parametrize(
    ("typed", "near"),
    [
        ("shop/tix.py", "shop/tax.py"),
        ("shap/tax.py", "shop/tax.py"),
        ("Load", "LoadAll"),
        ("shop/tax.py:rat", "shop/tax.py:rate"),
    ],
)
def test_an_unknown_target_is_not_safe_and_no_near_name_is_swapped_in(project, typed, near):
    project.commit(TAX | {"load.py": "def LoadAll(): ...\n"})
    done = project.forge("impact", typed, "--json")
    assert (done.status, done.json["found"], done.json["impactedFiles"]) == (2, False, [])
    assert done.json["near"][0] == near
    shown = project.forge("impact", typed)
    assert shown.status == 2
    assert f"not found (near: {near}" in shown.out and "impact: unknown" in shown.out


def test_a_go_file_and_its_test_are_one_group(project):
    answer = project.write(LOGGER).forge("scope", "logger.go", "logger_test.go", "--json").json
    assert [group["touched"] for group in answer["clusters"]] == [["logger.go", "logger_test.go"]]


def test_go_s_new_of_a_value_is_no_syntax_error(project):
    user = 'package shop\nfunc Use() {\n\ta, b := new("x"), new(Price() + 1)\n\tnew(Cart).Add(a, b)\n}\n'
    project.commit({"use.go": user, "cart.go": "package shop\nfunc Price() int { return 1 }\ntype Cart struct{}\n"})
    answer = project.forge("impact", "Price", "--json").json
    assert answer["degraded"] == [] and "use.go" in answer["impactedFiles"]


def test_a_broken_test_file_is_noted_only_in_answers_that_it_could_change(project):
    project.commit({"shop.py": "def buy(): ...\ndef sell(): ...\n", "tests/test_buy.py": "import shop\nshop.buy(\n"})
    notes = {name: project.forge("impact", name, "--json").json["degraded"] for name in ("buy", "sell")}
    assert [note["code"] for note in notes["buy"]] == ["unparsed"] and notes["sell"] == []


def test_a_class_name_with_digits_in_a_string_is_no_secret(project):
    settings = 'PASSWORD_HASHERS = [\n    "auth.hashers.PBKDF2SHA1PasswordHasher",\n]\n'
    project.commit({"auth/hashers.py": "class PBKDF2SHA1PasswordHasher: ...\n", "conf.py": settings})
    assert "conf.py" in project.forge("impact", "PBKDF2SHA1PasswordHasher", "--json").json["impactedFiles"]
