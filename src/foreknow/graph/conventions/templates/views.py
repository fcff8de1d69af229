"""Code that names a template without its extension: Laravel's `view`, Express's `render`, Go's and Spring's names."""

from collections.abc import Iterable

from foreknow.graph.conventions.shared.files import find_files
from foreknow.graph.conventions.shared.nearest import nearest_registration
from foreknow.graph.conventions.templates.tags import DEFINED
from foreknow.graph.files.file_types import is_template, language_of
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

_NAME = r"""["']([\w./:-]{1,200})["'](?=\s*[,);\n])"""
_SPRING = (rf"return {_NAME}", rf"(?:ModelAndView|setViewName)\({_NAME}")
_CALLS = {
    "php": (
        rf"(?:view|View::make|markdown|assertViewIs)\(\s*(?:'/[^']*',\s*)?{_NAME}",
        rf"\b(?:view|markdown): *{_NAME}",
    ),
    "javascript": (rf"\.(?:render|view)\(\s*{_NAME}",),
    "go": (rf"\.(?:Render|ExecuteTemplate|HTML|Lookup)\((?:[\w.&]+,\s*)?{_NAME}",),
    "java": _SPRING,
    "kotlin": _SPRING,
}
_EXTENSIONS = {
    "javascript": ("ejs", "pug", "hbs", "handlebars", "njk", "html", "jade", "mustache", "liquid"),
    "go": ("html", "tmpl", "gohtml", "tpl"),
}


def scan(source: Source) -> None:
    for pattern in _CALLS[source.language]:
        for match in source.matches(pattern):
            if not source.is_secret(*match.span(1)):
                refer_to_view(source, match.start(1), match[1])


def refer_to_view(source: Source, position: int, name: str) -> None:
    source.refer("templates.views", position, name)


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    name, language = reference.parts[0], language_of(path) or ""
    files = [file for file, _ in nearest_registration(ws, path, DEFINED + name)] if language == "go" else []
    if language == "php":
        spellings = [
            f"views/{name.rpartition('::')[2].replace('.', '/')}{end}" for end in (".blade.php", "/index.blade.php")
        ]
    else:
        spellings = [f"{name}.{extension}" for extension in _EXTENSIONS.get(language, ("html",))]
    for spelling in spellings:
        files = files or [file for file in find_files(ws, path, spelling) if is_template(file)]
    return edges_to("template", [(file, "") for file in files], reference)
