"""Code that a framework runs on every request or on an event: middleware, and the receivers of signals.

No edge can say which tests run it. So these edges only mark it, and test selection widens when a walk meets one.
"""

import re

from foreknow.graph.conventions.shared.arguments import chains_in
from foreknow.graph.conventions.shared.code import refer_to_code
from foreknow.graph.parse.facts import HERE, QUOTED
from foreknow.graph.parse.source import Source

_FLASK = (
    r"(?:before|after|teardown)_(?:app_|first_)?request|teardown_appcontext|(?:app_)?(?:errorhandler|context_processor)"
)
_DECORATOR = (
    rf"@(?:[\w.]+\.)?(?:({_FLASK}|middleware|exception_handler|url_value_preprocessor)|receiver|listens_for)"
    r"\b|@[\w.]+\.connect\b"
)
# For each language: calls and lists whose arguments are hooks, and their kind.
_LISTS = {
    "python": (
        (rf"\.(?:add_middleware|add_exception_handler|register_error_handler|{_FLASK})\(", "middleware"),
        (r"register_converter\(", "middleware"),
        (r"\.connect\(", "signal"),
    ),
    "javascript": ((r"\b(?:app|server|fastify)\.(?:use|addHook|useGlobal\w+)\((?!\s*[\"'`]/)", "middleware"),),
    "go": ((r"\.(?:Use|Pre)\(", "middleware"),),
    "php": (
        (
            r"\$(?:middleware|middlewareGroups|middlewareAliases|routeMiddleware) *= *\[|\$middleware->\w+\(",
            "middleware",
        ),
    ),
    "ruby": (),
}
_SIGNAL = r"(?:pre_|post_|m2m_|user_log|request_|_signal|signals\.)\w*$"  # and no socket
_SETTINGS = r"(?m)^(?:MIDDLEWARE|AUTHENTICATION_BACKENDS|TEMPLATES|REST_FRAMEWORK|LOGGING)(?: *\+?= *|\.\w+)[\[({]"


def scan(source: Source) -> None:
    language = source.language
    for pattern, kind in _LISTS[language]:
        for call in source.matches(pattern):
            before = source.text[source.text.rfind("\n", 0, call.start()) + 1 : call.start()].lstrip()
            if before[:1] == "@" or (kind == "signal" and not _is_a_signal(source, before[-80:])):
                continue
            items = source.brackets.items(call.end() - 1)
            for span in items[:1] if kind == "signal" or "add_middleware" in call[0] else items:
                for chain in chains_in(source, span):
                    if language != "javascript" or not re.search(r"(?i)rout|^\(", chain[0]):
                        refer_to_code(source, span[0], kind, chain)
    if language == "python":
        for decorator in source.matches(_DECORATOR):
            kind = "middleware" if decorator[1] else "signal"
            if owner := source.owner(decorator.start()):
                refer_to_code(source, decorator.start(), kind, (HERE + owner,))
        for setting in source.matches(_SETTINGS) if "\nMIDDLEWARE" in f"\n{source.text}" else ():
            for name in source.matches(
                r"""["'](\w+(?:\.\w+)+)["']""", setting.end(), source.brackets.end(setting.end() - 1)
            ):
                if not source.is_secret(*name.span(1)):
                    refer_to_code(source, name.start(), "middleware", (QUOTED, *name[1].split(".")))
    elif language == "ruby":
        for call in source.matches(r"middleware\.(?:use|insert\w*)[ (](?:[\w:]+, *)?([A-Z][\w:]*)\s*(?:[,)\n]|do)"):
            refer_to_code(source, call.start(), "middleware", tuple(call[1].split("::")))
    elif language == "php":
        for call in source.matches(r"::observe\(([\w\\]+)::class"):
            refer_to_code(source, call.start(), "signal", (call[1],))


def _is_a_signal(source: Source, receiver: str) -> bool:
    """Whether the text before `.connect` is a signal, by its name or by the module that it comes from."""
    is_imported = any(entry.alias == receiver and "signals" in entry.spec for entry in source.facts.imports)
    return is_imported or re.search(_SIGNAL, receiver) is not None
