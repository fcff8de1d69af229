"""A GraphQL document reaches the fragments that it brings in with `#import`."""

import re

from foreknow.graph.conventions.files.paths import refer_to_file
from foreknow.graph.parse.source import Source


def scan(source: Source) -> None:
    for match in re.finditer(r"""(?m)^# ?import [^"'\n]*(["']([\w./-]+)["'])""", source.text):
        refer_to_file(source, *match.span(1), match[2])
