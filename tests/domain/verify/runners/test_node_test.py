import json

import pytest

from tests.domain.verify.runners.driver import RunnerTests, SampleProject
from tests.domain.verify.runners.javascript import ScriptTests, sample_for

IMPORT = "import {{ it }} from 'node:test';\n"
SAMPLE = sample_for((), "node --test", IMPORT)


@pytest.mark.slow
class TestNode(ScriptTests):
    sample = SAMPLE


@pytest.mark.slow
class TestSpecReporter(RunnerTests):
    sample = sample_for((), "node --test --test-reporter spec test/", IMPORT)


@pytest.mark.slow
class TestPnpm(RunnerTests):
    sample = sample_for(("pnpm",), "node --test", IMPORT, "pnpm-workspace.yaml")


@pytest.mark.slow
class TestWorkspace(SampleProject):
    sample = SAMPLE

    def test_a_workspace_is_tested_by_package_and_its_copy_links_to_itself(self, project, forge):
        def package(name, **scripts):
            return json.dumps({"name": name, "type": "module", "main": "index.js", "scripts": scripts})

        test = "import { it } from 'node:test';\nimport { one } from '@shop/core';\n"
        test += "it('web', () => { if (one() != 1) throw 1; });\n"
        project.commit(
            dict.fromkeys(self.sample.tests)
            | {
                "package.json": json.dumps(
                    {"workspaces": ["packages/*"], "scripts": {"test": "npm test --workspaces"}}
                ),
                "packages/core/package.json": package("@shop/core", test="node --test"),
                "packages/core/index.js": "export function one() {\n  return 1;\n}\n",
                "packages/web/package.json": package("@shop/web", test="node --test", build="mkdir -p dist"),
                "packages/web/web.test.js": test,
            }
        )
        (project.root / "node_modules/@shop").mkdir(parents=True)
        (project.root / "node_modules/@shop/core").symlink_to("../../packages/core")
        whole = forge("verify")
        assert whole["status"] == "PASS", whole
        assert "npm run build (packages/web)" in whole["tests"]["executed"]
        project.write({"packages/core/index.js": "export function one() {\n  return 2;\n}\n"})
        assert forge("verify", "--affected", "--baseline")["baseline"]["new"] == ["web"]
