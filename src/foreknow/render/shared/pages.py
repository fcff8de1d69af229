"""Recognises foreknow's HTML pages, so that `--html` overwrites no other file."""

import re

from foreknow.base.store.outputs import OutputFile

# How the page of `impact` starts, and that of `eval`. Pages of earlier releases must always match.
_PAGE = re.compile(
    rb"<!doctype html>\s*<html lang=.en.>\s*<head>.{,200}style-src 'sha256-.{,400}<title>Blast radius</title>"
    rb"|<!doctype html><html lang=.en.>.{,9000}<svg [^>]*>\s*<title>Held-back files named, against complete commits",
    re.DOTALL,
)


def page_output(path: str) -> OutputFile:
    """The file to write a page to. Raises UsageError at once if it may not be written."""
    page = OutputFile(path, "page", ".html", lambda content: bool(_PAGE.match(content)))
    page.check()
    return page
