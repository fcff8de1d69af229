import json
import os
import shutil
import subprocess

from tests.domain.hosts.agents.driver import FILES, HookTests, HostCase, nested_context, recorded
from tests.support.projects import needed

PLUGIN = ".opencode/plugins/foreknow.js"
ENTRY = {"type": "local", "command": ["foreknow", "cortex-mcp"]}
# Calls the plugin as the documentation of OpenCode 1 says that it is called.
VERSION_1 = """
const hooks = await (await import("./plugin.mjs")).default.server({ directory: process.cwd() });
const parts = [{ type: "text", text: "make the auth better" }];
await hooks["chat.message"]({ sessionID: "s1" }, { parts });
await hooks["tool.execute.after"]({ sessionID: "s1" }, undefined);
console.log(JSON.stringify(parts[0].text));
"""
CASE = HostCase(
    "opencode",
    written={"opencode.json": {"mcp": {"forge-cortex": ENTRY}}, PLUGIN: '["hook", "opencode"]'},
    existing={
        "opencode.jsonc": '{\n  // ours\n  "mcp": {\n    "db": {"type": "local", "command": ["db-mcp"]},\n  },\n}\n',
        ".opencode/plugins/notify.js": "export default {};\n",
    },
    untouched=(".opencode/plugins/notify.js",),
    payloads=recorded("opencode"),
    advisory=nested_context("UserPromptSubmit"),
    refusal=nested_context("UserPromptSubmit"),
)


class TestOpenCode(HookTests):
    case = CASE

    def test_the_plugin_serves_version_1_too_and_does_nothing_without_foreknow(self, project, without_us):
        def prompt_with(path):
            command, env = [needed("node"), "--input-type=module", "-e", VERSION_1], os.environ | {"PATH": path}
            return json.loads(subprocess.check_output(command, cwd=project.root, env=env))

        project.commit(FILES)
        project.forge("sync", "--tools", "opencode")
        shutil.copy(project.root / PLUGIN, project.root / "plugin.mjs")
        assert prompt_with(without_us) == "make the auth better"
        assert 'What does "better" mean' in prompt_with(os.environ["PATH"])
