import pytest

from foreknow.base import textfile

TEXT = "import café\nname = 1\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1"])
def test_text_reads_the_same_however_it_was_saved(encoding, line_end):
    assert textfile.decode(TEXT.replace("\n", line_end).encode(encoding)) == TEXT


def test_binary_is_not_text():
    assert textfile.decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR") is None
