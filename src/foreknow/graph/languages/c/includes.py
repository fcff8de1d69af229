"""Finds the file that an `#include` names: by the include paths in build files, or else the nearest with that name."""

import json
import re
from collections.abc import Iterator

from foreknow.base import paths, roles
from foreknow.graph.resolve.workspace import Workspace

_STANDARD = """alloca assert complex ctype dirent dlfcn endian errno fcntl features fenv float fnmatch getopt glob grp
iconv inttypes io limits link locale malloc math memory netdb poll process pthread pwd regex sched search semaphore
setjmp signal spawn stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib string strings syslog termios threads
time unistd utime wchar wctype windows winsock winsock2"""
_SYSTEM_FILES = frozenset(f"{name}.h" for name in _STANDARD.split())
_SYSTEM_FOLDERS = ("sys/", "net/", "netinet/", "arpa/", "linux/", "mach/")
_HEADER_FOLDERS = ("include", "includes", "inc")
_VENDORED = frozenset({"vendor", "third_party", "third-party", "thirdparty", "3rdparty", "deps", "external", "extern"})

_FLAG = re.compile(r"""(?<![\w-])(?:-I|-iquote|-isystem)\s*(?:"([^"\n]+)"|([^\s"']+))""")
_CMAKE_CALL = re.compile(r"include_directories\s*\(([^)]*)\)", re.IGNORECASE)
_WORD = re.compile(r""""([^"\n]+)"|'([^'\n]+)'|([^\s,"']+)""")
_CURRENT_DIR_VARIABLE = re.compile(r"\$[{(](?:CMAKE_CURRENT_(?:SOURCE|LIST)_DIR|srcdir|CURDIR)[})]")
_TOP_DIR_VARIABLE = re.compile(r"\$[{(](?:\w+_SOURCE_DIR|top_srcdir)[})]")
_FLAG_FILES = ("compile_flags.txt", "Makefile", "GNUmakefile", "makefile", "Makefile.am")


def find_header(ws: Workspace, path: str, spec: str, is_quoted: bool) -> str | None:
    """The path of the file that `path` includes as `spec`; None if it is not in the repository."""
    folder = paths.folder(path)
    candidates = ws.paths_named(paths.basename(spec))
    if is_quoted and (beside := paths.join(folder, spec)) in candidates and beside != path and ws.exists(beside):
        return beside
    if not candidates or spec.startswith("/"):
        return None
    for root in _search_path(ws, path):
        if (file := paths.join(root, spec)) != path and file in candidates and ws.exists(file):
            return file
    spec = paths.join(spec)
    roots = [file[: -len(spec) - 1] for file in candidates if f"/{file}".endswith(f"/{spec}") and ws.exists(file)]
    ranked = sorted(
        (-paths.shared_depth(f"{root}/", path), not _is_near(root, path), root.count("/"), root)
        for root in roots
        if paths.join(root, spec) != path and _is_likely_include_root(root, path, spec, is_quoted)
    )
    return paths.join(ranked[0][-1], spec) if ranked else None


def _is_near(root: str, path: str) -> bool:
    """Whether `root` is a folder above `path`, or the `include` or `src` folder of one."""
    above = paths.ancestors(path)
    return root in above or (paths.basename(root) in (*_HEADER_FOLDERS, "src") and paths.folder(root) in above)


def _is_likely_include_root(root: str, path: str, spec: str, is_quoted: bool) -> bool:
    """Whether a folder that no build file names is likely to be on the include path."""
    is_for_headers = paths.basename(root) in _HEADER_FOLDERS
    if spec in _SYSTEM_FILES or spec.startswith(_SYSTEM_FOLDERS) or "." not in spec:
        return _is_near(root, path) and (is_for_headers or is_quoted)
    unshared_folders = root.split("/")[paths.shared_depth(f"{root}/", path) :]
    if roles.in_test_folder("/".join((*unshared_folders, spec))) and not roles.in_test_folder(path):
        return False
    # A vendored library's private header is not the generated one of the same name.
    return is_for_headers or "/" in spec or _VENDORED.isdisjoint(unshared_folders) or paths.stem(spec) in root.lower()


def _search_path(ws: Workspace, path: str) -> Iterator[str]:
    """Yields the include folders that the build files above a file name, nearest build file first."""
    for folder in paths.ancestors(path):
        for build_folder in (folder, paths.join(folder, "build")):
            yield from _compile_commands(ws, build_folder).get(path, ())
        yield from _declared_roots(ws, folder)


def _declared_roots(ws: Workspace, folder: str) -> list[str]:
    """The include folders in a folder's Makefile, compile_flags.txt, CMakeLists.txt or meson.build."""

    def compute() -> list[str]:
        def text(name: str) -> str:
            return re.sub(r"#.*", "", ws.text(paths.join(folder, name)))

        words = [flag for name in _FLAG_FILES for flag in _FLAG.findall(text(name))]
        for arguments in _CMAKE_CALL.findall(text("CMakeLists.txt") + text("meson.build")):
            words += _WORD.findall(arguments)
        roots = (_resolve_root(ws, folder, "".join(word)) for word in words)
        return list(dict.fromkeys(root for root in roots if root is not None))

    return ws.remember(("include path", folder), compute, [])


def _resolve_root(ws: Workspace, folder: str, word: str) -> str | None:
    """The repository folder that a build file's include path means, if any. Common variables are expanded."""
    word = _CURRENT_DIR_VARIABLE.sub(".", word.removeprefix("$<BUILD_INTERFACE:").rstrip(">"))
    starts = [folder, *paths.ancestors(folder)] if _TOP_DIR_VARIABLE.match(word) else [folder]
    candidates = (paths.join(start, _TOP_DIR_VARIABLE.sub(".", word)) for start in starts)
    return None if word.startswith("/") else next(filter(ws.is_folder, candidates), None)


def _compile_commands(ws: Workspace, folder: str) -> dict[str, list[str]]:
    """The include path of each file in a folder's compile_commands.json."""

    def compute() -> dict[str, list[str]]:
        try:
            entries = json.loads(ws.text(paths.join(folder, "compile_commands.json")) or "[]")
        except (ValueError, RecursionError):
            return {}
        listed = entries if isinstance(entries, list) else []
        return dict(
            command for entry in listed if isinstance(entry, dict) and (command := _parse_command(ws, folder, entry))
        )

    return ws.remember(("compile commands", folder), compute, {})


def _parse_command(ws: Workspace, folder: str, entry: dict[str, object]) -> tuple[str, list[str]] | None:
    """The source file and include folders of a compile_commands.json entry; None if the file is not here."""

    def absolute(place: object) -> str:
        written = str(place).replace("\\", "/")
        return paths.join(written) if re.match(r"/|\w:", written) else paths.join(start, written)

    start = folder
    start = absolute(entry.get("directory", ""))
    file = absolute(entry.get("file", ""))
    # The entry may come from another checkout. Its root is what precedes the longest matching repository path.
    matching = [known for known in ws.paths_named(paths.basename(file)) if f"/{file}".endswith(f"/{known}")]
    if not matching:
        return None
    path = max(matching, key=len)
    checkout_root = file[: -len(path)]
    arguments = entry.get("arguments")
    command = str(entry.get("command"))
    if isinstance(arguments, list):
        command = " ".join(re.sub(r"^(-I)?(.* .*)", r'\1"\2"', str(argument)) for argument in arguments)
    roots = (absolute("".join(flag)) + "/" for flag in _FLAG.findall(command))
    return path, [root[len(checkout_root) : -1] for root in roots if root.startswith(checkout_root)]
