"""Turns a typed target into a URL, and decides whether it is local. It makes no DNS lookup or connection."""

import ipaddress
import os
import re
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from foreknow.base import textfile
from foreknow.base.errors import UsageError

_PAGES = (".html", ".htm", ".xhtml", ".svg")
# Strict, since a browser parses a host with a backslash or a user name differently.
_LOOPBACK = re.compile(
    r"(?:https?|wss?)://(?:(?:[a-z0-9-]+\.)*localhost|(127(?:\.\d+){3})|\[::1\])(?::\d+)?(?:[/?#]|\Z)"
)
_BARE_HOST = re.compile(r"(?:localhost|[\d.]{7,15}|\[::1\])(?::\d+)?(?:/|\Z)")


def url_of(target: str, start: str, remote: bool) -> str:
    """The URL of a file, folder or address; a path is relative to `start`. Only `remote` allows other hosts."""
    full = os.path.join(start, target)
    if os.path.exists(full):
        return _file_url(target, os.path.join(full, "index.html") if os.path.isdir(full) else full)
    url = f"http://{target}" if _BARE_HOST.match(target) else target
    scheme = url.partition("://")[0].lower() if "://" in url else ""
    if scheme == "file" and urlsplit(url).netloc in ("", "localhost"):
        parts = urlsplit(url)
        rest = url[url.index(parts.path) + len(parts.path) :]
        return _file_url(target, url2pathname(parts.path)) + rest
    if scheme not in ("http", "https"):
        raise UsageError(f"{target}: no such file, and not an http or https URL")
    if not (remote or is_local(url)):
        raise UsageError(f"{target} is not a local file or a loopback URL; add --remote to open it")
    return url


def is_local(url: str) -> bool:
    if url.startswith(("file:///", "data:", "blob:", "about:")):
        return True
    if not (match := _LOOPBACK.match(url.lower())):
        return False
    try:
        return not match[1] or ipaddress.ip_address(match[1]).is_loopback
    except ValueError:
        return False


def _file_url(target: str, full: str) -> str:
    if not os.path.isfile(full):
        raise UsageError(f"{target}: there is no page at {full}")
    if not full.lower().endswith(_PAGES):
        raise UsageError(f"{target} is not a page ({', '.join(_PAGES)}); `forge uicheck design` reads source files")
    with open(full, "rb") as file:
        if textfile.decode(file.read(8000)) is None:
            raise UsageError(f"{target}: a binary file, not a page")
    return Path(full).resolve().as_uri()
