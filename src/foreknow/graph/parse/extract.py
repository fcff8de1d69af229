"""Turns what a language's reader found in one file into that file's facts."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, pairwise
from operator import itemgetter

from foreknow.base.redact.literals import is_secret_string, masked_signature
from foreknow.graph.parse.chains import Chains, Placed
from foreknow.graph.parse.facts import (
    CALL,
    CALLABLES,
    CONTAINERS,
    HERE,
    INJECTED,
    QUOTED,
    UNKNOWN,
    Chain,
    Definition,
    Facts,
    Reference,
)
from foreknow.graph.parse.language_parser import LanguageParser
from foreknow.graph.parse.matches import Declared, Matches
from foreknow.graph.parse.scopes import Scope, Scopes

_LONGEST_SIGNATURE = 200
_NEW = tuple.__new__  # spares a Python call for each fact


def extract(syntax: LanguageParser, text: str) -> Facts:
    facts = _extract(syntax, text)
    if not facts.broken or syntax.statements is None:
        return facts
    # An unclosed bracket hides all that follows it, so each top-level statement is also read alone.
    starts = [match.start() for match in syntax.statements.finditer(text) if match.start()]
    parts = _in_parts(syntax, text, starts) if starts else facts
    return parts if len(parts.definitions + parts.imports) > len(facts.definitions + facts.imports) else facts


def _in_parts(syntax: LanguageParser, text: str, starts: list[int]) -> Facts:
    whole = Facts("", [], [], [], True)
    lines = 0
    for start, end in pairwise([0, *starts, len(text)]):
        part = _extract(syntax, text[start:end])
        whole.definitions.extend(d._replace(line=d.line + lines, end=d.end + lines) for d in part.definitions)
        whole.imports.extend(entry._replace(line=entry.line + lines) for entry in part.imports)
        whole.references.extend(entry._replace(line=entry.line + lines) for entry in part.references)
        whole = whole._replace(package=whole.package or part.package)
        lines += text.count("\n", start, end)
    return whole


def _extract(syntax: LanguageParser, text: str) -> Facts:
    source = syntax.prepare(text).encode("utf-8", "replace")
    matches, chains, refine = syntax.read(source)
    reader = _Reader(syntax, matches, chains)
    definitions = reader.definitions()
    facts = Facts(
        matches.package, definitions, list(dict.fromkeys(matches.imports)), reader.references(), matches.broken
    )
    return _without_addresses(refine(facts, text)) if "://" in text else refine(facts, text)


def _without_addresses(facts: Facts) -> Facts:
    """A module that is loaded from a URL is no file of the project, and the URL may hold a password."""
    imports = [one._replace(spec=one.spec.partition("//")[0]) if "://" in one.spec else one for one in facts.imports]
    return facts._replace(imports=imports, references=[one for one in facts.references if "://" not in one[1][0]])


class _Reader:
    def __init__(self, syntax: LanguageParser, matches: Matches, chains: Chains) -> None:
        self._syntax = syntax
        self._matches = matches
        self._chains = chains
        self._scopes = Scopes(syntax, len(chains.text), matches.unshadowed)
        self._line_starts = list(accumulate([len(line) + 1 for line in chains.text.split("\n")], initial=0))
        self._defined: list[tuple[str, str, Declared]] = []

    def definitions(self) -> list[Definition]:
        self._lay_out_scopes()
        returned: dict[int, Placed] = {}
        for span in self._matches.returns:
            scope = self._scopes.at(span[0])
            while scope.function < 0 and scope.parent and not self._syntax.hoists:
                scope = scope.parent
            if scope.function not in returned and (value := self._chains.of_value(span)):
                returned[scope.function] = value
        found = [self._definition(*entry, returned.get(number)) for number, entry in enumerate(self._defined)]
        return found + self._fields(found)

    def references(self) -> list[Reference]:
        found: dict[tuple[str, Chain], tuple[int, set[str]]] = {}
        implicit, settle, movable = self._syntax.implicit_members, self._scopes.settle, self._scopes.movable
        placements: Iterable[tuple[int, Placed]] = self._chains.whole.items()
        if unwritten := self._unwritten():
            placements = sorted([*placements, *unwritten], key=itemgetter(0))
        stretches = self._scopes.stretches()
        until = -1
        # Most names are plain variables of their own function, which are told without working out what they hold.
        is_told = self._syntax.hoists and not (self._matches.injected or self._matches.unshadowed)
        # What means the same all through a container is settled only once there.
        selves = () if self._matches.unshadowed else self._syntax.selves
        repeats: defaultdict[tuple[str, str], dict[Chain, set[str]]] = defaultdict(dict)
        for end, placed in placements:
            if end > until:
                while end > until:
                    until, scope = next(stretches)
                context, owner = scope.container if implicit or not scope.inner else "", scope.owner
                variables, repeated = scope.names if is_told else (), repeats[scope.container, context]
            chain = written = placed[1]
            if owners := repeated.get(chain):
                owners.add(owner)
                continue
            if is_movable := chain[0] in movable:
                if len(chain) == 1 and chain[0] in variables:
                    continue
                settled = settle(placed)
                if settled is not chain and len(chain) == 1 and settled[0][0] != INJECTED:
                    continue  # a local variable, and nothing of it
                chain = settled
            if chain[0] == UNKNOWN and chain[1:] in ((), (CALL,)):
                continue
            if known := found.get(key := (context, chain)):
                known[1].add(owner)
            else:
                known = found[key] = end - 1, {owner}
            if not is_movable or (written[0] in selves and chain[0] == HERE + scope.container):
                repeated[written] = known[1]
        starts = self._line_starts
        return [
            _NEW(
                Reference,
                (context, chain, bisect_right(starts, at), tuple(sorted(owners)) if len(owners) > 1 else (*owners,)),
            )
            for (context, chain), (at, owners) in found.items()
        ]

    def _unwritten(self) -> list[tuple[int, Placed]]:
        """References that are no identifier: injected parameters, destructured members, and dotted names in strings."""
        found: list[tuple[int, Placed]] = [
            (end, (start, (INJECTED + self._chains.name(start, end),)))
            for start, end in self._matches.injected.values()
        ]
        for declared in self._matches.declared.values():
            if declared.key and (held := self._held(declared)):
                found.append((declared.end, held))
        # A search for one kind of quote is four times as quick.
        for match in self._syntax.quoted.finditer(self._chains.text.replace("'", '"')) if self._syntax.quoted else ():
            if not is_secret_string(self._chains.text, *match.span(1)):
                found.append((match.end(1), (match.start(1), (QUOTED, *match[1].replace(":", ".").split(".")))))
        return found

    def _lay_out_scopes(self) -> None:
        matches, scopes = self._matches, self._scopes
        # In order of their start, outermost first, and a declaration before a block of the same extent.
        listed = list(matches.declared.values())
        block = len(listed)
        events = [(start, -end, block) for start, end in matches.scopes]
        for number, declared in enumerate(listed):
            whole = declared.whole
            events.append((whole[0], -whole[1], number) if whole else (declared.start, -declared.end, number))
        for start, negated_end, number in sorted(events):
            end, around = -negated_end, scopes.current
            if around.end <= start:
                around = scopes.advance(start)
            if number == block:
                if around.function < 0 or around.end != end:  # else it is that function's own body
                    scopes.enter(start, end).inner = True
                continue
            declared = listed[number]
            # In `a, b = ...` one declaration holds several names.
            if not around.inner and around.start == start and around.end == end and around.parent:
                around = around.parent
            if declared.kind or (declared.whole is not None and not around.inner):
                self._define(declared, around, start, end)
            else:
                self._bind(declared, around)
        scopes.advance(len(self._chains.text))

    def _define(self, declared: Declared, around: Scope, start: int, end: int) -> None:
        name = self._chains.name(declared.start, declared.end)
        receiver = self._chains.of_type(declared.receiver) if declared.receiver else None
        home = ".".join(filter(None, (around.qualname, *receiver[1]))) if receiver else around.qualname
        qualname = f"{home}.{name}" if home else name
        member = receiver is not None or (home != "" and home == around.container)
        kind = declared.kind or ("field" if member else "constant" if name.isupper() else "variable")
        if kind == "function" and member:
            kind = "method"
        if around.inner and not member:
            since = around.start if self._syntax.hoists and declared.kind else start
            self._scopes.bind(around, name, since, (0, (HERE + qualname,)))
        scope = self._scopes.enter(start, end)
        # What is defined inside a function has no users elsewhere, so the function answers for it.
        nested = around.owner and (around.inner or around.owner != around.qualname)
        scope.owner = around.owner if nested else qualname
        if kind in CONTAINERS:
            scope.qualname = scope.container = qualname
            scope.inner = False
        elif kind in CALLABLES:
            scope.qualname, scope.inner, scope.function = qualname, True, len(self._defined)
            scope.container = home if receiver else scope.container
        self._defined.append((qualname, kind, declared))

    def _bind(self, declared: Declared, scope: Scope) -> None:
        name = self._chains.name(declared.start, declared.end)
        value = self._held(declared) if declared.type or declared.value else None
        if value is None and declared.start in self._matches.injected:
            value = 0, (INJECTED + name,)
        # In `x = x.next`, the value still sees the earlier x.
        since = declared.value[1] if declared.value and declared.value[1] > declared.end else declared.end
        self._scopes.bind(scope, name, since, value)

    def _held(self, declared: Declared) -> Placed | None:
        typed = self._chains.of_type(declared.type, self._syntax.wrappers) if declared.type else None
        held = typed or (self._chains.of_value(declared.value) if declared.value else None)
        return (held[0], (*held[1], self._chains.name(*declared.key))) if held and declared.key else held

    def _definition(self, qualname: str, kind: str, declared: Declared, returned: Placed | None) -> Definition:
        start, end = declared.whole or (declared.start, declared.end)
        chains, starts = self._chains, self._line_starts
        while end > start and chains.text[end - 1 : end].isspace():
            end -= 1
        line, last = bisect_right(starts, start), bisect_right(starts, end - 1 if end > start else start)
        held = (self._held(declared) if declared.type or declared.value else None) or returned
        bases: tuple[Chain, ...] = ()
        if declared.bases:
            bases = tuple(dict.fromkeys(map(self._scopes.settle, filter(None, map(chains.of_type, declared.bases)))))
        signature = chains.name(*declared.signature) if declared.signature else ""
        if not signature.isprintable() or " " in signature:
            signature = " ".join(signature.split())
        if '"' in signature or "'" in signature or "`" in signature:
            signature = masked_signature(signature)
        return _NEW(
            Definition,
            (qualname, kind, line, last, self._type(held) if held else (), bases, signature[:_LONGEST_SIGNATURE]),
        )

    def _fields(self, defined: list[Definition]) -> list[Definition]:
        """One definition for each member that is assigned through `self`, unless the class says enough of it."""
        declared_in_class = {entry.qualname: entry for entry in defined}
        fields: dict[str, Definition] = {}
        for declared in self._matches.fields:
            container, name = self._scopes.at(declared.start).container, self._chains.name(declared.start, declared.end)
            if not (container and declared.receiver and self._chains.name(*declared.receiver) in self._syntax.selves):
                continue
            qualname = f"{container}.{name}"
            held = self._type(self._held(declared))
            if held[:2] == (HERE + container, name):  # `self.x = self.x.copy()` says nothing new
                held = ()
            known = fields.get(qualname) or declared_in_class.get(qualname)
            if known is None or (held and not known.type and known.kind == "field"):
                line = self._line(declared.start)
                fields[qualname] = Definition(qualname, "field", line, line, held, (), "")
        return list(fields.values())

    def _type(self, placed: Placed | None) -> Chain:
        chain = self._scopes.settle(placed) if placed else ()
        return () if chain and chain[0] == UNKNOWN else chain

    def _line(self, position: int) -> int:
        return bisect_right(self._line_starts, position)
