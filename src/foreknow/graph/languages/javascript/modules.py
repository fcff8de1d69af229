"""Finds the files that a specifier names, as TypeScript, Node and the common bundlers do."""

from collections.abc import Iterable, Iterator

from foreknow.base import paths
from foreknow.graph.languages.javascript import manifests
from foreknow.graph.languages.javascript.exports import Mode, exported_as, mapped, split_name, targets_of
from foreknow.graph.languages.javascript.files import Files, file_at, is_declaration, without_extension
from foreknow.graph.languages.javascript.manifests import Config, strings, table
from foreknow.graph.resolve.workspace import Workspace

_TYPED_SUFFIXES = frozenset({"ts", "tsx", "mts", "cts", "vue", "svelte"})
_BUILD_FOLDERS = frozenset({"dist", "build", "out", "lib", "esm", "cjs", "es", "umd", "types", "typings"})
_MOST_CONFIGS = 50  # behind one tsconfig: those that extend one another many times over must not take forever
_SOURCE_FOLDERS = ("src", "source", "lib")
_DEPENDENCIES = ("dependencies", "devDependencies", "optionalDependencies")
# What frameworks map in configuration that is generated, or is a program: each prefix, and its folders in a package.
_CONVENTIONS = {"@/": ("src", ""), "~/": ("src", "app", ""), "$lib/": ("src/lib",), "/": ("", "public")}


class Modules:
    def __init__(self, workspace: Workspace) -> None:
        self.ws = workspace

    def find(self, path: str, spec: str, required: bool) -> Files:
        spec = spec.rpartition("!")[2].partition("?")[0]  # a bundler's loaders and options
        folder, mode = paths.folder(path), Mode(paths.suffix(path) in _TYPED_SUFFIXES, required)
        if spec in (".", "..") or spec.startswith(("./", "../")):
            place = paths.join(folder, spec)
            is_folder = spec.rpartition("/")[2] in ("", ".", "..")
            found = self._folder(place, mode) if is_folder else self._at(place, mode)
            return found or self._unbuilt(place, mode) or self._in_merged_roots(path, place, mode)
        config = self.config_of(path)
        key = ("js bare", config and config.path, self.package_of(folder), spec, mode)
        return self.ws.remember(key, lambda: self._bare(config, self.package_of(folder), spec, mode), ())

    def matching(self, path: str, pattern: str) -> Files:
        """The files that a relative glob or template may name."""
        place = paths.join(paths.folder(path), pattern)
        suffix, folder = paths.suffix(place), paths.folder(place)
        if not pattern.startswith(("./", "../")) or (not suffix and folder in paths.ancestors(path)):
            return ()
        suffixes = suffix.strip("{}").split(",") if suffix and "*" not in suffix else []
        candidates = [file for one in suffixes for file in self.ws.called(f"*.{one}")] or self.ws.files_in(folder)
        return tuple(filter(manifests.glob(place).fullmatch, candidates))

    def package_of(self, folder: str) -> str:
        """The nearest folder with a package.json, or else the root."""
        return paths.folder(self._nearest(folder, ("package.json",)))

    def config_of(self, path: str) -> Config | None:
        """The nearest tsconfig or jsconfig, or the project that it refers to for this file."""
        nearest = self._nearest(paths.folder(path), ("tsconfig.json", "jsconfig.json"))
        projects = self._projects(nearest) if nearest else []
        if len(projects) > 1:
            return next((project for project in projects if project.covers(path)), projects[0])
        return projects[0] if projects else None

    def _nearest(self, folder: str, names: tuple[str, ...]) -> str:
        def look() -> str:
            candidates = (paths.join(above, name) for above in (folder, *paths.ancestors(folder)) for name in names)
            return next(filter(self.ws.exists, candidates), "")

        return self.ws.remember(("js nearest", folder, names), look, "")

    def _projects(self, path: str) -> list[Config]:
        def look() -> list[Config]:
            files, projects = [path], []
            for file in files:
                projects.append(manifests.settled(self._config(file, (), [])))
                for place in projects[-1].references:
                    other = place if self.ws.exists(place) else paths.join(place, "tsconfig.json")
                    files += [other] if other not in files and self.ws.exists(other) else []
            return projects

        return self.ws.remember(("js projects", path), look, [])

    def _config(self, path: str, extending: tuple[str, ...], read: list[str]) -> Config:
        read.append(path)
        own, trail = manifests.document(self.ws, path), (*extending, path)
        bases = [self._extended(paths.folder(path), spec) for spec in strings(own.get("extends"))]
        kept = [base for base in bases if base and base not in trail] if len(read) < _MOST_CONFIGS else []
        return manifests.extended(path, own, (self._config(base, trail, read) for base in kept))

    def _extended(self, folder: str, spec: str) -> str:
        places = [paths.join(folder, spec)]
        if not spec.startswith("."):
            name, rest = split_name(spec)
            home = self._package_named(self.package_of(folder), name)
            if home is None:
                return ""
            exported = exported_as(manifests.package(self.ws, home), rest, Mode(required=True))
            places = [paths.join(home, place) for place in (*exported, rest)]
        candidates = (file for place in places for file in (place, f"{place}.json", f"{place}/tsconfig.json"))
        return next(filter(self.ws.exists, candidates), "")

    def _bare(self, config: Config | None, home: str, spec: str, mode: Mode) -> Files:
        if config:
            base = config.place("baseUrl")
            places = [*mapped(config.aliases, spec), *([] if base is None else [paths.join(base, spec)])]
            if found := _first(self._at(paths.join(place), mode) or self._unbuilt(place, mode) for place in places):
                return found
        if spec.startswith("#"):
            imports = table(manifests.package(self.ws, home).get("imports"))
            return _first(
                self._entries(home, [target], mode) if target[0] == "." else self._in_package(home, target, mode)
                for target in mapped({key: targets_of(value, mode) for key, value in imports.items()}, spec)
                if target
            )
        for prefix, folders in _CONVENTIONS.items():
            if f"{spec}/".startswith(prefix):
                return _first(self._at(paths.join(home, folder, spec[len(prefix) :]), mode) for folder in folders)
        return self._in_package(home, spec, mode)

    def _in_package(self, importer: str, spec: str, mode: Mode) -> Files:
        name, rest = split_name(spec)
        home = self._package_named(importer, name)
        if home is None:
            return ()
        manifest = manifests.package(self.ws, home)
        if found := self._entries(home, exported_as(manifest, rest, mode), mode):
            return found
        if not rest:
            return self._folder(home, mode)
        place = paths.join(home, rest)
        return self._at(place, mode) or self._unbuilt(place, mode) or self._at(paths.join(home, "src", rest), mode)

    def _package_named(self, importer: str, name: str) -> str | None:
        """The importer's own package, one that it links to, or a member of its workspace."""
        is_published = False
        for folder in (importer, *paths.ancestors(importer)):
            manifest = manifests.package(self.ws, folder)
            if manifest.get("name") == name and not is_published:
                return folder
            for version in strings([table(manifest.get(group)).get(name) for group in _DEPENDENCIES]):
                protocol, _, place = version.partition(":")
                if protocol in ("file", "link", "portal") or (protocol == "workspace" and place.startswith(".")):
                    return paths.join(folder, place)
                if protocol == "npm":
                    return None
                is_published = is_published or protocol not in ("workspace", "*")
            if (member := self._workspace(folder).get(name)) is not None:
                return member
        return None

    def _workspace(self, root: str) -> dict[object, str]:
        def look() -> dict[object, str]:
            folders = reversed(manifests.workspace_folders(self.ws, root))
            return {name: one for one in folders for name in strings(manifests.package(self.ws, one).get("name"))}

        return self.ws.remember(("js workspace", root), look, {})

    def _at(self, place: str, mode: Mode) -> Files:
        return self.ws.remember(
            ("js at", place, mode), lambda: file_at(self.ws, place, mode.typed) or self._folder(place, mode), ()
        )

    def _folder(self, folder: str, mode: Mode) -> Files:
        if not self.ws.is_folder(folder):
            return ()
        manifest = manifests.package(self.ws, folder)
        fields = ("source", *(("types", "typings") if mode.typed else ()), "main", "module", "svelte")
        entries = strings([manifest.get(field) for field in fields])
        found = self._entries(folder, entries, mode) or self._index(folder, mode)
        return found or (self._index(paths.join(folder, "src"), mode) if manifest else ())

    def _index(self, folder: str, mode: Mode) -> Files:
        return file_at(self.ws, paths.join(folder, "index"), mode.typed)

    def _entries(self, home: str, targets: Iterable[str], mode: Mode) -> Files:
        """The first of a package's targets that exists. Declarations bring along the next, which implements them."""
        found: Files = ()
        for target in targets:
            place = paths.join(home, target)
            source = self._unbuilt(place, mode) if place.startswith(paths.join(home, "dist") + "/") else ()
            files = (
                source or file_at(self.ws, place, mode.typed) or self._index(place, mode) or self._unbuilt(place, mode)
            )
            found += tuple(file for file in files if not found or not is_declaration(file))
            if not all(map(is_declaration, found)):
                break
        return found

    def _unbuilt(self, place: str, mode: Mode) -> Files:
        """The source of a file in a build folder."""
        return _first(
            file_at(self.ws, source, mode.typed) or self._index(source, mode) for source in self._sources(place)
        )

    def _sources(self, place: str) -> Iterator[str]:
        home, place = self.package_of(paths.folder(place)), without_extension(place)
        for name in ("tsconfig.json", "tsconfig.build.json"):
            for config in self._projects(paths.join(home, name)):
                for out in (config.place("outDir"), config.place("declarationDir")):
                    if out and place.startswith(f"{out}/"):
                        roots = config.places.get("rootDir") or [paths.join(home, "src"), home]
                        yield from (paths.join(root, place[len(out) :]) for root in roots)
        steps = place[len(home) :].lstrip("/").split("/")
        while steps and steps[0] in _BUILD_FOLDERS:
            del steps[0]
            yield from (paths.join(home, folder, *steps) for folder in _SOURCE_FOLDERS)
            if steps[:1] == ["src"]:
                yield paths.join(home, *steps)
            name = "".join(strings(manifests.package(self.ws, home).get("name")))
            if len(steps) == 1 and steps[0].partition(".")[0] in ("index", paths.basename(name)):
                yield paths.join(home, "src")  # a bundle of the whole package, like kit.esm.js

    def _in_merged_roots(self, path: str, place: str, mode: Mode) -> Files:
        config = self.config_of(path)
        roots = config.places.get("rootDirs", []) if config else []
        inside = [place[len(root) :] for root in roots if not root or place.startswith(f"{root}/")]
        return _first(self._at(paths.join(root, rest), mode) for rest in sorted(inside, key=len) for root in roots)


def _first(attempts: Iterable[Files]) -> Files:
    return next(filter(None, attempts), ())
