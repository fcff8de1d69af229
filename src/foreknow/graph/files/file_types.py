"""Which language or format a file is in, by its path. Each language is a folder of `graph/languages`."""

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

# Files that are no source code, yet name code or other files. Conventions read them.
_FORMAT_SUFFIXES = {
    "template": "html htm jinja jinja2 j2 njk twig liquid tmpl tpl gohtml gotmpl hbs handlebars mustache ejs",
    "indented": "haml slim pug jade",
    "erb": "erb",
    "builder": "jbuilder builder",
    "style": "css scss sass less styl pcss",
    "proto": "proto",
    "xml": "xml",
    "shell": "sh bash zsh bats",
    "graphql": "graphql gql",
    "notebook": "ipynb",
    "astro": "astro",
    "mdx": "mdx",
}
_FORMATS = {suffix: name for name, suffixes in _FORMAT_SUFFIXES.items() for suffix in suffixes.split()}
_TEXT_TEMPLATES = frozenset({"txt", "text", "xml", "json", "md", "svg", "eml", "yaml", "yml"})  # in `templates/`
_CLASS_LISTS = ("/spring.factories", "AutoConfiguration.imports", "/services.yaml", "/services.yml")
_RENDERERS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("erb", "haml", "slim", "jbuilder", "builder", "liquid"), (".rb",)),
    **dict.fromkeys(("php", "twig"), (".php",)),
    **dict.fromkeys(("njk", "hbs", "handlebars", "mustache", "ejs", "pug", "jade"), (".js", ".ts")),
}
_TEMPLATE_FORMATS = frozenset({"template", "indented", "erb", "builder", "blade"})


def language_of(path: str) -> str | None:
    _, dot, suffix = path.rpartition(".")
    return _LANGUAGES.get(suffix) if dot else None


def format_of(path: str) -> str | None:
    """A source file's language, or else the format in which conventions read the file; None if nothing reads it.

    A file with no extension is a `script`, since only its first line can tell.
    """
    suffix = path.rpartition(".")[2]
    if suffix in _LANGUAGES and "." in path:
        return "blade" if suffix == "php" and path.endswith(".blade.php") else _LANGUAGES[suffix]
    if "/" in suffix or "." not in path:
        return "script"
    if suffix in _TEXT_TEMPLATES and ("/templates/" in path or path.startswith("templates/")):
        return "template"
    return _FORMATS.get(suffix) or ("classes" if "META-INF/services/" in path or path.endswith(_CLASS_LISTS) else None)


def is_template(path: str) -> bool:
    return format_of(path) in _TEMPLATE_FORMATS


def rendering_suffixes(template: str) -> tuple[str, ...]:
    """The endings of the source files whose values a template may be given on a server."""
    return _RENDERERS.get(template.rpartition(".")[2], (".py", ".go"))
