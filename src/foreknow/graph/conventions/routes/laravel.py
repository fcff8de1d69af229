"""Laravel's route files: verbs, resources, names, and groups with a prefix, a name or a controller."""

import re

from foreknow.graph.conventions.routes import resources
from foreknow.graph.conventions.routes.declared import LISTED, Declared, Group, declare
from foreknow.graph.conventions.routes.patterns import ONE, VERBS, segments_of, spellings
from foreknow.graph.conventions.shared.arguments import Arguments, chains_in
from foreknow.graph.conventions.shared.code import refer_to_code
from foreknow.graph.parse.facts import Chain
from foreknow.graph.parse.matches import Span
from foreknow.graph.parse.source import Source

_CALL = r"\s*(?:::|->)\s*(\w+)\("
_ACTIONS = {"new": "create", "create": "store"}  # Laravel's names for those of Rails
_CONTROLLERS = "\\App\\Http\\Controllers\\"


def scan(source: Source) -> None:
    groups: list[Group] = []
    controllers: list[tuple[Span, str]] = []
    for start in source.matches(r"Route(?<![\w$]Route)(?=::)"):
        calls, position = {}, start.end()
        while call := re.compile(_CALL).match(source.text, position):
            calls[call[1]] = Arguments(source, call.end() - 1)
            position = calls[call[1]].end
        prefix = calls["prefix"].string(0) or "" if "prefix" in calls else ""
        name = next((calls[method].name(0) for method in ("name", "as") if method in calls), "")
        if "group" in calls:
            if calls["group"].text(0).startswith("["):
                options = Arguments(source, calls["group"].positional[0][0])
                prefix, name = options.string(None, "prefix") or prefix, options.name(None, "as") or name
            groups.append(Group(start.end(), position, segments_of(prefix), name))
            if "controller" in calls:
                controllers.append(((start.end(), position), calls["controller"].text(0).removesuffix("::class")))
            continue
        controller = next((class_name for (a, b), class_name in reversed(controllers) if a < start.end() < b), "")
        for declared in _routes(source, calls, name, controller):
            declare(source, start.start(), declared._replace(segments=segments_of(prefix) + declared.segments), groups)
            for chain in declared.targets:
                refer_to_code(source, start.start(), "route", chain)


def _routes(source: Source, calls: dict[str, Arguments], name: str, controller: str) -> list[Declared]:
    for method, arguments in calls.items():
        if method in ("resource", "apiResource"):
            return _resource(arguments, calls, method == "apiResource")
        index = int(method == "match")
        if method in (*VERBS, "any", "match", "view") and (written := arguments.string(index)) is not None:
            listed = (
                " ".join(re.findall(r"\w+", arguments.text(0))) if index else {"any": "", "view": "get"}.get(method)
            )
            handlers = _handlers(source, arguments, index + 1, controller) if method != "view" else ()
            methods = (method if listed is None else listed).upper()
            return [Declared(LISTED, (), segments, methods, name, handlers) for segments in spellings(f"/{written}")]
    return []


def _handlers(source: Source, arguments: Arguments, index: int, controller: str) -> tuple[Chain, ...]:
    written, span = arguments.text(index), arguments.span(index)
    if pair := re.fullmatch(r"""\[\s*([\w\\]+)::class\s*,\s*["'](\w+)["'],?\s*\]""", written):
        return ((pair[1], pair[2]),)
    if old_style := re.fullmatch(r"""["']([\w\\]+)@(\w+)["']""", written):
        class_name = old_style[1].replace("\\\\", "\\").lstrip("\\")
        return (f"\\{class_name}", old_style[2]), (_CONTROLLERS + class_name, old_style[2])
    if controller and (action := re.fullmatch(r"""["'](\w+)["']""", written)):
        return ((controller, action[1]),)
    if invokable := re.fullmatch(r"([\w\\]+)::class", written):
        return ((invokable[1], "__invoke"),)
    return tuple(chain for chain in chains_in(source, span) if chain[0][0] != "$") if span else ()


def _resource(arguments: Arguments, calls: dict[str, Arguments], is_api: bool) -> list[Declared]:
    name, controller = arguments.string(0) or "", arguments.text(1).removesuffix("::class")
    if not re.fullmatch(r"[\w\\]+", controller):
        return []
    base = segments_of(name.replace(".", "/{parent}/"))
    routes = []
    for action, methods, is_member, tail in resources.ACTIONS:
        action = _ACTIONS.get(action, action)
        is_chosen = "only" not in calls or action in _words(calls["only"])
        if is_chosen and not ("except" in calls and action in _words(calls["except"])) and not (is_api and tail):
            segments = (*base, *[ONE] * is_member, *[action] * bool(tail))
            route_name = f"{name.rpartition('/')[2]}.{action}"
            routes.append(Declared(LISTED, (), segments, methods, route_name, ((controller, action),)))
    return routes


def _words(arguments: Arguments) -> list[str]:
    return re.findall(r"\w+", " ".join(map(arguments.text, range(len(arguments.positional)))))
