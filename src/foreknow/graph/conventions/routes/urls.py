"""A URL in a test, a client or a template reaches the route that serves it."""

import re
from collections.abc import Iterable
from functools import lru_cache

from foreknow.base import roles
from foreknow.graph.conventions.routes import redirects
from foreknow.graph.conventions.routes.patterns import PAGE, REST, VERBS
from foreknow.graph.conventions.shared.nearest import is_saved_page
from foreknow.graph.parse.facts import StringReference, container_of
from foreknow.graph.parse.literals import ANY, Literal
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge
from foreknow.graph.resolve.workspace import Workspace

# How a URL is used. One of `UNKNOWN` use counts only in a test.
REQUEST, LINK, NAVIGATION, UNKNOWN = "request", "link", "navigation", ""
_METHODS = {
    **{f"{verb}{end}": verb.upper() for verb in VERBS for end in ("", "json", "async", "forobject", "forentity")},
    **dict.fromkeys(("visit", "getfromjsonasync"), "GET"),
    **dict.fromkeys(("postform", "postasjsonasync"), "POST"),
    "del": "DELETE",
    **dict.fromkeys(("fetch", "usefetch", "ofetch", "axios", "ky", "useswr", "request", "ajax", "eventsource"), ""),
}
_LINKS = frozenset({"url", "href", "action"})
_NAVIGATIONS = frozenset({"href", "to", "push", "replace", "redirect", "goto", "navigateto", "permanentredirect"})
_LOCAL_HOST = r"https?://(?:localhost|127\.0\.0\.1|testserver|test)(?::[\d*]+)?(?=/)"
_METHOD_BEFORE = rf"""(?i)(?:["']|Method)({"|".join(VERBS)})["']?,\s*f?$"""
_FILE_ROOTS = frozenset({"tmp", "usr", "etc", "var", "dev", "bin", "opt", "proc"})


def scan(source: Source) -> None:
    for literal in source.literals:
        value = literal.value
        if "/" not in value or value[0] == "." or (literal.opener == ":" and source.text.startswith(";", literal.end)):
            continue  # the last is a type
        if value == "/" and source.language == "go":  # mostly a request that is handed to one handler
            continue
        is_rooted = value[0] in "/*" or value.startswith("http")
        if not is_rooted and literal.opener not in ",:" and literal.name.lower() not in _METHODS:
            continue
        use, method = _use_of(source, literal)
        if is_rooted or use == REQUEST:
            refer_to_url(source, literal.start, literal.end, value, use, method, _field_of(source, literal))
    if source.language in ("python", "php", "ruby") and "follow" in source.text:
        redirects.scan_test(source)


def refer_to_url(source: Source, start: int, end: int, written: str, use: str, method: str, owner: str = "") -> None:
    """Records a URL, without its query and without the segments that may be secret."""
    url = re.sub(_LOCAL_HOST, "", written) if written[0] == "h" else written
    url = url.partition("?")[0].partition("#")[0]
    if "//" in url or not url or " " in url:
        return
    if url[0] == ANY:
        url = f"{REST}/{url.lstrip('*/')}"
    if url[-1] == ANY and url[-2:-1].isalpha():  # what is appended to a word is a query
        url = url[:-1]
    segments = [_plain(segment) for segment in url.split("/") if segment]
    is_root = written == "/"
    if (use == REQUEST if is_root else segments and segments[0] not in _FILE_ROOTS) and not _is_secret(
        source, start, end
    ):
        source.refer_from("routes.urls", source.line(start), (owner or source.owner(start),), use, method, *segments)


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    use, method, url = reference.parts[0], reference.parts[1], reference.parts[2:]
    is_test = roles.is_test(path) or path.endswith("conftest.py")
    is_front_end = path.endswith((".js", ".jsx", ".ts", ".tsx", ".mjs", ".vue", ".svelte"))
    # A front end's own router has paths too, so there only a request or `/api` surely means the server.
    if use == UNKNOWN and not ("api" in url[:2] and is_front_end) and (is_front_end or not is_test):
        return ()
    if use == LINK and is_saved_page(path):
        return ()
    from foreknow.graph.conventions.routes import matching

    index = matching.index_of(ws)
    if index.is_empty:
        return ()
    routes = index.matching(path, url, PAGE if use == NAVIGATION else method, use == REQUEST and is_front_end)
    if not routes and use == NAVIGATION and is_test:
        routes = [route for route in index.matching(path, url, "GET") if route.segments[:1] != (REST,)]
    routes = [route for route in routes if route.path != path]
    return matching.edges_of(ws, path, routes, reference, use in (REQUEST, UNKNOWN) or (is_test and use == NAVIGATION))


def _field_of(source: Source, literal: Literal) -> str:
    """The field that a URL is kept in, as in `self.url = ...`. Its users make the request, and not the method."""
    before = source.text[max(0, literal.start - 80) : literal.start] if literal.opener == "=" else ""
    holder = container_of(source.owner(literal.start)) if f"self.{literal.name} =" in before else ""
    return f"{holder}.{literal.name}" if holder else ""


def _use_of(source: Source, literal: Literal) -> tuple[str, str]:
    """How a URL is used, and the HTTP method, if that shows."""
    name, text = literal.name.lower(), source.text
    is_script = source.language == "javascript"
    if literal.opener == "," and (named := _method_before(text[max(0, literal.start - 24) : literal.start])):
        return REQUEST, named
    is_call = literal.opener == "(" or (literal.opener.isalpha() and source.language == "ruby")
    if is_script and name == "visit":  # a browser adds no base such as /api
        return NAVIGATION, ""
    if is_call and name in _METHODS:
        options = text[literal.end : literal.end + 200].partition(";")[0]
        return REQUEST, _METHODS[name] or _method_option(options) or ("GET" if options[:1] == ")" else "")
    if is_script and name == "url" and literal.opener == ":" and (method := _method_of_options(text, literal)):
        return REQUEST, method
    if is_script:
        return NAVIGATION if name in _NAVIGATIONS else UNKNOWN, ""
    if name == "assertredirects":  # Django fetches the page
        return REQUEST, "GET"
    return (LINK, "GET") if (name in _LINKS or "redirect" in name) and literal.opener != "=" else (UNKNOWN, "")


def _method_of_options(text: str, literal: Literal) -> str:
    """The method of a request whose URL is an option: another option, or else the function that takes them."""
    before = text[max(0, literal.start - 280) : literal.start]
    calls = list(re.finditer(rf"\.({'|'.join(VERBS)})(?:<[^()]*>)?\(\{{", before))
    if calls and "})" not in before[calls[-1].end() :]:
        return calls[-1][1].upper()
    return _method_option(before.rpartition("{")[2] + text[literal.end : literal.end + 80].partition("}")[0])


def _method_before(text: str) -> str:
    match = re.search(_METHOD_BEFORE, text)
    return match[1].upper() if match else ""


def _method_option(options: str) -> str:
    match = re.search(r"""\b(?:method|type): *["'](\w+)["']""", options)
    return match[1].upper() if match and match[1].lower() in VERBS else ""


@lru_cache(maxsize=4096)
def _plain(segment: str) -> str:
    """A segment as it is stored: a wildcard in place of an id, a token or a client's `:param`."""
    if (segment.isalpha() and len(segment) < 16) or segment == REST:
        return segment
    stem, dot, extension = segment.partition(".")
    is_word = re.fullmatch(r"(?:[A-Z]?[a-z]{1,15}+\d?|[A-Z]{1,8}+|\d[a-z]{2}|[_*-])*+", stem) and len(stem) < 50
    if is_word and len(re.findall(r"[A-Z\d]", stem)) < 4 + len(stem) // 8 and re.fullmatch(r"[a-z.*]{0,12}", extension):
        return re.sub(r"\*+", ANY, segment)
    return ANY + dot + extension if extension.isalpha() and len(extension) < 6 else ANY


def _is_secret(source: Source, start: int, end: int) -> bool:
    """Whether the string is the value of a secret's name. Its own random parts are dropped in any case."""
    return source.text[max(0, start - 3) : start].rstrip()[-1:] in "=:" and source.is_secret(start + 1, end - 1)
