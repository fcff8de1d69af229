"""The uses in the code graph of a name or a file that a change removes, where nothing else supplies it."""

import builtins
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from foreknow.base import paths
from foreknow.base.deadline import NEVER, Deadline
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.diff import declarations, line_changes
from foreknow.domain.diff.comments import is_comment
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.graph.files.file_types import format_of, language_of
from foreknow.graph.index import FileLink, Use
from foreknow.graph.parse.facts import CALL, HERE, container_of, simple_name
from foreknow.graph.schema import CODE_KINDS

IMPORTS_NAME_FILES = ("python", "javascript")  # elsewhere an import names a package, which outlives one file
_SEARCHES_FOLDERS = ("c", "ruby")
_DECLARES_PACKAGES = ("java", "kotlin", "php")
# A test may show that a name is gone, and code may try the old name and then the new one.
_EXPECTS_FAILURE = r"[rR]aises|raise_error|[tT]hrows?\w*\s*[({]|ts-expect-error|ts-ignore|suppress\(|\btry:"
_KEYWORDS = frozenset({"import", "from", "as", "export", "const", "use", "pub", "return", "else", "end", "pass"})
_MOST_LOST_WORDS = 200
_ACTIVITY = "looking for what the change removes"


class FileUsage(NamedTuple):
    """A changed file, and how the code before the change used it."""

    diff: FileDiff
    dependents: Sequence[FileLink] = ()
    users: Sequence[Use] = ()  # of the touched, redeclared, dropped and withdrawn names, and of a file that goes
    inherited: Sequence[str] = ()  # dropped members that a base class also has
    twinned: Sequence[str] = ()  # dropped definitions that another file may have too
    withdrawn: Sequence[str] = ()  # used names that the file no longer exports or re-exports
    package: Sequence[str] = ()  # the files of a Go package that this one leaves


class BrokenReference(NamedTuple):
    use: Use
    cause: FileDiff  # the file that loses the name
    is_sure: bool = True  # False where the language itself may have a name like the removed one


def is_resolved(use: Use) -> bool:
    """Whether a language's own rules make an edge. One that a convention makes is likely, and never blocks."""
    return use.kind in CODE_KINDS and format_of(use.source) in (language_of(use.source), "script")


def may_lose_something(diff: FileDiff) -> bool:
    """A guess from the lines alone at whether a source file loses a name that others could use."""
    return language_of(diff.old_path) is not None and (diff.status in "DR" or bool(lost_words(diff)))


def lost_words(diff: FileDiff) -> list[str]:
    """The words that the users of anything that the file may lose must have."""
    words = [search_word(diff.old_path, "")] if diff.status in "DR" else []
    added = (
        line_changes.without_mere_uses(line, diff.path)
        for line in diff.added_lines.values()
        if not is_comment(line, diff.path)
    )
    kept = set(line_changes.identifiers("\n".join(added))) if diff.removed_lines else set()
    for line in diff.removed_lines.values():
        line = line[:300].strip()
        names = [name for name in line_changes.identifiers(line) if name not in kept or "export" in line]
        if "export" in line or line_changes.is_import(line) or re.fullmatch(r"\w+(?: as \w+|\(.*\))?\W*", line):
            words += names
        elif not is_comment(line, diff.path):
            words += [name for name in names[:8] if declarations.declares(line, name, diff.old_path)]
        if len(words) > _MOST_LOST_WORDS:
            break
    return [word for word in dict.fromkeys(words) if word and word not in _KEYWORDS]


class Removals:
    """The names and files that a change takes away."""

    def __init__(self, changed: Sequence[FileUsage], deadline: Deadline = NEVER) -> None:
        self.diffs = [usage.diff for usage in changed]
        self.causes: dict[str, FileUsage] = {}  # by old path: the files that lose something
        self.lost: dict[str, set[str]] = {}  # by old path: qualified names, and "" for the file itself
        self._changed = changed
        self._deadline = deadline
        for usage in changed:
            diff = usage.diff
            if diff.status in "DR" or diff.definitions.dropped or diff.definitions.uncallable or usage.withdrawn:
                deadline.check(_ACTIVITY)
                if names := self._lost_by(usage):
                    self.causes[diff.old_path], self.lost[diff.old_path] = usage, names

    def broken_references(
        self, inside: Sequence[Use] = (), unsure: Collection[Use] = (), deadline: Deadline = NEVER
    ) -> list[BrokenReference]:
        """The leftovers in files outside the change, and those of `inside` that nothing excuses.

        `inside` are the uses of lost names in the new text of changed files. `unsure` ones may mean a built-in.
        """
        self._deadline = deadline
        in_change = {path for diff in self.diffs for path in (diff.path, diff.old_path)} if self.lost else set()
        uses = {
            path: [use for use in cause.users if use.source not in in_change] for path, cause in self.causes.items()
        }
        for use in inside:
            uses[use.target].append(use)
        callers = {(use.source, simple_name(use.name)) for use in inside}
        broken = []
        for path, cause in self.causes.items():
            self._deadline.check(_ACTIVITY)
            for use in self._unexcused(cause, uses[path], callers):
                broken.append(BrokenReference(use, cause.diff, use not in unsure))
        return broken

    def _lost_by(self, usage: FileUsage) -> set[str]:
        diff, whole_file = usage.diff, set()
        if diff.status in "DR":
            if _module_of(diff.old_path) in self._new_modules:  # a.js became a.ts, or a.py became a/__init__.py
                return set()
            if self._breaks_its_imports(usage):
                whole_file.add("")
        names = {symbol.qualname for symbol in (*diff.definitions.dropped, *diff.definitions.uncallable)}
        names.update(usage.withdrawn)
        if names and any("*" in line and line_changes.is_import(line) for line in diff.new_code):
            return whole_file  # the names may have moved behind a wildcard
        return whole_file | names.difference(usage.inherited)

    def _unexcused(self, cause: FileUsage, uses: Iterable[Use], callers: set[tuple[str, str]]) -> Iterator[Use]:
        """Yields the uses of what `cause` loses, except where the change may supply the name in another way."""
        definitions, lost = cause.diff.definitions, self.lost[cause.diff.old_path]
        language = language_of(cause.diff.old_path)
        gone = {symbol.qualname for symbol in definitions.dropped}.union(cause.withdrawn)
        # A type whose first line changed may inherit the member now.
        rebased = {symbol.qualname for symbol in definitions.header_changed} - gone
        twinned = set(cause.twinned)
        for use in uses:
            if use.name not in lost or not use.line:
                continue
            if not use.name:
                yield use
                continue
            name, container = simple_name(use.name), container_of(use.name)
            if use.kind == "override" or container in rebased or (use.name not in gone and use.kind != "call"):
                continue
            # A file that only goes on using the name does not supply it.
            writers = self._writers.get((language, name), ())
            suppliers = (writer for writer in writers if (writer.diff.path, name) not in callers)
            if container or language not in IMPORTS_NAME_FILES:
                # It may have moved to another file of the package, or to a base class, or have a twin there.
                if use.name in twinned or any(use.name in gone or supplier is not cause for supplier in suppliers):
                    continue
            elif any(supplier is not cause and _re_exports(supplier, use) for supplier in suppliers):
                continue
            yield use

    def _breaks_its_imports(self, usage: FileUsage) -> bool:
        """Whether what imports a deleted or moved file can no longer find it."""
        diff, path = usage.diff, usage.diff.old_path
        language = language_of(path)
        if language in _SEARCHES_FOLDERS:
            return paths.basename(path) not in self._new_file_names
        if language == "rust":  # the module may be declared in another way
            return self._rust_words.isdisjoint((paths.stem(path), "#[path"))
        if language == "go":
            stays = (other.endswith(".go") and other not in self._vacated_paths for other in usage.package)
            return paths.folder(path) not in self._new_go_folders and not any(stays)
        if language in _DECLARES_PACKAGES:
            return diff.status == "R" and any(
                line.startswith(("package ", "namespace ")) for line in diff.lines.removed
            )
        return language in IMPORTS_NAME_FILES

    @cached_property
    def _writers(self) -> dict[tuple[str | None, str], list[FileUsage]]:
        """The files whose new code has a lost name, by their language and that name."""
        wanted = {simple_name(name) for names in self.lost.values() for name in names}
        languages = set(map(language_of, self.lost))
        writers = defaultdict(list)
        for usage in self._changed:
            if usage.diff.status != "D" and usage.diff.language in languages:
                self._deadline.check(_ACTIVITY)
                for name in usage.diff.new_identifiers & wanted:
                    writers[usage.diff.language, name].append(usage)
        return writers

    @cached_property
    def _new_paths(self) -> list[str]:
        return [diff.path for diff in self.diffs if diff.status in "AR"]

    @cached_property
    def _new_modules(self) -> set[str]:
        return set(map(_module_of, self._new_paths))

    @cached_property
    def _new_file_names(self) -> set[str]:
        return set(map(paths.basename, self._new_paths))

    @cached_property
    def _new_go_folders(self) -> set[str]:
        return {paths.folder(path) for path in self._new_paths if path.endswith(".go")}

    @cached_property
    def _vacated_paths(self) -> set[str]:
        return {diff.old_path for diff in self.diffs if diff.status in "DR"}

    @cached_property
    def _rust_words(self) -> set[str]:
        words = set()
        for diff in self.diffs:
            if diff.language == "rust":
                self._deadline.check(_ACTIVITY)
                words |= diff.new_identifiers | {"#[path" for line in diff.new_code if "#[path" in line}
        return words


def search_word(path: str, name: str) -> str:
    """A word that every user of a definition is likely to contain; with no name, every importer of the file."""
    spelling = simple_name(name) or (paths.folder(path) if path.endswith(".go") else _module_of(path))
    return "".join(line_changes.identifiers(spelling)[-1:])


def uses_in_same_file(diff: FileDiff, lost_names: Collection[str]) -> Iterator[Use]:
    """Yields the references in a file's new text to names that it has lost itself. It parses the file."""
    for context, chain, line, _ in diff.new_facts.references:
        parts = [part for part in (chain[0].removeprefix(HERE), *chain[1:]) if part != CALL]
        spellings = [".".join(parts[:end]) for end in (1, 2)]
        if context and not chain[0].startswith(HERE):
            spellings.append(f"{context}.{parts[0]}")
        if name := next((spelling for spelling in spellings if spelling in lost_names), ""):
            kind = "call" if chain[-2:] == (simple_name(name), CALL) else "reference"
            yield Use(diff.path, diff.old_path, name, kind, line, [])


def may_be_built_in(diff: FileDiff, name: str) -> bool:
    """Whether a removed name may now mean one of the language or its library, for which helpers are often deleted."""
    if container_of(name):
        return False
    if diff.language == "python":
        return hasattr(builtins, simple_name(name)) or any(entry.name == "*" for entry in diff.new_facts.imports)
    shapes = {(old.kind, old.signature) for old in diff.old_facts.definitions if old.qualname == name}
    is_renamed = any((new.kind, new.signature) in shapes for new in diff.parsed.added)
    return not is_renamed


def expects_failure(diff: FileDiff, line: int) -> bool:
    """Whether this line of the new text, or the one above it, expects the reference on it to fail."""
    lines = (diff.new_text or "").split("\n", line)[:line]
    return re.search(_EXPECTS_FAILURE, "\n".join(lines[-2:])) is not None


def _module_of(path: str) -> str:
    """The path by which a file is imported: without its extension, or its folder's for an index file."""
    return paths.folder(path) if paths.stem(path) in ("index", "__init__", "mod") else path.rpartition(".")[0]


def _re_exports(supplier: FileUsage, use: Use) -> bool:
    """Whether the user takes the name through this file, which now takes it from somewhere else."""
    return any(link.path == use.source for link in supplier.dependents)
