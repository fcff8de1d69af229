"""Routes that a call adds to a router: Express, Fastify, Hono and Koa; net/http, gin, echo, chi and gorilla/mux."""

import re

from foreknow.graph.conventions.routes.declared import LISTED, MOUNT, ROUTER, Declared, Group, declare
from foreknow.graph.conventions.routes.patterns import REST, VERBS, Segments, segments_of, spellings
from foreknow.graph.conventions.shared.arguments import UNKNOWN_TEXT, Arguments, chains_in
from foreknow.graph.parse.facts import Chain
from foreknow.graph.parse.source import Source

_JS_CALL = rf"\.({'|'.join(VERBS)}|all|use|route|register)\("
_JS_MAKER = (
    r"(\w+)(?: *: *[\w.<>]+)? *= *(?:new |await )?(?:(?:require\([^()]*\))?[\w.]*Router|express|[Ff]astify|\w*Hono|Koa"
    r"|polka)(?:<.*>)?\("
)
_JS_ROUTER_NAME = r"(?i)app|server|fastify|\w*router|\w*routes?"
_GO_VERBS = "|".join(verb.upper() for verb in VERBS)
_GO_CALL = rf"\.({_GO_VERBS}|{_GO_VERBS.title()}|Any|HandleFunc|Handle|Group|PathPrefix|Route|Mount|StripPrefix)\("
_CHAINED = r"\s*\.\s*(\w+)\("


def scan(source: Source) -> None:
    if source.language == "go":
        _scan_go(source)
    else:
        _scan_javascript(source)


def _scan_javascript(source: Source) -> None:
    calls = list(source.matches(_JS_CALL))
    makers = list(source.matches(rf"(?:const|let|var) {_JS_MAKER}")) if calls else []
    for maker in makers:
        if prefix := re.compile(r"""\s*\{\s*prefix: *["']([^"'\n]+)""").match(source.text, maker.end()):
            declare(source, maker.start(), Declared(ROUTER, (maker[1],), segments_of(prefix[1]), "", "", ()))
    made = {maker[1] for maker in makers}
    for call in calls:
        router = _receiver(source, call.start())
        if router and (router[0] in made or re.fullmatch(_JS_ROUTER_NAME, router[0])):
            _read_javascript_call(source, call, router)


def _read_javascript_call(source: Source, call: re.Match[str], router: Chain) -> None:
    arguments, method = Arguments(source, call.end() - 1), call[1]
    if not arguments.positional:
        return
    first, last = arguments.text(0), arguments.positional[-1][1]
    has_pattern = first[0] in "'\"`" or (len(arguments.positional) > 1 and method not in ("use", "register"))
    written = arguments.string(0) or "" if has_pattern else ""
    if has_pattern and written[:1] not in ("/", "*", UNKNOWN_TEXT):
        return
    rest = arguments.positional[has_pattern:]
    targets = chains_in(source, (rest[0][0], last)) if rest else ()
    if method == "register":
        prefix = re.search(r"""prefix: *["']([^"'\n]+)""", arguments.text(1))
        mount = Declared(MOUNT, router, segments_of(prefix[1] if prefix else ""), "", "", targets[:1])
        declare(source, call.start(), mount)
    elif method == "route" and first[0] == "{":
        options = Arguments(source, arguments.positional[0][0])
        if (url := options.string(None, "url", "path")) and (handler := options.span(None, "handler")):
            methods = " ".join(re.findall(r"[A-Z]+", options.text(None, "method")))
            _declare_route(source, call.start(), router, url, methods, chains_in(source, handler))
    elif method == "route" and not rest:
        for verb, chained in _chained_calls(source, arguments.end):
            if verb in VERBS and chained.positional:
                handlers = chains_in(source, (chained.positional[0][0], chained.end))
                _declare_route(source, call.start(), router, written, verb.upper(), handlers)
    elif method in ("use", "route"):
        routers = tuple(chain[:-1] if chain[1:] and chain[-1] == "routes" else chain for chain in targets)
        declare(source, call.start(), Declared(MOUNT, router, segments_of(written), "", "", routers + targets))
    elif rest and has_pattern:
        _declare_route(source, call.start(), router, written, "" if method == "all" else method.upper(), targets)


def _scan_go(source: Source) -> None:
    groups: list[Group] = []
    variables: set[str] = set()
    has_title_case = "/chi" in source.text or "/fiber" in source.text  # elsewhere, `Post` is a client's
    for call in source.matches(_GO_CALL):
        method, router = call[1], _receiver(source, call.start())
        if method.lower() in VERBS and not (method.isupper() or has_title_case):
            continue
        arguments = Arguments(source, call.end() - 1)
        verb, _, written = (arguments.string(0) or "").rpartition(" ")
        if not arguments.positional or written[:1] not in ("", "/", UNKNOWN_TEXT):
            continue
        rest = (arguments.positional[1][0], arguments.end) if arguments.positional[1:] else None
        if method in ("Group", "PathPrefix") and (variable := _assigned(source, call.start())):
            variables.add(variable)
            declare(source, call.start(), Declared(MOUNT, router, segments_of(written), "", "", ((variable,),)), groups)
        elif rest and method in ("Route", "Group") and source.text.startswith("func", rest[0]):
            groups.append(Group(*rest, segments_of(written)))
        elif rest and method in ("Mount", "StripPrefix", "Route"):
            mount = Declared(MOUNT, router, segments_of(written), "", "", chains_in(source, rest))
            declare(source, call.start(), mount, groups)
        elif rest:
            chained = dict(_chained_calls(source, arguments.end))
            listed = source.text[slice(*_extent(chained["Methods"]))] if "Methods" in chained else verb
            methods = method.upper() if method.lower() in VERBS else " ".join(re.findall(_GO_VERBS, listed.upper()))
            name = chained["Name"].name(0) if "Name" in chained else ""
            # In net/http, a pattern that ends in a slash takes all that is below it.
            below: Segments = (REST,) if method.startswith("Handle") and written.endswith("/") else ()
            route = Declared(LISTED, router, segments_of(written) + below, methods, name, chains_in(source, rest))
            declare(source, call.start(), route, groups)
    for variable in sorted(variables):  # a group that is handed to a function, which adds the routes
        for call in source.matches(rf"(?<![\w.])([\w.]+)\((?:[\w.&]+, *)*{variable}[,)]"):
            targets = chains_in(source, call.span(1))
            declare(source, call.start(), Declared(MOUNT, (variable,), (), "", "", targets))


def _declare_route(
    source: Source, position: int, router: Chain, written: str, methods: str, handlers: tuple[Chain, ...]
) -> None:
    for segments in spellings(written):
        declare(source, position, Declared(LISTED, router, segments, methods, "", handlers))


def _chained_calls(source: Source, position: int) -> list[tuple[str, Arguments]]:
    """The calls that follow one, as in `.Methods("GET").Name("home")`."""
    calls = []
    while chained := re.compile(_CHAINED).match(source.text, position):
        calls.append((chained[1], Arguments(source, chained.end() - 1)))
        position = calls[-1][1].end
    return calls


def _extent(arguments: Arguments) -> tuple[int, int]:
    return arguments.positional[0][0] if arguments.positional else arguments.end, arguments.end


def _receiver(source: Source, dot: int) -> Chain:
    written = re.search(r"([\w$]+)\s*$", source.text[max(0, dot - 60) : dot])
    return (written[1],) if written else ()


def _assigned(source: Source, dot: int) -> str:
    written = re.search(r"(\w+) *:?= *[\w.]+$", source.text[max(0, dot - 100) : dot])
    return written[1] if written else ""
