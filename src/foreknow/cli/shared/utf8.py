"""Paths are UTF-8 throughout, as git gives them, but under some locales Python cannot open such a name."""

import os
import sys


def ensure() -> None:
    """Starts this program again in Python's UTF-8 mode, if need be. By a flag, so that no child inherits it."""
    if os.name == "posix" and sys.getfilesystemencoding() != "utf-8" and "utf8" not in sys._xoptions:
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
