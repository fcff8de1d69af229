"""Puts Python in UTF-8 mode. Git gives paths as UTF-8, and under some locales Python cannot open such a name."""

import os
import sys


def restart_if_needed() -> None:
    """Restarts this program in UTF-8 mode if needed. It uses a flag, since children would inherit a variable."""
    if os.name == "posix" and sys.getfilesystemencoding() != "utf-8" and "utf8" not in sys._xoptions:
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
