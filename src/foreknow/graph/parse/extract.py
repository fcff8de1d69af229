"""Extracts the facts of one file from what its language's parser matched."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, pairwise
from operator import itemgetter

from foreknow.base.redact.literals import is_secret_string, masked_signature
from foreknow.graph.parse.chains import Chains, PlacedChain
from foreknow.graph.parse.facts import (
    CALL,
    CALLABLES,
    CONTAINERS,
    HERE,
    INJECTED,
    LONGEST_SIGNATURE,
    QUOTED,
    UNKNOWN,
    Chain,
    Definition,
    Facts,
    Reference,
)
from foreknow.graph.parse.language_parser import LanguageParser
from foreknow.graph.parse.matches import DeclaredName, Matches
from foreknow.graph.parse.scopes import Scope, Scopes

_NEW = tuple.__new__  # spares a Python call for each fact


def extract(syntax: LanguageParser, text: str) -> Facts:
    """Parses a file's text into its facts. Raises `TooSlow` if parsing takes far too long."""
    facts = _extract(syntax, text)
    if not facts.broken or syntax.statements is None:
        return facts
    # An unclosed bracket hides all that follows it, so each top-level statement is also read alone.
    starts = [match.start() for match in syntax.statements.finditer(text) if match.start()]
    parts = _extract_by_statement(syntax, text, starts) if starts else facts
    return parts if len(parts.definitions + parts.imports) > len(facts.definitions + facts.imports) else facts


def _extract_by_statement(syntax: LanguageParser, text: str, starts: list[int]) -> Facts:
    combined = Facts("", [], [], [], True)
    lines = 0
    for start, end in pairwise([0, *starts, len(text)]):
        part = _extract(syntax, text[start:end])
        combined.definitions.extend(d._replace(line=d.line + lines, end=d.end + lines) for d in part.definitions)
        combined.imports.extend(entry._replace(line=entry.line + lines) for entry in part.imports)
        combined.references.extend(entry._replace(line=entry.line + lines) for entry in part.references)
        combined = combined._replace(package=combined.package or part.package)
        lines += text.count("\n", start, end)
    return combined


def _extract(syntax: LanguageParser, text: str) -> Facts:
    source = syntax.prepare(text).encode("utf-8", "replace")
    matches, chains, refine = syntax.read(source)
    builder = _FactBuilder(syntax, matches, chains)
    definitions = builder.definitions()
    facts = Facts(
        matches.package, definitions, list(dict.fromkeys(matches.imports)), builder.references(), matches.broken
    )
    return _without_urls(refine(facts, text)) if "://" in text else refine(facts, text)


def _without_urls(facts: Facts) -> Facts:
    """Strips URLs from imports and references. They name no file of the project, and may hold a password."""
    imports = [
        entry._replace(spec=entry.spec.partition("//")[0]) if "://" in entry.spec else entry for entry in facts.imports
    ]
    return facts._replace(imports=imports, references=[entry for entry in facts.references if "://" not in entry[1][0]])


class _FactBuilder:
    """Works out scopes, then definitions and references. Call `definitions` first."""

    def __init__(self, syntax: LanguageParser, matches: Matches, chains: Chains) -> None:
        self._syntax = syntax
        self._matches = matches
        self._chains = chains
        self._scopes = Scopes(syntax, len(chains.text), matches.unshadowed)
        self._line_starts = list(accumulate([len(line) + 1 for line in chains.text.split("\n")], initial=0))
        self._defined: list[tuple[str, str, DeclaredName]] = []

    def definitions(self) -> list[Definition]:
        self._build_scopes()
        returned: dict[int, PlacedChain] = {}
        for span in self._matches.returns:
            scope = self._scopes.at(span[0])
            while scope.function < 0 and scope.parent and not self._syntax.hoists:
                scope = scope.parent
            if scope.function not in returned and (value := self._chains.of_value(span)):
                returned[scope.function] = value
        definitions = [self._definition(*entry, returned.get(number)) for number, entry in enumerate(self._defined)]
        return definitions + self._fields(definitions)

    def references(self) -> list[Reference]:
        """One reference for each distinct chain in each context, with its first line and all its owners."""
        references: dict[tuple[str, Chain], tuple[int, dict[str, None]]] = {}
        has_implicit_members = self._syntax.implicit_members
        substitute, substitutable = self._scopes.substitute, self._scopes.substitutable
        placements: Iterable[tuple[int, PlacedChain]] = self._chains.whole.items()
        if implicit_references := self._implicit_references():
            placements = sorted([*placements, *implicit_references], key=itemgetter(0))
        segments = self._scopes.segments()
        scope_end = -1
        # Most names are plain locals of their own function, which can be skipped without working out their values.
        can_skip_locals = self._syntax.hoists and not (self._matches.injected or self._matches.unshadowed)
        # A chain that means the same throughout a container is substituted only once there.
        selves = () if self._matches.unshadowed else self._syntax.selves
        repeats: defaultdict[tuple[str, str], dict[Chain, dict[str, None]]] = defaultdict(dict)
        for end, placed in placements:
            if end > scope_end:
                while end > scope_end:
                    scope_end, scope = next(segments)
                context, owner = scope.container if has_implicit_members or not scope.inner else "", scope.owner
                variables, repeated = scope.names if can_skip_locals else (), repeats[scope.container, context]
            chain = written = placed[1]
            if owners := repeated.get(chain):
                owners[owner] = None
                continue
            if is_substitutable := chain[0] in substitutable:
                if len(chain) == 1 and chain[0] in variables:
                    continue
                substituted = substitute(placed)
                if substituted is not chain and len(chain) == 1 and substituted[0][0] != INJECTED:
                    continue  # a bare local variable, with no member access
                chain = substituted
            if chain[0] == UNKNOWN and chain[1:] in ((), (CALL,)):
                continue
            if recorded := references.get(key := (context, chain)):
                recorded[1][owner] = None
            else:
                recorded = references[key] = end - 1, {owner: None}
            if not is_substitutable or (written[0] in selves and chain[0] == HERE + scope.container):
                repeated[written] = recorded[1]
        starts = self._line_starts
        return [
            _NEW(Reference, (context, chain, bisect_right(starts, position), (*owners,)))
            for (context, chain), (position, owners) in references.items()
        ]

    def _implicit_references(self) -> list[tuple[int, PlacedChain]]:
        """References without an identifier: injected parameters, destructured members and dotted names in strings."""
        references: list[tuple[int, PlacedChain]] = [
            (end, (start, (INJECTED + self._chains.name(start, end),)))
            for start, end in self._matches.injected.values()
        ]
        for declared in self._matches.declared.values():
            if declared.key and (value := self._type_or_value(declared)):
                references.append((declared.end, value))
        # A search for one kind of quote is four times as quick.
        for match in self._syntax.quoted.finditer(self._chains.text.replace("'", '"')) if self._syntax.quoted else ():
            if not is_secret_string(self._chains.text, *match.span(1)):
                references.append((match.end(1), (match.start(1), (QUOTED, *match[1].replace(":", ".").split(".")))))
        return references

    def _build_scopes(self) -> None:
        """Visits the blocks and declarations in source order, opening scopes and recording definitions and locals."""
        matches, scopes = self._matches, self._scopes
        # In order of their start, outermost first, and a declaration before a block of the same extent.
        declarations = list(matches.declared.values())
        block = len(declarations)
        events = [(start, -end, block) for start, end in matches.scopes]
        for number, declared in enumerate(declarations):
            whole = declared.whole
            events.append((whole[0], -whole[1], number) if whole else (declared.start, -declared.end, number))
        for start, negated_end, number in sorted(events):
            end, enclosing = -negated_end, scopes.current
            if enclosing.end <= start:
                enclosing = scopes.advance(start)
            if number == block:
                if enclosing.function < 0 or enclosing.end != end:  # else it is that function's own body
                    scopes.enter(start, end).inner = True
                continue
            declared = declarations[number]
            # In `a, b = ...` one declaration holds several names.
            if not enclosing.inner and enclosing.start == start and enclosing.end == end and enclosing.parent:
                enclosing = enclosing.parent
            if declared.kind or (declared.whole is not None and not enclosing.inner):
                self._define(declared, enclosing, start, end)
            else:
                self._bind(declared, enclosing)
        scopes.advance(len(self._chains.text))

    def _define(self, declared: DeclaredName, enclosing: Scope, start: int, end: int) -> None:
        name = self._chains.name(declared.start, declared.end)
        receiver = self._chains.of_type(declared.receiver) if declared.receiver else None
        prefix = ".".join(filter(None, (enclosing.qualname, *receiver[1]))) if receiver else enclosing.qualname
        qualname = f"{prefix}.{name}" if prefix else name
        is_member = receiver is not None or (prefix != "" and prefix == enclosing.container)
        kind = declared.kind or ("field" if is_member else "constant" if name.isupper() else "variable")
        if kind == "function" and is_member:
            kind = "method"
        if enclosing.inner and not is_member:
            since = enclosing.start if self._syntax.hoists and declared.kind else start
            self._scopes.bind(enclosing, name, since, (0, (HERE + qualname,)))
        scope = self._scopes.enter(start, end)
        # What is defined inside a function has no users elsewhere, so the function owns its references.
        nested = enclosing.owner and (enclosing.inner or enclosing.owner != enclosing.qualname)
        scope.owner = enclosing.owner if nested else qualname
        if kind in CONTAINERS:
            scope.qualname = scope.container = qualname
            scope.inner = False
        elif kind in CALLABLES:
            scope.qualname, scope.inner, scope.function = qualname, True, len(self._defined)
            scope.container = prefix if receiver else scope.container
        self._defined.append((qualname, kind, declared))

    def _bind(self, declared: DeclaredName, scope: Scope) -> None:
        name = self._chains.name(declared.start, declared.end)
        value = self._type_or_value(declared) if declared.type or declared.value else None
        if value is None and declared.start in self._matches.injected:
            value = 0, (INJECTED + name,)
        # In `x = x.next`, the value still sees the earlier x.
        since = declared.value[1] if declared.value and declared.value[1] > declared.end else declared.end
        self._scopes.bind(scope, name, since, value)

    def _type_or_value(self, declared: DeclaredName) -> PlacedChain | None:
        """The chain of a declaration's type, or else of its value."""
        typed = self._chains.of_type(declared.type, self._syntax.wrappers) if declared.type else None
        held = typed or (self._chains.of_value(declared.value) if declared.value else None)
        return (held[0], (*held[1], self._chains.name(*declared.key))) if held and declared.key else held

    def _definition(self, qualname: str, kind: str, declared: DeclaredName, returned: PlacedChain | None) -> Definition:
        start, end = declared.whole or (declared.start, declared.end)
        chains, starts = self._chains, self._line_starts
        while end > start and chains.text[end - 1 : end].isspace():
            end -= 1
        line, last = bisect_right(starts, start), bisect_right(starts, end - 1 if end > start else start)
        held = (self._type_or_value(declared) if declared.type or declared.value else None) or returned
        bases: tuple[Chain, ...] = ()
        if declared.bases:
            bases = tuple(
                dict.fromkeys(map(self._scopes.substitute, filter(None, map(chains.of_type, declared.bases))))
            )
        signature = chains.name(*declared.signature) if declared.signature else ""
        if not signature.isprintable() or " " in signature:
            signature = " ".join(signature.split())
        if '"' in signature or "'" in signature or "`" in signature:
            signature = masked_signature(signature)
        return _NEW(
            Definition,
            (qualname, kind, line, last, self._type(held) if held else (), bases, signature[:LONGEST_SIGNATURE]),
        )

    def _fields(self, defined: list[Definition]) -> list[Definition]:
        """One definition for each member that is assigned through `self`, unless the class already declares it.

        A field that the class declares without a type is repeated if the assignment shows one.
        """
        declared_in_class = {entry.qualname: entry for entry in defined}
        fields: dict[str, Definition] = {}
        for declared in self._matches.fields:
            container, name = self._scopes.at(declared.start).container, self._chains.name(declared.start, declared.end)
            if not (container and declared.receiver and self._chains.name(*declared.receiver) in self._syntax.selves):
                continue
            qualname = f"{container}.{name}"
            held = self._type(self._type_or_value(declared))
            if held[:2] == (HERE + container, name):  # `self.x = self.x.copy()` says nothing new
                held = ()
            known = fields.get(qualname) or declared_in_class.get(qualname)
            if known is None or (held and not known.type and known.kind == "field"):
                line = self._line(declared.start)
                fields[qualname] = Definition(qualname, "field", line, line, held, (), "")
        return list(fields.values())

    def _type(self, placed: PlacedChain | None) -> Chain:
        chain = self._scopes.substitute(placed) if placed else ()
        return () if chain and chain[0] == UNKNOWN else chain

    def _line(self, position: int) -> int:
        return bisect_right(self._line_starts, position)
