"""Normalizes a JavaScript file's facts, so that CommonJS and prototypes look like imports and classes."""

import re
from collections.abc import Iterator

from foreknow.graph.languages.javascript.imports import REQUIRE
from foreknow.graph.languages.javascript.nodes import EXPORTS
from foreknow.graph.parse.facts import CALL, UNKNOWN, Chain, Definition, Facts, Import, Reference, container_of

# Prefixes of a specifier that starts a chain: the module's value, and a file that is named but not loaded.
MODULE, FILE = "(", "<"
WHOLE = "*"  # the last name of a chain: the module is passed on whole, so any of its exports may be used

_SPEC = re.compile(r"""\((?:\s|/\*.*?\*/|//[^\n]*\n)*?["'`]([^"'`]*)""", re.DOTALL)
_SUBSTITUTION = re.compile(r"\$\{[^}]*\}")


def normalize_facts(facts: Facts) -> Facts:
    definitions, bindings = [], []
    for definition in _with_inherited_bases(facts.definitions):
        value_chain = _normalize_chain(definition.type)
        if (
            definition.kind in ("variable", "constant")
            and value_chain
            and value_chain[0][0] == MODULE
            and CALL not in value_chain
        ):
            bindings.append(_binding(definition, value_chain, facts.imports))
            continue
        is_exported_function = definition.kind == "method" and container_of(definition.qualname) == EXPORTS
        kind = "function" if is_exported_function else definition.kind
        definitions.append(
            definition._replace(kind=kind, type=value_chain, bases=tuple(map(_normalize_chain, definition.bases)))
        )
    imports = sorted(facts.imports + bindings, key=lambda entry: entry.line)
    references = [Reference("", _normalize_chain(entry.chain), entry.line, entry.owners) for entry in facts.references]
    references = list(_without_bindings(_with_whole_modules(references, imports), bindings))
    return facts._replace(definitions=definitions, imports=imports, references=references)


def _without_bindings(references: list[Reference], bindings: list[Import]) -> Iterator[Reference]:
    """Drops the references of `const {a} = require("x")`, which like an import statement runs nothing that it names."""
    aliases = {entry.alias for entry in bindings}
    destructured = {(MODULE + entry.spec,) for entry in bindings if entry.name}
    for reference in references:
        chain, owners = reference.chain, reference.owners
        if chain[0][0] == MODULE:
            owners = tuple(owner for owner in owners if owner not in aliases and (owner or chain not in destructured))
        if owners and chain not in ((EXPORTS,), (UNKNOWN,), (UNKNOWN, CALL)):
            yield reference._replace(owners=owners)


def _normalize_chain(chain: Chain) -> Chain:
    """Rewrites a leading `("x")` or `"x"` with the MODULE or FILE prefix, and drops `prototype` from the chain."""
    if not chain:
        return chain
    head = chain[0]
    if head[0] == "(":
        spec = _SPEC.match(head)
        chain = (MODULE + (spec[1] if spec else ""), *chain[1:])
    elif head[0] in "'\"`":
        chain = (FILE + _SUBSTITUTION.sub("*", head[1:-1]),)
    if "prototype" in chain[1:]:
        chain = (chain[0], *(name for name in chain[1:] if name != "prototype"))
    return chain


def _binding(definition: Definition, value_chain: Chain, loads: list[Import]) -> Import:
    """The import that `const a = require("x").b` stands for."""
    spec = value_chain[0][1:]
    kind = next((entry.kind for entry in loads if entry.spec == spec and not entry.alias), REQUIRE)
    return Import(spec, ".".join(value_chain[1:]), definition.qualname, definition.line, kind)


def _with_inherited_bases(definitions: list[Definition]) -> list[Definition]:
    """Moves the base from each `inherits(A, B)` onto the function A. The call itself defines nothing."""
    bases = {entry.qualname: entry.bases for entry in definitions if entry.kind == "extension"}
    return [
        entry._replace(bases=entry.bases + bases[entry.qualname]) if entry.qualname in bases else entry
        for entry in definitions
        if entry.kind != "extension"
    ]


def _with_whole_modules(references: list[Reference], imports: list[Import]) -> list[Reference]:
    """Marks the modules of which no member is ever named, as in `use(routes)` or `lazy(() => import("./page"))`."""
    modules = {entry.alias or MODULE + entry.spec for entry in imports if entry.spec and entry.name in ("", "default")}
    modules -= {reference.chain[0] for reference in references if len(reference.chain) > 1}
    return [
        reference._replace(chain=(*reference.chain, WHOLE)) if reference.chain[0] in modules else reference
        for reference in references
    ]
