"""The README's examples run, and what the docs link to and name exists."""

import os
import re
import subprocess

from tests.support import shop
from tests.support.folders import CHECKOUT
from tests.support.projects import SCRIPTS, needed

TOPS = ("src", "tests", "bench", "docs", "plugin")


def test_the_examples_of_the_readme_print_what_it_shows(project):
    project.commit(shop.FILES)
    blocks = re.findall(r"```console\n(.*?)```", (CHECKOUT / "README.md").read_text("utf-8"), re.DOTALL)
    examples = [example.partition("\n") for block in blocks for example in re.split(r"^\$ ", block, flags=re.M)[1:]]
    assert examples
    for line, _, shown in examples:
        env = os.environ | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}
        done = subprocess.run([needed("bash"), "-c", f"({line}) 2>&1"], cwd=project.root, env=env, capture_output=True)
        pattern = "".join(r"(?:.*\n)*?" if one == "..." else f"{re.escape(one)}\n" for one in shown.splitlines())
        assert re.fullmatch(pattern, done.stdout.decode()), done.stdout.decode()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_page_and_a_heading():
    broken = []
    for page in (*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md")):
        prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_every_page_opens_with_an_example():
    pages = [page for page in CHECKOUT.glob("docs/*.md") if page.name != "commands.md"]
    assert [page.name for page in pages if "```" not in "".join(page.read_text("utf-8").splitlines()[:6])] == []


def test_every_path_in_the_guides_for_maintainers_exists():
    files = [*CHECKOUT.iterdir(), *(path for top in TOPS for path in (CHECKOUT / top).rglob("*"))]
    tracked = [f"/{path.relative_to(CHECKOUT).as_posix()}/" for path in files]
    text = "".join((CHECKOUT / name).read_text("utf-8") for name in ("CONTRIBUTING.md", "docs/architecture.md"))
    paths = set(re.findall(r"`([a-z_]+/[a-z_/.]*|[a-z_]+\.py)`", text))
    assert len(paths) > 50
    assert [path for path in paths if not any(f"/{path.rstrip('/')}/" in known for known in tracked)] == []


def test_every_benchmark_that_the_docs_name_exists():
    text = "".join(page.read_text("utf-8") for page in (*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")))
    names = set(re.findall(r"python -m bench\.(\w+)", text))
    commands = [*CHECKOUT.glob("bench/*.py"), *(main.parent for main in CHECKOUT.glob("bench/*/__main__.py"))]
    assert names and names <= {command.stem for command in commands}
