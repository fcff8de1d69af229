"""PHP's callables in strings: `[Cart::class, 'add']`, `[$this, 'add']`, `'Shop\\Cart::add'`, and data providers."""

from foreknow.graph.conventions.shared.code import refer_to_code
from foreknow.graph.parse.facts import HERE, container_of
from foreknow.graph.parse.source import Source

_PAIR = r"""(?:\[|array\()\s*(?:([\w\\]+)::class|\$this),\s*["'](\w+)["']\s*[\])]"""
_QUALIFIED = r"""["']\\*((?:[A-Z]\w*\\{1,2})+[A-Z]\w*)(?:(?:@|::)(\w+))?["']"""
_PROVIDER = r"""#\[DataProvider\(["'](\w+)"""


def scan(source: Source) -> None:
    for match in (*source.matches(_PAIR), *source.matches(_PROVIDER)):
        owner = source.owner(match.start())
        named = match[1] if match.lastindex == 2 and match[1] not in ("self", "static") else None
        if named or owner:
            chain = (named or HERE + (container_of(owner) or owner), match[match.lastindex or 0])
            refer_to_code(source, match.start(), "string", chain)
    for match in source.matches(_QUALIFIED):
        name = "\\" + match[1].replace("\\\\", "\\")
        refer_to_code(source, match.start(), "string", (name, match[2]) if match[2] else (name,))
