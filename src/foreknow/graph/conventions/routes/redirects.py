"""Where handlers redirect to, and which tests follow them there."""

from foreknow.graph.parse.source import Source

REDIRECT, FOLLOWS = "redirect", "follows redirects"  # as `Registration.key`s; a redirect's value is a route's name


def scan_test(source: Source) -> None:
    if any(source.matches(r"follow(?:(?:_redirects)?=True|ingRedirects\(|Redirects\(|_redirect!)")):
        source.register(FOLLOWS, "")
