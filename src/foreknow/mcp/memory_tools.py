"""The MCP tools that read memory and add to it. None ratifies or retracts: those are a person's word."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict, cast

from foreknow.api.shapes import Answer
from foreknow.base.errors import UsageError
from foreknow.render.memory import claims, reuse
from foreknow.usecases.memory import cortex, ledger
from foreknow.usecases.memory import reuse as reuse_cases
from foreknow.usecases.memory.open_ledgers import NotFound
from foreknow.usecases.shared.project import open_project

_LISTED = 10


class Claim(TypedDict):
    id: str
    kind: str
    text: str
    state: str
    stale: bool
    val: float
    source: str


class Results(Answer):
    results: list[Claim]


class Added(Answer, Claim):
    existed: bool


class Lessons(Answer):
    found: bool
    near: NotRequired[list[str]]
    lessons: NotRequired[list[Claim]]


class Reusable(Answer):
    tier: str
    proven: bool
    reasons: list[str]
    candidates: list[dict[str, object]]


class Minted(Answer):
    id: str
    serves: bool


def ledger_query(text: str, *, limit: int = 8, repo: str) -> Results:
    if limit < 0:
        raise UsageError(f"limit must be 0 or more, not {limit}")
    return cast(Results, claims.found_json(ledger.query(open_project(repo), text, limit, everywhere=True)))


def ledger_add(
    text: str, *, files: Sequence[str] = (), symbols: Sequence[str] = (), personal: bool = False, repo: str
) -> Added:
    return cast(Added, claims.saved_json(ledger.add(open_project(repo), text, files, symbols, personal=personal)))


def cortex_why(target: str, *, repo: str) -> Lessons:
    try:
        return cast(Lessons, claims.why_json(cortex.why(open_project(repo), target), target, _LISTED))
    except NotFound as error:
        return cast(Lessons, claims.not_found_json(error))


def reuse_query(description: str, *, repo: str) -> Reusable:
    return cast(Reusable, reuse.answer_json(reuse_cases.query(open_project(repo), description)))


def reuse_mint(description: str, file: str, *, symbol: str = "", repo: str) -> Minted:
    minted = reuse_cases.mint(open_project(repo), description, [file], [symbol] * bool(symbol))
    return cast(Minted, reuse.minted_json(minted))
