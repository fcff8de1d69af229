"""Which pages may be opened. Nothing here looks a name up or makes a connection."""

import ipaddress
import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from foreknow.base import textfile
from foreknow.base.errors import UsageError

_PAGES = (".html", ".htm", ".xhtml", ".svg")
# Anything else in this part of a URL, such as a backslash or a user's name, is read differently by a browser.
_LOOPBACK = re.compile(
    r"(?:https?|wss?)://(?:(?:[a-z0-9-]+\.)*localhost|(127(?:\.\d+){3})|\[::1\])(?::\d+)?(?:[/?#]|\Z)"
)
_BARE_HOST = re.compile(r"(?:localhost|[\d.]{7,15}|\[::1\])(?::\d+)?(?:/|\Z)")


def url_of(target: str, start: str, remote: bool) -> str:
    """`start` is the folder that a relative path starts from."""
    full = os.path.join(start, target)
    if os.path.exists(full):
        return _file(target, os.path.join(full, "index.html") if os.path.isdir(full) else full)
    url = f"http://{target}" if _BARE_HOST.match(target) else target
    scheme = url.partition("://")[0].lower() if "://" in url else ""
    if scheme == "file" and urlsplit(url).netloc in ("", "localhost"):
        from urllib.request import url2pathname

        parts = urlsplit(url)
        rest = url[url.index(parts.path) + len(parts.path) :]
        return _file(target, url2pathname(parts.path)) + rest
    if scheme not in ("http", "https"):
        raise UsageError(f"{target}: no such file, and not an http or https URL")
    if not (remote or is_local(url)):
        raise UsageError(f"{target} is not a local file or a loopback URL; add --remote to open it")
    return url


def is_local(url: str) -> bool:
    if url.startswith(("file:///", "data:", "blob:", "about:")):
        return True
    if not (found := _LOOPBACK.match(url.lower())):
        return False
    try:
        return not found[1] or ipaddress.ip_address(found[1]).is_loopback
    except ValueError:
        return False


def _file(target: str, full: str) -> str:
    if not os.path.isfile(full):
        raise UsageError(f"{target}: there is no page at {full}")
    if not full.lower().endswith(_PAGES):
        raise UsageError(f"{target} is not a page ({', '.join(_PAGES)}); `forge uicheck design` reads source files")
    with open(full, "rb") as file:
        if textfile.decode(file.read(8000)) is None:
            raise UsageError(f"{target}: a binary file, not a page")
    return Path(full).resolve().as_uri()
