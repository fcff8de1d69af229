"""Recognises members that a language calls implicitly, such as constructors and operators."""

from foreknow.graph.files.file_types import language_of
from foreknow.graph.parse.facts import container_of, simple_name

_CONSTRUCTORS = {
    "python": ("__init__", "__new__", "__post_init__", "__init_subclass__"),
    "javascript": ("constructor",),
    "ruby": ("initialize",),
    "php": ("__construct",),
    "kotlin": ("init", "constructor"),
    "swift": ("init",),
}
_SPECIAL = {
    "javascript": (
        *("ngOnInit", "ngOnChanges", "ngDoCheck", "ngAfterViewInit", "ngAfterContentInit", "ngOnDestroy"),
        *("componentDidMount", "componentDidUpdate", "componentWillUnmount", "connectedCallback", "onModuleInit"),
    ),
    "go": ("String", "Error"),
    "rust": ("drop", "deref", "deref_mut"),
    "java": ("toString", "equals", "hashCode"),
    "kotlin": ("toString", "equals", "hashCode", "invoke"),
    "csharp": ("ToString", "Equals", "GetHashCode", "Dispose"),
    "ruby": ("to_s", "method_missing"),
    "swift": ("deinit", "subscript"),
}
# Those of Django's forms and REST framework's serializers.
_VALIDATION_HOOKS = ("validate_", "clean_", "to_representation_", "to_internal_value_")  # as starts of a name


def is_validation_hook(path: str, qualname: str) -> bool:
    """Whether a framework calls a member for the users of its class, even if other code calls it too."""
    return path.endswith(".py") and f"{simple_name(qualname)}_".startswith(_VALIDATION_HOOKS)


def implicit_call(path: str, qualname: str) -> str | None:
    """`construct` or `special` for a member that runs for users of its class without being named; else None."""
    language, name = language_of(path) or "", simple_name(qualname)
    if name in _CONSTRUCTORS.get(language, ()) or name == simple_name(container_of(qualname)):
        return "construct"
    is_magic = name.startswith("__") and (name.endswith("__") or language == "php")
    is_operator = not name.lstrip("#$@").rstrip("?!=").replace("$", "_").isidentifier()
    return "special" if is_magic or is_operator or name in _SPECIAL.get(language, ()) else None
