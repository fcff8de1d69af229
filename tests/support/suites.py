"""One small project for each test runner: `add` has a test, `sub` has one, and each can be broken or made to hang."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from tests.support.projects import SCRIPTS, needed

REAL_HOME = Path.home()
WITH_PYTEST = {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}


class Sample(NamedTuple):
    tools: tuple[str, ...]
    sources: dict[str, str]  # the first holds `a + b`
    tests: dict[str, str]  # the first tests `add`
    failing: str  # the name of that test
    hang: str  # in place of `a + b`

    @property
    def files(self):
        return self.sources | self.tests

    def with_add(self, body="a - b"):
        path, text = next(iter(self.sources.items()))
        return {path: text.replace("a + b", body)}


def python(extra, test_add, test_sub, failing):
    sources = {"calc/add.py": "def add(a, b):\n    return a + b\n", "calc/sub.py": "def sub(a, b):\n    return a - b\n"}
    tests = {
        "tests/test_add.py": f"from calc.add import add\n{test_add}",
        "tests/test_sub.py": f"from calc.sub import sub\n{test_sub}",
    }
    return Sample((), sources | {"calc/__init__.py": ""} | extra, tests, failing, "__import__('time').sleep(600)")


PYTEST = python(
    {"pyproject.toml": "[tool.pytest.ini_options]\n"},
    "\n\ndef test_add():\n    assert add(2, 3) == 5\n",
    "\n\ndef test_sub():\n    assert sub(3, 2) == 1\n",
    "tests/test_add.py::test_add",
)
_CASE = "import unittest\n\n\nclass Case(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual({})\n"
UNITTEST = python({}, _CASE.format("add(2, 3), 5"), _CASE.format("sub(3, 2), 1"), "tests.test_add.Case.test_it")


def javascript(tools, script, head, manager="", is_module=True):
    manifest = {"name": "calc", "version": "1.0.0", "scripts": {"test": script}} | (
        {"type": "module"} if is_module else {}
    )
    export = "export function {0}(a, b) {{\n  return {1};\n}}\n"
    export = export if is_module else export.removeprefix("export ") + "exports.{0} = {0};\n"
    take = "import {{ {0} }} from '../src/{0}.js';\nimport assert from 'node:assert';\n"
    take = take if is_module else "const {{ {0} }} = require('../src/{0}.js');\nconst assert = require('assert');\n"
    test = head + take + "it('{0}s', () => {{\n  assert.strictEqual({0}(3, 2), {1});\n}});\n"
    sources = {"src/add.js": export.format("add", "a + b"), "src/sub.js": export.format("sub", "a - b")}
    sources |= {"package.json": json.dumps(manifest), ".gitignore": "node_modules\n"} | (
        {manager: ""} if manager else {}
    )
    tests = {"test/add.test.js": test.format("add", 5), "test/sub.test.js": test.format("sub", 1)}
    return Sample(("node", "npm", *tools), sources, tests, "adds", "(() => { for (;;); })()")


_NODE = "import {{ it }} from 'node:test';\n"
_VITEST = "import {{ it }} from 'vitest';\n"
_GO = 'package {0}\n\nimport "testing"\n\nfunc Test{1}(t *testing.T) {{\n\tif got := {1}(3, 2); got != {2} {{\n'
_GO += '\t\tt.Errorf("got %d", got)\n\t}}\n}}\n'
_RUST = "use calc::{0}::{0};\n\n#[test]\nfn {0}s() {{\n    assert_eq!({0}(3, 2), {1});\n}}\n"

_JAVA = (
    "package calc;\n\npublic class {0} {{\n    public static int of(int a, int b) {{\n        return {1};\n    }}\n}}\n"
)
_JUNIT = "package calc;\n\npublic class {0}Test {{\n    @org.junit.Test\n    public void works() {{\n"
_JUNIT += "        org.junit.Assert.assertEquals({1}, {0}.of(3, 2));\n    }}\n}}\n"
# Debian's libraries, so that nothing is downloaded.
DEBIAN_MAVEN = Path("/usr/share/maven-repo")


def maven(build):
    sources = {
        f"src/main/java/calc/{name}.java": _JAVA.format(name, body)
        for name, body in (("Add", "a + b"), ("Sub", "a - b"))
    }
    tests = {f"src/test/java/calc/{name}Test.java": _JUNIT.format(name, sum) for name, sum in (("Add", 5), ("Sub", 1))}
    hang = "java.util.stream.IntStream.generate(() -> 1).max().getAsInt()"
    return Sample(("mvn",), sources | build | {".gitignore": "target\n"}, tests, "calc.AddTest.works", hang)


def _pom():
    plugins = "".join(
        f"<plugin><artifactId>{folder.parent.name}</artifactId><version>{folder.name}</version></plugin>"
        for folder in sorted(DEBIAN_MAVEN.glob("org/apache/maven/plugins/*-plugin/[0-9]*.*.*"))
    )
    return f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>calc</groupId><artifactId>calc</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency>
</dependencies><build><plugins>{plugins}</plugins></build></project>"""


SAMPLES = {
    "maven": maven({"pom.xml": _pom(), ".mvn/maven.config": f"--offline\n-Dmaven.repo.local={DEBIAN_MAVEN}\n"}),
    "node": javascript((), "node --test", _NODE),
    "node-spec": javascript((), "node --test --test-reporter spec test/", _NODE),
    "vitest": javascript(("vitest",), "vitest", _VITEST),
    "jest": javascript(("jest",), "jest", "", is_module=False),
    "mocha": javascript(("mocha",), "mocha --reporter spec test/", "", is_module=False),
    "yarn": javascript(("yarn", "vitest"), "vitest run", _VITEST, "yarn.lock"),
    "pnpm": javascript(("pnpm",), "node --test", _NODE, "pnpm-workspace.yaml"),
    "bun": javascript(("bun",), "bun test", "import {{ it }} from 'bun:test';\n", "bun.lock"),
    "go": Sample(
        ("go",),
        {
            "add/add.go": "package add\n\nfunc Add(a, b int) int {\n\treturn a + b\n}\n",
            "sub/sub.go": "package sub\n\nfunc Sub(a, b int) int {\n\treturn a - b\n}\n",
            "go.mod": "module calc\n\ngo 1.19\n",
        },
        {"add/add_test.go": _GO.format("add", "Add", 5), "sub/sub_test.go": _GO.format("sub", "Sub", 1)},
        "TestAdd",
        "func() int { for {} }()",
    ),
    "cargo": Sample(
        ("cargo",),
        {
            "src/add.rs": "pub fn add(a: i32, b: i32) -> i32 {\n    a + b\n}\n",
            "src/sub.rs": "pub fn sub(a: i32, b: i32) -> i32 {\n    a - b\n}\n",
            "src/lib.rs": "pub mod add;\npub mod sub;\n",
            "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
        },
        {"tests/add.rs": _RUST.format("add", 5), "tests/sub.rs": _RUST.format("sub", 1)},
        "adds",
        "loop { std::thread::park() }",
    ),
}


def prepare(project, sample, cache):
    """Commits a sample, lends it the installed libraries, and gives the variables that its tools need."""
    programs = [Path(needed(tool)) for tool in sample.tools]
    if "mvn" in sample.tools:
        has_plugins = all(f"maven-{name}-plugin" in _pom() for name in ("compiler", "resources", "surefire"))
        needed("mvn" if has_plugins else "libsurefire-java, with Maven's compiler and resources plugins,")
    project.commit(sample.files)
    for program in programs:
        if program.name in ("vitest", "jest", "mocha"):
            modules = next(folder for folder in program.resolve().parents if folder.name == "node_modules")
            (project.root / "node_modules").symlink_to(modules)
    rustup = os.environ.get("RUSTUP_HOME", str(REAL_HOME / ".rustup"))
    return {**WITH_PYTEST, "GOCACHE": str(cache / "go"), "GOTOOLCHAIN": "local", "RUSTUP_HOME": rustup}


def configured(**section):
    return {".forge/forge.config.json": json.dumps({"verify": section})}
