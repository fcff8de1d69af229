"""Python, against grimp. An edge joins two modules of the packages at the top of the clone or of its `src` folder."""

import sys
from pathlib import Path

import grimp

TARGET = 0.98


def expected_edges(clone: Path) -> tuple[set[str], set[tuple[str, str]]]:
    init_files = (init for root in (clone, clone / "src") for init in sorted(root.glob("*/__init__.py")))
    import_roots = {init.parent.name: init.parent.parent for init in init_files if init.parent.name.isidentifier()}
    if not import_roots:
        raise SystemExit(f"{clone} has no package at its top or in src")
    # grimp asks the import system where a package is, and this process may have its own `tests` or `click`.
    loaded = {name: sys.modules.pop(name) for name in import_roots if name in sys.modules}
    search = sys.path[:]
    sys.path[:0] = map(str, dict.fromkeys(import_roots.values()))
    try:
        graph = grimp.build_graph(*import_roots, cache_dir=None)
    except grimp.exceptions.GrimpException as error:
        raise SystemExit(f"grimp cannot read {clone}: {error}") from error
    finally:
        sys.path[:] = search
        sys.modules.update(loaded)
    files = {}
    for module in graph.modules:
        place = import_roots[module.partition(".")[0]].joinpath(*module.split("."))
        if file := next((file for file in (place / "__init__.py", Path(f"{place}.py")) if file.is_file()), None):
            files[module] = file.relative_to(clone).as_posix()
    edges = {(module, other) for module in files for other in graph.find_modules_directly_imported_by(module)}
    return set(files.values()), {(files[module], files[other]) for module, other in edges if other in files}
