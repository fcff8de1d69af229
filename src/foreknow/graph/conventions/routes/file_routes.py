"""Routes that are a file's path: Next.js, Nuxt and SvelteKit."""

import re
from collections.abc import Iterator

from foreknow.base import paths, roles
from foreknow.base.documents import as_dict, parse_json
from foreknow.graph.conventions.routes.patterns import PAGE, VERBS, Route, segments_of
from foreknow.graph.resolve.workspace import Targets, Workspace

# For the name of a folder of routes: the framework's package, and which files below it are routes. The groups of a
# pattern are the URL's path, and a mark if the file is a page.
_FOLDERS = {
    "pages": (("next", r"(?!_)(?=api/|()).*?(?=(?:index)?\.[jt]sx?$)"), ("nuxt", r"().*?(?=(?:index)?\.vue$)")),
    "app": (("next", r"(?:.*/)?(?=(?:route|page())\.[jt]sx?$)"),),
    "routes": (("@sveltejs/kit", r"(?:.*/)?(?=\+(?:server|page()(?:\.server)?)\.\w+$)"),),
    "server": (("nuxt", rf"(?=api/|routes/).*?(?=(?:index)?(?:\.(?:{'|'.join(VERBS)}))?\.[jt]s$)"),),
}


def routes(ws: Workspace) -> Iterator[Route]:
    for name, frameworks in _FOLDERS.items():
        for folder in ws.paths_named(name):
            parent = paths.folder(folder)
            package = paths.folder(parent) if paths.basename(parent) in ("src", "app") else parent
            if not ws.exists(paths.join(package, "package.json")):
                continue
            manifest = parse_json(ws.text(paths.join(package, "package.json")))
            dependencies = as_dict(manifest.get("dependencies")) | as_dict(manifest.get("devDependencies"))
            for framework, pattern in frameworks:
                if framework in dependencies:
                    yield from _routes_in(ws, folder, pattern)


def _routes_in(ws: Workspace, folder: str, pattern: str) -> Iterator[Route]:
    pending = ws.children(folder)
    for path in pending:
        if ws.is_folder(path):
            pending += ws.children(path)
        elif (match := re.match(pattern, path[len(folder) + 1 :])) and not roles.has_test_name(path):
            url = re.sub(r"(?:^|/)(?:\([^/]*\)|@[^/]*)(?=/)", "", match[0].removeprefix("routes/"))  # groups and slots
            url = re.sub(r"(?<![^/])_(?=\w)", ":", url) if path.endswith(".vue") else url  # Nuxt 2's parameters
            in_name = paths.suffix(paths.stem(path))
            methods = PAGE if match.lastindex else in_name.upper() if in_name in VERBS else ""
            exported = {verb.upper(): _exported(ws, path, verb.upper()) for verb in VERBS}
            by_methods = {verb: targets for verb, targets in exported.items() if targets}
            for verb, targets in (by_methods or {methods: _exported(ws, path, "default") or ((path, ""),)}).items():
                yield Route(segments_of(url), verb, "", path, False, targets, "")


def _exported(ws: Workspace, path: str, name: str) -> Targets:
    resolver = ws.resolver(path)
    targets = resolver.in_module(path, name) if resolver else ()
    return tuple(target for target in targets if target[1] and ws.definition(*target))
