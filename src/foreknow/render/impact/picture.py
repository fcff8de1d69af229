"""An impact as one HTML page that needs nothing else, not even the network."""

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
from foreknow.render.impact.picture_tree import Node, forest
from foreknow.render.shared.text import visible
from foreknow.usecases.impact.impact import Impact

# How a link of a chain is tied to the one before.
_TIES = {
    "target": "changes",
    "call": "calls it",
    "inherit": "inherits from it",
    "override": "overrides it",
    "dispatch": "is overridden by it",
    "construct": "is constructed by it",
    "import": "imports it",
    "special": "has it as a special member",
    "reference": "refers to it",
    "guess": "uses a member of that name (a guess)",
    "contains": "contains it",
    SIBLING: "also uses it",
    FORWARD: "is used by it",
}


def page(impact: Impact, degraded: Sequence[Degraded] = ()) -> str:
    """Names reach the page only as JSON, which its script shows as text."""
    style = _template("page.css")
    script = "\n".join(map(_template, ("elements.js", "layout.js", "graph.js", "panel.js", "main.js")))
    return Template(_template("page.html")).substitute(
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; base-uri 'none'",
        style=style,
        script=script,
        data=json.dumps(_data(impact, degraded), separators=(",", ":")).replace("<", "\\u003c"),
    )


def _data(impact: Impact, degraded: Sequence[Degraded]) -> dict[str, Any]:
    turns = {path: turn for turn, path in enumerate(impact.tests, 1)}
    return {
        "nodes": [_node(node, turns.get(node.path, 0)) for node in forest(impact)],
        "tests": [visible(path) for path in impact.tests],
        "mentions": [
            {"path": visible(one.path), "kind": one.kind, "name": visible(one.name), "line": one.line}
            for one in impact.mentions
        ],
        "notes": [visible(entry.detail) for entry in degraded],
    }


def _node(node: Node, turn: int) -> dict[str, Any]:
    reached = node.reached
    return {
        "path": visible(node.path),
        "parent": node.parent,
        "relation": node.relation,
        "isTest": roles.is_test(node.path),
        "turn": turn,  # among the tests to run first
        "confidence": round(reached.confidence, 2) if reached else 1,
        "guessed": bool(reached and reached.guessed),
        "names": [visible(name) for name in (reached.symbols if reached else node.names) if name],
        "chain": [_link(hop) for hop in reached.chain] if reached else [],
    }


def _link(hop: Hop) -> dict[str, Any]:
    return {
        "path": visible(hop.path),
        "name": visible(hop.name),
        "tie": _TIES.get(hop.kind, hop.kind),
        "line": hop.line,
    }


def _template(name: str) -> str:
    return files(__package__).joinpath("picture_page", name).read_text("ascii")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
