"""The inputs and results of a walk over the graph, and the weight of each kind of edge."""

from foreknow.base.named_tuple import NamedTuple

# A file that is related in several ways takes the first of these.
RELATIONS = REVERSE, SIBLING, FORWARD = "reverse", "sibling", "forward"
TOP_LEVEL = "(top level)"  # as a target: the statements of a file that are outside every definition


class Target(NamedTuple):
    """A file or definition that a walk starts from."""

    path: str
    qualname: str = ""  # empty for the whole file, or `TOP_LEVEL`


class Hop(NamedTuple):
    """One link of a chain: a definition, and its relation to the link before."""

    path: str
    name: str  # empty for the file itself
    kind: str  # "target" for the first link, else a key of `WEIGHTS`
    line: int  # where `path` first uses the link before; 0 if it does not name it


class ReachedFile(NamedTuple):
    """A file that a walk reached, with the best chain that leads to it."""

    path: str
    relation: str
    confidence: float
    hops: int  # how often the chain crosses into another file
    chain: tuple[Hop, ...]  # from a target to this file
    guessed: bool  # the chain rests on a member's name alone
    symbols: tuple[str, ...]  # the file's definitions that were reached, best first


class TextMention(NamedTuple):
    """A document or a configuration file that names a target. It may need an edit, but it does not break."""

    path: str
    kind: str  # "doc" or "config"
    name: str
    line: int


CUT_OFF = 0.1
FAINT = 0.25  # as a share of the cut-off: how far a walk goes on, for tests alone
MOST_HOPS = 6
DECAY = 0.85
WEIGHTS = {
    "call": 0.95,
    "inherit": 0.92,
    "override": 0.92,  # it overrides the link before
    "dispatch": 0.92,  # the link before overrides it, so its callers may run that
    "construct": 0.95,  # the class of a constructor
    "request": 0.95,  # a URL or a route's name in a test or a client, to the handler
    "template": 0.95,
    "route": 0.95,  # a route to its handler, or a URL to the file that lists its route
    "middleware": 0.95,
    "signal": 0.95,
    "file": 0.9,
    "runner": 0.9,
    "string": 0.85,
    "import": 0.85,
    "special": 0.7,  # the class of a member that the language calls, such as an operator
    "reference": 0.7,
    "guess": 0.5,
    "link": 0.5,  # a page that links to a handler, without running it
    "contains": 0.45,  # the class of a member that nothing names, or a file whose top level is run
    SIBLING: 0.7,
    FORWARD: 0.5,
}


def best_first(reached: ReachedFile) -> tuple[int, float, str]:
    """A sort key: by relation, then by falling confidence."""
    return RELATIONS.index(reached.relation), -reached.confidence, reached.path
