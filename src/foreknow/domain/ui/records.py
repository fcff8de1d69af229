"""Records for parsed interface files, and for the results of checks."""

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.ui.colour import Colour
from foreknow.domain.ui.tokens import Token

COLOUR, SPACING, FONT, RADIUS, SHADOW = KINDS = ("color", "spacing", "font", "radius", "shadow")
PILL = 9999.0  # stands for any radius that rounds an edge fully
Value = str | float  # pixels for spacing and radii


class Declaration(NamedTuple):
    name: str
    value: list[Token]
    line: int
    offset: int | None = None  # added to a token's line to get the file's; None if it was not written as CSS
    source: str = ""  # the Tailwind class that it stands for
    is_strict: bool = False  # plain CSS, where an unknown colour is an error
    token: str | None = None  # for an entry of a script's theme, how a style sheet names it


class StyleRule(NamedTuple):
    """A block of CSS, or the styles that are written on one element."""

    selector: str  # empty for an element
    declarations: list[Declaration]
    parent: int | None = None  # the index of the parent element's rule in the sheet
    condition: str = ""  # the at-rules around it, or the state of the element
    classes: tuple[tuple[str, int], ...] = ()  # the element's, each with its line
    has_text: bool = True
    is_opaque: bool = False  # the element has styles that cannot be known here, or is a component


class ParseProblem(NamedTuple):
    """A place that could not be read. The line is 0 for a whole file."""

    path: str
    line: int
    column: int
    detail: str

    def __str__(self) -> str:
        return ":".join(str(part) for part in self[:3] if part) + f": {self.detail}"


class Sheet(NamedTuple):
    """The rules and parse problems of one file."""

    path: str
    rules: list[StyleRule]
    problems: list[ParseProblem]


class UiLocation(NamedTuple):
    """A line of a file, or an element of a rendered page."""

    path: str
    line: int = 0
    selector: str = ""  # in a rendered page
    element: int | None = None  # its number there, for the marks on the screenshot
    is_dark: bool = False  # seen in the dark colour scheme


class ValueUse(NamedTuple):
    """One occurrence of a design value."""

    kind: str
    value: Value
    place: UiLocation
    written: str
    token: str = ""  # the custom property that this defines, or the Tailwind class
    is_indirect: bool = False  # it comes from a custom property, and is checked where that is defined
    is_class: bool = False
    scales: tuple[float, ...] = ()  # factors to a 16px font size, for a rendered length that may have been em or rem


class ColourPair(NamedTuple):
    """A text colour with its background."""

    foreground: Colour
    background: Colour
    is_large: bool
    place: UiLocation
    lines: tuple[int, ...] = ()  # of both colours
    note: str = ""


class Violation(NamedTuple):
    check: str
    place: UiLocation
    detail: str
    kind: str = ""
    value: str = ""
    nearest: str = ""
    token: str = ""

    @property
    def path(self) -> str:
        return self.place.path

    @property
    def line(self) -> int:
        return self.place.line


class UiCheck(NamedTuple):
    """The outcome of one named check."""

    name: str
    passed: bool
    detail: str
