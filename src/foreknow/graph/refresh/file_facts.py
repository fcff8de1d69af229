"""Reads one file into the facts that are stored: those of its code, and those that conventions find."""

from foreknow.base import paths
from foreknow.base.redact.files import holds_secrets
from foreknow.base.store.database import pack
from foreknow.graph.conventions import registry as conventions
from foreknow.graph.files import problems
from foreknow.graph.files.file_types import format_of, language_of
from foreknow.graph.languages import registry
from foreknow.graph.parse.extract import extract
from foreknow.graph.parse.facts import Facts
from foreknow.graph.parse.source import Source

Packed = tuple[str, bytes | None, bytes | None]  # problem, outline, references

_NO_FACTS = Facts("", [], [], [], False)
_WRAPPINGS = ("script", "notebook", "erb", "builder", "blade", "astro", "mdx")


def packed_facts(path: str, text: str, words: set[bytes]) -> Packed:
    """A file's problem, outline and references. The last two are None if there is nothing to link."""
    try:
        return _packed(path, text, words)
    except problems.TooSlow:
        return problems.SLOW, None, None
    except Exception as error:  # any parser fault costs only this file
        problems.print_if_debugging(error)
        return problems.FAILED, None, None


def _packed(path: str, text: str, words: set[bytes]) -> Packed:
    language, file_format, suffix = language_of(path) or "", format_of(path) or "", paths.suffix(path)
    if holds_secrets(path):  # no convention may keep one of its strings
        facts, sources = extract(registry.syntax_of(path), text) if language else _NO_FACTS, []
    elif file_format == language:
        facts = extract(registry.syntax_of(path), text)
        sources = [Source(language, text, facts)]
    else:
        facts, sources = _NO_FACTS, [Source(file_format, text, _NO_FACTS, is_code=False)]
        if file_format in _WRAPPINGS:
            from foreknow.graph.languages.wrapped import unwrap

            if code := unwrap(file_format, text):
                language, code_text, facts = code
                sources.append(Source(language, code_text, facts))
    for source in sources:
        conventions.scan(source, suffix, words)
    strings = [reference for source in sources for reference in source.references()]
    registrations = [tuple(entry) for source in sources for entry in source.registrations]
    problem = problems.BROKEN if facts.broken or any(source.is_broken for source in sources) else ""
    if not (language or strings or registrations):
        return problem, None, None
    outline = facts.package, list(map(tuple, facts.definitions)), list(map(tuple, facts.imports)), registrations
    return problem, pack(outline), pack((language, list(map(tuple, facts.references)), strings))
