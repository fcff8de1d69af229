"""The places where a file defines, binds and uses names, before scopes are worked out."""

from foreknow.graph.parse.facts import Import

Span = tuple[int, int]  # in bytes


class DeclaredName:
    """A name that is being defined, bound or assigned, with the spans of its type, value and other parts."""

    kind = ""  # empty for a variable
    pattern = -1  # the index of the last query pattern that gave it a kind
    whole: Span | None = None  # the definition or declaration
    type: Span | None = None
    value: Span | None = None
    receiver: Span | None = None
    signature: Span | None = None
    key: Span | None = None
    bases: tuple[Span, ...] = ()

    def __init__(self, start: int, end: int) -> None:
        self.start = start
        self.end = end


class Matches:
    """What a parser matched in one file. `syntax` describes the captures that fill these fields."""

    def __init__(self) -> None:
        self.package = ""
        self.broken = False
        self.imports: list[Import] = []
        self.declared: dict[int, DeclaredName] = {}  # here and below, the key is the byte at which a name starts
        self.injected: dict[int, Span] = {}
        self.objects: dict[int, Span] = {}
        self.unshadowed: set[int] = set()
        self.fields: list[DeclaredName] = []
        self.returns: list[Span] = []
        self.scopes: set[Span] = set()
        self.skipped: list[Span] = []  # the names in these refer to nothing

    def declare(self, start: int, end: int) -> DeclaredName:
        """The record of the name at this span, created on first use."""
        if (declared := self.declared.get(start)) is None:
            declared = self.declared[start] = DeclaredName(start, end)
        return declared
