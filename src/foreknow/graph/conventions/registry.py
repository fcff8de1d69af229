"""The table of conventions. To add one, subclass `Convention` in a module of this folder and list it here."""

from foreknow.graph.conventions.pytest_fixtures import PytestFixtures
from foreknow.graph.resolve.convention import Convention

CONVENTIONS: tuple[Convention, ...] = (PytestFixtures(),)
