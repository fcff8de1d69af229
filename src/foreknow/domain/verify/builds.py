"""Decides which builds run by default: those that only compile or check types, and write no tracked file."""

import os
import re
from collections.abc import Collection, Iterator, Sequence

from foreknow.base import paths, roles
from foreknow.domain.verify.declared import programs
from foreknow.domain.verify.declared.declared_suite import DeclaredSuite
from foreknow.domain.verify.declared.script_suite import ScriptSuite
from foreknow.domain.verify.left_out import LeftOut
from foreknow.domain.verify.recipe import RecipeCall
from foreknow.domain.verify.suite import Suite
from foreknow.domain.verify.toolchains import npm
from foreknow.domain.verify.tree import Tree, is_at_or_below, within

_READ_ONLY_CHECKS = frozenset(
    {"eslint", "stylelint", "oxlint", "publint", "attw", "svelte-check", "astro check", "mypy", "pyright"}
    | {"flake8", "pylint", "go vet", "staticcheck", "cargo clippy"}
)
_OUTPUT_FLAG = re.compile(r"-[od]|--out(?:put)?-?(?:[dD]ir|[fF]ile|path)?|--dir|--file")
_OUTPUT_NAME = re.compile(r"(?:^|/)\.?(?:dist|build|out|lib|es|esm|cjs|bin|obj|target|types|next)\b")
_OUTPUT_SETTING = re.compile(r"""\b(?:outDir|outdir|distDir|outputPath)["']?\s*:[^"'\n]*["']([^"'\n]+)["']""")
_IMPORTS_OUTPUT = re.compile(r"""["']((?:\.\.?/)+(?:dist|build|lib|out))["'/]""")
_NOT_INSTALLED = "its dependencies are not installed"
_MAX_READ = 300  # test files


def why_skipped(build: DeclaredSuite, changed: Collection[str]) -> str:
    """Returns why a build does not run by default, or an empty string if it does."""
    tree = build.tree
    for call in build.calls:
        redirects = re.search(r"(?<![-=>])>(?!&|\s*/dev/null)|`|\$\(", call.lines[-1].text)
        if redirects or not _only_compiles(call):
            return f"`{call.text[:80]}` may do more than compile"
        for output in _outputs(tree, call):
            path = None if call.folder is None else tree.resolve(call.folder, output)
            if path is None:
                return f"`{call.text[:80]}` may write outside the repository"
            if call.kind == programs.FILES and call.words[0] != "touch" and not _OUTPUT_NAME.search(path):
                return f"`{call.text[:80]}` may change files that are not its own"
            # Files that are not committed are most likely those of its last run.
            fixed = paths.folder(re.split(r"[*?{\[]", path)[0]) if re.search(r"[*?{\[]", path) else path
            if any(
                is_at_or_below(file, fixed) and (file not in changed or not _OUTPUT_NAME.search(fixed))
                for file in tree.files
            ):
                return f"it would rewrite files in {fixed or '.'}"
    if isinstance(build, ScriptSuite) and not npm.is_installed(tree, build.folder):
        return _NOT_INSTALLED
    return ""


def left_out(build: DeclaredSuite, why: str, tests: Sequence[Suite]) -> LeftOut:
    """Describes a skipped build. It rules out a pass if tests import its output, which may be older than the code."""
    running = (call for suite in tests if isinstance(suite, DeclaredSuite) for call in suite.calls)
    is_built_anyway = any(build.recipe.task in call.tasks or call.kind == programs.COMPILE for call in running)
    test = "" if is_built_anyway else _test_that_imports_output(build.tree, build.folder)
    reason = why + f", and {test} imports its output" * bool(test)
    return LeftOut(build.label, reason + "; set verify.build to run it" * (why != _NOT_INSTALLED), bool(test))


def _only_compiles(call: RecipeCall) -> bool:
    name = programs.name_of(call.words)
    if any(re.fullmatch(r"--(?:fix|write|watch|serve)|serve", word) for word in call.words):
        return False
    is_idle = call.kind == programs.IDLE and name != "tee"
    return call.kind in (programs.COMPILE, programs.FILES, programs.TASK) or name in _READ_ONLY_CHECKS or is_idle


def _outputs(tree: Tree, call: RecipeCall) -> Iterator[str]:
    """Yields the paths that a command writes or deletes, as far as its arguments and its tool's settings name them."""
    program, arguments = paths.basename(call.words[0]), call.words[1:]
    if call.kind == programs.FILES and not program.startswith("mkdir"):
        named = [word for word in arguments if not word.startswith("-")]
        yield from named[-1:] if program in ("cp", "chmod") else named
    if call.kind != programs.COMPILE or "--noEmit" in arguments:
        return
    flags = zip((word.partition("=") for word in arguments), [*arguments[1:], ""], strict=False)
    given = [value or after for (flag, _, value), after in flags if _OUTPUT_FLAG.fullmatch(flag)]
    yield from (output for output in given if output != os.devnull)
    if not given and call.folder is not None and tree.has(call.folder, "package.json"):
        start = "tsconfig" if program.endswith("tsc") else f"{program}.config."
        settings = (path for path in tree.files if path.startswith(paths.join(call.folder, start)))
        yield from [folder for path in settings for folder in _OUTPUT_SETTING.findall(tree.text(path))] or ["dist"]


def _test_that_imports_output(tree: Tree, folder: str) -> str:
    tests = [path for path in tree.files if within(path, folder) and roles.is_test(path)]
    sources = paths.folders_of(tree.files)
    for test in tests[:_MAX_READ]:
        places = (paths.join(paths.folder(test), imported) for imported in _IMPORTS_OUTPUT.findall(tree.text(test)))
        if any(place not in sources and tree.has(place) for place in places):
            return test
    return ""
