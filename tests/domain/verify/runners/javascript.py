"""The sample project of the JavaScript runners, and the tests that only they share."""

import json
from pathlib import Path

from tests.domain.verify.runners.driver import RunnerTests
from tests.support.projects import needed
from tests.support.suites import Sample


def sample_for(tools, script, head, manager="", is_module=True):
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
    return Sample(("node", "npm", *tools), sources, tests, "adds", "(() => { for (;;); })()", {"test/.keep": ""})


class InstalledPackage:
    """Links the sample to the node_modules folder in which its runner, the last of its tools, is installed."""

    def prepare(self, project, cache):
        program = Path(needed(self.sample.tools[-1])).resolve()
        modules = next(folder for folder in program.parents if folder.name == "node_modules")
        (project.root / "node_modules").symlink_to(modules)
        return {}


class ScriptTests(RunnerTests):
    def test_a_runner_behind_another_script_is_read_from_its_output(self, project, forge):
        manifest = json.loads(self.sample.sources["package.json"])
        manifest["scripts"] = {"test": "npm run unit", "unit": manifest["scripts"]["test"]}
        project.write(self.sample.with_add() | {"package.json": json.dumps(manifest)})
        tests = forge("verify")["tests"]
        assert [(one["name"], one["file"]) for one in tests["failures"]] == [("adds", "test/add.test.js")], tests
        assert tests["counts"] == {"passed": 1, "failed": 1, "skipped": 0}
