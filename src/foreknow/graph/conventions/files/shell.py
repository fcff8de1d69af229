"""A shell script or a notebook reaches the scripts that it sources or runs."""

import re

from foreknow.graph.conventions.files.paths import refer_to_file
from foreknow.graph.parse.source import Source, blanked

_SHEBANG = r"#!.*[/ ](?:ba|z|da|k)?sh\b"
_SCRIPT = r"(?<![\w.*$-])(?:[\w.-]*+/){0,12}+(?:[\w-]++\.(?:sh|bash|py|js|mjs|rb|php|sql)|(?<=bin/)[\w-]++)(?![\w./-])"


def scan(source: Source) -> None:
    if source.language == "notebook":
        for match in re.finditer(r'"%run (?:-\w )*([\w./-]+\.(?:py|ipynb))\b', source.text):
            refer_to_file(source, match.start(1) - 1, match.end() + 1, match[1])
    elif source.language == "shell" or re.match(_SHEBANG, source.text):
        for match in re.finditer(_SCRIPT, blanked(r"(?m)(?:^|(?<= ))#.*|(?<!\w)\w++://\S+", source.text)):
            refer_to_file(source, match.start() - 1, match.end() + 1, match[0])
