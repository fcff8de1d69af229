"""The tables of conventions. Each is a module of this folder, loaded only when a file needs it.

A module has some of these functions:

    scan(source)                  finds references and registrations in one file's content
    resolve(ws, path, reference)  gives the edges of a reference that names the module as its convention
    implied(ws, file)             gives the edges to what a file depends on without naming it
"""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from foreknow.base import roles
from foreknow.graph.parse.facts import StringReference

if TYPE_CHECKING:
    from foreknow.graph.parse.source import Source
    from foreknow.graph.resolve.convention import Edge, LinkedFile
    from foreknow.graph.resolve.workspace import Targets, Workspace

_CODE = "python javascript go rust java kotlin csharp c ruby php swift"
_JVM = "java kotlin"
_MARKUP = "template erb blade"

# The module, the languages, formats or extensions that it scans, and words of which a file must have one.
# Routes come first, since they claim strings that would pass for URLs.
_SCANNERS = (
    ("routes.django", "python", "urlpatterns re_path defaultrouter simplerouter action"),
    ("routes.django_admin", "python", "modeladmin useradmin register"),
    ("routes.decorators", "python", "route router flask fastapi blueprint bp app starlette aiohttp add_url_rule"),
    ("routes.calls", "javascript", "express router fastify hono app server routes"),
    ("routes.calls", "go", "handlefunc handle gin echo chi fiber mux httprouter"),
    ("routes.laravel", "php", "route"),
    ("routes.rails", "ruby", "draw"),
    ("routes.annotations", f"{_JVM} javascript php csharp", "controller restcontroller apicontroller route rs"),
    ("routes.urls", "python javascript go java kotlin csharp ruby php rust", ""),
    ("routes.names", "python", "reverse reverse_lazy redirect url_for url_path_for resolve_url"),
    ("routes.names", "php", "route to_route assertredirecttoroute redirecttoroute generateurl"),
    ("routes.names", "ruby", ""),
    ("files.paths", _CODE, ""),
    ("files.fixtures", "python javascript", "fixtures loaddata cy"),
    ("files.android", _JVM, "r"),
    ("files.android", "xml", "android"),
    ("files.graphql", "graphql", "import"),
    ("files.shell", "shell script notebook", ""),
    ("files.command_lines", "python javascript ruby php", "subprocess system execsync exec shell_exec capture3"),
    ("files.styles", "style vue svelte astro", "use forward import url composes require"),
    ("files.protobuf", "proto", ""),
    ("files.globs", "javascript", "context glob"),
    ("files.aliases", "javascript", "alias modulenamemapper"),
    ("templates.tags", "template", ""),
    ("templates.delimiters", _MARKUP, ""),
    ("templates.html", _MARKUP, "href src action hx"),
    ("templates.stimulus", _MARKUP, "controller action"),
    ("templates.generic_views", "python", "listview detailview createview updateview deleteview"),
    ("templates.elements", _MARKUP, ""),
    ("templates.elements", "javascript", "template html customelements customelement component"),
    ("templates.blade", "blade", ""),
    ("templates.erb", "erb indented builder", ""),
    ("templates.partials", "template indented", ""),
    ("templates.angular", "template", ""),
    ("templates.angular", "javascript", "angular"),
    ("templates.views", "php", "view markdown"),
    ("templates.views", "javascript go", "render executetemplate html lookup"),
    ("templates.views", _JVM, "controller modelandview"),
    ("templates.rails", "ruby", "render layout render_to_string"),
    ("templates.helpers", "python", "library jinja_env jinja2 template_filter template_global app_template_filter"),
    ("templates.helpers", "python", "context_processor app_context_processor app_template_global request"),
    ("templates.helpers", "go php javascript", "funcmap twigfilter twigfunction directive registerhelper"),
    ("names.mocks", "python javascript ruby", "patch monkeypatch spyon sinon receive stubs expects"),
    ("names.django", "python", "settings call_command"),
    ("names.models", "python", "foreignkey onetoonefield manytomanyfield get_model relationship"),
    ("names.rails", "ruby", ""),
    ("names.rspec", "ruby", "factory fabricator describe test shared_examples shared_examples_for shared_context"),
    ("names.modules", "python", "executable run_module import_module subprocess"),
    ("names.mybatis", "xml", "mapper"),
    ("names.commands", "php", "artisan signature schedule"),
    ("names.commands", "ruby", "rake task"),
    ("names.commands", "rust", "env cargo_bin"),
    ("names.expect_actual", "kotlin", "expect actual"),
    ("names.php", "php", ""),
    ("names.classes", f"{_JVM} xml classes", ""),
    ("names.tasks", "python", "celery shared_task send_task signature task"),
    ("names.tokens", f"{_JVM} javascript php", "qualifier named bean component service inject provide singleton app"),
    (
        "names.hooks",
        "python",
        "middleware add_middleware receiver connect listens_for flask fastapi before_request register_converter",
    ),
    ("names.hooks", "javascript go php ruby", "express gin echo chi mux middleware hono fastify observe"),
    ("names.protocols", "python", "protocol"),
    ("names.overloads", "swift", ""),
    ("runners.set_up", "javascript", "setupfiles setupfilesafterenv globalsetup testenvironment"),
    ("runners.manual_mocks", "javascript", "mock"),
    ("runners.pytest_fixtures", "python", "pytest_plugins"),
)


def _is_a_test(*languages: str) -> "Callable[[Workspace, LinkedFile], bool]":
    return lambda ws, file: file.language in languages and (roles.has_test_name(file.path) or "__tests__" in file.path)


def _may_use_protobuf(ws: "Workspace", file: "LinkedFile") -> bool:
    return bool(file.language and ws.registered("protobuf"))


# The module, and whether its `implied` concerns a file.
_IMPLIED: "tuple[tuple[str, Callable[[Workspace, LinkedFile], bool]], ...]" = (
    ("runners.pytest_fixtures", _is_a_test("python")),
    ("runners.set_up", _is_a_test("javascript", "ruby", "php")),
    ("runners.snapshots", _is_a_test("javascript", "python", "rust", "php")),
    ("runners.go_test_main", _is_a_test("go")),
    ("names.mybatis", lambda ws, file: file.language in ("java", "kotlin") and bool(ws.registered("mybatis"))),
    ("runners.manual_mocks", lambda ws, file: file.language == "javascript" and bool(ws.paths_named("__mocks__"))),
    ("templates.rails", lambda ws, file: file.path.endswith(("_controller.rb", "_mailer.rb", "_component.rb"))),
    ("names.overloads", lambda ws, file: file.language == "swift"),
    ("files.protobuf", _may_use_protobuf),
)


def scan(source: "Source", suffix: str, words: set[bytes]) -> None:
    """Runs the scanners that may find something in a file with these words."""
    for name, wanted in _scanners_for(source.language, suffix):
        if not wanted or not wanted.isdisjoint(words):
            _module(name).scan(source)


def edges(ws: "Workspace", file: "LinkedFile") -> "Iterator[Edge]":
    for row in file.strings:
        yield from _module(row[0]).resolve(ws, file.path, tuple.__new__(StringReference, row))
    for name, applies in _IMPLIED:
        if applies(ws, file):
            yield from _module(name).implied(ws, file)


def injected(ws: "Workspace", path: str, name: str) -> "Targets":
    fixtures: Targets = _module("runners.pytest_fixtures").injected(ws, path, name)
    return fixtures


def route_table(ws: "Workspace") -> list[tuple[Any, ...]]:
    return list(map(tuple, _module("routes.table").build(ws)))


@cache
def _scanners_for(language: str, suffix: str) -> list[tuple[str, frozenset[bytes]]]:
    wanted: dict[str, set[bytes]] = {}
    for name, formats, words in _SCANNERS:
        if not {language, suffix if language == "javascript" else ""}.isdisjoint(formats.split()):
            wanted.setdefault(name, set()).update(words.encode().split())
    return [(name, frozenset(words)) for name, words in wanted.items()]


@cache
def _module(name: str) -> Any:
    __import__(full_name := f"foreknow.graph.conventions.{name}")
    return sys.modules[full_name]
