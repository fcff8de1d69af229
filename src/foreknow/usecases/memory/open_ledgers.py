"""Opens, reads and writes a project's three ledgers: the team's, the work tree's local one, and the user's own."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from typing import Any

from foreknow.base import config
from foreknow.base.deadline import NEVER
from foreknow.base.errors import UsageError
from foreknow.base.records import Degraded
from foreknow.base.redact import redact
from foreknow.base.store.cache_paths import cache_folders
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.base.store.state import open_state
from foreknow.domain.memory import lines, masking, pins, words
from foreknow.domain.memory.claims import Claim
from foreknow.domain.memory.index import LedgerIndex, open_index
from foreknow.domain.memory.ledger_folder import LOCAL, PERSONAL, TEAM, LedgerFolder
from foreknow.domain.memory.lines import Record
from foreknow.domain.memory.pins import Pin
from foreknow.domain.memory.places import LOCAL_LEDGER, PERSONAL_LEDGER, TEAM_LEDGER
from foreknow.usecases.memory.current_code import ClaimStatus, CurrentCode
from foreknow.usecases.shared.local_secrets import Redactor
from foreknow.usecases.shared.project import Project

LONGEST_TEXT = 4000
_SHORTEST_ID = 4
_SHARE_OF_DEADLINE = 0.6


class Ledgers:
    """The ledgers as one command sees them, with builders for new records, which all get the same time and author."""

    def __init__(self, project: Project, personal: bool = False) -> None:
        self.project = project
        self.redact = Redactor(project.root, project.repo)
        self.now = round(time.time(), 3)
        self.state = open_state(project.root, project.repo.git_dir if project.repo else None)
        self.main = PERSONAL if personal else TEAM  # the ledger that the command writes to
        self.readable = (PERSONAL,) if personal else (TEAM, LOCAL)  # the ledgers that it reads
        home = config.personal_folder()
        self._folders = {
            TEAM: LedgerFolder(TEAM, project.root, TEAM_LEDGER, self.state.path("memory/team.lock")),
            LOCAL: LedgerFolder(LOCAL, self.state.folder, LOCAL_LEDGER, self.state.path("memory/local.lock")),
            PERSONAL: LedgerFolder(
                PERSONAL, os.path.join(home, PERSONAL_LEDGER), "", os.path.join(home, "ledger.lock")
            ),
        }

    def folder(self, store: str) -> LedgerFolder:
        return self._folders[store]

    def open_index(self, for_prompt: bool = False) -> AbstractContextManager[LedgerIndex]:
        """Opens the index. Where the graph is needed too, open that first, so that two runs cannot deadlock."""
        if self.main == PERSONAL:
            folders = cache_folders("forge", self.folder(PERSONAL).folder, None)
            return open_index(folders, [self.folder(PERSONAL)], NEVER, self.redact, for_prompt)
        deadline = self.project.deadline.share(_SHARE_OF_DEADLINE)
        return open_index(self.project.cache_folders, list(self._folders.values()), deadline, self.redact, for_prompt)

    @contextmanager
    def open_code(self) -> Iterator[CurrentCode]:
        """Opens the code graph, to check pins against. Like `open_index`, use it under `reruns_on_cache_fault`."""
        with self.project.open_graph() as graph:
            yield CurrentCode(self.project, graph)

    @reruns_on_cache_fault
    def check_claims(self, claims: Sequence[Claim]) -> list[ClaimStatus]:
        """Checks each claim against the current code. The graph is opened only if a claim has pins."""
        if not any(claim.pinned_records for claim in claims):
            return [ClaimStatus(claim, [], self.now) for claim in claims]
        with self.open_code() as code:
            return [code.check_claim(claim, self.now) for claim in claims]

    @reruns_on_cache_fault
    def load_claims(self, ids: Sequence[str]) -> list[Claim]:
        """The claims with these ids. Unknown ids are skipped."""
        with self.open_index() as index:
            return index.claims(ids, self.readable)

    @reruns_on_cache_fault
    def claims_of_kind(self, *kinds: str) -> tuple[list[Claim], list[Degraded]]:
        """All claims of these kinds, and warnings about the ledgers. Raises if the main ledger cannot be read."""
        with self.open_index() as index:
            index.require(self.main)
            ids = [claim_id for kind in kinds for claim_id in index.ids_with_term(words.KIND + kind)]
            return index.claims(ids, self.readable), index.degraded(self.readable)

    @reruns_on_cache_fault
    def find(self, typed: str) -> tuple[Claim, list[Degraded]]:
        """The one claim whose id starts with `typed`, and warnings about the ledgers."""
        with self.open_index() as index:
            index.require(self.main)
            prefix = typed.strip().lower()
            if len(prefix) < _SHORTEST_ID or prefix.strip("0123456789abcdef"):
                raise UsageError(f"{typed[:40]!r} is not a claim's id: give at least {_SHORTEST_ID} of its hex digits")
            matches = index.claims(index.ids(prefix), self.readable)
            if len(matches) > 1:
                raise UsageError(f"{prefix} starts several ids: {', '.join(claim.id for claim in matches[:5])}")
            if not matches:
                raise NotFound(f"no claim has the id {prefix}", [])
            return matches[0], index.degraded(self.readable)

    def write(self, store: str, records: Sequence[Record]) -> list[Record]:
        """Appends the records that the named ledger lacks, and returns those."""
        known = self._stored_checksums(store, records)
        copies = [masking.for_copying(record) for record in records if record["sum"] not in known]
        if new := [record for record in copies if record["sum"] not in known]:
            self.folder(store)._replace(writer=self._writer_id() if store == TEAM else "").append(new)
        return new

    @reruns_on_cache_fault
    def _stored_checksums(self, store: str, records: Sequence[Record]) -> set[str]:
        with self.open_index() as index:
            index.require(store)
            return index.checksums(store, {record["claim"] for record in records})

    def clean_input(self, text: str, what: str) -> str:
        """Validates, redacts and normalizes typed text. `what` names it in errors and in `self.redact.notices`."""
        if len(text) > LONGEST_TEXT:
            raise UsageError(f"{what} is longer than {LONGEST_TEXT:,} characters: keep what an agent must know")
        if not (clean := clean_text(self.redact.redact_input(text, what))):
            raise UsageError(f"{what} is empty")
        return clean

    def new_evidence(self, claim: str, oracle: str, confirms: bool, ref: str, at: float = 0) -> Record:
        """A new record of evidence that confirms or contradicts a claim."""
        fields = {"oracle": oracle, "result": lines.CONFIRM if confirms else lines.CONTRADICT, "ref": clean_text(ref)}
        return lines.new_record(lines.EVIDENCE, claim, at or self.now, self.author, fields)

    def new_verdict(self, kind: str, claim: Claim, **fields: Any) -> Record:
        """A new ratify or retract record, dated after the claim's other verdicts even if their clocks ran ahead."""
        at = max([self.now, *(lines.record_time(earlier) + 0.001 for earlier in claim.verdicts)])
        return lines.new_record(kind, claim.id, at, self.author, fields)

    def new_statement(
        self, kind: str, body: Mapping[str, str], pinned: Sequence[Pin] = (), inferred: bool = False, **fields: Any
    ) -> Record:
        """A new record that states a claim. `inferred` pins stay out of its id. The caller must redact the texts."""
        named = () if inferred else pinned
        scope = {"files": sorted({pin.path for pin in named}), "symbols": sorted({pin.symbol for pin in named} - {""})}
        fields = {**self.pin_fields(pinned), **{key: value for key, value in fields.items() if value}}
        record = {"kind": kind, "body": dict(body), "scope": scope, **fields}
        return lines.new_record(lines.CLAIM, lines.claim_id(kind, body, scope), self.now, self.author, record)

    def pin_fields(self, pinned: Sequence[Pin]) -> dict[str, Any]:
        """The record fields that store these pins, with the current commit."""
        head = self.project.repo.head if self.project.repo else ""
        return {"pins": pins.dump_pins(pinned), "commit": head} if pinned else {}

    @cached_property
    def author(self) -> str:
        from foreknow.base.git.ancestry import author_email

        given = os.environ.get("FORGE_AUTHOR") or (self.project.repo and author_email(self.project.repo))
        return clean_text(given or os.environ.get("USER") or os.environ.get("USERNAME") or "")[:200] or "unknown"

    def _writer_id(self) -> str:
        import platform

        if not (repo := self.project.repo):
            return f"{platform.node()} {self.project.root}"
        from foreknow.base.git.later_commits import branch

        return f"{platform.node()} {repo.root} {repo.head} {branch(repo)}"


class NotFound(UsageError):
    """No claim, file or definition has the given name. `near` lists similar names."""

    def __init__(self, message: str, near: Sequence[str]) -> None:
        super().__init__(message + (f". Did you mean {', '.join(near)}?" if near else ""))
        self.near = list(near)


def clean_text(text: str) -> str:
    """Text as it is stored: redacted, with single spaces, and in Unicode form NFC."""
    import unicodedata

    return unicodedata.normalize("NFC", " ".join(redact(text).split()))
