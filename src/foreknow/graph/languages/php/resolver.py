"""Resolves PHP names to fully qualified ones, and finds those by declaration or by composer.json's autoload rules."""

import json
from collections.abc import Iterator

from foreknow.base import paths
from foreknow.graph.languages.php.syntax import NAMESPACE, RELATIVE, SEARCHED
from foreknow.graph.languages.shared.global_names import GlobalNameResolver
from foreknow.graph.parse.facts import CONTAINERS, HERE, SUPER, Chain, Import
from foreknow.graph.resolve.resolver import ResolvedName
from foreknow.graph.resolve.workspace import Target, Targets

# PHP calls these without their name appearing in the code.
_MAGIC_METHODS = ("__construct", "__destruct", "__invoke", "__toString", "__call", "__get", "__set")
# A namespace prefix, its folder, and whether the prefix is part of the path (PSR-0).
_AutoloadRule = tuple[str, str, bool]


class PhpResolver(GlobalNameResolver):
    def locate(self, path: str, entry: Import) -> Targets:
        if entry.kind not in (RELATIVE, SEARCHED):
            return self._find_qualified(path, entry.spec)
        folders = [paths.folder(path)] if entry.kind == RELATIVE else paths.ancestors(path)
        candidates = (paths.join(folder, entry.spec) for folder in folders)
        is_absolute = entry.kind == SEARCHED and entry.spec.startswith("/")
        return () if is_absolute else tuple((file, "") for file in candidates if self.ws.exists(file))[:1]

    def resolve_chain(self, path: str, context: str, chain: Chain) -> list[ResolvedName]:
        steps = [step for step in super().resolve_chain(path, context, chain) if step.name != "class"]
        if steps and steps[0].called and any(map(self._is_class, steps[0].targets)):
            steps += [
                ResolvedName(name, True, methods)
                for name in _MAGIC_METHODS
                if (methods := self.members(steps[0].targets, name))
            ]
        return [step for step in steps if step.targets or step.name[0] != "$"]

    def resolve_first_name(self, path: str, context: str, name: str) -> Targets:
        if name[0] in (HERE, SUPER):
            return super().resolve_first_name(path, "", name)
        return self.ws.remember(("php", path, name), lambda: self._resolve_name(path, name), ())

    def member(self, owner: Target, name: str) -> Targets:
        return super().member(owner, name.removeprefix("$") or name) if owner[1] else ()

    def in_definition(self, owner: Target, name: str) -> Targets:
        return self._with_receiver(owner, super().in_definition(owner, name))

    def _resolve_name(self, path: str, name: str) -> Targets:
        """The definitions of a name as written in a file, after applying its `use` statements and its namespace."""
        head, slash, tail = name.partition("\\")
        if not head:
            return self._find_qualified(path, tail)
        if entries := self.ws.bindings(path, head):
            return tuple(found for entry in entries for found in self._find_qualified(path, entry.spec + slash + tail))
        inner = tail if head == "namespace" else name
        other_namespaces = (entry.name for entry in self.ws.bindings(path, "") if entry.kind.startswith(NAMESPACE))
        for namespace in dict.fromkeys((self.ws.package(path), *other_namespaces)):
            if found := self._find_qualified(path, f"{namespace}\\{inner}".lstrip("\\")):
                return found
        # Functions and constants fall back on the global namespace. Classes do not.
        return () if slash else tuple(found for found in self._find_qualified(path, name) if not self._is_class(found))

    def _find_qualified(self, path: str, full_name: str) -> Targets:
        """The definitions of a fully qualified name.

        Among duplicates: the file's own, the autoloaded one, or the nearest.
        """
        namespace, _, name = full_name.rpartition("\\")
        declared = tuple(
            target for target in self._definitions_of(name) if self._namespace_of(target).lower() == namespace.lower()
        )
        if len(declared) == 1:
            return declared
        if (path, name) in declared:
            return ((path, name),)
        for file in self._autoload_paths(path, full_name):
            if self.ws.exists(file):
                return ((file, name if (file, name) in declared else ""),)
        nearest = max((paths.shared_depth(file, path) for file, _ in declared), default=0)
        return tuple(target for target in declared if paths.shared_depth(target[0], path) == nearest)

    def _namespace_of(self, target: Target) -> str:
        """The namespace of a definition.

        In the rare file with several, each definition's is stored among the imports.
        """
        path, name = target
        noted = (entry.name for entry in self.ws.bindings(path, "") if entry.kind == f"{NAMESPACE} {name}")
        return next(noted, self.ws.package(path))

    def _autoload_paths(self, path: str, full_name: str) -> Iterator[str]:
        """Yields the paths where the composer.json files above a file would look for a class, nearest first."""
        for folder in paths.ancestors(path):
            for prefix, source_folder, is_psr0 in self._autoload_rules(folder):
                if full_name.startswith(prefix):
                    namespace, _, name = (full_name if is_psr0 else full_name[len(prefix) :]).rpartition("\\")
                    name = name.replace("_", "/") if is_psr0 else name
                    yield paths.join(folder, source_folder, namespace.replace("\\", "/"), f"{name}.php")

    def _autoload_rules(self, folder: str) -> list[_AutoloadRule]:
        manifest = paths.join(folder, "composer.json")
        return self.ws.remember(("composer", folder), lambda: _parse_autoload_rules(self.ws.text(manifest)), [])

    def _is_class(self, target: Target) -> bool:
        return self._kind(target) in CONTAINERS


def _parse_autoload_rules(text: str) -> list[_AutoloadRule]:
    """The autoload rules in a composer.json, longest prefix first; none if it is malformed."""

    def table(parent: object, key: str) -> dict[str, object]:
        value = parent.get(key) if isinstance(parent, dict) else None
        return value if isinstance(value, dict) else {}

    try:
        manifest = json.loads(text or "{}")
    except (ValueError, RecursionError):
        return []
    rules = [
        (prefix.lstrip("\\"), folder.replace("\\", "/"), standard == "psr-0")
        for section in ("autoload", "autoload-dev")
        for standard in ("psr-4", "psr-0")
        for prefix, folders in table(table(manifest, section), standard).items()
        for folder in (folders if isinstance(folders, list) else [folders])
        if isinstance(folder, str)
    ]
    return sorted(rules, key=lambda rule: -len(rule[0]))


RESOLVER = PhpResolver
