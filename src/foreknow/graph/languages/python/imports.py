"""Parses Python's import statements."""

from collections.abc import Iterator

from foreknow.graph.parse.facts import Import

ROOT = "root"  # `import a.b` binds a, and its edge goes to a.b


def parse_import(module: str, names: str, line: int) -> Iterator[Import]:
    """Yields the imports of one statement.

    `module` is empty without `from`. `names` is the text after `import`, and starts on `line`.
    """
    module = "".join(module.replace("\\", "").split())
    for item in names.replace("(", " ").replace(")", " ").replace("\\", " ").split(","):
        words = item.split()
        first = line + item.count("\n", 0, len(item) - len(item.lstrip()))
        line += item.count("\n")
        if not words or module == "__future__":
            continue
        name, alias = ("".join(words[:-2]), words[-1]) if words[-2:-1] == ["as"] else ("".join(words), "")
        if module:
            yield Import(module, name, "" if name == "*" else alias or name, first)
        elif alias or "." not in name:
            yield Import(name, "", alias or name, first)
        else:
            yield Import(name, "", name.partition(".")[0], first, ROOT)
