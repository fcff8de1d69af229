"""A command line in a string, such as `"python scripts/build.py --all"`, reaches the script that it runs."""

from foreknow.graph.conventions.files.paths import refer_to_file
from foreknow.graph.parse.source import Source

_COMMAND = (
    r"""["'`](?:python3?|\{sys\.executable\}|node|tsx|bash|sh|ruby|php) (?:--?\w[\w=-]* )*"""
    r"([\w./-]+\.(?:py|[cm]?js|ts|sh|rb|php))(?![\w.])"
)


def scan(source: Source) -> None:
    for command in source.matches(_COMMAND):
        refer_to_file(source, command.start(1) - 1, command.end() + 1, command[1])
