"""Ranks the files that a task is likely to edit, and the definitions in them."""

from collections.abc import Sequence
from functools import partial

from foreknow.domain.task import clarity, definitions, evidence, model, search
from foreknow.domain.task.evidence import FileEvidence, LikelyFile
from foreknow.graph.parse.facts import Symbol
from foreknow.usecases.shared.file_texts import FileTexts
from foreknow.usecases.task.edit_targets import is_request
from foreknow.usecases.task.task_search import TaskSearch

MOST_FILES = 10
STATED_CONFIDENCE = 0.9  # the least confidence of a file that the task says to edit

_MOST_FILES_WITH_SYMBOLS = 3  # each of these has to be read
_LEAST_CONFIDENCE_FOR_SYMBOLS = 0.05
_FEW_HOLDERS = 6


def rank_files(found: TaskSearch) -> list[LikelyFile]:
    """Returns the likely files, best first.

    The files that a short task says to edit lead the list, and then the few that have one of its exact names. Any other
    file is left out if nothing speaks for it but that it changed recently.
    """
    # A request may be about a test or a doc however long it is, and the weights for reports would rule that out.
    weights = model.load_weights(0 if is_request(found.parsed) else found.query.length)
    confidences = model.confidences(weights, found.features, model.trace_log_odds(found.traced))
    confidences |= {path: max(STATED_CONFIDENCE, confidences.get(path, 0)) for path in found.certain}
    holders = exact_holders(found)
    ordered = sorted(confidences, key=lambda path: (path not in found.certain, path not in holders, -confidences[path]))
    ranked = [path for path in ordered if path in found.certain or _has_a_lead(found, path)][:MOST_FILES]
    # A file that was moved up is as likely as those that it passed.
    return [
        LikelyFile(path, max(map(confidences.__getitem__, ranked[rank:])) if path in holders else confidences[path])
        for rank, path in enumerate(ranked)
    ]


def exact_holders(found: TaskSearch) -> set[str]:
    """Returns the source files that hold a rare name of a short task, and those that define one of its other names."""
    if found.query.length > clarity.SHORT_TASK:
        return set()
    by_name = [
        [path for path in files if path in found.features and found.catalog.kind(path) == search.SOURCE]
        for files in found.holders.values()
    ]
    holders = {path for files in by_name if len(files) <= _FEW_HOLDERS for path in files}
    named = {path for name in found.names if len(name.places) <= _FEW_HOLDERS for path, _ in name.places}
    return holders | named if holders else holders


def _has_a_lead(found: TaskSearch, path: str) -> bool:
    features = found.features.get(path, {})
    return bool(found.text_matches.get(path) or found.subjects.matches.get(path) or path in found.traced) or any(
        name.startswith(("usedby.", "namesake", "edit.", "said.")) for name in features
    )


def with_symbols(files: Sequence[LikelyFile], found: TaskSearch, texts: FileTexts) -> list[LikelyFile]:
    """Returns the files, with the likely definitions of the first few filled in. This reads their texts."""
    return [
        file._replace(symbols=_likely_symbols(file.path, found, texts))
        if rank < _MOST_FILES_WITH_SYMBOLS and (not rank or file.confidence >= _LEAST_CONFIDENCE_FOR_SYMBOLS)
        else file
        for rank, file in enumerate(files)
    ]


def _likely_symbols(file: str, found: TaskSearch, texts: FileTexts) -> list[Symbol]:
    if not (symbols := texts.symbols(file)):
        return []
    pointed_at: dict[str, float] = {}
    for name in found.names:
        for path, symbol in name.places:
            if path == file and symbol:
                share = (0.3 if name.mention.is_pasted else 1) / len(name.places)
                pointed_at[symbol] = pointed_at.get(symbol, 0) + share
    for depth, symbol in enumerate(symbol for path, symbol in found.frames if path == file):
        pointed_at[symbol] = pointed_at.get(symbol, 0) + 2 / (1 + depth)
    matches = found.text_matches.get(file, {})
    return definitions.likely_definitions(symbols, texts.lines(file), found.query, matches, pointed_at)


def explain(path: str, found: TaskSearch, texts: FileTexts) -> list[FileEvidence]:
    """Returns why a file is likely, strongest first. What is said of its text is checked against the file."""
    text, matches = texts.text(path), found.text_matches.get(path, {})
    facts = [
        *evidence.direct_evidence(path, text, found.names, found.frames),
        *evidence.match_evidence(found.query, matches, text, partial(texts.symbols_with, path)),
        *evidence.indirect_evidence(found.query, found.features.get(path, {}), found.subjects.matches.get(path, {})),
    ]
    return list(dict.fromkeys(facts))
