"""Whether a line declares a name or only uses it, in any language or format. Each line is judged alone."""

import re

from foreknow.base import paths
from foreknow.domain.diff import terms
from foreknow.graph.files.file_types import language_of

_KEYWORD_BEFORE = (
    r"\b(?:def[pm]?|class|func|fun|fn|function|interface|struct|enum|trait|type|typealias|const|let|var|val|define"
    r"|module|mod|record|object|protocol|message|rpc|macro|macro_rules|block|namespace|mixin|keyframes|as|alias\w*"
    r"|attr_\w+|scope|has_many|has_one|belongs_to|delegate|task|ARG|ENV|set|get|model|TABLE|VIEW|EXISTS)"
    r"""[!*]?\s+(?:\([^()]*\)\s*|<[^=(]*>\s*)?(?:mut |[\w<>*?]+\.|[:$&"'])?$"""
    r"""|^\s*(?:set|option|define|attr_\w+)\([:"']?$"""
)
_OWN_MEMBER_BEFORE = r"\b(?:self|this|cls|exports|prototype|window)(?:\.|->)$"
_ASSIGNED_AFTER = r"""["']?\]?\s*(?:\?*:(?!:)|[:?+]?=(?![=~])|\|\|=)"""
_TYPE_BEFORE = r"(?:(\w+)|[>\]?])[*&]*\s+[*&$]*$"
_NOT_TYPES = frozenset(
    {"return", "new", "await", "throw", "else", "in", "of", "yield", "import", "case", "if", "is", "do", "goto", "use"}
    | {"extends", "implements", "instanceof", "throws", "echo", "delete", "using", "and", "or", "not", "typeof"}
)
_TYPE_FIRST = ("c", "java", "csharp", "php")
_STYLE_SHEETS = ("css", "scss", "sass", "less", "styl")


def declares(line: str, name: str, path: str) -> bool:
    """Whether the line defines, assigns or labels this name. A key, a parameter and a keyword argument count too."""
    return any(
        _is_declared(line[max(offset - 120, 0) : offset], line[offset + len(name) :], path)
        for offset in terms.offsets(name, line)
    )


def _is_declared(before: str, after: str, path: str) -> bool:
    language, start = language_of(path), before.lstrip()
    if paths.suffix(path) in _STYLE_SHEETS and before.endswith((".", "#", "%")):
        return "@extend" not in before and "url(" not in before
    if before.endswith((".", "->", "::")) and not re.search(r"\b(?:def|fun|func|function|val) [^=(]*$", before):
        return bool(re.search(_OWN_MEMBER_BEFORE, before) and re.match(r"\s*(?::[^=]+)?=(?!=)", after))
    if re.search(_KEYWORD_BEFORE, before):
        return True
    if re.match(_ASSIGNED_AFTER, after):
        is_condition = re.match(r"(?:case|if|elif|while|for|with|except)\b|.*\? ", start) and after[:1] == ":"
        return not is_condition
    if language in _TYPE_FIRST and (typed := re.search(_TYPE_BEFORE, before)):
        is_a_type = typed[1] not in _NOT_TYPES and not before.rstrip().endswith(("=>", "->"))
        return is_a_type and bool(re.match(r"\s*(?:[(;,){\[<]|$)", after))
    if paths.suffix(path) in ("sql", "prisma") and not start.strip('"`'):
        return bool(re.match(r"""["`]?\s+(?!(?i:as|from|on|in|is|and|or|desc|asc)\b)[A-Za-z]""", after))
    if language == "go" and not start:
        return bool(re.match(r"\s+[\w*\[]|\s*$|\(.*\) [\w*(\[]", after))
    is_method = re.match(r"(?:<.*>)?\((?:.*\)(?::.*)?\s*\{\}?,?)?\s*$", after)
    return bool(is_method and re.fullmatch(r"(?:(?:async|static|public|private|protected|override) )*\*?", start))
