"""Rule: documents that still name a definition or a file that a change removes."""

import re
from collections.abc import Iterable

from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import simple_name
from foreknow.graph.traverse.reach import Target, TextMention

# A record of the past rightly names what is gone.
_HISTORICAL = re.compile(r"(?i)change(?:s|log)|history|news|release|migrat|upgrad|whatsnew|deprecat|\bblog\b")


def without_moved(graph: CodeGraph, removed: Iterable[Target]) -> list[Target]:
    """The removed files, and the removed definitions that no file of the graph has now."""
    return [target for target in removed if not target.qualname or not graph.symbols_named(target.qualname)]


def find(graph: CodeGraph, mentions: Iterable[TextMention]) -> list[TextMention]:
    """The stale ones among the mentions of removed code. A bare name that something still defines may mean that."""
    in_docs = (mention for mention in mentions if mention.kind == "doc" and not _HISTORICAL.search(mention.path))
    return [
        mention
        for mention in in_docs
        if "." in mention.name or not graph.files_defining(simple_name(mention.name), 1000)
    ]
