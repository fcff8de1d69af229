"""Path patterns, as `.forgotignore` and the `atlas.exclude` setting take them."""

import re
from collections.abc import Callable, Iterable


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """A function that says whether a path matches any of the patterns: shell globs in which `*` also crosses `/`.

    A pattern matches a path or any folder above it. Without a leading or inner `/` it matches at any depth; with a
    trailing `/` it matches folders only.
    """
    globs = [glob for pattern in patterns for glob in _as_globs(pattern)]
    if not globs:
        return lambda path: False
    import fnmatch

    match = re.compile("|".join(fnmatch.translate(glob) for glob in globs)).match
    return lambda path: match(path) is not None


def _as_globs(pattern: str) -> list[str]:
    pattern = pattern.strip().replace("\\", "/")
    anywhere = "/" not in pattern.rstrip("/") or pattern.startswith("**/")
    core = pattern.removeprefix("./").removeprefix("**/").strip("/")
    if not core:
        return []
    # Brackets may be part of a name, as in pages/[id].tsx.
    cores = {core, core.replace("/**/", "/"), core.replace("[", "[[]")}
    if not core.isascii():  # an accent may be stored with its letter, or after it
        from unicodedata import normalize

        cores |= {form for variant in cores for form in (normalize("NFC", variant), normalize("NFD", variant))}
    starts = ("", "*/") if anywhere else ("",)
    ends = ("/*",) if pattern.endswith("/") else ("", "/*")
    return [start + middle + end for middle in sorted(cores) for start in starts for end in ends]
