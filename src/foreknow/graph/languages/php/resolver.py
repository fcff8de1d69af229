"""PHP: names resolve to fully qualified ones, which composer.json's autoload rules or the declarations place."""

import json
from collections.abc import Iterator

from foreknow.base import paths
from foreknow.graph.languages.php.syntax import NAMESPACE, RELATIVE, SEARCHED
from foreknow.graph.languages.shared.global_names import GlobalNames
from foreknow.graph.parse.facts import CONTAINERS, HERE, SUPER, Chain, Import
from foreknow.graph.resolve.resolver import Step
from foreknow.graph.resolve.workspace import Target, Targets

_IMPLICIT = ("__construct", "__destruct", "__invoke", "__toString", "__call", "__get", "__set")  # run without a name
_Rule = tuple[str, str, bool]  # a namespace prefix, its folder, and whether the prefix is part of the path (PSR-0)


class PhpResolver(GlobalNames):
    def locate(self, path: str, entry: Import) -> Targets:
        if entry.kind not in (RELATIVE, SEARCHED):
            return self._qualified(path, entry.spec)
        folders = [paths.folder(path)] if entry.kind == RELATIVE else paths.ancestors(path)
        places = (paths.join(folder, entry.spec) for folder in folders)
        is_absolute = entry.kind == SEARCHED and entry.spec.startswith("/")
        return () if is_absolute else tuple((file, "") for file in places if self.ws.exists(file))[:1]

    def steps(self, path: str, context: str, chain: Chain) -> list[Step]:
        found = [step for step in super().steps(path, context, chain) if step.name != "class"]
        if found and found[0].called and any(map(self._is_class, found[0].targets)):
            found += [Step(name, True, made) for name in _IMPLICIT if (made := self.members(found[0].targets, name))]
        return [step for step in found if step.targets or step.name[0] != "$"]

    def first(self, path: str, context: str, name: str) -> Targets:
        if name[0] in (HERE, SUPER):
            return super().first(path, "", name)
        return self.ws.remember(("php", path, name), lambda: self._named(path, name), ())

    def member(self, owner: Target, name: str) -> Targets:
        return super().member(owner, name.removeprefix("$") or name) if owner[1] else ()

    def in_definition(self, owner: Target, name: str) -> Targets:
        return self._with_receiver(owner, super().in_definition(owner, name))

    def _named(self, path: str, name: str) -> Targets:
        head, slash, tail = name.partition("\\")
        if not head:
            return self._qualified(path, tail)
        if entries := self.ws.bindings(path, head):
            return tuple(found for entry in entries for found in self._qualified(path, entry.spec + slash + tail))
        inner = tail if head == "namespace" else name
        others = (entry.name for entry in self.ws.bindings(path, "") if entry.kind.startswith(NAMESPACE))
        for namespace in dict.fromkeys((self.ws.package(path), *others)):
            if found := self._qualified(path, f"{namespace}\\{inner}".lstrip("\\")):
                return found
        # Functions and constants fall back on the global namespace. Classes do not.
        return () if slash else tuple(found for found in self._qualified(path, name) if not self._is_class(found))

    def _qualified(self, path: str, full: str) -> Targets:
        namespace, _, name = full.rpartition("\\")
        declared = tuple(
            found for found in self._defined(name) if self._namespace_of(found).lower() == namespace.lower()
        )
        if len(declared) == 1:
            return declared
        if (path, name) in declared:
            return ((path, name),)
        for file in self._autoloaded(path, full):
            if self.ws.exists(file):
                return ((file, name if (file, name) in declared else ""),)
        nearest = max((paths.shared_depth(file, path) for file, _ in declared), default=0)
        return tuple(found for found in declared if paths.shared_depth(found[0], path) == nearest)

    def _namespace_of(self, target: Target) -> str:
        """A file seldom has several. Then each definition's own is noted among its imports."""
        path, name = target
        noted = (entry.name for entry in self.ws.bindings(path, "") if entry.kind == f"{NAMESPACE} {name}")
        return next(noted, self.ws.package(path))

    def _autoloaded(self, path: str, full: str) -> Iterator[str]:
        """Where the composer.json files above a file would look for a class, the nearest one's places first."""
        for folder in paths.ancestors(path):
            for prefix, home, is_whole in self._rules(folder):
                if full.startswith(prefix):
                    namespace, _, name = (full if is_whole else full[len(prefix) :]).rpartition("\\")
                    name = name.replace("_", "/") if is_whole else name
                    yield paths.join(folder, home, namespace.replace("\\", "/"), f"{name}.php")

    def _rules(self, folder: str) -> list[_Rule]:
        manifest = paths.join(folder, "composer.json")
        return self.ws.remember(("composer", folder), lambda: _rules_in(self.ws.text(manifest)), [])

    def _is_class(self, target: Target) -> bool:
        return self._kind(target) in CONTAINERS


def _rules_in(text: str) -> list[_Rule]:
    def table(parent: object, key: str) -> dict[str, object]:
        value = parent.get(key) if isinstance(parent, dict) else None
        return value if isinstance(value, dict) else {}

    try:
        manifest = json.loads(text or "{}")
    except (ValueError, RecursionError):
        return []
    rules = [
        (prefix.lstrip("\\"), home.replace("\\", "/"), standard == "psr-0")
        for section in ("autoload", "autoload-dev")
        for standard in ("psr-4", "psr-0")
        for prefix, homes in table(table(manifest, section), standard).items()
        for home in (homes if isinstance(homes, list) else [homes])
        if isinstance(home, str)
    ]
    return sorted(rules, key=lambda rule: -len(rule[0]))


RESOLVER = PhpResolver
