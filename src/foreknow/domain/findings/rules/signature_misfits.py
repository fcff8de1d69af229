"""Rule: calls that fitted a function's old parameters, and do not fit its new ones."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from foreknow.base import paths
from foreknow.base.deadline import Deadline
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.diff import line_changes
from foreknow.domain.diff.comments import is_comment
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings import arity
from foreknow.graph.index import CodeGraph, Use
from foreknow.graph.parse.facts import simple_name

_TAKES_ANY_ARGUMENTS = ("js", "jsx", "mjs", "cjs", "vue", "svelte")


class Misfit(NamedTuple):
    name: str  # of what is called
    signature: str  # the new one
    caller: str
    line: int


def may_apply(diff: FileDiff) -> bool:
    """Whether a signature changes in a language that checks arguments. It parses the file, but needs no graph."""
    return paths.suffix(diff.path) not in _TAKES_ANY_ARGUMENTS and bool(diff.parsed.changed_signatures)


def find(
    diff: FileDiff, graph: CodeGraph, read: Callable[[Iterable[str]], Mapping[str, str | None]], deadline: Deadline
) -> Iterator[Misfit]:
    """Yields each caller's first misfit. Only a call that fitted before counts, so a misread call stays silent.

    The graph is that of the code after the change, and `read` returns the texts of some of its files.
    """
    language = diff.language or ""
    for name, signatures in diff.parsed.changed_signatures.items() if may_apply(diff) else ():
        old, new = ([arity.read_parameters(signature, language) for signature in side] for side in signatures)
        if None in new or old == new:
            continue
        uses = [use for use in graph.users(diff.path, name) if use.kind == "call"]
        texts = read(use.source for use in uses)
        for use in uses:
            deadline.check("reading the callers")
            for line, call in _calls(texts[use.source] or "", use, language):
                if _fits(call, old) and not _fits(call, new):
                    yield Misfit(name, signatures.new[-1], use.source, line)
                    break


def _fits(call: arity.CallArguments, overloads: Sequence[arity.Parameters | None]) -> bool:
    return any(parameters and parameters.accepts(call) for parameters in overloads)


def _calls(text: str, use: Use, language: str) -> Iterator[tuple[int, arity.CallArguments]]:
    """Yields a file's calls with their lines: the first, which the graph knows, and later ones spelt the same."""
    lines, name = text.split("\n"), simple_name(use.name)
    callee = rf"(?<![\w.>:])((?:[\w$]*(?:\(\))?(?:\.|->|::))*{re.escape(name)})\("
    if not (first := re.search(callee, "".join(lines[use.line - 1 : use.line])[:1000])):
        return
    for match in re.finditer(rf"(?<![\w.>:]){re.escape(first[1])}\(", text):
        number = text.count("\n", 0, match.start()) + 1
        is_call = not is_comment(lines[number - 1], use.source) and not line_changes.defines(lines[number - 1], name)
        if number >= use.line and is_call and (call := arity.call_at(text, match.end() - 1, language)):
            yield number, call
