"""What a file declares about routes, before routers and handlers are resolved."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from foreknow.base.named_tuple import NamedTuple
from foreknow.graph.conventions.routes.patterns import Segments
from foreknow.graph.parse.facts import LISTED_ROUTES, ROUTE, Chain

if TYPE_CHECKING:
    from foreknow.graph.parse.source import Source

# The roles of a declaration.
LISTED = "listed"  # a route that names its handlers
DECORATED = "decorated"  # a route that is written on its handler
VIEWSET = "viewset"  # the routes that Django REST framework derives from a class
ADMIN = "admin"  # the pages of one model in Django's admin
ROUTER = "router"  # a router's own prefix and name
MOUNT = "mount"  # the targets are routers, which are added to this one under a prefix
REMOUNT = "remount"  # the same, and the prefix replaces their own
ADMIN_SITE = ("admin site",)  # the router of Django's admin, which is the same in every file
ACTION = "#"  # starts a chain of a Rails controller's path and its action
VIEWSET_ACTION = "viewset action"  # as a `Registration.key`: a method with `@action`


class Declared(NamedTuple):
    """The value of a `ROUTE` registration."""

    role: str
    router: Chain  # as it is written; empty for none
    segments: Segments
    methods: str
    name: str
    targets: tuple[Chain, ...]


class Group(NamedTuple):
    """A stretch of text whose routes share a prefix."""

    start: int
    end: int
    segments: Segments
    name: str = ""


def declare(source: "Source", position: int, declared: Declared, groups: Sequence[Group] = ()) -> None:
    """Registers a declaration, with the prefixes of the groups around it."""
    source.check_time()
    around = [group for group in groups if group.start <= position < group.end]
    segments = (*(part for group in around for part in group.segments), *declared.segments)
    name = "".join(group.name for group in around) + declared.name if declared.name else ""
    owner = source.owner(position)
    source.register(ROUTE, owner, *declared._replace(segments=segments, name=name))
    if declared.role not in (DECORATED, ADMIN):
        source.register(LISTED_ROUTES, owner)
