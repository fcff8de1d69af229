"""What Ruby's tests share by name: the factories of FactoryBot and Fabrication, and RSpec's shared examples."""

import re
from collections.abc import Iterable
from zlib import crc32

from foreknow.graph.conventions.shared.code import refer_to_code
from foreknow.graph.conventions.shared.nearest import class_case, nearest_registration
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

_FACTORY = r"(?m)^[ \t]*+(?:factory|Fabricator)[ (]:(\w+)(.*)"
_BUILDERS = r"(?:create|build)(?:_stubbed|_list|_pair)*|attributes_for|association|Fabricate"
_BUILD = rf"(?:(?<![.\w])|(?<=FactoryBot\.))(?:{_BUILDERS})[ (]:(\w+)"
_TITLE = r"""[ (](?:["']([^"'\n]+)["']|:(\w+))"""
_SHARED = rf"shared_(?:examples(?:_for)?|context){_TITLE}"
_INCLUDED = rf"(?:it_(?:behaves|should_behave)_like|include_(?:examples|context)){_TITLE}"


def scan(source: Source) -> None:
    for factory in source.matches(_FACTORY):
        source.register(f"factory {factory[1]}", "")
        named = re.search(r"""class(?:_name)?: *["']?(?:::)?([A-Z][\w:]*)""", factory[2])
        model = named[1] if named else class_case(factory[1])
        refer_to_code(source, factory.start(1), "string", tuple(model.split("::")))
    for call in source.matches(_BUILD):
        source.refer("names.rspec", call.start(1), f"factory {call[1]}")
    for group in source.matches(_SHARED):
        source.register(_key_of(group), "")
    for call in source.matches(_INCLUDED):
        source.refer("names.rspec", call.start(), _key_of(call))


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    files = {file: None for file, _ in nearest_registration(ws, path, reference.parts[0]) if file != path}
    return edges_to("string", [(file, "") for file in files], reference)


def _key_of(title: re.Match[str]) -> str:
    """A title is free text, so only its checksum is stored."""
    return f"shared examples {crc32((title[1] or title[2]).encode('utf-8', 'replace'))}"
