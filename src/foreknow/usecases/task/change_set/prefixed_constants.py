"""Finds the constants that stand for an enum by sharing a prefix, as `OrderStatusPaid` and `OrderStatusSent` do."""

from collections.abc import Iterable, Iterator, Sequence

from foreknow.base import paths, roles
from foreknow.base.redact.files import holds_secrets
from foreknow.domain.task import vocabulary
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import CALLABLES, CONTAINERS, Symbol, container_of, simple_name
from foreknow.usecases.task.name_lookup import is_product_code

_LEAST_CASES = 3


def prefixed_constants(words: Sequence[str], graph: CodeGraph) -> Iterator[tuple[str, list[Symbol]]]:
    """Yields each prefix that words such as "an order status" may mean, surest first, with its constants."""
    if len(words) < 2 or words[-1] not in vocabulary.CASES:
        return
    topic, noun = words[-2:]
    # The prefix, and the class or file that must have it: `OrderStatusPaid`, `Order.STATUS_PAID`, `ALARM_SOS`.
    forms = [(f"{topic.title()}{noun.title()}", ""), (f"{topic}_{noun}_".upper(), "")]
    forms += [(f"{noun.upper()}_", topic), (noun.title(), topic)]
    forms += [(f"{topic.upper()}_", "")] if noun in ("type", "kind") else []
    for prefix, owner in forms:
        cases = (symbol for symbol in graph.symbols_starting_with(prefix) if _is_a_case(symbol, prefix, owner))
        if len(together := _most_in_one_file(cases)) >= _LEAST_CASES:
            yield prefix, together


def _is_a_case(symbol: Symbol, prefix: str, owner: str) -> bool:
    if symbol.kind in CALLABLES or symbol.kind in CONTAINERS or not simple_name(symbol.qualname)[len(prefix)].isupper():
        return False
    home = simple_name(container_of(symbol.qualname)) or paths.stem(symbol.path)
    is_owned = not owner or roles.singular_words(home) == roles.singular_words(owner)
    return is_owned and is_product_code(symbol.path) and not holds_secrets(symbol.path)


def _most_in_one_file(symbols: Iterable[Symbol]) -> list[Symbol]:
    by_file: dict[str, list[Symbol]] = {}
    for symbol in symbols:
        by_file.setdefault(symbol.path, []).append(symbol)
    return max(by_file.values(), key=len, default=[])
