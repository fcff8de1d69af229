"""Finds the files that a specifier names, as TypeScript, Node and the common bundlers do."""

from collections.abc import Iterable, Iterator

from foreknow.base import paths
from foreknow.base.documents import as_dict, as_strings
from foreknow.base.workspaces import compile_glob
from foreknow.graph.languages.javascript import manifests
from foreknow.graph.languages.javascript.aliases import aliased_paths
from foreknow.graph.languages.javascript.exports import (
    ImportMode,
    conditional_targets,
    export_targets,
    map_specifier,
    split_package_name,
)
from foreknow.graph.languages.javascript.files import Files, file_at, is_declaration, without_extension
from foreknow.graph.languages.javascript.manifests import TsConfig
from foreknow.graph.resolve.workspace import Workspace

_TYPED_SUFFIXES = frozenset({"ts", "tsx", "mts", "cts", "vue", "svelte"})
_BUILD_FOLDERS = frozenset({"dist", "build", "out", "lib", "esm", "cjs", "es", "umd", "types", "typings"})
_PLATFORMS = ("ios", "android", "native", "web")
_MOST_CONFIGS = 50  # per tsconfig, so that configs that extend one another many times over do not take forever
_SOURCE_FOLDERS = ("src", "source", "lib")
_DEPENDENCIES = ("dependencies", "devDependencies", "optionalDependencies")
# Aliases that frameworks set in generated or executable configuration: each prefix, and its folders in a package.
_CONVENTIONS = {"@/": ("src", ""), "~/": ("src", "app", ""), "$lib/": ("src/lib",), "/": ("", "public")}


class ModuleFinder:
    def __init__(self, workspace: Workspace) -> None:
        self.ws = workspace

    def find(self, path: str, spec: str, required: bool) -> Files:
        """The files of the module that `path` imports as `spec`; none for a library."""
        spec = spec.rpartition("!")[2].partition("?")[0]  # a bundler's loaders and options
        folder, mode = paths.folder(path), ImportMode(paths.suffix(path) in _TYPED_SUFFIXES, required)
        if spec in (".", "..") or spec.startswith(("./", "../")):
            target = paths.join(folder, spec)
            is_folder = spec.rpartition("/")[2] in ("", ".", "..")
            found = self._folder_entry(target, mode) if is_folder else self._file_or_folder(target, mode)
            found += self._for_platforms(path, target, found)
            return found or self._source_of_built(target, mode) or self._in_root_dirs(path, target, mode)
        config = self.config_of(path)
        key = ("js bare", config and config.path, self.package_of(folder), spec, mode)
        return self.ws.remember(key, lambda: self._resolve_bare(config, self.package_of(folder), spec, mode), ())

    def glob_files(self, path: str, pattern: str) -> Files:
        """The files that a glob or template may name. It is relative, or starts at the package's root."""
        if pattern.startswith("/"):
            pattern = "./" + "../" * (path[len(self.package_of(paths.folder(path))) :].strip("/").count("/")) + pattern
        full_pattern = paths.join(paths.folder(path), pattern)
        suffix, folder = paths.suffix(full_pattern), paths.folder(full_pattern)
        if not pattern.startswith(("./", "../")) or (not suffix and folder in paths.ancestors(path)):
            return ()
        suffixes = suffix.strip("{}").split(",") if suffix and "*" not in suffix else []
        by_suffix = [file for extension in suffixes for file in self.ws.paths_named(f"*.{extension}")]
        candidates = by_suffix or self.ws.files_in(folder)
        return tuple(filter(compile_glob(full_pattern).fullmatch, candidates))

    def package_of(self, folder: str) -> str:
        """The nearest folder with a package.json, or else the root."""
        return paths.folder(self._nearest(folder, ("package.json",)))

    def config_of(self, path: str) -> TsConfig | None:
        """The nearest tsconfig or jsconfig, or the referenced project of that config which covers the file."""
        nearest = self._nearest(paths.folder(path), ("tsconfig.json", "jsconfig.json"))
        projects = self._projects(nearest) if nearest else []
        if len(projects) > 1:
            return next((project for project in projects if project.covers(path)), projects[0])
        return projects[0] if projects else None

    def depends_on(self, package: str, *names: str) -> bool:
        """Whether a package lists one of these among its dependencies."""
        manifest = manifests.package_json(self.ws, package)
        return any(name in as_dict(manifest.get(group)) for group in _DEPENDENCIES for name in names)

    def _for_platforms(self, path: str, target: str, found: Files) -> Files:
        """The files such as `Button.ios.js`, of which React Native's bundler chooses one."""
        if found and not self.depends_on(self.package_of(paths.folder(path)), "react-native", "expo"):
            return ()
        stems = (f"{stem}.{platform}" for stem in (target, f"{target}/index") for platform in _PLATFORMS)
        names = tuple(f"{stem}." for stem in stems)
        files = (*self.ws.files_in(paths.folder(target)), *self.ws.files_in(target))
        return tuple(
            file
            for file in files
            if file.startswith(names) and f"{paths.folder(file)}/{paths.stem(file)}.".lstrip("/") in names
        )

    def _nearest(self, folder: str, names: tuple[str, ...]) -> str:
        def compute() -> str:
            candidates = (paths.join(above, name) for above in (folder, *paths.ancestors(folder)) for name in names)
            return next(filter(self.ws.exists, candidates), "")

        return self.ws.remember(("js nearest", folder, names), compute, "")

    def _projects(self, path: str) -> list[TsConfig]:
        """The config at `path`, then all those that it references, directly or not."""

        def compute() -> list[TsConfig]:
            files, projects = [path], []
            for file in files:
                projects.append(manifests.finalize_config(self._load_config(file, (), [])))
                for reference in projects[-1].references:
                    other = reference if self.ws.exists(reference) else paths.join(reference, "tsconfig.json")
                    files += [other] if other not in files and self.ws.exists(other) else []
            return projects

        return self.ws.remember(("js projects", path), compute, [])

    def _load_config(self, path: str, extending: tuple[str, ...], read: list[str]) -> TsConfig:
        """A config merged with its bases.

        `extending` guards against cycles, and `read` collects the files read so far.
        """
        read.append(path)
        document, extends_chain = manifests.read_json(self.ws, path), (*extending, path)
        bases = [self._find_base_config(paths.folder(path), spec) for spec in as_strings(document.get("extends"))]
        kept = [base for base in bases if base and base not in extends_chain] if len(read) < _MOST_CONFIGS else []
        return manifests.merge_config(path, document, (self._load_config(base, extends_chain, read) for base in kept))

    def _find_base_config(self, folder: str, spec: str) -> str:
        """The path of the config that an `extends` entry names; empty if it is not in the repository."""
        targets = [paths.join(folder, spec)]
        if not spec.startswith("."):
            name, rest = split_package_name(spec)
            package = self._package_named(self.package_of(folder), name)
            if package is None:
                return ""
            exported = export_targets(manifests.package_json(self.ws, package), rest, ImportMode(required=True))
            targets = [paths.join(package, target) for target in (*exported, rest)]
        candidates = (file for target in targets for file in (target, f"{target}.json", f"{target}/tsconfig.json"))
        return next(filter(self.ws.exists, candidates), "")

    def _resolve_bare(self, config: TsConfig | None, package: str, spec: str, mode: ImportMode) -> Files:
        """Resolves a specifier that is not relative: by tsconfig, a bundler, `#` imports, a framework, a package."""
        if config:
            base = config.place("baseUrl")
            targets = [*map_specifier(config.aliases, spec), *([] if base is None else [paths.join(base, spec)])]
            if found := _first(
                self._file_or_folder(paths.join(candidate), mode) or self._source_of_built(candidate, mode)
                for candidate in targets
            ):
                return found
        if found := _first(self._file_or_folder(path, mode) for path in aliased_paths(self.ws, package, spec)):
            return found
        if spec.startswith("#"):
            imports = as_dict(manifests.package_json(self.ws, package).get("imports"))
            patterns = {key: conditional_targets(value, mode) for key, value in imports.items()}
            return _first(
                self._first_entry(package, [target], mode)
                if target[0] == "."
                else self._in_package(package, target, mode)
                for target in map_specifier(patterns, spec)
                if target
            )
        for prefix, folders in _CONVENTIONS.items():
            if f"{spec}/".startswith(prefix):
                return _first(
                    self._file_or_folder(paths.join(package, folder, spec[len(prefix) :]), mode) for folder in folders
                )
        return self._in_package(package, spec, mode)

    def _in_package(self, importer: str, spec: str, mode: ImportMode) -> Files:
        name, subpath = split_package_name(spec)
        package = self._package_named(importer, name)
        if package is None:
            return ()
        manifest = manifests.package_json(self.ws, package)
        if found := self._first_entry(package, export_targets(manifest, subpath, mode), mode):
            return found
        if not subpath:
            return self._folder_entry(package, mode)
        target = paths.join(package, subpath)
        return (
            self._file_or_folder(target, mode)
            or self._source_of_built(target, mode)
            or self._file_or_folder(paths.join(package, "src", subpath), mode)
        )

    def _package_named(self, importer: str, name: str) -> str | None:
        """The folder of the package with this name: the importer's own, one that it links to, or a workspace member."""
        is_published = False
        for folder in (importer, *paths.ancestors(importer)):
            manifest = manifests.package_json(self.ws, folder)
            if manifest.get("name") == name and not is_published:
                return folder
            for version in as_strings([as_dict(manifest.get(group)).get(name) for group in _DEPENDENCIES]):
                protocol, _, location = version.partition(":")
                if protocol in ("file", "link", "portal") or (protocol == "workspace" and location.startswith(".")):
                    return paths.join(folder, location)
                if protocol == "npm":
                    return None
                is_published = is_published or protocol not in ("workspace", "*")
            if (member := self._workspace_packages(folder).get(name)) is not None:
                return member
        return None

    def _workspace_packages(self, root: str) -> dict[object, str]:
        def compute() -> dict[object, str]:
            folders = reversed(manifests.workspace_folders(self.ws, root))
            return {
                name: folder
                for folder in folders
                for name in as_strings(manifests.package_json(self.ws, folder).get("name"))
            }

        return self.ws.remember(("js workspace", root), compute, {})

    def _file_or_folder(self, path: str, mode: ImportMode) -> Files:
        return self.ws.remember(
            ("js at", path, mode), lambda: file_at(self.ws, path, mode.typed) or self._folder_entry(path, mode), ()
        )

    def _folder_entry(self, folder: str, mode: ImportMode) -> Files:
        """The module that importing a folder gives: an entry in its package.json, or else its index file."""
        if not self.ws.is_folder(folder):
            return ()
        manifest = manifests.package_json(self.ws, folder)
        fields = ("source", *(("types", "typings") if mode.typed else ()), "main", "module", "svelte")
        entries = as_strings([manifest.get(field) for field in fields])
        found = self._first_entry(folder, entries, mode) or self._index(folder, mode)
        return found or (self._index(paths.join(folder, "src"), mode) if manifest else ())

    def _index(self, folder: str, mode: ImportMode) -> Files:
        return file_at(self.ws, paths.join(folder, "index"), mode.typed)

    def _first_entry(self, package: str, targets: Iterable[str], mode: ImportMode) -> Files:
        """The first of a package's targets that exists.

        A declaration file is followed by the target that implements it.
        """
        found: Files = ()
        for target in targets:
            path = paths.join(package, target)
            source = self._source_of_built(path, mode) if path.startswith(paths.join(package, "dist") + "/") else ()
            files = (
                source
                or file_at(self.ws, path, mode.typed)
                or self._index(path, mode)
                or self._source_of_built(path, mode)
            )
            found += tuple(file for file in files if not found or not is_declaration(file))
            if not all(map(is_declaration, found)):
                break
        return found

    def _source_of_built(self, path: str, mode: ImportMode) -> Files:
        """The source of a file in a build folder."""
        return _first(
            file_at(self.ws, source, mode.typed) or self._index(source, mode)
            for source in self._source_candidates(path)
        )

    def _source_candidates(self, path: str) -> Iterator[str]:
        """Yields the paths that a built file may have been compiled from, by tsconfig and then by convention."""
        package, path = self.package_of(paths.folder(path)), without_extension(path)
        for name in ("tsconfig.json", "tsconfig.build.json"):
            for config in self._projects(paths.join(package, name)):
                for out in (config.place("outDir"), config.place("declarationDir")):
                    if out and path.startswith(f"{out}/"):
                        roots = config.places.get("rootDir") or [paths.join(package, "src"), package]
                        yield from (paths.join(root, path[len(out) :]) for root in roots)
        segments = path[len(package) :].lstrip("/").split("/")
        while segments and segments[0] in _BUILD_FOLDERS:
            del segments[0]
            yield from (paths.join(package, folder, *segments) for folder in _SOURCE_FOLDERS)
            if segments[:1] == ["src"]:
                yield paths.join(package, *segments)
            name = "".join(as_strings(manifests.package_json(self.ws, package).get("name")))
            if len(segments) == 1 and segments[0].partition(".")[0] in ("index", paths.basename(name)):
                yield paths.join(package, "src")  # a bundle of the whole package, like kit.esm.js

    def _in_root_dirs(self, path: str, target: str, mode: ImportMode) -> Files:
        """Resolves a relative import across the folders that tsconfig's `rootDirs` merges."""
        config = self.config_of(path)
        roots = config.places.get("rootDirs", []) if config else []
        inside = [target[len(root) :] for root in roots if not root or target.startswith(f"{root}/")]
        return _first(
            self._file_or_folder(paths.join(root, rest), mode) for rest in sorted(inside, key=len) for root in roots
        )


def _first(attempts: Iterable[Files]) -> Files:
    return next(filter(None, attempts), ())
