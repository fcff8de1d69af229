"""What a change does to a file's definitions, judged from the code graph and the changed lines, without parsing."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import FileChange, Hunk
from foreknow.domain.diff import line_changes
from foreknow.domain.diff.comments import is_comment
from foreknow.domain.diff.line_changes import LineChanges, first_line_with
from foreknow.graph.files.file_types import language_of
from foreknow.graph.parse.facts import CALLABLES, CONTAINERS, Symbol, container_of, simple_name

_MOST_SYMBOLS = 25
_MOST_HUNKS = 60
_FEW_WORDS = 200
_METHODS_OF_EVERY_OBJECT = frozenset(
    {"toString", "equals", "hashCode", "valueOf", "ToString", "Equals", "GetHashCode"}
    | {"to_s", "inspect", "hash", "initialize", "constructor"}
)
_FIELDS_ARE_NOT_CALLABLE = ("java", "rust", "php")
_RE_EXPORTING = ("python", "javascript", "rust")


class DefinitionChanges(NamedTuple):
    """The definitions of a file's old version, by what the change does to them."""

    touched: Sequence[Symbol] = ()  # the innermost definitions around the changed lines
    header_changed: Sequence[Symbol] = ()  # those whose first line changed, and that are still there
    dropped: Sequence[Symbol] = ()  # those that the file no longer defines
    supplied: Sequence[Symbol] = ()  # members whose lines are gone, but which their type still gets from elsewhere
    uncallable: Sequence[Symbol] = ()  # removed methods that leave a field of their name


class IndexedVersion(NamedTuple):
    """The old version of a file as the graph has it, with the change that is made to it."""

    change: FileChange
    symbols: Sequence[Symbol]
    lines: LineChanges
    removed_lines: Mapping[int, str]
    read_old_text: Callable[[], str]  # costs a git process, and is seldom needed
    new_text: str

    def changes(self) -> DefinitionChanges:
        path, is_deleted = self.change.path, self.change.status == "D"
        candidates = self.symbols if self.removed_lines else ()
        headless = [symbol for symbol in candidates if is_deleted or self._loses_its_header(symbol)]
        kept = set(self.symbols).difference(headless)
        kept_names = {symbol.qualname for symbol in kept}
        kept_fields = kept_names - {symbol.qualname for symbol in kept if symbol.kind in CALLABLES}
        added_code = (line for hunk in self.change.hunks for line in hunk.added if not is_comment(line, path))
        binding = (line_changes.without_mere_uses(line, path) for line in added_code)
        added_words = set(line_changes.words_of(binding)) if headless else set()
        header_changed, dropped, supplied, uncallable = [], [], [], []
        for symbol in headless:
            name = simple_name(symbol.qualname)
            is_rewritten = name in added_words or (len(name) < 3 and self._new_text_has(name))
            if is_rewritten or symbol.qualname in kept_names:
                if any(name in line for line in self.lines.removed):
                    header_changed.append(symbol)
                needs_a_method = language_of(symbol.path) in _FIELDS_ARE_NOT_CALLABLE and symbol.kind == "method"
                if needs_a_method and symbol.qualname in kept_fields and not self._may_declare_method(name):
                    uncallable.append(symbol)
            elif not is_deleted and self._is_supplied(symbol):
                supplied.append(symbol)
            else:
                dropped.append(symbol)
        return DefinitionChanges(self._touched(), header_changed[:_MOST_SYMBOLS], dropped, supplied, uncallable)

    def withdrawn_names(self, used_names: Callable[[], Collection[str]]) -> set[str]:
        language, removed, new_text = language_of(self.change.old_path), self.removed_lines, self.new_text
        if language not in _RE_EXPORTING or self.change.status == "D" or not removed:
            return set()
        spans = (range(symbol.line, symbol.end + 1) for symbol in self.symbols)
        in_definitions = {number for span in spans for number in span if number in removed}
        top_level = [line.strip() for number, line in removed.items() if number not in in_definitions]
        # Since Rust 2018, a crate is there without `extern crate`.
        words = set(line_changes.identifiers("\n".join(line for line in top_level if "extern crate" not in line)))
        if len(words) > _FEW_WORDS:
            words.intersection_update(used_names())
        withdrawn = {word for word in words if not self._new_code_has(word)}
        withdrawn.difference_update(symbol.qualname for symbol in self.symbols)
        if language == "javascript" and (top_level or any("export" in line for line in removed.values())):
            from foreknow.graph.languages.javascript.export_names import removed_exports

            withdrawn |= removed_exports(self.read_old_text(), new_text)
        if withdrawn and "\ndef __getattr__(" in f"\n{new_text}":  # it may serve the names that it lists, or any
            serves_any_name = re.search(r"\bgetattr\(|import_module\(|__import__\(", new_text)
            return set() if serves_any_name else {name for name in withdrawn if not self._new_text_has(name)}
        return withdrawn

    def _touched(self) -> list[Symbol]:
        touched: dict[Symbol, None] = {}
        for hunk in self.change.hunks[: 2 * _MOST_SYMBOLS]:
            last = hunk.old_start + (0 if hunk.removed else 1)  # an insertion counts only inside a definition
            if around := [symbol for symbol in self.symbols if symbol.line <= hunk.old_start and last <= symbol.end]:
                touched[around[-1]] = None
        return list(touched)[:_MOST_SYMBOLS]

    def _loses_its_header(self, symbol: Symbol) -> bool:
        """Whether the line that names the definition is removed.

        Decorators and annotations may come before that line, and a constructor of the same name after it.
        """
        name, removed = simple_name(symbol.qualname), self.removed_lines
        if first_line_with(name, removed.get(symbol.line, ""), symbol.path):
            return True
        for number in range(symbol.line + 1, min(symbol.end, symbol.line + 12) + 1):
            if name in removed.get(number, "") and line_changes.defines(removed[number], name):
                above = self.read_old_text().split("\n", number)[symbol.line - 1 : number - 1]
                return not any(line_changes.defines(line, name) for line in above if not is_comment(line, symbol.path))
        return False

    def _may_declare_method(self, name: str) -> bool:
        """Whether the new lines may declare the method, or have it generated from the field."""
        pattern = rf"\b{re.escape(name)}\s*[(<]|\brecord\b|Getter|@Data\b"
        return any(re.search(pattern, line) for line in self.lines.added)

    def _is_supplied(self, symbol: Symbol) -> bool:
        """Whether a removed method may still come from a library's base class or the compiler, unseen by the graph."""
        name, language = simple_name(symbol.qualname), language_of(symbol.path)
        if symbol.kind != "method" or not self._new_text_has(simple_name(container_of(symbol.qualname))):
            return False
        if name in _METHODS_OF_EVERY_OBJECT or (name.startswith("__") and name.endswith("__")):
            return True
        body = "\n".join(self.removed_lines.get(number, "") for number in range(symbol.line, symbol.end + 1))
        calls_base = rf"(?:\bsuper(?:\([^()]*\))?|\bbase|\bparent)(?:\.|::){re.escape(name)}\b"
        if re.search(rf"@[Oo]verride\b|\boverride\s|{calls_base}", body):
            return True
        if language == "ruby" and re.search(r"\bsuper\b", body):
            return True
        if language == "go":  # an embedded type brings its methods
            embedded_type = r"\*?(?:\w+\.)?\w+(?:\[.*\])?(?:\s+//.*)?"
            return any(re.fullmatch(embedded_type, line) for line in self.lines.added) and f".{name}(" in body
        derived = set(line_changes.words_of(line for line in self.lines.added if "derive(" in line))
        removed_impls = (line for line in self.lines.removed if line.startswith("impl"))
        return not derived.isdisjoint(line_changes.words_of(removed_impls))

    def _new_text_has(self, word: str) -> bool:
        return first_line_with(word, self.new_text, self.change.path) is not None

    def _new_code_has(self, word: str) -> bool:
        """Whether the new text has the word outside comments and quotes. A name in `__all__` binds nothing."""
        text, path = self.new_text, self.change.path
        unquoted = text.replace(f'"{word}"', "").replace(f"'{word}'", "") if word in text else ""
        number = first_line_with(word, unquoted, path)
        return number is not None and not is_comment(text.split("\n", number)[number - 1], path)


def names_around(hunks: Sequence[Hunk], new_symbols: Sequence[Symbol]) -> frozenset[str]:
    """The qualified names of the definitions that overlap a hunk. A type counts only where none of its members does."""
    names: set[str] = set()
    symbols = [symbol for symbol in new_symbols if symbol.kind != "namespace"]
    for hunk in hunks[:_MOST_HUNKS]:
        first, last = hunk.new_start, hunk.new_start + max(len(hunk.added) - 1, 0)
        around = [symbol for symbol in symbols if symbol.line <= last and first <= symbol.end]
        members = [symbol for symbol in around if symbol.kind not in CONTAINERS]
        names.update(symbol.qualname for symbol in members or around)
    return frozenset(names)


def lying_in(added_lines: Collection[int], new_symbols: Sequence[Symbol]) -> list[Symbol]:
    """The definitions whose first line, and three quarters of whose lines, are added. Overloads are left out."""
    counts = Counter(symbol.qualname for symbol in new_symbols)

    def is_mostly_added(span: range) -> bool:
        return span.start in added_lines and sum(number in added_lines for number in span) >= 0.75 * len(span)

    unique = (symbol for symbol in new_symbols if counts[symbol.qualname] == 1)
    return [symbol for symbol in unique if is_mostly_added(range(symbol.line, symbol.end + 1))]
