"""Finds and reads the interface files of a project."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from foreknow.base import paths, roles, textfile
from foreknow.base.errors import UsageError
from foreknow.base.git import files
from foreknow.base.records import Degraded
from foreknow.domain.ui import reading, scripts
from foreknow.domain.ui.fingerprint import Fingerprint
from foreknow.domain.ui.records import Problem
from foreknow.graph.files import folder, patterns
from foreknow.graph.files.snapshots import MAX_BYTES
from foreknow.usecases.shared.project import Project

_NOT_OURS = frozenset(
    {"node_modules", "site-packages", "vendor", "third_party", "dist", "build", "coverage", "htmlcov"}
)
_TAILWIND_4 = re.compile(r'"(?:@tailwindcss/(?:vite|postcss|cli)"|tailwindcss"\s*:\s*"[^\d"]*[4-9])')


class Texts(NamedTuple):
    texts: dict[str, str]
    problems: list[Problem]
    named: frozenset[str] = frozenset()  # the files that were asked for one by one


def named(project: Project, given: Sequence[str]) -> Texts:
    """Each file as it is, wherever it is, and the project's own interface files in each folder."""
    single, found = [], []
    for name in given:
        full = os.path.join(project.start, name)
        if not os.path.exists(full):
            raise UsageError(f"{name}: no such file")
        inside = paths.relative(project.root, name, project.start)
        path = os.path.realpath(full).replace(os.sep, "/") if inside is None else inside
        if os.path.isdir(full):
            found += _under(project, path, inside is not None)
        else:
            single.append(path)
    listed, asked = load(project, found), load(project, single, True)
    return Texts(listed.texts | asked.texts, listed.problems + asked.problems, frozenset(single))


def own(project: Project, candidates: Iterable[str], under: str = "") -> list[str]:
    """Leaves out tests, and what was built, vendored or excluded, judging by the part of a path below `under`."""

    def is_own(path: str) -> bool:
        rest = path[len(under) :].lstrip("/")
        is_test = roles.in_test_folder(rest) or (
            roles.has_test_name(rest) and paths.suffix(rest) not in ("html", "css")
        )
        return _NOT_OURS.isdisjoint(rest.split("/")) and ".min." not in rest and not is_test

    kept = sorted(path for path in candidates if reading.is_readable(path) and is_own(path))
    above = (paths.join(one, ".gitattributes") for one in _above(kept))
    attributes = [(file, _text_or_empty(os.path.join(project.root, file))) for file in above]
    foreign = patterns.left_out(kept, project.settings.exclude, attributes)
    return [path for path in kept if path not in foreign]


def load(project: Project, wanted: Iterable[str], is_named: bool = False) -> Texts:
    texts, problems = {}, []
    for path in wanted:
        full = os.path.join(project.root, path)
        if not is_named and (os.path.islink(full) or not os.path.isfile(full)):
            continue
        try:
            text = _text(full)
            if not reading.is_readable(path):
                raise ValueError(f"not an interface file; those end in {', '.join(reading.SUFFIXES)}")
        except (OSError, ValueError) as error:
            if is_named or reading.is_interface(path, ""):
                problems.append(Problem(path, 0, 0, getattr(error, "strerror", None) or str(error)))
            continue
        if is_named or reading.is_interface(path, text):
            texts[path] = text
    return Texts(texts, problems)


def context(project: Project, wanted: Iterable[str], minted: Fingerprint | None = None) -> reading.Context:
    """The fingerprint's variables, and Tailwind's version and configuration from the folders above the files."""
    above = _above(wanted)
    manifests = [os.path.join(project.root, one, "package.json") for one in above]
    version = 4 if any(_TAILWIND_4.search(_text_or_empty(manifest)) for manifest in manifests) else 3
    known = (minted.context if minted else reading.Context())._replace(tailwind=version)
    configurations = load(project, _configurations(project, above)).texts
    return reading.read(configurations, known).context if configurations else known


def _configurations(project: Project, folders: Iterable[str]) -> list[str]:
    existing = (one for one in folders if os.path.isdir(os.path.join(project.root, one)))
    listed = (paths.join(one, name) for one in existing for name in sorted(os.listdir(os.path.join(project.root, one))))
    return [path for path in listed if scripts.is_tailwind_config(path) and reading.is_readable(path)]


def notes(problems: Sequence[Problem]) -> list[Degraded]:
    more = f" (and {len(problems) - 3} more)" if len(problems) > 3 else ""
    return [Degraded("unparsed", "; ".join(map(str, problems[:3])) + more)] if problems else []


def _above(wanted: Iterable[str]) -> list[str]:
    return sorted({"", *(one for path in wanted if not os.path.isabs(path) for one in paths.ancestors(path))})


def _under(project: Project, path: str, is_inside: bool) -> list[str]:
    if project.repo and is_inside:
        among = [path or "."]
        if listed := files.tracked(project.repo, among) + files.untracked(project.repo, among):
            return own(project, listed, path)
    # Also a folder that git ignores, such as one package of node_modules.
    found = folder.walk(os.path.join(project.root, path, ""), _NOT_OURS)
    listed = [f"{path}/{name}" if path else name for name in found]
    return own(project, listed, path)


def _text(full: str) -> str:
    if not os.path.isfile(full):
        raise ValueError("not a regular file")
    with open(full, "rb") as file:
        data = file.read(MAX_BYTES + 1)
    text = textfile.decode(data)
    if text is None or len(re.findall(r"[\x00-\x08\x0e-\x1f]", text[:2000])) > max(1, len(text[:2000]) // 50):
        raise ValueError("a binary file, not text")
    if len(data) > MAX_BYTES:
        raise ValueError(f"larger than {MAX_BYTES >> 20} MB, so it is not read")
    return text


def _text_or_empty(full: str) -> str:
    try:
        return _text(full)
    except (OSError, ValueError):
        return ""
