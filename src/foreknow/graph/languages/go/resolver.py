"""Resolves Go names. A package is a folder whose files share their names, and interfaces are implemented implicitly."""

import re
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase

from foreknow.base import paths
from foreknow.graph.languages.go import gomod
from foreknow.graph.languages.go.syntax import EMBED, UNALIASED
from foreknow.graph.parse.facts import CALL, Chain, Definition, Import, container_of, simple_name
from foreknow.graph.resolve.resolver import ResolvedName, Resolver, unique
from foreknow.graph.resolve.workspace import Target, Targets

Shape = tuple[int, bool] | None
Methods = tuple[tuple[str, Shape], ...]

_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}")
_SYSTEMS = frozenset(
    {"aix", "android", "darwin", "dragonfly", "freebsd", "illumos", "ios", "js", "linux", "netbsd", "openbsd"}
    | {"plan9", "solaris", "wasip1", "windows"}
)


class GoResolver(Resolver):
    """A package is the namespace `FOLDER/`. Its external tests import `FOLDER/_test`, which includes its test files."""

    def locate(self, path: str, entry: Import) -> Targets:
        importer_folder = paths.folder(path)
        folder = self.ws.remember(
            ("go", importer_folder, entry.spec), lambda: gomod.folder_of(self.ws, importer_folder, entry.spec), None
        )
        if folder is None or not self._package_in(folder):
            return ()
        return (("", f"{folder}/_test" if folder == importer_folder and _is_test(path) else f"{folder}/"),)

    def opened_files(self, path: str, entry: Import, used: set[str]) -> Iterable[str]:
        """The files of a package that the importer uses; all of them if it uses none, as in a blank import."""
        for _, namespace in self.locate_cached(path, entry):
            folder = paths.folder(namespace)
            files = [file for file in self._sources(folder) if self.ws.package(file) == self._package_in(folder)]
            is_blank = not (entry.alias or entry.name or entry.kind)
            yield from files if is_blank else [file for file in files if file in used] or files

    def resolve_first_name(self, path: str, context: str, name: str) -> Targets:
        return super().resolve_first_name(path, "", name)  # in `Params Params`, the field hides no type

    def top_level(self, path: str, name: str) -> Targets:
        if name == "_":
            return ()
        if self.ws.definition(path, name):
            return ((path, name),)
        if imported := self._imported_packages(path).get(name):
            return imported
        shared = self._in_package(paths.folder(path), self.ws.package(path), name, _is_test(path))
        return _for_same_system(path, shared) or self.from_wildcards(path, name, own=True)

    def in_namespace(self, namespace: str, name: str) -> Targets:
        folder = paths.folder(namespace)
        if name[0].islower() or name[0] == "_":
            return ()
        return self._in_package(folder, self._package_in(folder), name, namespace.endswith("_test"))

    def in_definition(self, owner: Target, name: str) -> Targets:
        found = super().in_definition(owner, name)
        definition = self.ws.definition(*owner)
        if found and definition and definition.kind == "type":
            # A named slice also stands for its elements, which may have a method of the same name.
            return unique((*found, *self.members(self.type_of(owner) or (), name)))
        return found

    def added_members(self, owner: Target, name: str) -> Targets:
        path, qualname = owner
        methods = self._in_package(paths.folder(path), self.ws.package(path), f"{qualname}.{name}", True)
        # An embedded type is also a field of that name.
        return _for_same_system(path, methods) or tuple(base for base in self.bases(owner) if base[1] == name)

    def resolve_chain(self, path: str, context: str, chain: Chain) -> list[ResolvedName]:
        steps = super().resolve_chain(path, context, chain)
        resolved = [step for step in steps if step.targets]
        if 0 < len(resolved) == len(chain) - 1 and CALL not in chain:
            owners = (self.ws.definition(*owner) for owner in self.value_of(path, context, chain[:-1]))
            if any(owner and owner.kind == "type" for owner in owners):
                # In a literal of a named map type, a key is a constant or a variable.
                key = self.resolve_first_name(path, context, chain[-1])
                return [*resolved, ResolvedName(chain[-1], False, key)] if key else steps
        return steps

    def implied(self, path: str) -> Targets:
        patterns = (entry.name for entry in self.ws.bindings(path, "") if entry.kind == EMBED)
        return unique((file, "") for pattern in patterns for file in self._embedded_files(paths.folder(path), pattern))

    def overridden(self, path: str, qualname: str) -> Targets:
        """The interface methods that this method implements, in each interface that its type satisfies."""
        receiver, name = container_of(qualname), simple_name(qualname)
        definition = self.ws.definition(path, qualname)
        if (
            definition is None
            or definition.kind != "method"
            or not receiver
            or "." in receiver
            or self._is_interface((path, receiver))
        ):
            return ()  # a method with no receiver belongs to an anonymous interface
        types = self.resolve_first_name(path, "", receiver)
        return tuple(
            (file, f"{interface}.{name}")
            for methods, interfaces in self._interfaces_with(name).items()
            if all(self._has_method(types, *method) for method in methods)
            for file, interface in interfaces
            if _may_implement(path, file, name)
        )

    def _interfaces_with(self, method: str) -> dict[Methods, list[Target]]:
        """The interfaces that declare a method, grouped by their full method set."""

        def compute() -> dict[Methods, list[Target]]:
            groups: dict[Methods, list[Target]] = {}
            for path, qualname in self.ws.definitions_named(method):
                if path.endswith(".go") and self._is_interface(interface := (path, container_of(qualname))):
                    groups.setdefault(self._methods_of(interface), []).append(interface)
            return groups

        return self.ws.remember(("go interfaces", method), compute, {})

    def _methods_of(self, interface: Target) -> Methods:
        return tuple(
            (simple_name(qualname), _shape(self.ws.definition(path, qualname)))
            for path, interface_name in self.lineage(interface)
            for qualname in self.ws.qualnames(path)
            if container_of(qualname) == interface_name
        )

    def _has_method(self, types: Targets, name: str, shape: Shape) -> bool:
        return any(_shape(self.ws.definition(*method)) == shape for method in self.members(types, name))

    def _is_interface(self, target: Target) -> bool:
        definition = self.ws.definition(*target)
        return definition is not None and definition.kind == "interface"

    def _imported_packages(self, path: str) -> dict[str, Targets]:
        """The packages of this repository that a file imports, by the names that it has for them."""

        def compute() -> dict[str, Targets]:
            names = {}
            for entry in self.ws.imports(path):
                if (entry.alias or entry.kind == UNALIASED) and (found := self.locate_cached(path, entry)):
                    names[entry.alias or self._package_in(paths.folder(found[0][1]))] = found
            return names

        return self.ws.remember(("go imports", path), compute, {})

    def _in_package(self, folder: str, package: str, qualname: str, with_tests: bool) -> Targets:
        """Every definition of a name in a package. Files for different platforms or build tags may each have one."""
        name = simple_name(qualname)

        def by_folder() -> dict[tuple[str, str], list[str]]:
            files: dict[tuple[str, str], list[str]] = {}
            for path, defined in self.ws.definitions_named(name):
                if _is_built(path):
                    files.setdefault((paths.folder(path), defined), []).append(path)
            return files

        files: dict[tuple[str, str], list[str]] = self.ws.remember(("go named", name), by_folder, {})
        return tuple(
            (path, qualname)
            for path in files.get((folder, qualname), ())
            if (with_tests or not _is_test(path)) and self.ws.package(path) == package
        )

    def _package_in(self, folder: str) -> str:
        """The name of the package that a folder offers for import.

        `main` loses: it may be a generator behind a build tag.
        """

        def compute() -> str:
            counts = Counter(filter(None, map(self.ws.package, self._sources(folder))))
            return max(counts, key=lambda name: (name not in ("main", "documentation"), counts[name]), default="")

        return self.ws.remember(("go package", folder), compute, "")

    def _sources(self, folder: str) -> list[str]:
        return [path for path in self.ws.files_in(folder) if _is_built(path) and not _is_test(path)]

    def _embedded_files(self, folder: str, pattern: str) -> list[str]:
        """The files that an embed pattern matches, and all files within the folders that it matches."""
        matches = [folder]
        for part in pattern.split("/"):
            inside = (path for match in matches for path in self.ws.children(match))
            matches = [path for path in inside if fnmatchcase(paths.basename(path), part)]
        for match in matches:
            matches += self.ws.children(match)
        return [match for match in matches if self.ws.exists(match)]


def _may_implement(path: str, interface_file: str, method: str) -> bool:
    """Whether a method in `path` can count as implementing an interface in `interface_file`.

    Tests declare interfaces only to check values with, so these count only for tests in their folder. An unexported
    method counts only within its package.
    """
    is_same_package = paths.folder(path) == paths.folder(interface_file)
    return is_same_package and _is_test(path) if _is_test(interface_file) else is_same_package or method[0].isupper()


def _is_test(path: str) -> bool:
    return path.endswith("_test.go")


def _is_built(path: str) -> bool:
    return path.endswith(".go") and not paths.basename(path).startswith(("_", "."))


def _for_same_system(path: str, definitions: Targets) -> Targets:
    """Drops the definitions in files named for another operating system than `path`, unless none would remain."""
    if len(definitions) < 2 or not (system := _system(path)):
        return definitions
    return tuple(target for target in definitions if _system(target[0]) in ("", system)) or definitions


def _system(path: str) -> str:
    """The operating system in a file name such as `poll_linux.go`; empty if there is none."""
    return next((word for word in paths.stem(path).removesuffix("_test").split("_")[1:][-2:] if word in _SYSTEMS), "")


def _shape(method: Definition | None) -> Shape:
    """A method's number of parameters, and whether it has a result.

    Type names are ignored: they differ between packages.
    """
    if method is None or method.kind != "method":
        return None
    parameters, nested = method.signature[1:-1], 1
    while nested:
        parameters, nested = _BRACKETED.subn("", parameters)
    return sum(1 for part in parameters.split(",") if part.strip()), bool(method.type)


RESOLVER = GoResolver
