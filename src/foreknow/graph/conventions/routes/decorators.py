"""The routes of Flask, FastAPI and their like: decorators, routers with prefixes, and calls that add a handler."""

import re

from foreknow.graph.conventions.routes.declared import DECORATED, LISTED, MOUNT, REMOUNT, ROUTER, Declared, declare
from foreknow.graph.conventions.routes.patterns import VERBS, segments_of
from foreknow.graph.conventions.shared.arguments import UNKNOWN_TEXT, Arguments, chains_in
from foreknow.graph.parse.facts import HERE, Chain, simple_name
from foreknow.graph.parse.source import Source

_DECORATOR = rf"@([\w.]+)\.(route|api_route|websocket|{'|'.join(VERBS)})\("
_ROUTER = r"= *[\w.]*(Router|Blueprint|Namespace|Api)\("
# For each method: its role, and the indexes of the pattern and of the handler or router.
_CALLS = {
    "include_router": (MOUNT, None, 0),
    "register_blueprint": (REMOUNT, None, 0),
    "add_namespace": (REMOUNT, 1, 0),
    "mount": (MOUNT, 0, 1),
    "add_router": (MOUNT, 0, 1),
    "add_resource": (LISTED, 1, 0),
    "add_url_rule": (LISTED, 0, 2),
    **dict.fromkeys(("add_api_route", "add_route", *(f"add_{verb}" for verb in VERBS)), (LISTED, 0, 1)),
}


def scan(source: Source) -> None:
    for decorator in source.matches(_DECORATOR):
        _read_decorator(source, decorator)
    text = source.text
    if "Router(" in text or "Blueprint(" in text or "Namespace(" in text or "Api(" in text:
        for call in source.matches(_ROUTER):
            _read_router(source, call)
    if ".add_" in text or ".include_router" in text or ".register_blueprint" in text or ".mount(" in text:
        for call in source.matches(rf"\.({'|'.join(_CALLS)})\("):
            _read_call(source, call)
    for call in source.matches(r"Route\((?=\s*[\"']/)") if "starlette" in text else ():
        arguments = Arguments(source, call.end() - 1)
        if handler := arguments.span(1, "endpoint"):
            segments = segments_of(arguments.string(0) or "")
            declared = Declared(LISTED, (), segments, _methods(arguments), "", chains_in(source, handler))
            declare(source, call.start(), declared)


def _read_decorator(source: Source, decorator: re.Match[str]) -> None:
    handler = source.definition(decorator.start())
    if handler is None or decorator[1].endswith("mock"):
        return
    arguments, verb = Arguments(source, decorator.end() - 1), decorator[2]
    written = arguments.string(0, "path", "rule")
    if written is None or written[:1] not in ("", "/", UNKNOWN_TEXT):
        return
    methods = verb.upper() if verb in VERBS else _methods(arguments) or ("" if handler.kind == "class" else "GET")
    name = arguments.name(None, "name", "endpoint") or simple_name(handler.qualname)
    handlers = ((HERE + handler.qualname,),)
    router = tuple(decorator[1].split("."))
    declare(source, decorator.start(), Declared(DECORATED, router, segments_of(written), methods, name, handlers))


def _read_router(source: Source, call: re.Match[str]) -> None:
    line = source.text[source.text.rfind("\n", 0, call.start()) + 1 : call.start()]
    if not (variable := re.match(r"\s*(\w+)\s*(?::|$)", line)):
        return
    arguments, router = Arguments(source, call.end() - 1), (variable[1],)
    written = arguments.string(None, "prefix", "url_prefix", "path")
    if call[1] == "Namespace" and written is None:
        written = arguments.name(0)
    name = f"{arguments.name(0)}." if call[1] == "Blueprint" else ""
    declare(source, call.start(), Declared(ROUTER, router, segments_of(written or ""), "", name, ()))
    if call[1] == "Api" and (parent := arguments.span(0)):
        for chain in chains_in(source, parent)[:1]:
            declare(source, call.start(), Declared(MOUNT, chain, (), "", "", (router,)))


def _read_call(source: Source, call: re.Match[str]) -> None:
    role, pattern_index, target_index = _CALLS[call[1]]
    arguments = Arguments(source, call.end() - 1)
    target = arguments.span(target_index, "view_func", "endpoint" if call[1] != "add_url_rule" else "", "app", "router")
    written = arguments.string(pattern_index, "prefix", "url_prefix", "path", "rule")
    if target is None or (role == LISTED and (written or "")[:1] != "/"):
        return
    verb = call[1].removeprefix("add_")
    methods = verb.upper() if verb in VERBS else _methods(arguments)
    targets = chains_in(source, target)
    name = arguments.name(1, "endpoint") if call[1] == "add_url_rule" else ""
    name = name or (targets[-1][-1] if role == LISTED and targets else "")
    role = MOUNT if role == REMOUNT and written is None else role
    router = _receiver(source, call.start())
    declare(source, call.start(), Declared(role, router, segments_of(written or ""), methods, name, targets))


def _receiver(source: Source, dot: int) -> Chain:
    written = re.search(r"[\w.]*$", source.text[max(0, dot - 80) : dot])
    return tuple(filter(None, written[0].split("."))) if written else ()


def _methods(arguments: Arguments) -> str:
    return " ".join(re.findall(r"""["'](\w+)["']""", arguments.text(None, "methods"))).upper()
