"""Resolves C and C++ names through a file's includes, and follows declarations to their bodies as a linker does."""

from foreknow.base import paths, roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.graph.languages.c import includes
from foreknow.graph.languages.c.declarations import DECLARES, EXPORTS
from foreknow.graph.languages.c.preprocessor import ANGLED_INCLUDE, OPENS, QUOTED_INCLUDE
from foreknow.graph.languages.c.syntax import GLOBAL, INNER_USING, USING
from foreknow.graph.languages.shared.global_names import GlobalNameResolver
from foreknow.graph.languages.shared.marks import is_marked
from foreknow.graph.parse.facts import CONTAINERS, HERE, QUOTED, Chain, Import, container_of, simple_name
from foreknow.graph.resolve.resolver import ResolvedName, unique
from foreknow.graph.resolve.workspace import Target, Targets


class _TranslationUnit(NamedTuple):
    """What a file sees once its includes are expanded."""

    files: frozenset[str]
    usings: dict[tuple[str, str], list[str]]  # by namespace and alias; no alias for `using namespace`
    opened: frozenset[str]  # namespaces that macros open, whose members therefore seem to be global


class CResolver(GlobalNameResolver):
    def locate(self, path: str, entry: Import) -> Targets:
        if entry.kind not in (QUOTED_INCLUDE, ANGLED_INCLUDE):
            return ()
        file = includes.find_header(self.ws, path, entry.spec, entry.kind == QUOTED_INCLUDE)
        return ((file, ""),) if file else ()

    def resolve_import(self, path: str, entry: Import) -> Targets:
        return self.value_of(path, entry.name, tuple(entry.spec.split("."))) if entry.spec else ()

    def resolve_chain(self, path: str, context: str, chain: Chain) -> list[ResolvedName]:
        if chain[0] == QUOTED:
            return self._declaration_steps(path, context, chain[1])
        steps = super().resolve_chain(path, context, chain)
        for step in [step for step in steps if step.called]:
            constructors = unique(target for owner in step.targets for target in self._constructors(owner))
            steps += [step._replace(targets=constructors)] if constructors else []
        return [step._replace(targets=_nearest_bodies(path, step.targets)) for step in steps]

    def resolve_first_name(self, path: str, context: str, name: str) -> Targets:
        if name[0] == HERE:
            return self._scope(path, name[1:])
        if name == GLOBAL:
            return (_namespace(path, ""),)
        while context:
            if found := self.members(self._scope(path, context), name):
                return found
            context = container_of(context)
        return self._in_namespace(path, "", name)

    def member(self, owner: Target, name: str) -> Targets:
        if owner[0]:
            return super().member(owner, name)
        path, _, namespace = owner[1].partition("\0")
        return self._in_namespace(path, namespace, name)

    def in_definition(self, owner: Target, name: str) -> Targets:
        # Inside a class, its name and those of its bases mean the classes, not their constructors.
        if self._kind(owner) in CONTAINERS:
            for entry in self.lineage(owner):
                if simple_name(entry[1]) == name:
                    return (entry,)
        found = super().in_definition(owner, name)
        sibling = _joined(container_of(owner[1]), name)
        if not found and self._kind(owner) == "enum" and self._kind((owner[0], sibling)) == "constant":
            return ((owner[0], sibling),)
        return self._with_bodies(found)

    def added_members(self, owner: Target, name: str) -> Targets:
        """A nested class that is defined outside the class that declares it."""
        return tuple(
            target for target in self._definitions_of(f"{owner[1]}.{name}") if self._kind(target) in CONTAINERS
        )

    def type_of(self, target: Target) -> Targets | None:
        held = super().type_of(target)
        definition = self.ws.definition(*target)
        if held or definition is None or definition.kind != "type" or len(definition.type) != 1:
            return held
        # An opaque type: its struct is in a file that includes the typedef.
        structs = (struct for struct in self._definitions_of(definition.type[0]) if self._kind(struct) == "struct")
        return tuple(struct for struct in structs if target[0] in self._translation_unit(struct[0]).files)

    def _declaration_steps(self, path: str, context: str, name: str) -> list[ResolvedName]:
        """The step from a body in this file to its declarations in other files."""
        owners = self._scope(path, context) if context else (_namespace(path, ""),)
        named = (*self.members(owners, name), *((file, f"{qualname}.{name}") for file, qualname in owners))
        found = tuple(target for target in named if target[0] not in ("", path) and self._kind(target))
        found = tuple(target for target in found if self._has_mark(DECLARES, target))
        return [ResolvedName(name, False, found)] if found else []

    def _constructors(self, owner: Target) -> Targets:
        """The constructors of a class, and its destructor, which runs for every object that is constructed."""
        path, qualname = owner
        if not path or self._kind(owner) not in CONTAINERS:
            return ()
        special = ((path, f"{qualname}.{prefix}{simple_name(qualname)}") for prefix in ("", "~"))
        return self._with_bodies(tuple(filter(self._kind, special)))

    def _scope(self, path: str, qualname: str) -> Targets:
        """The class or namespace that a qualified name in this file refers to, wherever it is defined."""
        kind = self._kind((path, qualname))
        if kind:
            return (_namespace(path, qualname) if kind == "namespace" else (path, qualname),)
        return self.ws.remember(
            ("c scope", path, qualname),
            lambda: self.resolve_first_name(path, container_of(qualname), simple_name(qualname)),
            (),
        )

    def _in_namespace(self, path: str, namespace: str, name: str) -> Targets:
        qualname = _joined(namespace, name)
        if qualname == "std":
            return ()
        unit = self._translation_unit(path)
        visible = [target for target in self._definitions_of(qualname) if target[0] in unit.files]
        if name in unit.opened or any(self._kind(target) == "namespace" for target in visible):
            return (_namespace(path, qualname),)
        if visible:
            return self._with_bodies(tuple(visible))
        if simple_name(namespace) in unit.opened and (found := self._in_namespace(path, container_of(namespace), name)):
            return found
        if not namespace and self._has_mark(DECLARES, (path, name)):  # declared inside a function
            return self._bodies((path, name))
        if (namespace, name) in unit.usings or (namespace, "") in unit.usings:
            return self.ws.remember(
                ("c using", path, qualname), lambda: self._through_usings(path, namespace, name), ()
            )
        return ()

    def _through_usings(self, path: str, namespace: str, name: str) -> Targets:
        """The definitions that `using` declarations and directives bring into a namespace under a name."""
        usings = self._translation_unit(path).usings
        specs = usings.get((namespace, name), [])
        found = unique(target for spec in specs for target in self.value_of(path, namespace, tuple(spec.split("."))))
        return found or self.members(self._opened_by_using(path, namespace), name)

    def _opened_by_using(self, path: str, namespace: str) -> Targets:
        """The namespaces that `using namespace` opens.

        A directive may name one through an earlier directive, but not itself.
        """
        unit, opened = self._translation_unit(path), list[str]()
        for spec in unit.usings.get((namespace, ""), ()):
            parts = namespace.split(".")
            prefixes = [*(".".join(parts[:length]) for length in range(len(parts), -1, -1)), *opened]
            head, _, tail = spec.removeprefix(f"{GLOBAL}.").partition(".")
            names = [_joined(prefix, _joined(head, tail)) for prefix in prefixes] + [tail] * (head in unit.opened)
            opened += [name for name in names if any(file in unit.files for file, _ in self._definitions_of(name))][:1]
        return tuple(_namespace(path, name) for name in opened if name != "std")

    def _with_bodies(self, targets: Targets) -> Targets:
        bodies = [body for target in targets if self._has_mark(DECLARES, target) for body in self._bodies(target)]
        return unique((*targets, *bodies)) if bodies else targets

    def _bodies(self, declaration: Target) -> Targets:
        """The definitions that a declaration links to."""
        path, qualname = declaration

        def compute() -> Targets:
            named = [body for body in self.ws.definitions_named(simple_name(qualname)) if self._has_mark(EXPORTS, body)]
            exact = [body for body in named if body[1] == qualname]
            if len(exact) == 1:
                return tuple(exact)
            # Under `using namespace`, a member's body leaves out the start of its name.
            short = [body for body in named if "." in body[1] and qualname.endswith(f".{body[1]}")]
            including = tuple(body for body in exact + short if path in self._translation_unit(body[0]).files)
            return including or tuple(exact)

        return self.ws.remember(("c bodies", declaration), compute, ())

    def _translation_unit(self, path: str) -> _TranslationUnit:
        def compute() -> _TranslationUnit:
            files, seen, opened = [path], {path}, set()
            usings: dict[tuple[str, str], list[str]] = {}
            for file in files:
                included, namespace_entries = self._includes_and_usings(file)
                files += [header for header in included if header not in seen]
                seen.update(included)
                for entry in namespace_entries:
                    if entry.kind == OPENS:
                        opened.add(entry.spec)
                    elif entry.kind == USING or file == path:
                        usings.setdefault((entry.name, entry.alias), []).append(entry.spec)
            return _TranslationUnit(frozenset(seen), usings, frozenset(opened))

        return self.ws.remember(("c view", path), compute, _TranslationUnit(frozenset({path}), {}, frozenset()))

    def _includes_and_usings(self, path: str) -> tuple[list[str], list[Import]]:
        """The files that a file includes directly, and its imports that concern namespaces."""

        def compute() -> tuple[list[str], list[Import]]:
            entries = self.ws.imports(path)
            included = dict.fromkeys(file for entry in entries for file, _ in self.locate_cached(path, entry))
            return list(included), [entry for entry in entries if entry.kind in (OPENS, USING, INNER_USING)]

        return self.ws.remember(("c heading", path), compute, (list[str](), list[Import]()))

    def _has_mark(self, label: str, target: Target) -> bool:
        return is_marked(self.ws, target[0], label, simple_name(target[1]))


def _nearest_bodies(path: str, targets: Targets) -> Targets:
    """Of several bodies, as for several platforms or programs, keeps those nearest to `path`."""
    sources = [file for file, _ in targets if paths.suffix(file) in ("c", "cc", "cpp", "cxx", "c++")]
    if len(sources) < 2:
        return targets
    nearness = {file: (file == path, paths.shared_depth(file, path)) for file in sources}
    if not roles.in_test_folder(path):
        nearness = {
            file: (False, -1) if roles.in_test_folder(file) else closeness for file, closeness in nearness.items()
        }
    best = max(nearness.values())
    # A body near a test may be a mock, which only some test programs link in place of the real one.
    if not best[0] and roles.in_test_folder(path) and not all(map(roles.in_test_folder, sources)):
        return targets
    return tuple(target for target in targets if nearness.get(target[0], best) == best)


def _namespace(path: str, qualname: str) -> Target:
    """The target for a namespace. It includes `path`, since the visible members depend on that file's includes."""
    return "", f"{path}\0{qualname}"


def _joined(namespace: str, name: str) -> str:
    return f"{namespace}.{name}" if namespace and name else namespace or name


RESOLVER = CResolver
