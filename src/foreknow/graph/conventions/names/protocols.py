"""Registers the methods of each Python Protocol, so that the resolver can find the classes that fit it."""

from foreknow.graph.languages.python.protocols import PROTOCOL_METHOD
from foreknow.graph.parse.facts import container_of, simple_name
from foreknow.graph.parse.source import Source


def scan(source: Source) -> None:
    definitions = source.facts.definitions
    protocols = {entry.qualname for entry in definitions if any(base[-1] == "Protocol" for base in entry.bases)}
    for entry in definitions if protocols else ():
        if entry.kind == "method" and container_of(entry.qualname) in protocols:
            source.register(PROTOCOL_METHOD + simple_name(entry.qualname), container_of(entry.qualname))
