"""Routes in annotations on a class and its methods: Spring, JAX-RS, NestJS, Symfony and ASP.NET."""

import re

from foreknow.graph.conventions.routes.declared import DECORATED, Declared, declare
from foreknow.graph.conventions.routes.patterns import REST, VERBS, Segments, segments_of
from foreknow.graph.conventions.shared.arguments import Arguments, string_at
from foreknow.graph.parse.facts import CONTAINERS, HERE, container_of, simple_name
from foreknow.graph.parse.source import Source

_UPPER = "|".join(VERBS).upper()
_TITLE = _UPPER.title()
_JVM = rf"@(?:(?:({_TITLE})|Request)Mapping|Path|({_UPPER}))\b"
# Each pattern's groups hold the verb, if there is one.
_ANNOTATIONS = {
    "java": _JVM,
    "kotlin": _JVM,
    "javascript": rf"@(?:Controller|All|({_TITLE}))(?=\()",
    "php": r"#\[Route(?=\()",
    "csharp": rf"\[(?:Route|Http({_TITLE}))\b",
}


def scan(source: Source) -> None:
    text = source.text
    if "@FeignClient" in text or "retrofit" in text:  # the same annotations, on a client
        return
    # These are served under a prefix that is set elsewhere.
    root: Segments = (REST,) if source.language == "javascript" or ".ws.rs" in text else ()
    prefixes: dict[str, Segments] = {}
    routes: dict[str, tuple[int, list[Segments], list[str], str]] = {}
    for annotation in source.matches(_ANNOTATIONS[source.language]):
        if (definition := source.definition(annotation.start())) is None:
            continue
        patterns, methods, name = _details(source, annotation)
        if definition.kind in CONTAINERS:
            controller = simple_name(definition.qualname).removesuffix("Controller").lower()
            prefixes[definition.qualname] = segments_of("".join(patterns[:1]).replace("[controller]", controller))
        else:
            known = routes.setdefault(definition.qualname, (annotation.start(), [], [], name))
            known[1].extend(map(segments_of, patterns))
            known[2].extend(methods)
    for qualname, (position, all_segments, methods, name) in routes.items():
        prefix = root + prefixes.get(container_of(qualname), ())
        for segments in all_segments or [()]:
            route = Declared(DECORATED, (), prefix + segments, " ".join(methods), name, ((HERE + qualname,),))
            declare(source, position, route)


def _details(source: Source, annotation: re.Match[str]) -> tuple[list[str], list[str], str]:
    """An annotation's patterns, methods and name."""
    methods = [annotation[annotation.lastindex].upper()] if annotation.lastindex else []
    if not source.text.startswith("(", annotation.end()):
        return [], methods, ""
    arguments = Arguments(source, annotation.end())
    methods += re.findall(_UPPER, arguments.text(None, "method", "methods"))
    span = arguments.span(0, "value", "path")
    if span and source.text[span[0]] in "{[":
        items = Arguments(source, span[0])
        spans = items.positional or [path for path in [items.span(None, "path")] if path]
    else:
        spans = [span] if span else []
    return [string_at(source, each) for each in spans], methods, arguments.name(None, "name")
