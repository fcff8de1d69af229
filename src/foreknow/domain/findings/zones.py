"""The zone of a file: what a term in it means to the rules. It refines the file's role."""

import re
from functools import lru_cache

from foreknow.base import paths, roles

# A record tells of the past or of someone else's code, so it rightly keeps what a change removes.
CODE, TEMPLATE, STYLE, LOCALE, CONFIG, TEST, DOC, RECORD = range(8)
PRODUCT = (CODE, TEMPLATE, STYLE, LOCALE)  # what the running program is made of


def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_TEMPLATES = _word_set("""
    html htm xhtml jinja jinja2 j2 njk twig erb haml slim liquid hbs handlebars mustache ejs pug jade tmpl tpl gohtml
    gotmpl templ cshtml razor jsp ftl vm heex eex leaf astro xaml
""")
_STYLES = _word_set("css scss sass less styl")
_CATALOGUES = _word_set("po pot xlf xliff arb strings xcstrings resx ftl")
_LOCALE_FOLDERS = _word_set("locale locales lang langs language languages i18n l10n intl translation translations")
_LANGUAGES = _word_set("en de fr es it pt nl pl ru ja zh ko sv da fi cs tr uk ar hu")
_LOCALE_NAME = r"(?:^|[/._-])[a-z]{2}(?:[-_][A-Za-z]{2,8})?(?:/|\.\w+$)"
_BORROWED_FOLDERS = _word_set("""
    vendor vendored _vendor third_party third-party thirdparty 3rdparty node_modules bower_components deps Pods dist
    .yarn
""")
FRAGMENT_FOLDERS = ("changelog", "changelog.d", "changes", "news", "newsfragments", ".changeset", "changelogs")
MIGRATION_FOLDERS = _word_set("migrations migration migrate db_migrations drizzle")
_DATA = _word_set("map svg patch diff log csv tsv ipynb pem crt lock sum har")
_PAST_WORDS = _word_set("""
    changelog change history news release announce announcement migration migrating upgrade upgrading whatsnew
    deprecation deprecated blog post adr rfc versioned archive author contributor
""")
_GENERATED_HEADER = (
    r"DO NOT (?:EDIT|MODIFY)|@generated|(?i:auto-?generated|(?:code|file|automatically)\b.{0,14}generated)"
)


@lru_cache(maxsize=1 << 14)
def zone_of(path: str) -> int:
    """One of the zones, from the path alone."""
    role, suffix, name = roles.role_of(path), paths.suffix(path).lower(), paths.basename(path)
    folders = path.split("/")[:-1]
    if role in (roles.CHANGELOG, roles.LOCK) or suffix in _DATA or ".min." in name or is_migration(path):
        return RECORD
    if not _BORROWED_FOLDERS.isdisjoint(folders) or "-baseline." in name:  # a linter's list of known faults
        return RECORD
    if role in (roles.TEST, roles.FIXTURE) or name == "conftest.py":
        return TEST
    if (suffix in _TEMPLATES or name.endswith(".blade.php")) and role != roles.DOC:
        return TEMPLATE
    if role == roles.DOC or name.startswith("README") or suffix in ("rdoc", "1", "pod"):
        if suffix == "txt" and "templates" in folders:
            return TEMPLATE
        return DOC if _PAST_WORDS.isdisjoint(roles.singular_words(path)) else RECORD
    if _is_locale(path, suffix, folders):
        return LOCALE
    if suffix in _STYLES:
        return STYLE
    return CODE if role in (roles.SOURCE, roles.HEADER, roles.EXAMPLE) else CONFIG


def is_migration(path: str) -> bool:
    """Whether a file is one step in a database's history. Code that runs such steps is not."""
    folders = path.lower().split("/")[:-1]
    is_in_a_list = not MIGRATION_FOLDERS.isdisjoint(folders) or folders[-2:] == ["alembic", "versions"]
    return is_in_a_list and (folders[-1] == "versions" or bool(re.search(r"/[vVmM_]?\d|/Version\d", path)))


def is_change_fragment(path: str) -> bool:
    """Whether a file holds one change's entry for the changelog."""
    name = paths.basename(path).lower()
    is_the_whole = name.startswith(("change", "history", "news", "release", "readme", "_", ".", "config", "template"))
    is_in_a_list = roles.role_of(paths.join(paths.folder(path), "x.md")) == roles.CHANGELOG
    is_an_entry = roles.role_of(path) == roles.CHANGELOG and not is_the_whole and not re.search(r"\d\.[\dx]", name)
    return is_an_entry and is_in_a_list


def is_source_language(path: str) -> bool:
    """Whether a locale is the one that the others are translated from. That is taken to be English."""
    return bool(re.search(r"(?:^|[/._-])en(?:[-_]US)?[/.]|/values/|/(?:messages|Resources)\.\w+$|\.pot$", path))


def is_generated(text: str) -> bool:
    """Whether a file's first lines say that a tool wrote it."""
    header = text[:600]
    return ("generated" in header.lower() or "DO NOT" in header) and bool(re.search(_GENERATED_HEADER, header))


def _is_locale(path: str, suffix: str, folders: list[str]) -> bool:
    if suffix in _CATALOGUES or path.endswith("/strings.xml"):
        return True
    is_in_a_list = not _LOCALE_FOLDERS.isdisjoint(folders) or "messages" in path or paths.stem(path) in _LANGUAGES
    is_data = suffix in ("json", "yml", "yaml", "toml", "ini", "properties", "php", "js", "ts")
    return is_in_a_list and is_data and bool(re.search(_LOCALE_NAME, path) or path.endswith("/messages.properties"))
