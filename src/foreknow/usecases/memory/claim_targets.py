"""Finds the files and definitions that a new claim is about."""

from collections.abc import Sequence

from foreknow.base.errors import UsageError
from foreknow.domain.memory.pins import Pin
from foreknow.domain.task import names
from foreknow.graph.traverse.reach import TOP_LEVEL, Target
from foreknow.usecases.impact import targets
from foreknow.usecases.memory.current_code import CurrentCode
from foreknow.usecases.memory.open_ledgers import NotFound
from foreknow.usecases.task.task_names import is_product_code

_MOST_NAMESAKES = 5
_MOST_INFERRED = 4


def located(code: CurrentCode, typed: str, files_only: bool = False) -> list[Target]:
    resolved = targets.resolve(code.project, code.graph, [typed], files_only)
    if not resolved.present:
        unknown = resolved.unknown[0] if resolved.unknown else None
        raise NotFound(f"{typed}: {unknown.reason if unknown else 'it is gone'}", unknown.near if unknown else [])
    return [Target(path, "" if name == TOP_LEVEL else name) for path, name in _pairs(resolved.present)]


def named(code: CurrentCode, files: Sequence[str], symbols: Sequence[str]) -> list[Pin]:
    """A symbol narrows the given file that defines it. The other files are tied whole."""
    paths = [_one_file(code, typed) for typed in files]
    found = [place for typed in symbols for place in _definitions(code, typed, paths)]
    found += [(path, "") for path in paths if all(path != other for other, _ in found)]
    return [source.pin(name) for path, name in dict.fromkeys(found) if (source := code.source(path))]


def mentions(text: str) -> list[str]:
    """What is written like code in a text."""
    return [one.text for one in names.read(text).mentions if one.kind != names.WORD]


def inferred(code: CurrentCode, mentioned: Sequence[str]) -> list[Pin]:
    """Only what leaves no doubt. A file that is named in passing has only to exist."""
    found = []
    for typed in mentioned:
        symbols = code.graph.symbols_named(targets.qualified(typed))
        places = {(one.path, one.qualname) for one in symbols if is_product_code(one.path)}
        if len(places) == 1 and (source := code.source(min(places)[0])):
            found.append(source.pin(min(places)[1]))
        found += [Pin(path, "", "") for path in targets.spellings(code.project, typed) if code.graph.has_file(path)][:1]
    narrowed = {pin.path for pin in found if pin.symbol}
    return [pin for pin in dict.fromkeys(found) if pin.symbol or pin.path not in narrowed][:_MOST_INFERRED]


def _one_file(code: CurrentCode, typed: str) -> str:
    found = [target.path for target in located(code, typed, files_only=True)]
    is_folder = any(found[0].startswith(f"{path}/") for path in targets.spellings(code.project, typed))
    if len(found) > 1 or is_folder:
        raise UsageError(f"{typed} is not one file: give one of {', '.join(found[:5])}{', ...' * (len(found) > 5)}")
    return found[0]


def _definitions(code: CurrentCode, typed: str, paths: Sequence[str]) -> list[tuple[str, str]]:
    name = targets.qualified(typed)
    sources = [source for path in paths if (source := code.source(path))]
    inside = [(one.path, known) for one in sources for known in one.symbols if f".{known}".endswith(f".{name}")]
    if inside:
        return [place for place in inside if place[1] == name] or inside
    # A key of a settings file, or a name in a language that is not parsed.
    if holding := [(one.path, "") for one in sources if not one.symbols and typed in one.text]:
        return holding
    found = _pairs(located(code, typed))
    found = [place for place in found if is_product_code(place[0])] or found
    if len(found) > _MOST_NAMESAKES:
        shown = ", ".join(f"{path}:{name}" for path, name in found[:3])
        raise UsageError(f"{typed} has {len(found)} definitions ({shown}, ...): choose one with --file")
    return found


def _pairs(found: Sequence[Target]) -> list[tuple[str, str]]:
    return [(target.path, target.qualname) for target in found]
