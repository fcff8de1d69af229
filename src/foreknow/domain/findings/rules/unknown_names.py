"""Rule: names that the added lines use and that resolve nowhere. A name in doubt is not listed."""

import re
import symtable
import warnings
from collections.abc import Callable, Iterator

from foreknow.base import paths
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings.builtin_names import PROVIDED
from foreknow.graph.files.file_types import language_of
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import CALL, HERE, Facts, Import, Reference, simple_name

_MOST_FILES_WITH_A_WORD = 30
# A module that does any of this may have a name that its text does not show.
_OPEN_MODULE = re.compile(
    r"import \*|export \*|def __getattr__|globals\(\)|sys\.modules|setattr\(|module\.exports *= *[^{ ]|"
    r"\.\.\.require|Object\.assign\(|exports\[|export =|__exportStar"
)


class UnknownName(NamedTuple):
    """A name or a module that resolves nowhere, with its first use."""

    name: str
    file: str
    line: int


class NameSearch:
    """Searches one changed file. `read` returns the text of any file, and the graph is that of the changed code."""

    def __init__(self, diff: FileDiff, graph: CodeGraph, read: Callable[[str], str]) -> None:
        self._graph, self._path, self._added, self._read = graph, diff.path, diff.added_lines, read
        self._language = diff.language or ""
        self._text = diff.new_text or ""
        self._facts: Facts = diff.new_facts
        if self._language == "go":  # where a plain import binds the package's name, which is mostly its folder's
            named = [entry._replace(alias=entry.alias or paths.basename(entry.spec)) for entry in self._facts.imports]
            self._facts = self._facts._replace(imports=named)
        self._uses = graph.uses_from(diff.path)
        self._resolved = {simple_name(use.name) for use in self._uses if use.target}
        self._words: dict[str, list[int]] = {}
        for number, line in diff.added_lines.items():
            for word in re.findall(r"[\w$]+", line):
                self._words.setdefault(word, []).append(number)
        self._bound = {entry.alias for entry in self._facts.imports}
        self._bound.update(part for entry in self._facts.definitions for part in entry.qualname.split("."))
        self.checked: set[str] = set()

    def find(self) -> list[UnknownName]:
        """The unknown names in line order; none if the file has a syntax error. Fills in `checked`."""
        if self._facts.broken:
            return []
        unknown = [name for entry in self._facts.imports if entry.spec for name in self._unknown_in_import(entry)]
        unknown += [name for reference in self._facts.references for name in self._unknown_in_reference(reference)]
        return sorted({name.name: name for name in reversed(unknown)}.values(), key=lambda name: name.line)

    def _unknown_in_import(self, entry: Import) -> Iterator[UnknownName]:
        if self._language == "go":
            return
        modules = self._imported_files(entry)
        if not modules and entry.line in self._added and self._is_missing_module(entry):
            yield UnknownName(entry.spec, self._path, entry.line)
        elif entry.name not in ("", "*", "default") and (line := self._line_of(entry.name, entry.line)):
            self.checked.add(entry.name)
            if modules and self._modules_lack(modules, entry.name):
                yield UnknownName(entry.name, self._path, line)

    def _unknown_in_reference(self, reference: Reference) -> Iterator[UnknownName]:
        head, *rest = reference.chain
        if head.startswith(HERE):
            if rest[1:2] == [CALL] and (line := self._line_of(rest[0], reference.line)):
                self.checked.add(rest[0])
                yield from [UnknownName(rest[0], self._path, line)] * self._is_missing_method(rest[0])
        elif head in self._bound:
            imports = [entry for entry in self._facts.imports if entry.alias == head]
            if len(imports) == 1 and rest and rest[0] != CALL and (line := self._line_of(rest[0], reference.line)):
                self.checked.add(rest[0])
                modules = self._files_of_alias(imports[0])
                yield from [UnknownName(rest[0], self._path, line)] * bool(
                    modules and self._modules_lack(modules, rest[0])
                )
        elif head.isidentifier() and (line := self._line_of(head, reference.line)):
            self.checked.add(head)
            yield from [UnknownName(head, self._path, line)] * self._is_unbound(head, rest[:1] == [CALL])

    def _line_of(self, word: str, first: int) -> int:
        """The first added line, from `first` on, that has the word; 0 if there is none."""
        return next((number for number in self._words.get(word, ()) if number >= first), 0)

    def _is_unbound(self, name: str, is_called: bool) -> bool:
        """Whether nothing binds a bare name: not the language, an import, a declaration or another file."""
        if name in PROVIDED[self._language] or name in self._resolved:
            return False
        has_wildcard = any(entry.name == "*" and not entry.kind.startswith("export") for entry in self._facts.imports)
        if self._language == "python":
            return not has_wildcard and _is_free_in_python(self._text, name)
        if not is_called or (has_wildcard and self._language == "go"):
            return False
        # Where every mention is a call, none declares it.
        mentions = re.findall(rf"(?<![\w$.])(function\*? +|func +)?{re.escape(name)}(?![\w$])( ?\(|<|\[)?", self._text)
        if any(declares or not calls for declares, calls in mentions):
            return False
        if self._language == "go":
            return not any(paths.folder(path) == paths.folder(self._path) for path in self._other_files_with(name))
        is_module = bool(self._facts.imports) or re.search(r"\bexports?\b", self._text)
        is_global = re.compile(
            rf"(?:global\w*|window|self)\.{name} *=|declare (?:function|const|var) {name}\b|\b{name}['\"]?: "
        )
        others = self._other_files_with(name)
        if not name[0].islower() or self._path.endswith((".vue", ".svelte")) or (others and not is_module):
            return False
        # What many files call without importing it, a framework provides.
        return not any(is_global.search(text := self._read(path)) or _only_calls(text, name) for path in others)

    def _is_missing_method(self, name: str) -> bool:
        """Whether nothing defines a method that is called on `self`.

        The graph records a guess at such a member only if no library's class may have it.
        """
        if not any(use.name == name and not use.target for use in self._uses) or self._other_files_with(name):
            return False
        is_dynamic = re.search(r"__getattr__|setattr\(|__dict__|Object\.assign\(this|\.prototype\b|Mixin", self._text)
        return not is_dynamic and not re.search(
            rf"(?<![\w$]){re.escape(name)}(?![\w$(])|(?<![\w$.]){re.escape(name)}\(", self._text
        )

    def _other_files_with(self, name: str) -> list[str]:
        """The other source files that contain the word. For a common word, just this file stands for them."""
        candidates = self._graph.files_containing_or_none(name, _MOST_FILES_WITH_A_WORD)
        if candidates is None:
            return [self._path]
        word = re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])")
        return [
            path for path in candidates if path != self._path and language_of(path) and word.search(self._read(path))
        ]

    def _imported_files(self, entry: Import) -> list[str]:
        """The project's files that an import names. The graph keeps only one line for each file, so names decide."""
        last = (
            re.split(r"[./]", entry.spec.rstrip("/"))[-1] if self._language == "python" else paths.basename(entry.spec)
        )
        imported = [use for use in self._uses if use.target and not use.name]
        if self._language == "python" and not entry.spec.startswith("."):
            tail = "/" + entry.spec.replace(".", "/")
            roots = {use.target: f"/{_module_path(use.target)}".rpartition(tail) for use in imported}
            # `import asyncio` does not name a module of that name inside one of the project's packages.
            return [
                path
                for path, (root, found, rest) in roots.items()
                if found and not rest and not self._graph.has_file(paths.join(root, "__init__.py"))
            ]
        if self._language == "go":
            return [use.target for use in imported if use.line == entry.line]
        on_line = [use.target for use in imported if use.line == entry.line]
        if self._language == "javascript" and entry.spec.startswith("."):
            wanted = paths.join(paths.folder(self._path), entry.spec)
            return on_line or [
                use.target for use in imported if _module_path(use.target) in (wanted, _module_path(wanted))
            ]
        return [path for path in on_line if not last or paths.basename(_module_path(path)) == last]

    def _files_of_alias(self, entry: Import) -> list[str]:
        """The files of the module that an import's alias stands for, if it stands for one."""
        if self._language == "python" and entry.name:
            return self._imported_files(
                entry._replace(spec=f"{entry.spec}{'.' * (entry.spec[-1:] != '.')}{entry.name}")
            )
        is_plain = self._language != "python" or "." not in entry.spec
        is_namespace = self._language != "javascript" or re.search(rf"\* as {re.escape(entry.alias)}\b", self._text)
        modules = self._imported_files(entry) if entry.spec and not entry.name and is_plain and is_namespace else []
        if self._language == "go" and modules:
            return [path for path in self._graph.files() if paths.folder(path) == paths.folder(modules[0])]
        return modules

    def _modules_lack(self, modules: list[str], name: str) -> bool:
        """Whether these imported files surely do not provide the name."""
        if name in self._resolved or name.startswith("__") or any(language_of(path) is None for path in modules[:1]):
            return False
        if self._graph.files_named(name) or self._graph.has_folder_ending(name):  # it may be a module of a package
            return False
        word = re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])")
        texts = [self._read(path) for path in modules]
        return any(texts) and not any(word.search(text) or _OPEN_MODULE.search(text) for text in texts)

    def _is_missing_module(self, entry: Import) -> bool:
        """Whether an import names a module of this project that has no file."""
        if self._language == "javascript":
            if not entry.spec.startswith(("./", "../")) or re.search(
                r"\b(?:dist|build|out|gen\w*|node_modules)/|[?$]", entry.spec
            ):
                return False
            name = paths.basename(paths.join(paths.folder(self._path), entry.spec))
            is_code = language_of(name) or not paths.suffix(name)
        else:
            top, _, _ = entry.spec.partition(".")
            name = entry.spec.rpartition(".")[2]
            is_ours = not top or any(
                path.endswith(f"/{top}/__init__.py") for path in map("/{}".format, self._graph.files_named("__init__"))
            )
            is_code = is_ours and "." in entry.spec and not name.startswith("_") and "version" not in name
        stem = name.partition(".")[0]
        return bool(is_code and stem) and not self._graph.files_named(stem) and not self._graph.has_folder_ending(name)


def is_checked(path: str) -> bool:
    """Whether the rule covers this file: Python, Go or JavaScript, and neither a stub nor a fixture."""
    is_fixture = not {"fixtures", "__fixtures__", "testdata"}.isdisjoint(path.split("/"))
    return language_of(path) in PROVIDED and not path.endswith((".d.ts", ".pyi")) and not is_fixture


def _module_path(path: str) -> str:
    bare = path.rpartition(".")[0] if language_of(path) else path
    return paths.folder(bare) if paths.basename(bare) in ("__init__", "index") else bare


def _only_calls(text: str, name: str) -> bool:
    """Whether the text calls the name, and neither declares it nor uses it in another way."""
    mentions = re.findall(rf"(?<![\w$.])(function\*? +)?{re.escape(name)}(?![\w$])(\()?", text)
    return bool(mentions) and all(calls and not declares for declares, calls in mentions)


def _is_free_in_python(text: str, name: str) -> bool:
    """Whether the compiler finds the name read as a global, and bound as one nowhere."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tables = [symtable.symtable(text, "", "exec")]
    except (SyntaxError, ValueError, RecursionError):  # it may be written for a newer Python
        return False
    for table in tables:
        tables += table.get_children()
    symbols = [table.lookup(name) for table in tables if name in table.get_identifiers()]
    as_global = [symbol for symbol in symbols if symbol.is_global()]
    is_bound = any(symbol.is_assigned() or symbol.is_imported() for symbol in as_global)
    return bool(as_global) and not is_bound and not re.search(r"globals\(\)|\bexec\(|except \(?NameError", text)
