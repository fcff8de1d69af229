"""A small project to remember things about, and memory's commands run in this process."""

import json

from foreknow.cli import catalog
from foreknow.cli.shared import command_runner
from tests.support import schemas

TAX = "def compute_tax(amount):\n    return amount * 25 // 100\n\n\ndef currency_sign():\n    return 'kr'\n"
CART = "from shop.tax import compute_tax\n\n\ndef total(amount):\n    return amount + compute_tax(amount)\n"
FILES = {
    "pyproject.toml": "[tool.pytest.ini_options]\npythonpath = ['.']\n",
    "shop/__init__.py": "",
    "shop/tax.py": TAX,
    "shop/cart.py": CART,
    "shop/mail.py": "def send_receipt(address):\n    return address.lower()\n",
    "tests/test_tax.py": "from shop.tax import compute_tax\n\n\ndef test_tax():\n    assert compute_tax(100) == 25\n",
}
TAX_TASK = "Change compute_tax in shop/tax.py to take a rate"
MAIL_TASK = "Change send_receipt in shop/mail.py to strip spaces from the address"
TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def reply(project, *args):
    done = command_runner.dispatch("forge", "", catalog.MODULES, [*map(str, args), "--repo", str(project.root)])
    if done.data:
        schemas.check("forge", args, json.loads(json.dumps(done.data)))
    return done


def forge(project, *args):
    """What the command prints with --json. It must exit 0."""
    done = reply(project, *args)
    assert done.status == 0, done
    return json.loads(json.dumps(done.data))


def add(project, text, *options):
    return forge(project, "ledger", "add", text, *options)["id"]


def show(project, claim):
    return forge(project, "ledger", "show", claim)


def told(project, task):
    """The ids of the claims that a task is told."""
    return [item["id"] for item in forge(project, "substrate", task)["memory"]["items"]]


def segments(project):
    return sorted((project.root / ".forge" / "ledger").glob("*.jsonl"))


def stored_bytes(*folders):
    return b"".join(path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file())
