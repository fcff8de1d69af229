"""What an edit takes out of one file, and where the file itself still uses that."""

import re
from collections.abc import Collection, Iterator

from foreknow.base import paths
from foreknow.graph.index import Use
from foreknow.graph.parse.facts import CALL, CALLABLES, CONTAINERS, HERE, Definition, Facts, container_of, simple_name

IMPORTS_NAME_FILES = ("python", "javascript")  # elsewhere they name a package, which outlives one file
CONSTRUCTORS = ("__init__", "constructor")
_CATCH_ALLS = ("__getattr__", "method_missing", "__call", "__get")


def gone(old: Facts, new: Facts, new_text: str) -> list[str]:
    """The names that the file no longer offers, unless something that the graph cannot see may still supply them."""
    kept = {one.qualname: one for one in new.definitions}
    imported = {entry.alias for entry in new.imports}
    known = {one.qualname for one in old.definitions}
    added = {(container_of(name), one.signature) for name, one in kept.items() if name not in known}
    catching = {container_of(name) for name in kept if simple_name(name) in _CATCH_ALLS}
    if {entry.spec for entry in new.imports if entry.name == "*"} - {entry.spec for entry in old.imports}:
        catching.add("")
    words = set(re.findall(r"\w+", new_text)) if known - kept.keys() else set()

    def may_remain(one: Definition) -> bool:
        home, name = container_of(one.qualname), simple_name(one.qualname)
        if home in catching or one.qualname.partition(".")[0] in imported or name in CONSTRUCTORS:
            return True
        if one.kind not in CALLABLES | CONTAINERS:
            return name.strip("$@") in words  # it may be set in another way now
        # A library's base class may have it too. A rename shows that it was the file's own.
        return home in kept and bool(kept[home].bases) and (home, one.signature) not in added

    return [one.qualname for one in old.definitions if one.qualname not in kept and not may_remain(one)]


def own_uses(path: str, new: Facts, names: Collection[str]) -> Iterator[Use]:
    """The references of the edited file that spell one of the names that it has lost."""
    for context, chain, line, _ in new.references:
        parts = [part for part in (chain[0].removeprefix(HERE), *chain[1:]) if part != CALL]
        spellings = [".".join(parts[:end]) for end in (1, 2)]
        if context and not chain[0].startswith(HERE):
            spellings.append(f"{context}.{parts[0]}")
        if name := next((one for one in spellings if one in names), ""):
            yield Use(path, path, name, "call" if chain[-2:] == (simple_name(name), CALL) else "reference", line, [])


def module_of(path: str) -> str:
    """The path by which a file is imported: without its extension, or its folder's for an index file."""
    return paths.folder(path) if paths.stem(path) in ("index", "__init__", "mod") else path.rpartition(".")[0]


def telltale(path: str, name: str) -> str:
    """A word that every user of a definition, or with no name every importer of the file, is likely to hold."""
    spelled = simple_name(name) or (paths.folder(path) if path.endswith(".go") else module_of(path))
    return "".join(re.findall(r"\w+", spelled)[-1:])
