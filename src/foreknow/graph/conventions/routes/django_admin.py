"""The pages that Django's admin serves for each model that is registered with a class."""

import re

from foreknow.graph.conventions.routes.declared import ADMIN, ADMIN_SITE, Declared, declare
from foreknow.graph.conventions.routes.patterns import REST
from foreknow.graph.parse.facts import HERE, Chain
from foreknow.graph.parse.source import Source


def scan(source: Source) -> None:
    for decorator in source.matches(r"@admin\.register\(([\w., ]+)"):
        if admin := source.definition(decorator.start()):
            _declare(source, decorator.start(), decorator[1], (HERE + admin.qualname,))
    for call in source.matches(r"admin\.site\.register\(([\w.]+), *([\w.]+)\)"):
        _declare(source, call.start(), call[1], tuple(call[2].split(".")))


def _declare(source: Source, position: int, models: str, admin: Chain) -> None:
    for model in re.findall(r"\b[A-Z]\w*", models):
        declare(source, position, Declared(ADMIN, ADMIN_SITE, (model.lower(), REST), "", model.lower(), (admin,)))
