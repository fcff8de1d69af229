"""The interface of a convention: a way in which a framework connects code without an import.

The conventions themselves are in `graph/conventions`.
"""

from foreknow.graph.resolve.workspace import Targets, Workspace


class Convention:
    """Adds edges to the files of some languages.

    It must learn about other files only through the `Workspace`, and cache only through `Workspace.remember`.
    Otherwise a refresh would not know which files to link again.
    """

    languages: tuple[str, ...] = ()  # as `language_of` names them

    def implied(self, ws: Workspace, path: str) -> Targets:
        """The files and definitions that a file depends on without naming them."""
        return ()

    def injected(self, ws: Workspace, path: str, name: str) -> Targets:
        """The definitions that the framework supplies when code in this file asks for a name."""
        return ()
