"""Finds the file that an `#include` names, by the include paths of the build files, or else by nearness."""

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
_HERE = re.compile(r"\$[{(](?:CMAKE_CURRENT_(?:SOURCE|LIST)_DIR|srcdir|CURDIR)[})]")
_TOP = re.compile(r"\$[{(](?:\w+_SOURCE_DIR|top_srcdir)[})]")
_FLAG_FILES = ("compile_flags.txt", "Makefile", "GNUmakefile", "makefile", "Makefile.am")


def find(ws: Workspace, path: str, spec: str, is_quoted: bool) -> str | None:
    folder = paths.folder(path)
    candidates = ws.called(paths.basename(spec))
    if is_quoted and (beside := paths.join(folder, spec)) in candidates and beside != path and ws.exists(beside):
        return beside
    if not candidates or spec.startswith("/"):
        return None
    for root in _search_path(ws, path):
        if (file := paths.join(root, spec)) != path and file in candidates and ws.exists(file):
            return file
    spec = paths.join(spec)
    homes = [file[: -len(spec) - 1] for file in candidates if f"/{file}".endswith(f"/{spec}") and ws.exists(file)]
    ranked = sorted(
        (-paths.shared_depth(f"{root}/", path), not _is_near(root, path), root.count("/"), root)
        for root in homes
        if paths.join(root, spec) != path and _may_search(root, path, spec, is_quoted)
    )
    return paths.join(ranked[0][-1], spec) if ranked else None


def _is_near(root: str, path: str) -> bool:
    above = paths.ancestors(path)
    return root in above or (paths.basename(root) in (*_HEADER_FOLDERS, "src") and paths.folder(root) in above)


def _may_search(root: str, path: str, spec: str, is_quoted: bool) -> bool:
    """Whether a folder that no build file names is likely to be on the include path."""
    is_for_headers = paths.basename(root) in _HEADER_FOLDERS
    if spec in _SYSTEM_FILES or spec.startswith(_SYSTEM_FOLDERS) or "." not in spec:
        return _is_near(root, path) and (is_for_headers or is_quoted)
    apart = root.split("/")[paths.shared_depth(f"{root}/", path) :]
    if roles.in_test_folder("/".join((*apart, spec))) and not roles.in_test_folder(path):
        return False
    # A vendored library's private header is not the generated one of the same name.
    return is_for_headers or "/" in spec or _VENDORED.isdisjoint(apart) or paths.stem(spec) in root.lower()


def _search_path(ws: Workspace, path: str) -> Iterator[str]:
    """The folders that the build files around a file name, those of the nearest first."""
    for folder in paths.ancestors(path):
        for place in (folder, paths.join(folder, "build")):
            yield from _compiled(ws, place).get(path, ())
        yield from _declared(ws, folder)


def _declared(ws: Workspace, folder: str) -> list[str]:
    def read() -> list[str]:
        def text(name: str) -> str:
            return re.sub(r"#.*", "", ws.text(paths.join(folder, name)))

        words = [found for name in _FLAG_FILES for found in _FLAG.findall(text(name))]
        for arguments in _CMAKE_CALL.findall(text("CMakeLists.txt") + text("meson.build")):
            words += _WORD.findall(arguments)
        roots = (_placed(ws, folder, "".join(word)) for word in words)
        return list(dict.fromkeys(root for root in roots if root is not None))

    return ws.remember(("include path", folder), read, [])


def _placed(ws: Workspace, folder: str, word: str) -> str | None:
    word = _HERE.sub(".", word.removeprefix("$<BUILD_INTERFACE:").rstrip(">"))
    starts = [folder, *paths.ancestors(folder)] if _TOP.match(word) else [folder]
    places = (paths.join(start, _TOP.sub(".", word)) for start in starts)
    return None if word.startswith("/") else next((place for place in places if ws.is_folder(place)), None)


def _compiled(ws: Workspace, folder: str) -> dict[str, list[str]]:
    """The include path of each file in a folder's compile_commands.json."""

    def read() -> dict[str, list[str]]:
        try:
            entries = json.loads(ws.text(paths.join(folder, "compile_commands.json")) or "[]")
        except (ValueError, RecursionError):
            return {}
        listed = entries if isinstance(entries, list) else []
        return dict(found for entry in listed if isinstance(entry, dict) and (found := _command(ws, folder, entry)))

    return ws.remember(("compile commands", folder), read, {})


def _command(ws: Workspace, folder: str, entry: dict[str, object]) -> tuple[str, list[str]] | None:
    def absolute(place: object) -> str:
        written = str(place).replace("\\", "/")
        return paths.join(written) if re.match(r"/|\w:", written) else paths.join(start, written)

    start = folder
    start = absolute(entry.get("directory", ""))
    file = absolute(entry.get("file", ""))
    # It may have been written in another checkout, whose root is what is left of the longest path that is ours.
    ours = [known for known in ws.called(paths.basename(file)) if f"/{file}".endswith(f"/{known}")]
    if not ours:
        return None
    path = max(ours, key=len)
    top = file[: -len(path)]
    arguments = entry.get("arguments")
    command = str(entry.get("command"))
    if isinstance(arguments, list):
        command = " ".join(re.sub(r"^(-I)?(.* .*)", r'\1"\2"', str(argument)) for argument in arguments)
    roots = (absolute("".join(found)) + "/" for found in _FLAG.findall(command))
    return path, [root[len(top) : -1] for root in roots if root.startswith(top)]
