"""Which language a file is written in, by its extension. Each name is a folder of `graph/languages`."""

_SUFFIXES = {
    "python": "py pyi pyw",
    "javascript": "js jsx mjs cjs ts tsx mts cts vue svelte",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "kotlin": "kt kts",
    "csharp": "cs",
    "c": "c h cc cpp cxx c++ hh hpp hxx h++ inl ipp tpp",
    "ruby": "rb rake gemspec ru",
    "php": "php",
    "swift": "swift",
}
_LANGUAGES = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def language_of(path: str) -> str | None:
    _, dot, suffix = path.rpartition(".")
    return _LANGUAGES.get(suffix) if dot else None
