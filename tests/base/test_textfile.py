import random

import pytest

from foreknow.base import textfile

TEXT = "import café\nname = 1\n"
MARKED = ["utf-8-sig", "utf-16"]
each_line_end = pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])


@each_line_end
@pytest.mark.parametrize("encoding", ["utf-8", *MARKED])
def test_source_reads_the_same_however_it_was_saved(encoding, line_end):
    assert textfile.decode(TEXT.replace("\n", line_end).encode(encoding)) == TEXT


def test_source_in_a_code_page_keeps_its_ascii_and_its_lines():
    assert textfile.decode(TEXT.encode("cp1252")) == "import caf\ufffd\nname = 1\n"


@each_line_end
@pytest.mark.parametrize("encoding", ["utf-8", *MARKED, "utf-32", "cp1252"])
@pytest.mark.parametrize("text", [TEXT, "naïve.md\n", "€\n", "“x” \u2013 y\n", "é", ""])
def test_a_typed_file_reads_the_same_however_it_was_saved(text, encoding, line_end):
    assert textfile.decode_any(text.replace("\n", line_end).encode(encoding)) == text


@pytest.mark.parametrize("decode", [textfile.decode, textfile.decode_any])
def test_binary_is_not_text(decode):
    assert decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR") is None


@pytest.mark.parametrize("seed", range(3))
def test_saved_text_is_never_misread_and_is_written_back_byte_for_byte(seed):
    chooser = random.Random(seed)
    for _ in range(100):
        text = "".join(chooser.choices("ab {}#_|/\r\né€→✓日ß😀", k=chooser.choice((1, 5, 40, 900))))
        for bom, encoding in (("", "utf-8"), *(("\ufeff", f"utf-{name}") for name in ("8", "16-le", "16-be", "32-be"))):
            saved = textfile.as_saved(data := (bom + text).encode(encoding))
            assert (saved.text, saved.encode(text)) == (text, data)
        noise = b"x" + chooser.randbytes(chooser.choice((1, 9, 300)))
        assert (saved := textfile.as_saved(noise)).encode(saved.text) == noise
