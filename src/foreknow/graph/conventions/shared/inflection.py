"""The regular plurals of English, as Rails derives one name from another."""

import re


def singular(name: str) -> str:
    if name.endswith(("people", "children")):
        return name.replace("people", "person").replace("children", "child")
    return (
        re.sub(r"ies$", "y", name)
        if name.endswith("ies")
        else re.sub(r"(?:(?<=ss|ch|sh|us)|(?<=x))es$|(?<!s)s$", "", name)
    )


def plural(name: str) -> str:
    if re.search(r"[^aeiou]y$", name):
        return f"{name[:-1]}ies"
    return f"{name}es" if name.endswith(("ss", "us", "ch", "sh", "x")) else name if name.endswith("s") else f"{name}s"
