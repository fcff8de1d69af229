from tests.graph.languages import Case

CASES = [
    Case(
        "pytest's conftest.py, hooks and plugins",
        {
            "conftest.py": "import pytest\npytest_plugins = ['kit.db']\n@pytest.fixture\ndef user(): ...\n"
            "def pytest_configure(config): ...\ndef helper(): ...\n",
            "kit/__init__.py": "",
            "kit/db.py": "import pytest\n@pytest.fixture(autouse=True)\ndef clean(): ...\n",
            "other/conftest.py": "",
            "tests/test_a.py": "def test_a(user): ...\n",
        },
        uses=tuple(
            f"tests/test_a.py -> {end}"
            for end in ("conftest.py:user", "conftest.py:pytest_configure", "kit/db.py:clean")
        ),
        absent=("tests/test_a.py -> conftest.py:helper", "tests/test_a.py -> other/conftest.py"),
    ),
    Case(
        "set-up files",
        {
            "a/package.json": '{"jest": {"setupFiles": ["<rootDir>/boot.js"]}, "main": "./main.js"}',
            "b/package.json": "{}",
            "b/vitest.config.ts": "export default { test: { setupFiles: './test/boot' } }\n",
            **dict.fromkeys(
                ("a/boot.js", "a/main.js", "a/x.test.js", "a/x.js", "b/test/boot.ts", "b/src/y.test.ts"), ""
            ),
            "b/e2e/z.cy.ts": "",
            "c/Gemfile": "",
            "c/.rspec": "--color\n--require spec_helper\n",
            **dict.fromkeys(("c/spec/spec_helper.rb", "c/spec/rails_helper.rb", "c/spec/z_spec.rb"), ""),
            "d/phpunit.xml": '<phpunit bootstrap="tests/boot.php"/>',
            **dict.fromkeys(("d/tests/boot.php", "d/tests/CartTest.php"), "<?php\n"),
        },
        uses=(
            "a/x.test.js -runner-> a/boot.js",
            "b/src/y.test.ts -runner-> b/test/boot.ts",
            "b/src/y.test.ts -runner-> b/vitest.config.ts",
            "c/spec/z_spec.rb -runner-> c/spec/spec_helper.rb",
            "d/tests/CartTest.php -runner-> d/tests/boot.php",
        ),
        absent=(
            "a/x.test.js -> a/main.js",
            "a/x.js -> a/boot.js",
            "b/e2e/z.cy.ts -> b/test/boot.ts",
            "b/src/y.test.ts -> a/boot.js",
            "c/spec/z_spec.rb -> c/spec/rails_helper.rb",
        ),
    ),
    Case(
        "snapshots",
        dict.fromkeys(
            (
                *("a.test.ts", "__snapshots__/a.test.ts.snap", "__snapshots__/ab.test.ts.snap"),
                *("e2e/b.spec.ts", "e2e/b.spec.ts-snapshots/home.png"),
                *(
                    "test_c.py",
                    "__snapshots__/test_c.ambr",
                    "__snapshots__/test_c/one.json",
                    "__snapshots__/test_cd.ambr",
                ),
            ),
            "",
        ),
        uses=(
            "a.test.ts -runner-> __snapshots__/a.test.ts.snap",
            "e2e/b.spec.ts -runner-> e2e/b.spec.ts-snapshots/home.png",
            "test_c.py -runner-> __snapshots__/test_c.ambr",
            "test_c.py -runner-> __snapshots__/test_c/one.json",
        ),
        absent=("a.test.ts -> __snapshots__/ab.test.ts.snap", "test_c.py -> __snapshots__/test_cd.ambr"),
    ),
    Case(
        "manual mocks",
        {
            "package.json": "{}",
            "src/db.js": "import axios from 'axios'\nexport const read = () => axios.get()\n",
            "src/__mocks__/db.js": "export const read = () => 1\n",
            "__mocks__/axios.js": "export default {}\n",
            "src/mocked.test.js": "jest.mock('./db')\n",
            "src/factory.test.js": "jest.mock('./db', () => ({}))\n",
            "src/real.test.js": "import { read } from './db'\n",
        },
        uses=("src/mocked.test.js -runner-> src/__mocks__/db.js:read", "src/db.js:read -runner-> __mocks__/axios.js"),
        absent=("src/factory.test.js -> src/__mocks__/db.js", "src/real.test.js -> src/__mocks__/db.js"),
    ),
    Case(
        "Go's TestMain",
        {
            "go.mod": "module shop\n",
            "a/main_test.go": "package a\nfunc TestMain(m *testing.M) {}\n",
            **dict.fromkeys(("a/b_test.go", "a/b.go", "a/c/c_test.go"), "package a\n"),
        },
        uses=("a/b_test.go -runner-> a/main_test.go:TestMain",),
        absent=("a/b.go -> a/main_test.go", "a/c/c_test.go -> a/main_test.go"),
    ),
    Case(
        "Jest's environment",
        {
            "a/package.json": '{"jest": {"testEnvironment": "./dom.js"}, "main": "./main.js"}',
            "b/package.json": '{"jest": {"testEnvironment": "node"}}',
            **dict.fromkeys(("a/dom.js", "a/main.js", "a/x.test.js", "b/node.js", "b/x.test.js"), ""),
        },
        uses=("a/x.test.js -runner-> a/dom.js",),
        absent=("a/x.test.js -> a/main.js", "b/x.test.js -> b/node.js"),
    ),
]
