"""The symbols of Rails that name code: callbacks, associations, `send`, fixtures, and a controller test's action."""

import re
from collections.abc import Iterable

from foreknow.base import paths, roles
from foreknow.graph.conventions.shared.code import refer_to_code
from foreknow.graph.conventions.shared.controllers import action_targets
from foreknow.graph.conventions.shared.inflection import singular
from foreknow.graph.conventions.shared.nearest import class_case
from foreknow.graph.conventions.templates.rails import HELPER_METHOD
from foreknow.graph.parse.facts import CONTAINERS, HERE, StringReference
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

_CALLBACKS = r"(?:(?:skip_|prepend_)?(?:before|after|around)_\w+|validate|helper_method|rescue_from|validates\w*)"
_MACRO = rf"(?m)^[ \t]*+({_CALLBACKS}|has_many|has_one|belongs_to|has_and_belongs_to_many)[ (]((?:.*,[ \t]*\n)*.*)"
_SYMBOL = r":(\w+[?!]?)"
_CONDITION = rf"(?:\b(?:if|unless|with):|:(?:if|unless|with) *=>) *{_SYMBOL}"
_CLASS, _ACTION, _FIXTURE = "class", "action", "fixture"


def scan(source: Source) -> None:
    for macro in source.matches(_MACRO):
        name, arguments, position = macro[1], macro[2], macro.start(1)
        definition = source.definition(position)
        if definition is None or definition.kind not in CONTAINERS:
            continue
        leading = re.findall(_SYMBOL, re.split(r"\w+: |:\w+ *=>|->|\{|\bdo\b", arguments)[0])
        if name.startswith(("has_", "belongs_")):
            named = re.search(r"""class_name(?::| *=>) *["'](?:::)?([\w:]+)""", arguments)
            if leading and "polymorphic" not in arguments:
                model = named[1] if named else class_case(singular(leading[0]) if "many" in name else leading[0])
                source.refer("names.rails", position, _CLASS, definition.qualname, *model.split("::"))
            continue
        for method in (*(() if name.startswith("validates") else leading), *re.findall(_CONDITION, arguments)):
            refer_to_code(source, position, "string", (HERE + definition.qualname, method))
            if name == "helper_method":
                source.register(HELPER_METHOD + method, "")
    for call in source.matches(rf"(?<![.\w])(?:send|public_send|method)\({_SYMBOL}") if "(:" in source.text else ():
        if (definition := source.definition(call.start())) and "." in definition.qualname:
            refer_to_code(source, call.start(), "string", (HERE + definition.qualname.rpartition(".")[0], call[1]))
    if "describe" in source.text or "Test" in source.text:
        for request in source.matches(r"\b(?:get|post|put|patch|delete)[ (]:(\w+)"):
            source.refer("names.rails", request.start(), _ACTION, request[1])
        for fixture in source.matches(r"(?<![.\w])([a-z_]+s)\(:\w+\)"):
            source.refer("names.rails", fixture.start(), _FIXTURE, fixture[1])


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    what, name = reference.parts[:2]
    if what == _CLASS:
        resolver = ws.resolver(path)
        return edges_to("string", resolver.value_of(path, name, reference.parts[2:]) if resolver else (), reference)
    if what == _ACTION:
        tested = re.search(r"(?:controllers|functional)/(.*)_controller_(?:spec|test)\.rb$", path)
        return edges_to("request", action_targets(ws, path, tested[1], name) if tested else (), reference)
    files = (paths.join(folder, f"fixtures/{name}.yml") for folder in paths.ancestors(path) if roles.is_test(path))
    return edges_to("file", [(file, "") for file in files if ws.exists(file)][:1], reference)
