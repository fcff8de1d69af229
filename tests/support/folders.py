"""Folders of this checkout that tests read."""

from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
STORED = CHECKOUT / "tests" / "stored"  # files that a release wrote
