"""An import stands inside a function only if that spares some common run from loading a module."""

import ast
import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import foreknow
from tests.support import shop
from tests.support.projects import listing_modules

SOURCE = Path(foreknow.__file__).parent
TASK = "Change redirect in src/shop/helpers.py to default to 303"
COMMANDS = [
    ["forgot"],
    ["forgot", "--model", "classic"],
    *(["forge", command, TASK] for command in ("substrate", "preflight", "route", "imagine")),
    ["forge", "substrate", "yes"],
    ["forge", "impact", "redirect"],
    ["forge", "impact", "--diff"],
    ["forge", "diagnose", "TypeError"],
    ["forge", "ledger", "query", "redirect"],
    ["forge", "verify", "--plan"],
    ["forge", "--help"],
]
EDIT = {"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": {"file_path": "src/shop/helpers.py"}}
EVENTS = [
    {"hook_event_name": "Notification"},
    {"hook_event_name": "SessionStart"},
    {"hook_event_name": "UserPromptSubmit", "prompt": "continue"},
    {"hook_event_name": "UserPromptSubmit", "prompt": TASK},
    EDIT,
    {"hook_event_name": "Stop"},
]
# A hook does its work in a forked child, whose modules would not be seen.
HOOK = (
    "import sys; from foreknow.base.deadline import NEVER; from foreknow.cli import forge; "
    "from foreknow.hooks import run; run._handle_input(run.find_host('claude'), None, NEVER); print(*sys.modules)"
)
SMALL_CHANGES = [
    {"web/cart.js": "export const total = 1\ntotal + 1\n"},
    {"notes.md": "Notes\n"},
    {"web/till.js": "pay(2)\n"},
    {"web/logo.png": None},
]
NOT_FOR_SPEED = {"foreknow.cli.forgot"}  # it imports late so that a broken installation fails open


def lazy_imports():
    """Each module that imports inside a function, with each module of ours that it imports there."""
    for path in SOURCE.rglob("*.py"):
        importer = ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__")
        functions = [node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.FunctionDef)]
        for node in (node for function in functions for node in ast.walk(function)):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("foreknow"):
                is_package = find_spec(node.module).submodule_search_locations
                names = [f"{node.module}.{alias.name}" for alias in node.names] if is_package else []
                yield from ((importer, name) for name in list(filter(find_spec, names)) or [node.module])


def loaded_modules(project, argv, payload):
    done = subprocess.run(
        [sys.executable, "-c", *argv], cwd=project.root, input=payload, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines()[-1].split())


def modules_of_each_run(project):
    runs = [([listing_modules(program), *args], "") for program, *args in COMMANDS]
    runs += [([HOOK], json.dumps(event | {"session_id": "one", "cwd": str(project.root)})) for event in EVENTS]
    return [loaded_modules(project, argv, payload) for argv, payload in runs]


def test_every_import_in_a_function_spares_some_run(project):
    project.commit(
        {**shop.FILES, "web/cart.js": "export const total = 1\n", "web/till.js": "pay(1)\n", "web/logo.png": "\0"}
    )
    runs = modules_of_each_run(project)
    project.forge("ledger", "add", "redirect must stay a 302", "--symbol", "redirect")
    project.stage({"src/shop/helpers.py": (project.root / "src/shop/helpers.py").read_text() + "# a note\n"})
    for _ in ("after the edit", "warm"):
        runs += modules_of_each_run(project)
    for change in SMALL_CHANGES:  # each loads only some of the rules
        project.git("reset", "-q", "--hard")
        runs.append(loaded_modules(project.stage(change), [listing_modules("forgot")], ""))
    imports = {pair for pair in lazy_imports() if pair[0] not in NOT_FOR_SPEED}
    useless = [pair for pair in imports if not any(pair[0] in run and pair[1] not in run for run in runs)]
    assert len(imports) > 50
    assert sorted(useless) == []


def test_an_edit_of_comments_does_not_load_the_graph(project):
    project.commit(shop.FILES)
    path = "src/shop/helpers.py"
    payload = json.dumps(EDIT | {"session_id": "one", "cwd": str(project.root)})
    for text, loads_it in (
        (shop.FILES[path] + "# a note\n", False),
        (shop.FILES[path].replace("def redirect", "def forward"), True),
    ):
        project.write({path: text})
        modules = loaded_modules(project, [HOOK], payload)
        assert "foreknow.usecases.commit.after_edit" in modules and ("foreknow.graph.index" in modules) == loads_it
