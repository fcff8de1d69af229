"""Django's URL configuration: `path`, `re_path` and `include`, and the routers of Django REST framework."""

import re

from foreknow.graph.conventions.routes import patterns
from foreknow.graph.conventions.routes.declared import (
    ADMIN_SITE,
    LISTED,
    MOUNT,
    ROUTER,
    VIEWSET,
    VIEWSET_ACTION,
    Declared,
    Group,
    declare,
)
from foreknow.graph.conventions.shared.arguments import Arguments, chains_in
from foreknow.graph.parse.facts import QUOTED, Chain
from foreknow.graph.parse.source import Source

_PATTERNS = "urlpatterns"


def scan(source: Source) -> None:
    groups: list[Group] = []
    text = source.text
    if _PATTERNS in text or "django.urls" in text:
        calls = [*source.matches(r"path\((?<![\w.]path\()"), *source.matches(r"re_path\((?<![\w.]re_path\()")]
        for call in sorted([*calls, *source.matches(r"url\((?<![\w.]url\()")], key=re.Match.start):
            _read_pattern(source, call, groups)
        for urls in source.matches(r"\.urls\b(?![.\"'])"):
            if router := re.search(
                r"(?<![\w.\"'])\w*(?:router|api)\w*$", text[max(0, urls.start() - 60) : urls.start()]
            ):
                mount = Declared(MOUNT, _list_at(source, urls.start()), (), "", "", ((router[0],),))
                declare(source, urls.start(), mount, groups)
        for named in source.matches(r"""app_name = ["'](\w+)["']"""):
            declare(source, named.start(), Declared(ROUTER, (_PATTERNS,), (), "", f"{named[1]}:", ()))
    if "ViewSet" in text or "Router" in text:
        _read_viewsets(source)


def _read_pattern(source: Source, call: re.Match[str], groups: list[Group]) -> None:
    arguments = Arguments(source, call.end() - 1)
    view = arguments.span(1, "view")
    if view is None or (written := arguments.string(0, "route")) is None:
        return
    text, router = source.text, _list_at(source, call.start())
    is_prefix = text.startswith("include(", view[0]) or arguments.text(1).endswith(".urls")
    is_regex = call[0] != "path("
    segments = patterns.segments_of_regex(written, not is_prefix) if is_regex else patterns.segments_of(written)
    if not is_prefix:
        name = arguments.name(None, "name")
        declare(source, call.start(), Declared(LISTED, router, segments, "", name, chains_in(source, view)), groups)
        return
    namespace = ""
    if text.startswith("include(", view[0]):
        included = Arguments(source, view[0] + len("include"))
        first = included.text(0)
        pair = re.search(r""",\s*["'](\w+)["'],?\s*\)$""", first) if first.startswith("(") else None
        namespace = included.name(None, "namespace") or (pair[1] if pair else "")
        namespace += ":" if namespace else ""
        if child := _included(first):
            declare(source, call.start(), Declared(MOUNT, router, segments, "", namespace, (child,)), groups)
    elif arguments.text(1) == "admin.site.urls":
        declare(source, call.start(), Declared(MOUNT, router, segments, "", "admin:", (ADMIN_SITE,)), groups)
    groups.append(Group(*view, segments, namespace))


def _included(written: str) -> Chain:
    """The chain of the list that `include` is given by name; empty for one that is written in place."""
    match = re.match(r"""\(?\s*(?:["']([\w.]+)["']|([\w.]+)\s*(?:,|$))""", written)
    if not match:
        return ()
    return (QUOTED, *match[1].split("."), _PATTERNS) if match[1] else tuple(match[2].split("."))


def _list_at(source: Source, position: int) -> Chain:
    return (source.owner(position) or _PATTERNS,)


def _read_viewsets(source: Source) -> None:
    for call in source.matches(r"\.register\((?=\s*r?[\"'])"):
        arguments = Arguments(source, call.end() - 1)
        router = re.search(r"\w*router\w*$", source.text[max(0, call.start() - 60) : call.start()], re.IGNORECASE)
        if router and (view := arguments.span(1, "viewset")):
            segments = patterns.segments_of_regex(arguments.string(0) or "", False)
            name = arguments.name(2, "basename") or arguments.text(1).rpartition(".")[2].removesuffix("ViewSet").lower()
            declare(source, call.start(), Declared(VIEWSET, (router[0],), segments, "", name, chains_in(source, view)))
    for call in source.matches(r"@action\("):
        arguments = Arguments(source, call.end() - 1)
        if method := source.definition(call.start()):
            name = method.qualname.rpartition(".")[2]
            segments = patterns.segments_of_regex(arguments.string(None, "url_path") or name, False)
            segments = (patterns.ONE,) * (arguments.text(None, "detail") == "True") + segments
            methods = " ".join(re.findall(r"\w+", arguments.text(0, "methods"))).upper() or "GET"
            url_name = arguments.name(None, "url_name") or name.replace("_", "-")
            source.register(VIEWSET_ACTION, method.qualname, segments, methods, url_name)
