"""The names that Nuxt and similar plugins import for a file: components, composables and utilities."""

import re

from foreknow.base import paths, roles
from foreknow.graph.languages.javascript.modules import ModuleFinder
from foreknow.graph.resolve.workspace import Target, Workspace

VIRTUAL_MODULES = ("#components", "#imports")
_FOLDERS = r"(?:app/|src/)?(?:composables|stores|utils|shared/utils)/[^/]+|server/utils/[^/]+"


def auto_imported(ws: Workspace, modules: ModuleFinder, path: str, name: str) -> Target | None:
    """The module that supplies a name, and the name under which it exports it."""
    package = modules.package_of(paths.folder(path))
    is_nuxt = ws.remember(("nuxt", package), lambda: _is_nuxt(ws, modules, package), False)
    if not is_nuxt and not path.endswith(".vue"):
        return None
    if name[0].isupper() and (component := _component(ws, modules, package, name, is_nuxt)):
        return component, "default"
    named = [(file, name) for file, qualname in ws.definitions_named(name) if qualname == name] if is_nuxt else []
    named += [(file, "default") for end in ("ts", "js") for file in ws.paths_named(f"{name}.{end}")] if is_nuxt else []
    prefix, is_server = f"{package}/".lstrip("/"), "/server/" in f"/{path}"
    found = (
        (file, export)
        for file, export in named
        if file.startswith(prefix)
        and re.fullmatch(_FOLDERS, file[len(prefix) :])
        and ("shared/" in file or ("/server/" in f"/{file}") == is_server)
        and not roles.is_test(file)
    )
    return next(found, None)


def _is_nuxt(ws: Workspace, modules: ModuleFinder, package: str) -> bool:
    has_config = any(ws.exists(paths.join(package, f"nuxt.config.{end}")) for end in ("ts", "js"))
    return has_config or modules.depends_on(package, "nuxt", "unplugin-auto-import")


def _component(ws: Workspace, modules: ModuleFinder, package: str, name: str, is_nuxt: bool) -> str:
    """The one file of that name under `components`. In Nuxt, its folders may be the name's first words."""
    words = re.findall(r"[A-Z][a-z\d]*", name.removeprefix("Lazy") if is_nuxt else name)
    for cut in range(len(words) if is_nuxt else min(1, len(words))):
        spellings = ("".join(words[cut:]), "-".join(words[cut:]).lower())
        files = [
            file
            for spelling in spellings
            for file in ws.paths_named(f"{spelling}.vue")
            if "components" in file.split("/")
            and modules.package_of(paths.folder(file)) == package
            and (not cut or _letters(paths.folder(file).rpartition("components/")[2]) == "".join(words[:cut]).lower())
        ]
        if len(files) == 1:
            return files[0]
    return ""


def _letters(folders: str) -> str:
    return re.sub(r"[^a-z\d]", "", folders.lower())
