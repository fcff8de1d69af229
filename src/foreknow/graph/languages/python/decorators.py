"""Records in a file's facts what its fixture decorators say. The pytest convention turns that into edges."""

import re

from foreknow.graph.parse.facts import AUTOUSE, INJECTED, Facts, Import, Reference


def mark_fixtures(facts: Facts, text: str) -> Facts:
    """Marks the functions that are fixtures, adds their aliases, and adds the fixtures that are requested by string."""
    if "fixture" not in text:
        return facts
    lines = text.split("\n")
    for index, definition in enumerate(facts.definitions):
        if not lines[definition.line - 1].lstrip().startswith("@"):
            continue
        source = "\n".join(lines[definition.line - 1 : definition.end])
        decorators = re.split(r"^\s*(?:async\s+def|def|class)\s", source, maxsplit=1, flags=re.MULTILINE)[0]
        if not re.search(r"@[\w.]*fixture\b", decorators):
            continue
        facts.definitions[index] = definition._replace(kind="fixture")
        if alias := re.search(r"""\bname\s*=\s*["'](\w+)""", decorators):
            facts.imports.append(Import("", definition.qualname, alias[1], definition.line))
        if re.search(r"\bautouse\s*=\s*True", decorators):
            facts.imports.append(Import("", definition.qualname, "", definition.line, AUTOUSE))
    for request in re.finditer(r"(?:usefixtures|getfixturevalue)\(([^)]*)", text):
        line = text.count("\n", 0, request.start()) + 1
        enclosing = [entry.qualname for entry in facts.definitions if entry.line <= line <= entry.end]
        for name in re.findall(r"""["'](\w+)["']""", request[1]):
            facts.references.append(Reference("", (INJECTED + name,), line, (enclosing[-1] if enclosing else "",)))
    return facts
