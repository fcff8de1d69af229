"""The callers that uncommitted edits of some files have broken: their callee is gone, or takes other arguments now."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from foreknow import paths, textfile
from foreknow.git import diff, files
from foreknow.git.repo import Repo
from foreknow.graph.atlas import Atlas, Use
from foreknow.graph.extract import extract
from foreknow.graph.facts import CALLABLES, CONTAINERS, HERE, Definition, Facts, container_of, simple_name
from foreknow.graph.languages import language_of, syntax_of
from foreknow.graph.snapshots import MAX_BYTES, WorkTree
from foreknow.ranking import edits
from foreknow.records import FileChange
from foreknow.usecases import arity
from foreknow.usecases.project import Project
from foreknow.usecases.resolved import read_text

_NOTHING = Facts("", [], [], [], False)
_IMPORTS_NAME_FILES = ("python", "javascript")  # elsewhere they name a package, which outlives one file
_ANY_ARGUMENTS = ("js", "jsx", "mjs", "cjs", "vue", "svelte")
_CONSTRUCTORS = ("__init__", "constructor")
_CATCH_ALLS = ("__getattr__", "method_missing", "__call", "__get")
_MOST_CALLERS_READ = 200


class Broken(NamedTuple):
    path: str  # the edited file
    name: str  # empty for the file itself
    signature: str  # the new one; empty for what is gone
    caller: str
    line: int


class _Edit(NamedTuple):
    change: FileChange
    new: Facts
    gone: list[str]
    reshaped: dict[str, tuple[list[str], list[str]]]  # by the name that is called: its signatures before, and now


def broken_by(project: Project, repo: Repo, edited: Sequence[str]) -> list[Broken]:
    """Most edits alter no definition's name or parameters, and are answered without the atlas."""
    changes = [one for one in diff.uncommitted(repo, among=edited) if one.old_blob and language_of(one.old_path)]
    olds = files.read_blobs(repo, [change.old_blob for change in changes], MAX_BYTES + 1)
    read = [_compared(repo.root, change, old) for change, old in zip(changes, olds, strict=True)]
    if not (altering := [edit for edit in read if edit and (edit.gone or edit.reshaped)]):
        return []

    def work(atlas: Atlas) -> list[Broken]:
        found = [broken for edit in altering for broken in _unfitting(repo.root, atlas, edit)]
        return sorted({*found, *_dangling(repo, atlas, [edit for edit in altering if edit.gone])})

    return project.with_atlas(work)


def _compared(root: str, change: FileChange, old_data: bytes | None) -> _Edit | None:
    path, is_gone = change.old_path, change.status in ("D", "R")
    old_text = textfile.decode(old_data) if old_data is not None and len(old_data) <= MAX_BYTES else None
    if old_text is None or (new_text := "" if is_gone else read_text(root, path)) is None:
        return None
    old, new = extract(syntax_of(path), old_text), _NOTHING if is_gone else extract(syntax_of(path), new_text)
    if new.broken and not old.broken:  # half-way through an edit, what seems gone may only be hidden
        return None
    before, after = _signatures(old), _signatures(new)
    reshaped = {name: (before[name], after[name]) for name in before if after.get(name, before[name]) != before[name]}
    whole = [""] if is_gone and language_of(path) in _IMPORTS_NAME_FILES else []
    gone = [*whole, *_gone(old, new, new_text)]
    return _Edit(change, new, gone, {} if paths.suffix(path) in _ANY_ARGUMENTS else reshaped)


def _signatures(facts: Facts) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for one in facts.definitions:
        if one.kind in CALLABLES:
            constructs = one.kind == "constructor" or simple_name(one.qualname) in _CONSTRUCTORS
            found.setdefault(container_of(one.qualname) if constructs else one.qualname, []).append(one.signature)
    return found


def _gone(old: Facts, new: Facts, new_text: str) -> Iterator[str]:
    """The names that the file no longer offers, unless something that the graph cannot see may still supply them."""
    kept = {one.qualname: one for one in new.definitions}
    imported = {entry.alias for entry in new.imports}
    known = {one.qualname for one in old.definitions}
    added = {(container_of(name), one.signature) for name, one in kept.items() if name not in known}
    catching = {container_of(name) for name in kept if simple_name(name) in _CATCH_ALLS}
    if {entry.spec for entry in new.imports if entry.name == "*"} - {entry.spec for entry in old.imports}:
        catching.add("")

    def may_remain(one: Definition) -> bool:
        home, name = container_of(one.qualname), simple_name(one.qualname)
        if home in catching or one.qualname.partition(".")[0] in imported or name in _CONSTRUCTORS:
            return True
        if one.kind not in CALLABLES | CONTAINERS:
            return edits.line_holding(new_text, name) is not None  # it may be set in another way now
        # A library's base class may have it too. A rename shows that it was the file's own.
        return home in kept and bool(kept[home].bases) and (home, one.signature) not in added

    return (one.qualname for one in old.definitions if one.qualname not in kept and not may_remain(one))


def _dangling(repo: Repo, atlas: Atlas, removing: list[_Edit]) -> Iterator[Broken]:
    """Uses that would resolve if the files were put back, and do not as they are."""
    if not removing:
        return
    uses = []
    put_back = {edit.change.old_path: edit.change.old_blob for edit in removing}
    for overlay in (put_back, {}):
        atlas.move_to(WorkTree(repo.root, repo, overlay), repo.deadline)
        if atlas.unfinished:
            return
        if overlay:
            users = (use for edit in removing for name in edit.gone for use in atlas.users(edit.change.old_path, name))
            uses = [use for use in users if use.source not in put_back and use.line and use.kind != "override"]
    uses += [use for edit in removing for use in _own_uses(edit)]
    resolved = {
        (source, use.line, simple_name(use.name))
        for source in {use.source for use in uses}
        for use in atlas.used_by(source)
        if use.target
    }
    for use in uses:
        if (use.source, use.line, simple_name(use.name)) not in resolved:
            yield Broken(use.target, use.name, "", use.source, use.line)


def _own_uses(edit: _Edit) -> Iterator[Use]:
    path = edit.change.old_path
    for reference in edit.new.references:
        first, *rest = reference.chain
        name = ".".join([first[1:], *rest[:1]]) if first.startswith(HERE) else first
        if name in edit.gone:
            yield Use(path, path, name, "reference", reference.line, [])


def _unfitting(root: str, atlas: Atlas, edit: _Edit) -> Iterator[Broken]:
    """Only a call that fitted before counts, so a call that is misread stays silent."""
    path = edit.change.path
    language = language_of(path) or ""
    for name, signatures in edit.reshaped.items():
        before, after = ([arity.parameters(one, language) for one in side] for side in signatures)
        if None in after or before == after:
            continue
        for use in [use for use in atlas.users(path, name) if use.kind == "call"][:_MOST_CALLERS_READ]:
            for line, call in _calls(read_text(root, use.source) or "", use, language):
                if any(one and one.accept(call) for one in before) and not any(
                    one and one.accept(call) for one in after
                ):
                    yield Broken(path, name, signatures[1][-1], use.source, line)
                    break


def _calls(text: str, use: Use, language: str) -> Iterator[tuple[int, arity.Call]]:
    """The graph knows a file's first call. Later ones are those that are spelt the same."""
    lines = text.split("\n")
    named = rf"(?<![\w.>:])((?:[\w$]*(?:\(\))?(?:\.|->|::))*{re.escape(simple_name(use.name))})\("
    if not (first := re.search(named, "".join(lines[use.line - 1 : use.line])[:1000])):
        return
    for match in re.finditer(rf"(?<![\w.>:]){re.escape(first[1])}\(", text):
        number = text.count("\n", 0, match.start()) + 1
        line = lines[number - 1].strip()
        is_call = not edits.is_comment(line) and not edits.defines(line, simple_name(use.name))
        if number >= use.line and is_call and (call := arity.call_at(text, match.end() - 1, language)):
            yield number, call
