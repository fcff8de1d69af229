"""Finds what depends on some definitions, by a best-first walk from each definition to those that use it."""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from math import sqrt

from foreknow.base import roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.graph.files.file_types import is_template, language_of, rendering_suffixes
from foreknow.graph.index import Use
from foreknow.graph.parse.facts import container_of, is_route, simple_name, without_labels
from foreknow.graph.schema import CODE_KINDS, HOOK_KINDS
from foreknow.graph.traverse.cached_graph import CachedGraph
from foreknow.graph.traverse.implicit_members import implicit_call, is_validation_hook
from foreknow.graph.traverse.reach import (
    CUT_OFF,
    DECAY,
    FAINT,
    MOST_HOPS,
    REVERSE,
    TOP_LEVEL,
    WEIGHTS,
    Hop,
    ReachedFile,
    Target,
)

HUB = 20  # past this many users, a definition in the middle of a chain says less about each of them
_FEW = 4  # past this many members of one name, a call is less likely to run any given one

_LONG_ANSWER = 150  # files

_NEW = tuple.__new__  # spares a Python call for each link

# The tasks that can be queued for a definition.
_FOLLOW, _DISPATCH, _GUESS, _WEAK_GUESS = range(4)


class Trail(NamedTuple):
    """A chain from a target, as a linked list that starts at its last link."""

    confidence: float
    hops: int
    guessed: bool
    path: str
    name: str
    kind: str
    line: int
    before: "Trail | None"

    def then(self, weight: float, path: str, name: str, kind: str, line: int = 0) -> "Trail":
        """This trail, extended by one link."""
        crosses = path != self.path
        confidence = self.confidence * weight * (DECAY if crosses else 1)
        guessed = self.guessed or kind == "guess"
        return _NEW(Trail, (confidence, self.hops + crosses, guessed, path, name, kind, line, self))

    def chain(self) -> tuple[Hop, ...]:
        """The links, from the target to the last."""
        links = [self]
        while before := links[-1].before:
            links.append(before)
        return tuple([_NEW(Hop, link[3:7]) for link in reversed(links)])


class DependentsWalk:
    """Call `start` for each target, then `run`, then `reached`."""

    def __init__(self, graph: CachedGraph, cut_off: float, guesses: bool = True) -> None:
        self.definitions: dict[str, dict[str, float]] = {}  # by file, the confidence of each one that was reached
        self.hooks: list[Trail] = []  # the sure chains that end where middleware or a signal's receiver is installed
        self._graph = graph
        # A test is worth finding where a file is too far away to be listed, since a run settles the doubt.
        self._listed_from = cut_off
        self._cut_off = cut_off * FAINT if cut_off <= CUT_OFF else cut_off
        self._faint: dict[str, Trail] = {}
        self._guesses = guesses
        self._best: dict[str, Trail] = {}
        self._heap: list[tuple[float, int, int, int, Trail, Sequence[str]]] = []
        self._pushed = 0
        self._weak_guesses: dict[tuple[str, str], tuple[float, list[Use]]] = {}  # with their weight
        self._done: set[tuple[str, str, int]] = set()

    def start(self, target: Target, members: Sequence[str]) -> None:
        """Finds the direct users of a target and of the definitions inside it, however many there are."""
        path, name = target
        names = [name, *members] if name else [*members, *self._graph.all_users(path)]
        names += self._graph.routes_listed_in(path, "" if name == TOP_LEVEL else name) if name else []
        for seed in dict.fromkeys(names or [""]):
            trail = Trail(1.0, 0, False, path, "" if seed == TOP_LEVEL else seed, "target", 0, None)
            self._record(trail, [trail.name])
            if seed == "":
                self._follow_importers(trail, bool(members))
            self._visit(trail, _FOLLOW)
        self._best.setdefault(path, Trail(1.0, 0, False, path, name, "target", 0, None))

    def run(self, most_work: int | None) -> float | None:
        """Follows chains, best first. If `most_work` runs out, returns the confidence of the best one not followed."""
        while self._heap:
            # A long answer gains little from weaker chains, and a short one may still lack its tests.
            if most_work is not None and self._graph.work * (2 if len(self._best) > _LONG_ANSWER else 1) > most_work:
                return -self._heap[0][0] if -self._heap[0][0] >= self._listed_from else None
            *_, task, trail, names = heappop(self._heap)
            # Nothing depends on most test files, and their many tests would use up the work budget.
            if task == _FOLLOW and roles.has_test_name(trail.path) and not self._graph.dependents(trail.path):
                continue
            for name in names:
                if (trail.path, name, task) not in self._done:
                    self._visit(trail if name == trail.name else trail._replace(name=name, line=0), task)
        return None

    def reached(self) -> Iterator[ReachedFile]:
        """Each file that was reached, with its best chain."""
        for path, trail in self._best.items():
            confidences = self.definitions.get(path, {})
            symbols = tuple(sorted(sorted(filter(None, confidences)), key=confidences.__getitem__, reverse=True))
            yield ReachedFile(path, REVERSE, trail.confidence, trail.hops, trail.chain(), trail.guessed, symbols)

    def faintly_reached(self) -> Iterator[ReachedFile]:
        """The other files of tests that a chain leads to, below the cut-off or past the most hops."""
        for path, trail in self._faint.items():
            if path not in self._best and roles.is_test(path):
                yield ReachedFile(path, REVERSE, trail.confidence, trail.hops, trail.chain(), trail.guessed, ())

    def _follow_importers(self, trail: Trail, has_definitions: bool) -> None:
        """Follows a file's importers. One that uses nothing in it, as is common in a Go package, gets a low weight."""
        import_only = {link.path for link in self._graph.dependents(trail.path) if has_definitions and not link.names}
        for use in self._graph.users(trail.path, ""):
            kind = "contains" if use.source in import_only and use.kind in CODE_KINDS else use.kind
            self._step_to(trail, WEIGHTS[kind], use, kind)

    def _visit(self, trail: Trail, task: int) -> None:
        path, name = trail.path, trail.name
        if (path, name, task) in self._done:
            return
        self._done.add((path, name, task))
        if task == _GUESS:
            self._guess(trail)
        elif task == _WEAK_GUESS:
            self._guess_by_distance(trail, *self._weak_guesses.pop((path, name)))
        elif not name:
            self._follow_top_level(trail)
        elif task == _DISPATCH:
            self._dispatch(trail)
        else:
            self._follow(trail)

    def _follow(self, trail: Trail) -> None:
        uses = self._graph.users(trail.path, trail.name)
        self._follow_uses(trail, uses)
        if trail.name[-1] == ")":
            trail = trail._replace(name=without_labels(trail.name))
        container = "" if is_route(trail.name) else container_of(trail.name)
        implicit = container and implicit_call(trail.path, trail.name)
        if implicit:
            self._push(_FOLLOW, trail.then(WEIGHTS[implicit], trail.path, container, implicit), [container])
        elif container:
            self._queue_indirect_callers(trail)
        elif trail.name == "init" and trail.path.endswith(".go"):  # it runs on import, as a top level does
            self._push(_FOLLOW, trail.then(WEIGHTS["call"], trail.path, "", "call"), [""])

    def _queue_indirect_callers(self, trail: Trail) -> None:
        """Queues the callers of what a member overrides, and callers with an unknown receiver. Both may run it."""
        for base in self._graph.overridden(trail.path, trail.name):
            self._push(_DISPATCH, trail.then(WEIGHTS["dispatch"], base.target, base.name, "dispatch"), [base.name])
        if self._guesses:
            self._push(_GUESS, trail, [trail.name], WEIGHTS["guess"])

    def _dispatch(self, trail: Trail) -> None:
        """Follows the callers of an overridden member. Its own file and its other overrides are not affected."""
        uses = self._graph.users(trail.path, trail.name)
        overrides = sum(len(use.owners) for use in uses if use.kind == "override")
        trail = trail._replace(confidence=trail.confidence * _damping(overrides, _FEW))
        self._follow_uses(trail, [use for use in uses if use.kind != "override"])
        self._queue_indirect_callers(trail)

    def _guess(self, trail: Trail) -> None:
        """Follows uses of a member's name on unknown receivers, and for a member that nothing calls, its class."""
        guessed = self._graph.guessed_users(simple_name(trail.name))
        uses = [use for use in guessed if use.source != trail.path or use.owners != [trail.name]]  # as in `super()`
        is_explained = bool(uses) and self._guess_by_name(trail, uses)
        # What no other code calls is dead, or is called by a library, for whoever uses its class.
        if trail.kind != "dispatch" and (
            is_validation_hook(trail.path, trail.name) or not (is_explained or self._is_called(trail))
        ):
            container = container_of(trail.name)
            whole = trail.then(WEIGHTS["contains"], trail.path, container, "contains")
            self._push(_FOLLOW, whole._replace(guessed=True), [container])

    def _guess_by_name(self, trail: Trail, uses: Sequence[Use]) -> bool:
        """Follows the uses of a member's name that may mean this member. Returns whether some can mean no other."""
        named = self._graph.symbols_named(simple_name(trail.name))
        namesakes = [symbol for symbol in named if "." in symbol.qualname]
        if any(symbol[:3] == (trail.path, trail.name, "function") for symbol in namesakes):
            return False  # a local function is no member
        # A common name says little, except in a file that also names the class.
        class_users = {use.source for use in self._graph.users(trail.path, container_of(trail.name))}
        others = [use for use in uses if use.source not in class_users]
        for use in uses if len(others) < len(uses) else ():
            if use.source in class_users:
                self._step_to(
                    trail, WEIGHTS["guess"] * (_damping(len(class_users), HUB) if trail.hops else 1), use, "guess"
                )
        weight = WEIGHTS["guess"] * _damping(len(namesakes), _FEW) * _damping(len(uses), HUB)
        if len(named) == 1:
            return self._guess_by_distance(trail, weight, others) or len(others) < len(uses)
        # Distances are costly, so they wait until no stronger chain is left.
        self._weak_guesses[trail.path, trail.name] = weight, others
        self._push(_WEAK_GUESS, trail, [trail.name], weight * DECAY)
        return False

    def _guess_by_distance(self, trail: Trail, weight: float, uses: Sequence[Use]) -> bool:
        """Follows the uses in files that depend on the member's file, and returns whether there were any."""
        has_followed = False
        for use in uses if trail.confidence * weight >= self._cut_off else ():
            if _is_same_language(use.source, trail.path):
                distance = self._graph.distance(use.source, trail.path)
            else:  # a template does not import the classes of its values, so no chain of files leads to them
                distance = 1 if _may_be_given(use.source, trail.path) else None
            if distance is not None:
                self._step_to(trail, weight * DECAY ** max(0, distance - 1), use, "guess")
                has_followed = True
        return has_followed

    def _is_called(self, trail: Trail) -> bool:
        uses = self._graph.users(trail.path, trail.name)
        return any(use.kind != "override" for use in uses) or bool(self._graph.overridden(trail.path, trail.name))

    def _follow_top_level(self, trail: Trail) -> None:
        """Follows the importers of a file whose top level is affected, since importing it runs that code.

        What renders, opens or loads a file uses all of it, as does what imports a style sheet or other data.
        """
        uses = self._graph.users(trail.path, "")
        is_data = language_of(trail.path) is None
        whole = [use for use in uses if use.kind not in CODE_KINDS or (is_data and use.owners)]
        self._follow_uses(trail, whole)
        # A top level that uses the file's own definition mostly just exports it, which affects only its users.
        is_own = trail.before is not None and trail.before.path == trail.path
        links = {link.path: link for link in self._graph.dependents(trail.path)} if len(whole) < len(uses) else {}
        weight = WEIGHTS["contains"] * _damping(len(links), HUB)
        if trail.confidence * weight * DECAY < self._cut_off:
            return
        for use in uses if links else ():
            for_effect = not use.line or not links[use.source].names
            if use.kind in CODE_KINDS and (for_effect or not is_own):
                self._step_to(trail, weight, use._replace(owners=[""] if for_effect else []), "contains")

    def _follow_uses(self, trail: Trail, uses: Sequence[Use]) -> None:
        damping = _damping(len(uses), HUB) if trail.hops else 1
        if trail.confidence * damping >= self._cut_off:
            for use in uses:
                self._step_to(trail, WEIGHTS[use.kind] * damping, use, use.kind)

    def _step_to(self, trail: Trail, weight: float, use: Use, kind: str) -> None:
        arrival = trail.then(weight, use.source, use.owners[0] if use.owners else "", kind, use.line)
        if arrival.confidence >= self._listed_from and arrival.hops <= MOST_HOPS:
            if kind in HOOK_KINDS and not arrival.guessed:
                self.hooks.append(arrival)
            self._record(arrival, use.owners)
        elif arrival.confidence < self._cut_off or self._cut_off == self._listed_from:
            return
        elif use.source not in self._faint or self._faint[use.source].confidence < arrival.confidence:
            self._faint[use.source] = arrival
        self._push(_FOLLOW, arrival, use.owners)

    def _record(self, trail: Trail, names: Sequence[str]) -> None:
        """Records that a trail reaches these definitions, and keeps the best trail to each file."""
        best = self._best.get(trail.path)
        confidence = trail.confidence
        # A chain that is certain is better evidence than a stronger guess.
        if best is None or (confidence > best.confidence if trail.guessed == best.guessed else best.guessed):
            self._best[trail.path] = trail
        confidences = self.definitions.setdefault(trail.path, {})
        self._graph.work += len(names) // 8
        if not confidences:  # most files are reached once, and a test file with many names
            confidences.update(dict.fromkeys(names, confidence))
            return
        for name in names:
            if confidences.get(name, 0) < confidence:
                confidences[name] = confidence

    def _push(self, task: int, trail: Trail, names: Sequence[str], weight: float = 1) -> None:
        if names and trail.confidence * weight >= self._cut_off:
            self._pushed += 1
            heappush(self._heap, (-trail.confidence * weight, trail.hops, self._pushed, task, trail, names))


def _damping(count: int, few: int) -> float:
    """A factor of at most 1, which falls as `count` grows past `few`."""
    return 1 if count <= few else sqrt(few / count)


def _is_same_language(user: str, path: str) -> bool:
    """Whether a file may call the members of another. Markup, scripts and notebooks count where links lead there."""
    first, second = language_of(user), language_of(path)
    if is_template(user):
        return user.endswith(".component.html") and second == "javascript"
    return first is None or first == second or {first, second} == {"java", "kotlin"}


def _may_be_given(template: str, path: str) -> bool:
    """Whether a template on a server may be given the values that a file defines."""
    is_served = is_template(template) and not template.endswith(".component.html")
    return is_served and path.endswith(rendering_suffixes(template)) and not roles.is_test(path)
