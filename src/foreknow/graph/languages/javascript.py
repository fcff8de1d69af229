"""JavaScript and TypeScript, with JSX and the scripts of Vue and Svelte files. The work is in js/."""

from foreknow.graph.languages.js.resolver import JavaScriptResolver
from foreknow.graph.languages.js.syntax import JAVASCRIPT, TSX, TYPESCRIPT, ComponentSyntax
from foreknow.graph.syntax import Syntax


def syntax(suffix: str) -> Syntax:
    if suffix in ("vue", "svelte"):
        return ComponentSyntax(suffix)
    if suffix in ("ts", "mts", "cts"):
        return TYPESCRIPT
    return TSX if suffix == "tsx" else JAVASCRIPT


RESOLVER = JavaScriptResolver
