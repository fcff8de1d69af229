"""Finds the Protocols that a class fits without inheriting them."""

import re

from foreknow.base import roles
from foreknow.graph.parse.facts import container_of, simple_name
from foreknow.graph.resolve.resolver import Resolver
from foreknow.graph.resolve.workspace import Target, Targets

PROTOCOL_METHOD = "protocol method "  # before a method's name, as a `Registration.key`; its owner is the Protocol


def implemented(resolver: Resolver, path: str, qualname: str) -> Targets:
    """The method of this name in each Protocol whose methods the class all has, with parameters that fit."""
    ws, owner, name = resolver.ws, (path, container_of(qualname)), simple_name(qualname)
    protocols = [(file, entry.owner) for file, entry in ws.registered(PROTOCOL_METHOD + name)]
    definition = ws.definition(*owner) if protocols else None
    if definition is None or definition.kind != "class" or any(base[-1] == "Protocol" for base in definition.bases):
        return ()
    return tuple(
        (file, f"{protocol}.{name}")
        for file, protocol in protocols
        if (roles.is_test(path) or not roles.is_test(file)) and _fits(resolver, owner, (file, protocol))
    )


def _fits(resolver: Resolver, owner: Target, protocol: Target) -> bool:
    ws = resolver.ws
    wanted = {
        simple_name(qualname): definition.signature
        for file, holder in resolver.lineage(protocol)
        for qualname in ws.qualnames(file)
        if container_of(qualname) == holder
        and (definition := ws.definition(file, qualname))
        and definition.kind == "method"
    }
    if all(name.startswith("__") for name in wanted):  # nearly any class would fit
        return False
    for name, signature in wanted.items():
        own = [definition for member in resolver.member(owner, name) if (definition := ws.definition(*member))]
        if not own or (own[0].kind == "method" and not _accepts(own[0].signature, signature)):
            return False
    return True


def _accepts(own: str, wanted: str) -> bool:
    """Whether a method takes the calls that a Protocol's does, going by the number of parameters."""
    (least, most), (wanted_least, wanted_most) = _arity(own), _arity(wanted)
    return least <= wanted_least and (most >= wanted_most or "*" in own)


def _arity(signature: str) -> tuple[int, int]:
    flat = signature[1:].removesuffix(")")
    for _ in range(4):
        flat = re.sub(r"\[[^][]*\]|\([^()]*\)|\{[^{}]*\}", "", flat)
    named = [part for part in flat.split(",") if re.match(r"\s*(?!(?:self|cls)\b)\w", part)]
    return sum("=" not in part for part in named), len(named)
