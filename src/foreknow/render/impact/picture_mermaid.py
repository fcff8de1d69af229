"""Renders an impact as a Mermaid flowchart, for a pull request."""

import re

from foreknow.graph.traverse.reach import FORWARD, REVERSE, SIBLING
from foreknow.render.impact.picture_tree import TARGET, PictureNode, build_forest, non_target_files
from foreknow.render.shared.text import counted, visible
from foreknow.usecases.impact.affected_files import Impact

MOST_DRAWN = 30
_MOST_NAMES = 3
_STYLES = {
    TARGET: "fill:#1f2937,stroke:#9ca3af,color:#fff",
    REVERSE: "fill:#fff1e6,stroke:#c2410c,color:#111",
    SIBLING: "fill:#f3e8ff,stroke:#7e22ce,color:#111",
    FORWARD: "fill:#e0f2fe,stroke:#0369a1,color:#111",
}
_ARROWS = {REVERSE: "-->", SIBLING: "-. sibling .->", FORWARD: "-. forward .->"}
# A label is parsed as Mermaid, then as Markdown, then as HTML. This matches all that is special to any of them.
_SPECIAL = re.compile(r"^[\W\d]|[^\w /.-]|(?<![^\W_])_|_(?![^\W_])|(?<=www)\.| (?= |$)", re.IGNORECASE)


def diagram(impact: Impact, limit: int = MOST_DRAWN) -> str:
    """Returns a fenced Mermaid block with the targets and the best `limit` impacted files."""
    nodes = build_forest(impact, limit)
    tests = set(impact.tests)
    lines = [_box(index, node, node.path in tests) for index, node in enumerate(nodes)]
    lines += [f"n{node.parent} {_arrow(node)} n{index}" for index, node in enumerate(nodes) if node.parent is not None]
    if left_out := len(non_target_files(impact)) - sum(node.reached is not None for node in nodes):
        lines.append(f'more["and {counted(left_out, "more file")}"]')
    if not nodes:
        lines.append('none["nothing changes"]')
    lines += [
        f"classDef {name} {style}" for name, style in _STYLES.items() if any(node.relation == name for node in nodes)
    ]
    return "\n".join(["```mermaid", "flowchart LR", *(f"  {line}" for line in lines), "```"])


def _box(index: int, node: PictureNode, is_test: bool) -> str:
    rows = [_escape_label(text) for text in (node.path, *node.names[:_MOST_NAMES])]
    if len(node.names) > _MOST_NAMES:
        rows.append(f"and {len(node.names) - _MOST_NAMES} more")
    shape = '(["{}"])' if is_test else '["{}"]'
    return f"n{index}{shape.format('<br/>'.join(rows))}:::{node.relation}"


def _arrow(node: PictureNode) -> str:
    return "-. guess .->" if node.reached and node.reached.guessed else _ARROWS[node.relation]


def _escape_label(text: str) -> str:
    return _SPECIAL.sub(lambda match: f"#{ord(match[0])};", visible(text))
