"""The three ledgers that a project sees: the team's, this work tree's own captures, and the user's."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any, TypeVar

from foreknow.base import config
from foreknow.base.deadline import NEVER
from foreknow.base.errors import UsageError
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.base.store.places import cache_folders
from foreknow.base.store.state import open_state
from foreknow.domain.memory import lines, masking, pins
from foreknow.domain.memory.claims import Claim
from foreknow.domain.memory.index import Index, open_index
from foreknow.domain.memory.ledger_folder import LOCAL, PERSONAL, TEAM, LedgerFolder
from foreknow.domain.memory.lines import Record
from foreknow.domain.memory.pins import Pin
from foreknow.domain.memory.places import LOCAL_LEDGER, PERSONAL_LEDGER, TEAM_LEDGER
from foreknow.usecases.memory.current_code import ClaimStatus, CurrentCode
from foreknow.usecases.shared.local_secrets import Redactor
from foreknow.usecases.shared.project import Project

Result = TypeVar("Result")

LONGEST_TEXT = 4000
_SHORTEST_ID = 4
_SHARE_OF_A_HOOK = 0.6


class Ledgers:
    def __init__(self, project: Project, personal: bool = False) -> None:
        self.project = project
        self.redact = Redactor(project.root, project.repo)
        self.now = round(time.time(), 3)
        self.state = open_state(project.root, project.repo.git_dir if project.repo else None)
        self.main = PERSONAL if personal else TEAM
        self.seen = (PERSONAL,) if personal else (TEAM, LOCAL)  # by the commands that take --personal
        home = config.personal_folder()
        self._shelves = {
            TEAM: LedgerFolder(TEAM, project.root, TEAM_LEDGER, self.state.path("memory/team.lock")),
            LOCAL: LedgerFolder(LOCAL, self.state.folder, LOCAL_LEDGER, self.state.path("memory/local.lock")),
            PERSONAL: LedgerFolder(
                PERSONAL, os.path.join(home, PERSONAL_LEDGER), "", os.path.join(home, "ledger.lock")
            ),
        }

    def shelf(self, store: str) -> LedgerFolder:
        return self._shelves[store]

    def open_index(self, hasty: bool = False) -> AbstractContextManager[Index]:
        """Open the graph first where both are needed, so that no two runs wait for each other."""
        if self.main == PERSONAL:
            folders = cache_folders("forge", self.shelf(PERSONAL).folder, None)
            return open_index(folders, [self.shelf(PERSONAL)], NEVER, self.redact, hasty)
        deadline = self.project.deadline.share(_SHARE_OF_A_HOOK)
        return open_index(self.project.cache_folders, list(self._shelves.values()), deadline, self.redact, hasty)

    @reruns_on_cache_fault
    def read(self, work: Callable[[Index], Result], hasty: bool = False) -> Result:
        with self.open_index(hasty) as index:
            return work(index)

    @reruns_on_cache_fault
    def with_code(self, work: Callable[[CurrentCode], Result]) -> Result:
        with self.project.open_graph() as graph:
            return work(CurrentCode(self.project, graph))

    def standings(self, claims: Sequence[Claim]) -> list[ClaimStatus]:
        if not any(claim.pinnings for claim in claims):
            return [ClaimStatus(claim, [], self.now) for claim in claims]
        return self.with_code(lambda code: [code.standing(claim, self.now) for claim in claims])

    def find(self, index: Index, typed: str) -> Claim:
        """By its id, or the start of one."""
        index.require(self.main)
        start = typed.strip().lower()
        if len(start) < _SHORTEST_ID or start.strip("0123456789abcdef"):
            raise UsageError(f"{typed[:40]!r} is not a claim's id: give at least {_SHORTEST_ID} of its hex digits")
        found = index.claims(index.ids(start), self.seen)
        if len(found) > 1:
            raise UsageError(f"{start} starts several ids: {', '.join(claim.id for claim in found[:5])}")
        if not found:
            raise NotFound(f"no claim has the id {start}", [])
        return found[0]

    def write(self, store: str, records: Sequence[Record]) -> list[Record]:
        """Adds the records that the store lacks, and returns those."""

        def held(index: Index) -> set[str]:
            index.require(store)
            return index.sums(store, {record["claim"] for record in records})

        known = self.read(held)
        copies = [masking.copyable(record) for record in records if record["sum"] not in known]
        if new := [record for record in copies if record["sum"] not in known]:
            self.shelf(store)._replace(writer=self._writer() if store == TEAM else "").append(new)
        return new

    def wording(self, text: str, what: str) -> str:
        """What the user typed, as it is stored. `self.redact.notices` says if it lost a secret."""
        if len(text) > LONGEST_TEXT:
            raise UsageError(f"{what} is longer than {LONGEST_TEXT:,} characters: keep what an agent must know")
        if not (said := cleaned(self.redact.typed(text, what))):
            raise UsageError(f"{what} is empty")
        return said

    def evidence(self, claim: str, oracle: str, held: bool, ref: str, at: float = 0) -> Record:
        fields = {"oracle": oracle, "result": lines.CONFIRM if held else lines.CONTRADICT, "ref": cleaned(ref)}
        return lines.sealed(lines.EVIDENCE, claim, at or self.now, self.author, fields)

    def verdict(self, kind: str, claim: Claim, **fields: Any) -> Record:
        """It comes after the verdicts that it answers, also where their writer's clock ran ahead."""
        at = max([self.now, *(lines.seconds(one) + 0.001 for one in claim.verdicts)])
        return lines.sealed(kind, claim.id, at, self.author, fields)

    def statement(
        self, kind: str, body: Mapping[str, str], tied: Sequence[Pin] = (), inferred: bool = False, **fields: Any
    ) -> Record:
        """Pins that were only inferred from the text stay out of the id. The caller has redacted the texts."""
        named = () if inferred else tied
        scope = {"files": sorted({pin.path for pin in named}), "symbols": sorted({pin.symbol for pin in named} - {""})}
        fields = {**self.pinning(tied), **{key: value for key, value in fields.items() if value}}
        record = {"kind": kind, "body": dict(body), "scope": scope, **fields}
        return lines.sealed(lines.CLAIM, lines.claim_id(kind, body, scope), self.now, self.author, record)

    def pinning(self, tied: Sequence[Pin]) -> dict[str, Any]:
        head = self.project.repo.head if self.project.repo else ""
        return {"pins": pins.stored(tied), "commit": head} if tied else {}

    @cached_property
    def author(self) -> str:
        from foreknow.base.git.ancestry import author_email

        given = os.environ.get("FORGE_AUTHOR") or (self.project.repo and author_email(self.project.repo))
        return cleaned(given or os.environ.get("USER") or os.environ.get("USERNAME") or "")[:200] or "unknown"

    def _writer(self) -> str:
        import platform

        if not (repo := self.project.repo):
            return f"{platform.node()} {self.project.root}"
        from foreknow.base.git.outcomes import branch

        return f"{platform.node()} {repo.root} {repo.head} {branch(repo)}"


class NotFound(UsageError):
    def __init__(self, message: str, near: Sequence[str]) -> None:
        super().__init__(message + (f". Did you mean {', '.join(near)}?" if near else ""))
        self.near = list(near)


def cleaned(text: str) -> str:
    """As it is stored: without secrets, and the same however its spaces, line ends and accents were typed."""
    import unicodedata

    from foreknow.base.redact import redact

    return unicodedata.normalize("NFC", " ".join(redact(text).split()))
