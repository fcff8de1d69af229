"""Reads the arguments of a call: their keywords, the strings that they add up to, and the code that they name."""

import re

from foreknow.base.redact.literals import without_random_parts
from foreknow.graph.conventions.shared.code import chain_of
from foreknow.graph.parse.facts import CALL, Chain
from foreknow.graph.parse.literals import token_patterns
from foreknow.graph.parse.matches import Span
from foreknow.graph.parse.source import Source

UNKNOWN_TEXT = "\0"  # in a string's value: a part that is not known

_KEYWORD = r"""["']?(\w+)["']?\s*(?:=>|=(?![=>])|:(?!:))\s*"""
_PIECE = r"""(?<!\w)([rfbRF]{0,2})(["'`])((?:(?!\2)[^\\\n]|\\.)*+)\2|([A-Za-z_$][\w.$]*+)(?!\s*\()"""
_CHAIN = (
    r"""require\(["']([^"'\n]+)["']\)((?:\.\w+)*)"""
    r"""|(?<![\w$.\\])([A-Za-z_$\\][\w$\\]*+(?:(?:\.|->|::)\w++)*+)(?!\s*=[^=])"""
)
_BINDERS = ("as_view", "as_asgi", "bind", "class", "ServeHTTP")  # `View.as_view()` stands for `View`
_MOST_CHAINS = 40
_LONGEST_VALUE = 400


class Arguments:
    """The arguments of the call, or the items of the list, whose bracket opens at a position."""

    def __init__(self, source: Source, opening: int) -> None:
        self.source = source
        self.end = source.brackets.end(opening)
        self.positional: list[Span] = []
        self.keywords: dict[str, Span] = {}
        keyword = re.compile(_KEYWORD)
        for start, end in source.brackets.items(opening):
            named = keyword.match(source.text, start, end)
            is_arrow = named and source.language == "javascript" and "=>" in named[0]
            if named and not is_arrow:
                self.keywords[named[1]] = named.end(), end
            else:
                self.positional.append((start, end))

    def span(self, index: int | None, *keywords: str) -> Span | None:
        """The argument with one of the keywords, or else the one at an index."""
        named = next((self.keywords[name] for name in keywords if name in self.keywords), None)
        return named or (self.positional[index] if index is not None and index < len(self.positional) else None)

    def text(self, index: int | None, *keywords: str) -> str:
        span = self.span(index, *keywords)
        return self.source.text[span[0] : span[1]].rstrip() if span else ""

    def string(self, index: int | None, *keywords: str) -> str | None:
        span = self.span(index, *keywords)
        return string_at(self.source, span) if span else None

    def name(self, index: int | None, *keywords: str) -> str:
        """An argument that is a plain name in quotes; empty if it is anything else."""
        value = self.string(index, *keywords) or ""
        return value if re.fullmatch(r"[\w.:-]*", value) else ""


def string_at(source: Source, span: Span) -> str:
    """The value of an expression that joins strings and the file's constants. It claims the strings."""
    if span[1] - span[0] > _LONGEST_VALUE:
        return UNKNOWN_TEXT
    source.claimed.append(span)
    value = ""
    for piece in re.compile(_PIECE).finditer(source.text, *span):
        if piece[4]:
            value += _constant(source, piece[4])
        elif "f" in piece[1].lower() or (piece[2] == "`" and source.language == "javascript"):
            value += re.sub(r"(?<!\{)\$?\{([^{}]+)\}", lambda field: _constant(source, field[1]), piece[3])
        else:
            value += piece[3]
    return without_random_parts(value, UNKNOWN_TEXT)


def _constant(source: Source, name: str) -> str:
    # The name comes first in the pattern, which makes the search quick.
    word = re.escape(name)
    assigned = rf"""{word}(?<![\w.]{word})(?: *: *\w+| string)? *:?= *r?(["'`])([^"'`\n{{]*)\1;? *$"""
    found = list(re.finditer(assigned, source.text, re.MULTILINE))
    return found[0][2] if len(found) == 1 and not source.is_secret(*found[0].span(2)) else UNKNOWN_TEXT


def chains_in(source: Source, span: Span) -> tuple[Chain, ...]:
    """The code that an expression names, such as a handler and its wrappers, or all that a closure calls."""
    comments, strings = token_patterns(source.language)
    chains: dict[Chain, None] = {}
    for match in re.compile(f"{_CHAIN}|{comments}|{strings}", re.DOTALL).finditer(source.text, *span):
        if match[1]:
            chains[f"({match[1]}", *match[2].split(".")[1:]] = None
        elif match[3]:
            chain = chain_of(match[3])
            chains[_as_parsed(source, chain[:-1] if chain[1:] and chain[-1] in _BINDERS else chain, span[0])] = None
        if len(chains) >= _MOST_CHAINS:
            break
    return tuple(chains)


def _as_parsed(source: Source, written: Chain, position: int) -> Chain:
    """A chain as the parser has it, with a local variable replaced by its type or value."""
    if len(written) < 2 or source.language == "python":
        return written
    owner, tail = source.owner(position), written[1:]
    same_tail = [
        chain
        for reference in source.references_by_last_name.get(written[-1], ())
        if owner in reference.owners
        and (chain := reference.chain[:-1] if reference.chain[-1] == CALL else reference.chain)[-len(tail) :] == tail
    ]
    return written if written in same_tail or not same_tail else same_tail[0]
