"""Renders an impact as one self-contained HTML page, which loads nothing from the network."""

import base64
import hashlib
import json
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any

from foreknow.base import roles
from foreknow.base.records import Degraded
from foreknow.graph.traverse.reach import FORWARD, SIBLING, Hop
from foreknow.render.impact.picture_tree import PictureNode, build_forest
from foreknow.render.impact.selection import selection_lines
from foreknow.render.shared.text import visible
from foreknow.usecases.impact.affected_files import Impact

# How each step of a chain relates to the step before it.
_HOP_PHRASES = {
    "target": "changes",
    "call": "calls it",
    "inherit": "inherits from it",
    "override": "overrides it",
    "dispatch": "is overridden by it",
    "construct": "is constructed by it",
    "import": "imports it",
    "request": "sends it a request",
    "link": "links to it",
    "route": "routes to it",
    "template": "renders it, or uses it in markup",
    "middleware": "installs it as middleware",
    "signal": "connects it to an event",
    "file": "names its path",
    "string": "names it in a string",
    "runner": "gets it from the test runner",
    "special": "has it as a special member",
    "reference": "refers to it",
    "guess": "uses a member of that name (a guess)",
    "contains": "contains it",
    SIBLING: "also uses it",
    FORWARD: "is used by it",
}


def page(impact: Impact, degraded: Sequence[Degraded] = ()) -> str:
    """Returns the HTML. Names from the repository are embedded only as JSON, which the script shows as plain text."""
    style = _read_asset("page.css")
    script = "\n".join(map(_read_asset, ("elements.js", "layout.js", "graph.js", "panel.js", "main.js")))
    return Template(_read_asset("page.html")).substitute(
        policy=f"default-src 'none'; style-src {_csp_hash(style)}; script-src {_csp_hash(script)}; base-uri 'none'",
        style=style,
        script=script,
        data=json.dumps(_page_data(impact, degraded), separators=(",", ":")).replace("<", "\\u003c"),
    )


def _page_data(impact: Impact, degraded: Sequence[Degraded]) -> dict[str, Any]:
    test_ranks = {path: rank for rank, path in enumerate(impact.tests, 1)}
    return {
        "nodes": [_node_json(node, test_ranks.get(node.path, 0)) for node in build_forest(impact)],
        "tests": [visible(path) for path in impact.tests],
        "mentions": [
            {"path": visible(mention.path), "kind": mention.kind, "name": visible(mention.name), "line": mention.line}
            for mention in impact.mentions
        ],
        "notes": [*selection_lines(impact), *(visible(entry.detail) for entry in degraded)],
    }


def _node_json(node: PictureNode, test_rank: int) -> dict[str, Any]:
    reached = node.reached
    return {
        "path": visible(node.path),
        "parent": node.parent,
        "relation": node.relation,
        "isTest": roles.is_test(node.path),
        "turn": test_rank,  # its rank among the tests to run first, or 0
        "confidence": round(reached.confidence, 2) if reached else 1,
        "guessed": bool(reached and reached.guessed),
        "names": [visible(name) for name in (reached.symbols if reached else node.names) if name],
        "chain": [_hop_json(hop) for hop in reached.chain] if reached else [],
    }


def _hop_json(hop: Hop) -> dict[str, Any]:
    return {
        "path": visible(hop.path),
        "name": visible(hop.name),
        "tie": _HOP_PHRASES.get(hop.kind, hop.kind),
        "line": hop.line,
    }


def _read_asset(name: str) -> str:
    return files(__package__).joinpath("picture_page", name).read_text("ascii")


def _csp_hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
