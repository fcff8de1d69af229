"""The shape that the registry expects of each language's folder."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from foreknow.graph import languages

ROOT = Path(languages.__file__).parent
LANGUAGES = sorted(path.parent.name for path in ROOT.glob("*/resolver.py"))


@pytest.mark.parametrize("folder", [*LANGUAGES, "shared"])
def test_imports_no_other_language(folder):
    source = "".join(path.read_text() for path in (ROOT / folder).glob("*.py"))
    assert set(re.findall(r"foreknow\.graph\.languages(?:\.| import )(\w+)", source)) <= {folder, "shared"}


def test_parsers_load_no_resolver_code():
    parsers = ", ".join(f"foreknow.graph.languages.{language}.syntax" for language in LANGUAGES)
    script = f"import sys, {parsers}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert [name for name in loaded if ".resolve" in name] == []
