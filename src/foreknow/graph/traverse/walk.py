"""What depends on some definitions: a best-first walk from each definition to those that use it."""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from math import sqrt
from typing import NamedTuple

from foreknow.base import roles
from foreknow.graph.index import Use
from foreknow.graph.parse.facts import container_of, simple_name
from foreknow.graph.traverse.cached_graph import CachedGraph
from foreknow.graph.traverse.implicit_members import implicit_call
from foreknow.graph.traverse.reach import DECAY, MOST_HOPS, REVERSE, TOP_LEVEL, WEIGHTS, Hop, Reached, Target

HUB = 20  # past this many users, a definition in the middle of a chain says less about each of them
_FEW = 4  # past this many members of one name, a call is less likely to run any given one

_NEW = tuple.__new__  # spares a Python call for each link

# What is still to be done with a definition.
_FOLLOW, _DISPATCH, _GUESS = range(3)


class Trail(NamedTuple):
    """A chain, held by its last link."""

    confidence: float
    hops: int
    guessed: bool
    path: str
    name: str
    kind: str
    line: int
    before: "Trail | None"

    def then(self, weight: float, path: str, name: str, kind: str, line: int = 0) -> "Trail":
        crosses = path != self.path
        confidence = self.confidence * weight * (DECAY if crosses else 1)
        guessed = self.guessed or kind == "guess"
        return _NEW(Trail, (confidence, self.hops + crosses, guessed, path, name, kind, line, self))

    def chain(self) -> tuple[Hop, ...]:
        links = [self]
        while before := links[-1].before:
            links.append(before)
        return tuple([_NEW(Hop, link[3:7]) for link in reversed(links)])


class Walk:
    def __init__(self, reader: CachedGraph, cut_off: float, guesses: bool = True) -> None:
        self.definitions: dict[str, dict[str, float]] = {}  # by file, the confidence of each one that was reached
        self._reader = reader
        self._cut_off = cut_off
        self._guesses = guesses
        self._best: dict[str, Trail] = {}
        self._heap: list[tuple[float, int, int, int, Trail, Sequence[str]]] = []
        self._pushed = 0
        self._done: set[tuple[str, str, int]] = set()

    def start(self, target: Target, members: Sequence[str]) -> None:
        """Finds the direct users of a target and of the definitions inside it, however many there are."""
        path, name = target
        names = [name, *members] if name else [*members, *self._reader.all_users(path)]
        for seed in dict.fromkeys(names or [""]):
            trail = Trail(1.0, 0, False, path, "" if seed == TOP_LEVEL else seed, "target", 0, None)
            self._note(trail, [trail.name])
            if seed == "":
                self._importers(trail, bool(members))
            self._visit(trail, _FOLLOW)
        self._best.setdefault(path, Trail(1.0, 0, False, path, name, "target", 0, None))

    def run(self, most_work: int | None) -> float | None:
        """If the work runs out, gives the confidence of the best chain that was not followed."""
        while self._heap:
            if most_work is not None and self._reader.work > most_work:
                return -self._heap[0][0]
            *_, task, trail, names = heappop(self._heap)
            # Nothing builds on most test files, and their many tests would use up the work.
            if task == _FOLLOW and roles.has_test_name(trail.path) and not self._reader.dependents(trail.path):
                continue
            for name in names:
                if (trail.path, name, task) not in self._done:
                    self._visit(trail if name == trail.name else trail._replace(name=name), task)
        return None

    def reached(self) -> Iterator[Reached]:
        for path, trail in self._best.items():
            found = self.definitions.get(path, {})
            symbols = tuple(sorted(sorted(filter(None, found)), key=found.__getitem__, reverse=True))
            yield Reached(path, REVERSE, trail.confidence, trail.hops, trail.chain(), trail.guessed, symbols)

    def _importers(self, trail: Trail, has_definitions: bool) -> None:
        """To import a file and use nothing in it, as with most files of a Go package, is a weak tie."""
        idle = {link.path for link in self._reader.dependents(trail.path) if has_definitions and not link.names}
        for use in self._reader.users(trail.path, ""):
            kind = "contains" if use.source in idle else use.kind
            self._arrive(trail, WEIGHTS[kind], use, kind)

    def _visit(self, trail: Trail, task: int) -> None:
        path, name = trail.path, trail.name
        if (path, name, task) in self._done:
            return
        self._done.add((path, name, task))
        if task == _GUESS:
            self._guess(trail)
        elif not name:
            self._load(trail)
        elif task == _DISPATCH:
            self._dispatch(trail)
        else:
            self._follow(trail)

    def _follow(self, trail: Trail) -> None:
        uses = self._reader.users(trail.path, trail.name)
        holder = container_of(trail.name)
        implicit = holder and implicit_call(trail.path, trail.name)
        self._spread(trail, uses)
        if implicit:
            self._push(_FOLLOW, trail.then(WEIGHTS[implicit], trail.path, holder, implicit), [holder])
        elif holder:
            self._upwards(trail)

    def _upwards(self, trail: Trail) -> None:
        """A member is also run by the callers of what it overrides, and by callers whose receiver is unknown."""
        for base in self._overridden(trail):
            self._push(_DISPATCH, trail.then(WEIGHTS["dispatch"], base.target, base.name, "dispatch"), [base.name])
        if self._guesses:
            self._push(_GUESS, trail, [trail.name], WEIGHTS["guess"])

    def _overridden(self, trail: Trail) -> list[Use]:
        name = simple_name(trail.name)
        uses = self._reader.overrides_in(trail.path)
        return [use for use in uses if trail.name in use.owners and simple_name(use.name) == name]

    def _dispatch(self, trail: Trail) -> None:
        """The base's file does not depend on an override, and neither do the other overrides. Its callers do."""
        uses = self._reader.users(trail.path, trail.name)
        rivals = sum(len(use.owners) for use in uses if use.kind == "override")
        trail = trail._replace(confidence=trail.confidence * _damping(rivals, _FEW))
        self._spread(trail, [use for use in uses if use.kind != "override"])
        self._upwards(trail)

    def _guess(self, trail: Trail) -> None:
        uses = self._reader.guessed_users(simple_name(trail.name))
        is_guessed = bool(uses) and self._by_name(trail, uses)
        # What no other code calls is dead, or is called by a library, for whoever uses its class.
        if trail.kind != "dispatch" and not is_guessed and not self._is_called(trail):
            holder = container_of(trail.name)
            whole = trail.then(WEIGHTS["contains"], trail.path, holder, "contains")
            self._push(_FOLLOW, whole._replace(guessed=True), [holder])

    def _by_name(self, trail: Trail, uses: Sequence[Use]) -> bool:
        """Follows the uses of a member's name that may mean this member, and says whether there are any."""
        rivals = [one for one in self._reader.named(simple_name(trail.name)) if container_of(one.qualname)]
        if any(one[:3] == (trail.path, trail.name, "function") for one in rivals):
            return False  # a local function is no member
        # A common name says little, except in a file that also names the class.
        holders = {use.source for use in self._reader.users(trail.path, container_of(trail.name))}
        common = WEIGHTS["guess"] * _damping(len(rivals), _FEW) * _damping(len(uses), HUB)
        found = False
        for use in uses:
            if use.source in holders:
                weight = WEIGHTS["guess"] * (_damping(len(holders), HUB) if trail.hops else 1)
            elif trail.confidence * common < self._cut_off:
                continue
            elif (distance := self._reader.distance(use.source, trail.path)) is not None:
                weight = common * DECAY ** max(0, distance - 1)
            else:
                continue
            self._arrive(trail, weight, use, "guess")
            found = True
        return found

    def _is_called(self, trail: Trail) -> bool:
        uses = self._reader.users(trail.path, trail.name)
        return any(use.kind != "override" for use in uses) or bool(self._overridden(trail))

    def _load(self, trail: Trail) -> None:
        """A file's top level runs for whoever imports it."""
        # There, a file's own definition is mostly just exported, which concerns only those who take it.
        is_own = trail.before is not None and trail.before.path == trail.path
        links = {link.path: link for link in self._reader.dependents(trail.path)}
        weight = WEIGHTS["contains"] * _damping(len(links), HUB)
        if trail.confidence * weight * DECAY < self._cut_off:
            return
        for use in self._reader.users(trail.path, ""):
            for_effect = not use.line or not links[use.source].names
            if for_effect or not is_own:
                self._arrive(trail, weight, use._replace(owners=[""] if for_effect else []), "contains")

    def _spread(self, trail: Trail, uses: Sequence[Use]) -> None:
        damping = _damping(len(uses), HUB) if trail.hops else 1
        if trail.confidence * damping >= self._cut_off:
            for use in uses:
                self._arrive(trail, WEIGHTS[use.kind] * damping, use, use.kind)

    def _arrive(self, trail: Trail, weight: float, use: Use, kind: str) -> None:
        arrival = trail.then(weight, use.source, use.owners[0] if use.owners else "", kind, use.line)
        if arrival.confidence >= self._cut_off and arrival.hops <= MOST_HOPS:
            self._note(arrival, use.owners)
            self._push(_FOLLOW, arrival, use.owners)

    def _note(self, trail: Trail, names: Sequence[str]) -> None:
        known = self._best.get(trail.path)
        confidence = trail.confidence
        # A chain that is certain is better evidence than a stronger guess.
        if known is None or (confidence > known.confidence if trail.guessed == known.guessed else known.guessed):
            self._best[trail.path] = trail
        found = self.definitions.setdefault(trail.path, {})
        self._reader.work += len(names) // 8
        for name in names:
            if name not in found or found[name] < confidence:
                found[name] = confidence

    def _push(self, task: int, trail: Trail, names: Sequence[str], weight: float = 1) -> None:
        if names and trail.confidence * weight >= self._cut_off:
            self._pushed += 1
            heappush(self._heap, (-trail.confidence * weight, trail.hops, self._pushed, task, trail, names))


def _damping(count: int, few: int) -> float:
    return 1 if count <= few else sqrt(few / count)
