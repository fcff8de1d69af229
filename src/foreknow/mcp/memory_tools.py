"""The MCP tools that read memory and add to it. None ratifies or retracts a claim: only a person may do that."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict, cast

from foreknow.api.shapes import Answer
from foreknow.base.errors import UsageError
from foreknow.render.memory import claims, reuse
from foreknow.usecases.memory import cortex, ledger
from foreknow.usecases.memory import reuse as reuse_cases
from foreknow.usecases.memory.open_ledgers import NotFound
from foreknow.usecases.shared.project import open_project

_MOST_LESSONS = 10


class Claim(TypedDict):
    id: str
    kind: str
    text: str
    state: str
    stale: bool
    val: float
    source: str


class QueryResult(Answer):
    results: list[Claim]


class AddedClaim(Answer, Claim):
    existed: bool


class LessonsResult(Answer):
    found: bool
    near: NotRequired[list[str]]
    lessons: NotRequired[list[Claim]]


class ReuseResult(Answer):
    tier: str
    proven: bool
    reasons: list[str]
    candidates: list[dict[str, object]]


class MintResult(Answer):
    id: str
    serves: bool


def ledger_query(text: str, *, limit: int = 8, repo: str) -> QueryResult:
    if limit < 0:
        raise UsageError(f"limit must be 0 or more, not {limit}")
    return cast(QueryResult, claims.matches_json(ledger.query(open_project(repo), text, limit, everywhere=True)))


def ledger_add(
    text: str, *, files: Sequence[str] = (), symbols: Sequence[str] = (), personal: bool = False, repo: str
) -> AddedClaim:
    return cast(AddedClaim, claims.saved_json(ledger.add(open_project(repo), text, files, symbols, personal=personal)))


def cortex_why(target: str, *, repo: str) -> LessonsResult:
    try:
        return cast(LessonsResult, claims.why_json(cortex.why(open_project(repo), target), target, _MOST_LESSONS))
    except NotFound as error:
        return cast(LessonsResult, claims.not_found_json(error))


def reuse_query(description: str, *, repo: str) -> ReuseResult:
    return cast(ReuseResult, reuse.answer_json(reuse_cases.query(open_project(repo), description)))


def reuse_mint(description: str, file: str, *, symbol: str = "", repo: str) -> MintResult:
    minted = reuse_cases.mint(open_project(repo), description, [file], [symbol] * bool(symbol))
    return cast(MintResult, reuse.minted_json(minted))
