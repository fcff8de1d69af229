"""Finds the files and definitions that a new claim is about."""

from collections.abc import Sequence

from foreknow.base.errors import UsageError
from foreknow.domain.memory.pins import Pin
from foreknow.domain.task import names
from foreknow.graph.traverse.reach import TOP_LEVEL, Target
from foreknow.usecases.impact import name_targets
from foreknow.usecases.memory.current_code import CurrentCode
from foreknow.usecases.memory.open_ledgers import NotFound
from foreknow.usecases.task.name_lookup import is_product_code

_MOST_NAMESAKES = 5
_MOST_INFERRED = 4


def locate(code: CurrentCode, typed: str, files_only: bool = False) -> list[Target]:
    """The files and definitions that a typed name refers to. Raises `NotFound` if there are none."""
    resolved = name_targets.resolve(code.project, code.graph, [typed], files_only)
    if not resolved.present:
        unknown = resolved.unknown[0] if resolved.unknown else None
        raise NotFound(f"{typed}: {unknown.reason if unknown else 'it is gone'}", unknown.near if unknown else [])
    return [Target(path, "" if name == TOP_LEVEL else name) for path, name in _pairs(resolved.present)]


def pins_for_names(code: CurrentCode, files: Sequence[str], symbols: Sequence[str]) -> list[Pin]:
    """Pins for `--file` and `--symbol`. A file that defines one of the symbols is not also pinned whole."""
    paths = [_one_file(code, typed) for typed in files]
    places = [place for typed in symbols for place in _definitions(code, typed, paths)]
    places += [(path, "") for path in paths if all(path != other for other, _ in places)]
    return [source.pin(name) for path, name in dict.fromkeys(places) if (source := code.source(path))]


def code_mentions(text: str) -> list[str]:
    """The parts of a text that look like paths or identifiers."""
    return [mention.text for mention in names.parse_task(text).mentions if mention.kind != names.WORD]


def pins_for_mentions(code: CurrentCode, mentioned: Sequence[str]) -> list[Pin]:
    """Pins for the mentions that are unambiguous. A mentioned file gets no hash, so it only has to exist."""
    pins = []
    for typed in mentioned:
        symbols = code.graph.symbols_named(name_targets.dotted_name(typed))
        places = {(symbol.path, symbol.qualname) for symbol in symbols if is_product_code(symbol.path)}
        if len(places) == 1 and (source := code.source(min(places)[0])):
            pins.append(source.pin(min(places)[1]))
        pins += [
            Pin(path, "", "") for path in name_targets.candidate_paths(code.project, typed) if code.graph.has_file(path)
        ][:1]
    narrowed = {pin.path for pin in pins if pin.symbol}
    return [pin for pin in dict.fromkeys(pins) if pin.symbol or pin.path not in narrowed][:_MOST_INFERRED]


def _one_file(code: CurrentCode, typed: str) -> str:
    paths = [target.path for target in locate(code, typed, files_only=True)]
    is_folder = any(paths[0].startswith(f"{path}/") for path in name_targets.candidate_paths(code.project, typed))
    if len(paths) > 1 or is_folder:
        raise UsageError(f"{typed} is not one file: give one of {', '.join(paths[:5])}{', ...' * (len(paths) > 5)}")
    return paths[0]


def _definitions(code: CurrentCode, typed: str, paths: Sequence[str]) -> list[tuple[str, str]]:
    name = name_targets.dotted_name(typed)
    sources = [source for path in paths if (source := code.source(path))]
    in_files = [
        (source.path, known) for source in sources for known in source.symbols if f".{known}".endswith(f".{name}")
    ]
    if in_files:
        return [place for place in in_files if place[1] == name] or in_files
    # It may be a key in a settings file, or a name in a language that is not parsed.
    if containing := [(source.path, "") for source in sources if not source.symbols and typed in source.text]:
        return containing
    places = _pairs(locate(code, typed))
    places = [place for place in places if is_product_code(place[0])] or places
    if len(places) > _MOST_NAMESAKES:
        shown = ", ".join(f"{path}:{name}" for path, name in places[:3])
        raise UsageError(f"{typed} has {len(places)} definitions ({shown}, ...): choose one with --file")
    return places


def _pairs(located_targets: Sequence[Target]) -> list[tuple[str, str]]:
    return [(target.path, target.qualname) for target in located_targets]
