"""Code that offers templates a tag, a filter or a global name: Django, Jinja, Go, Twig, Blade and Handlebars."""

import re

from foreknow.graph.conventions.shared.arguments import Arguments, chains_in
from foreknow.graph.parse.facts import HERE, Chain, container_of, simple_name
from foreknow.graph.parse.source import Source

_KINDS = {"filter": "filter", "tag": "tag", "global": "global", "test": "global"}  # by a decorator's last word
_DECORATOR = (
    r"@\w+\.(?:(?:simple_|inclusion_|simple_block_)?(tag|filter)|(?:app_)?template_(filter|global|test))\b(\()?"
)
# A call whose first argument is the helper's name, and the kind of helper.
_CALLS = {
    "python": ((r"register(?<![\w@]register)\.filter\(", "filter"), (r"register(?<![\w@]register)\.tag\(", "tag")),
    "php": ((r"TwigFilter\(", "filter"), (r"TwigFunction\(", "global"), (r"::directive\(", "tag")),
    "javascript": ((r"\.registerHelper\(", "global"),),
}


def scan(source: Source) -> None:
    if source.language == "go":
        for table in source.matches(r"FuncMap\{"):
            _register_keywords(source, "global", Arguments(source, table.end() - 1))
        return
    if source.language == "python":
        _scan_context_processors(source)
        if not any(mark in source.text for mark in ("Library(", "jinja", "template_filter", "template_global")):
            return
        _scan_python(source)
    for pattern, kind in _CALLS[source.language]:
        for call in source.matches(pattern):
            arguments = Arguments(source, call.end() - 1)
            if (name := arguments.name(0)) and (code := arguments.span(1)):
                owner = source.owner(call.start())
                own = re.match(r"""\[\$this, *["'](\w+)""", arguments.text(1))
                chains = ((HERE + container_of(owner), own[1]),) if own else chains_in(source, code)
                source.register(f"{kind} {name}", owner, *chains)


def _scan_python(source: Source) -> None:
    for decorator in source.matches(_DECORATOR):
        if function := source.definition(decorator.start()):
            name = ""
            if decorator[3]:
                is_first = "simple_" not in decorator[0] and "inclusion_" not in decorator[0]
                name = Arguments(source, decorator.end() - 1).name(0 if is_first else None, "name")
            kind = _KINDS[decorator[1] or decorator[2]]
            source.register(f"{kind} {name or simple_name(function.qualname)}", source.owner(decorator.start()))
    for table in source.matches(r"\.(global|filter)s\.update\((\s*\{)?"):
        _register_keywords(source, table[1], Arguments(source, table.end() - 1))
    for entry in source.matches(r"""\.(global|filter)s\[["'](\w+)["']\] *= *(.+)"""):
        source.register(f"{entry[1]} {entry[2]}", source.owner(entry.start()), *chains_in(source, entry.span(3)))


def _scan_context_processors(source: Source) -> None:
    """A context processor offers the keys of the dictionary that it returns. Django's are known by their shape."""
    is_flask = "context_processor\n" in source.text
    for returned in source.matches(r"return (?:\{|dict\()") if is_flask or len(source.text) < 5000 else ():
        function = source.definition(returned.start())
        if function is None or ("." in function.qualname and not is_flask):
            continue
        if re.fullmatch(r"\(_?request(?:: *\w+)?\)", function.signature) or (is_flask and function.signature == "()"):
            for name in Arguments(source, returned.end() - 1).keywords:
                source.register(f"context {name}", source.owner(returned.start()))


def _register_keywords(source: Source, kind: str, table: Arguments) -> None:
    for name, span in table.keywords.items():
        chains: tuple[Chain, ...] = chains_in(source, span)
        source.register(f"{kind} {name}", source.owner(span[0]), *chains)
