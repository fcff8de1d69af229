"""Resolves a route's handlers. A class of Django or Flask stands for several routes, one for each of its actions."""

from collections.abc import Iterator

from foreknow.base import paths
from foreknow.base.named_tuple import NamedTuple
from foreknow.graph.conventions.routes.declared import ACTION, ADMIN, DECORATED, VIEWSET, VIEWSET_ACTION, Declared
from foreknow.graph.conventions.routes.patterns import ONE, VERBS, Segments
from foreknow.graph.conventions.routes.resources import VIEWSET_ACTIONS
from foreknow.graph.conventions.shared.code import definitions_among, targets_of, with_members
from foreknow.graph.conventions.shared.controllers import action_targets
from foreknow.graph.conventions.shared.nearest import is_class
from foreknow.graph.parse.facts import Chain, container_of, simple_name
from foreknow.graph.resolve.resolver import unique
from foreknow.graph.resolve.workspace import Targets, Workspace

_ADMIN_PAGES = ("changelist", "add", "change", "delete")


class Endpoint(NamedTuple):
    """A route, without the prefixes of its routers."""

    segments: Segments
    methods: str
    name: str
    handlers: Targets  # the main one first


class _Action(NamedTuple):
    segments: Segments  # after those of the class
    methods: str
    name: str
    member: str


def endpoints_of(ws: Workspace, path: str, owner: str, declared: Declared) -> Iterator[Endpoint]:
    segments, name = declared.segments, declared.name
    handlers = unique(target for chain in declared.targets for target in _handlers(ws, path, chain))
    if declared.role == DECORATED:  # a function owns the references of those inside it
        handlers = unique((*handlers, (path, owner)))
    classes = tuple(target for target in handlers if is_class(ws, target) and target[0].endswith(".py"))
    if not classes:
        # A controller's constructor, fields and callbacks serve all its actions.
        holders = ((file, container_of(member)) for file, member in handlers if not file.endswith(".go"))
        yield Endpoint(segments, declared.methods, name, unique((*handlers, *(h for h in holders if is_class(ws, h)))))
    elif declared.role == ADMIN:  # any of its methods may be a column or an action
        app = paths.basename(paths.folder(path).removesuffix("/admin"))
        members = with_members(ws, classes, [name for admin in classes for name in ws.member_names(admin)])
        yield from (Endpoint((app, *segments), "", f"{app}_{name}_{page}", members) for page in _ADMIN_PAGES)
    else:
        yield from _class_endpoints(ws, declared, handlers, classes)


def _class_endpoints(ws: Workspace, declared: Declared, handlers: Targets, classes: Targets) -> Iterator[Endpoint]:
    is_viewset = declared.role == VIEWSET
    by_verb = [_Action((), verb.upper(), declared.name, verb) for verb in VERBS[:5]]
    actions = list(_viewset_actions(ws, declared.name, classes)) if is_viewset else by_verb
    answering = {action.member for action in actions}
    members = with_members(ws, classes, answering)
    answers = {name: (member,) for member in members if (name := simple_name(member[1])) in answering}
    shared = unique(target for target in (*handlers, *members) if (target,) not in answers.values())
    if not is_viewset and not answers:
        yield Endpoint(declared.segments, declared.methods, declared.name, shared)
        return
    for action in actions:  # a library's base may answer where the class does not
        own = answers.get(action.member, ())
        yield Endpoint(declared.segments + action.segments, action.methods, action.name, own + shared)


def _viewset_actions(ws: Workspace, name: str, classes: Targets) -> Iterator[_Action]:
    for member, methods, has_id, ending in VIEWSET_ACTIONS:
        yield _Action((ONE,) * has_id, methods, f"{name}-{ending}", member)
    for viewset in classes:
        resolver = ws.resolver(viewset[0])
        for file, holder in resolver.lineage(viewset) if resolver else ():
            for _, member, (segments, methods, ending) in ws.registrations(file, VIEWSET_ACTION):
                if container_of(member) == holder:
                    yield _Action(segments, methods, f"{name}-{ending}", simple_name(member))


def _handlers(ws: Workspace, path: str, chain: Chain) -> Targets:
    if chain[0] == ACTION:
        return action_targets(ws, path, *chain[1:])
    return definitions_among(ws, targets_of(ws, path, chain))
