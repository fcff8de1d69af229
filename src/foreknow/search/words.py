"""The text index: which contents hold a word. Case is ignored, and `_` is part of a word."""

from foreknow.store.database import Database

STATEMENTS = (
    """CREATE VIRTUAL TABLE words USING fts5(
        text, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '_'")""",
    "INSERT INTO words (words, rank) VALUES ('hashsize', 48000000)",  # fewer segments to merge in a first build
)
# The index keeps no positions, so a version like 2.4.1 is also stored as one word.
_VERSION_TAIL = r"\.\d+\.\d+"
# In a gettext catalogue, only the original texts are words of the code. The rest would be most of the index's words.
_TRANSLATION = r'\nmsgstr[^\n]*+(?:\n"[^\n]*+)*+'


def is_catalogue(path: str) -> bool:
    return path.endswith(".po")


def _indexable(path: str, text: str) -> str:
    import re

    if is_catalogue(path):
        text = re.sub(_TRANSLATION, "", text)
    found = set()
    for match in re.finditer(_VERSION_TAIL, text):
        start = match.start()
        while start and match.start() - start < 8 and text[start - 1].isdecimal():
            start -= 1
        found.add(text[start : match.end()].replace(".", "_"))
    return f"{text} {' '.join(found)}" if found else text


def add(db: Database, content: int, path: str, text: str) -> None:
    db.write("INSERT INTO words (rowid, text) VALUES (?, ?)", content, _indexable(path, text))


def query(word: str) -> str:
    """The operand of MATCH that finds a word or a three-part version; for other text, all of its words."""
    parts = [word.replace(".", "_")] if word[:1].isdecimal() and word.count(".") == 2 else [word]
    if not parts[0].replace("_", "a").isalnum():
        import re

        parts = re.findall(r"\w+", word)
    return " ".join(f'"{part}"' for part in parts) or '""'
