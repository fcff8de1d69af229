"""Uses a release in a small project, and prints all that it stored there, caches aside.

    python -m tests.stored.record FOLDER-OF-ITS-PROGRAMS > tests/stored/VERSION.json

That folder must hold pytest too. A recording never changes once it is committed: `tests/test_upgrade.py` opens it.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.histories import edit, record
from tests.support.ledgers import FILES, TAX
from tests.support.projects import Project

_SETTINGS = """\
{
  // Shared by the team.
  "version": 1,
  "defaults": { "askThreshold": 0.7, "impactThreshold": 0.2 },
  "atlas": { "exclude": ["attic/"] },
  "verify": { "build": false, "thrashK": 4, "timeoutMs": 90000, "affectedFirst": false, "exclude": ["attic"] },
  "hooks": { "adviseAt": 3, "enforceAt": 30 },
  "route": { "mode": "conservative", "riskCategories": { "health": ["dosage"] } },
  "rules": ["Never edit attic/ by hand."],
}
"""
PROJECT = {
    **FILES,
    ".gitignore": "__pycache__/\n.pytest_cache/\n",
    ".forge/forge.config.json": _SETTINGS,
    ".forgotignore": "# Published by hand.\nsite/prices.txt\n",
    "tests/test_cart.py": "from shop.cart import total\n\n\ndef test_total():\n    assert total(0) == 0\n",
    "attic/old.py": "def abacus():\n    return 0\n",
    "site/main.css": ":root { --ink: #1d2733; }\n.card { color: var(--ink); background: #ffffff; padding: 16px; "
    "border-radius: 6px; font-family: Georgia; box-shadow: 0 1px 2px #00000033; }\n",
    "AGENTS.md": "# Shop\n\nPrices are in öre.",
    ".claude/settings.json": '{\n  "hooks": {},\n  "model": "small"\n}\n',
    ".mcp.json": "{}\n",
}
OWN_HOOK = "#!/bin/sh\ntest ! -e refuse\n"
# What the release answers is recorded too, for later releases to agree with.
_QUESTIONS = ("ledger verify", "ledger stats", "ledger at today", "cortex status", "recall list", "diagnose")


class Release:
    def __init__(self, programs, project):
        self.programs, self.project = programs, project

    def __call__(self, *args, status=0, feed="", program="forge"):
        done = self.project.run(self.programs / program, *args, feed=feed)
        assert done.status == status, done
        return done

    def event(self, name, session, **more):
        payload = {"hook_event_name": name, "session_id": session, "cwd": str(self.project.root), **more}
        return self("hook", "claude", feed=json.dumps(payload)).out


def use(forge, project):
    project.commit(PROJECT)
    record(project, [["rates.csv", "rates.sql"], ["README.md"], ["prices.csv", "site/prices.txt"]] * 14)
    (project.write({".git/hooks/pre-commit": OWN_HOOK}).root / ".git/hooks/pre-commit").chmod(0o755)
    (project.root / ".cursor").mkdir()
    forge("init", "--tools", "all")
    forge("uicheck", "fingerprint", "--mint")
    forge("anchor", "set", "Show the currency sign on every receipt")
    project.commit()

    project.write({"shop/tax.py": TAX.replace("25", "20")})
    forge("verify", status=1)
    project.write({"shop/tax.py": TAX})
    forge("verify")
    forge("reuse", "mint", "total of a cart with tax", "--symbol", "total")
    kept = forge("ledger", "add", "Amounts are whole öre", "--symbol", "compute_tax", "--json").json["id"]
    forge("ledger", "ratify", kept, "--reason", "the accountant agrees")
    wrong = forge("ledger", "add", "Receipts are printed", "--file", "shop/mail.py", "--json").json["id"]
    forge("ledger", "retract", wrong, "--reason", "they are mailed")
    forge("recall", "add", "editor", "I indent with four spaces")
    project.commit()

    # A file is forgotten and then added.
    edit(project, "rates.csv").stage()
    forge("check", program="forgot", status=1)
    edit(project, "rates.sql").commit()
    edit(project, "README.md").commit()

    project.write({"shop/cart.py": FILES["shop/cart.py"] + "\n\nLIMIT = 9\n"})
    for session, path in (("first", "shop/mail.py"), ("second", "shop/__init__.py")):
        forge.event("SessionStart", session)
        with open(project.root / path, "a") as file:
            file.write(f"\n\nSENDER = {session!r}\n")
        forge.event("PostToolUse", session, tool_name="Edit", tool_input={"file_path": path})
    assert forge.event("Stop", "second")
    forge("verify")
    for _ in range(2):
        forge("diagnose", "KeyError: 'postcode'", "--symbol", "send_receipt")

    # Two things are left open, for the next release to learn from: a test that failed, and a file that was named.
    cart = (project.root / "shop/cart.py").read_text()
    project.write({"shop/cart.py": cart.replace("return amount +", "return 1 + amount +")})
    forge("verify", status=1)
    project.write({"shop/cart.py": cart})
    answers = {question: forge(*question.split(), "--json").json for question in _QUESTIONS}
    edit(project, "rates.csv").git("add", "rates.csv")
    forge("check", program="forgot", status=1)
    project.git("checkout", "HEAD", "rates.csv")
    return answers


def stored(folder, *patterns):
    found = (path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in sorted(found)}


def main(programs):
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        path = os.pathsep.join([str(programs), os.defpath])
        os.environ.clear()
        os.environ.update(PATH=path, HOME=str(home), FORGE_HOME=str(home), FORGE_DEADLINE_MS="0", LC_ALL="C.UTF-8")
        for role in ("AUTHOR", "COMMITTER"):
            os.environ.update({f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.com"})
        Project(home).write({"forge.config.json": '{"substrate": {"checklist": ["make tidy"]}}\n'})
        project = Project(Path(scratch, "shop")).init()
        answers = use(Release(programs, project), project)
        history = subprocess.run(["git", "fast-export", "main"], cwd=project.root, capture_output=True, check=True)
        uncommitted = project.git("ls-files", "--modified", "--others", "--exclude-standard").split("\n")
        recording = {
            "history": history.stdout.decode(),
            "project": stored(project.root, *uncommitted, ".git/hooks/pre-commit", ".git/forge/state/**/*"),
            "home": stored(home, "forge.config.json", "ledger/*"),
            "answers": answers,
        }
    text = json.dumps(recording, indent=1)
    assert scratch not in text and str(programs.parent) not in text, "the recording holds a path of this machine"
    print(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
