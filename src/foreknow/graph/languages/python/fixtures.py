"""pytest's fixtures, which tests depend on without importing them."""

import re
from collections.abc import Iterator

from foreknow.base import paths, roles
from foreknow.graph.parse.facts import INJECTED, Facts, Import, Reference, container_of, simple_name
from foreknow.graph.resolve.resolver import Resolver, unique
from foreknow.graph.resolve.workspace import Targets

_AUTOUSE = "autouse"


def marked(facts: Facts, text: str) -> Facts:
    """Reads what decorators say: which functions are fixtures, their other names, and which a test asks for."""
    if "fixture" not in text:
        return facts
    lines = text.split("\n")
    for number, definition in enumerate(facts.definitions):
        if not lines[definition.line - 1].lstrip().startswith("@"):
            continue
        whole = "\n".join(lines[definition.line - 1 : definition.end])
        decorators = re.split(r"^\s*(?:async\s+def|def|class)\s", whole, maxsplit=1, flags=re.MULTILINE)[0]
        if not re.search(r"@[\w.]*fixture\b", decorators):
            continue
        facts.definitions[number] = definition._replace(kind="fixture")
        if renamed := re.search(r"""\bname\s*=\s*["'](\w+)""", decorators):
            facts.imports.append(Import("", definition.qualname, renamed[1], definition.line))
        if re.search(r"\bautouse\s*=\s*True", decorators):
            facts.imports.append(Import("", definition.qualname, "", definition.line, _AUTOUSE))
    for asked in re.finditer(r"(?:usefixtures|getfixturevalue)\(([^)]*)", text):
        line = text.count("\n", 0, asked.start()) + 1
        around = [entry.qualname for entry in facts.definitions if entry.line <= line <= entry.end]
        for name in re.findall(r"""["'](\w+)["']""", asked[1]):
            facts.references.append(Reference("", (INJECTED + name,), line, (around[-1] if around else "",)))
    return facts


def find(resolver: Resolver, path: str, name: str) -> Targets:
    """The nearest fixture of that name. One that overrides another usually asks for it, so all levels count."""

    def look() -> Targets:
        found = [target for target in resolver.ws.named(name) if target[0] == path and container_of(target[1])]
        for file in (path, *_conftests(resolver, path)):
            found += resolver.declared(file, name) or resolver.from_wildcards(file, name)
        fixtures = [target for target in found if _is_fixture(resolver, *target)]
        if fixtures or found:
            return unique(fixtures)
        # What no conftest.py has may come from a plugin in this repository.
        return tuple(
            (file, qualname)
            for file, qualname in resolver.ws.named(name)
            if qualname == name
            and not roles.has_test_name(file)
            and paths.basename(file) != "conftest.py"
            and _is_fixture(resolver, file, qualname)
        )

    return resolver.ws.remember(("fixture", path, name), look, ())


def automatic(resolver: Resolver, path: str) -> Targets:
    """The conftest.py files that pytest loads for a test file, and their fixtures that every test gets."""
    if not roles.has_test_name(path):
        return ()
    conftests = list(_conftests(resolver, path))
    used = ((file, entry.name) for file in conftests for entry in resolver.ws.imports(file) if entry.kind == _AUTOUSE)
    return (*((file, "") for file in conftests), *(target for target in used if target[1] == simple_name(target[1])))


def _conftests(resolver: Resolver, path: str) -> Iterator[str]:
    for folder in paths.ancestors(path):
        conftest = paths.join(folder, "conftest.py")
        if conftest != path and resolver.ws.exists(conftest):
            yield conftest


def _is_fixture(resolver: Resolver, path: str, qualname: str) -> bool:
    definition = resolver.ws.definition(path, qualname)
    return definition is not None and definition.kind == "fixture"
