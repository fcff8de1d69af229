"""The gate on style sheets that were written elsewhere, fetched from npm."""

import os
import subprocess

import pytest

from tests.support.projects import needed

pytestmark = pytest.mark.slow

# Taken before a test's home is replaced, since npm finds its registry there.
ENVIRONMENT = dict(os.environ)
OWN = {
    "bootstrap/dist/css/bootstrap.css": ("#212529", "#f8f9fa", "0.375rem", "var(--bs-primary)"),
    "@picocss/pico/css/pico.min.css": ("#373c44", "#fff", "0.25rem", "var(--pico-primary)"),
}
COMPONENT = """.notice {{
  color: {};
  background: {};
  padding: .5rem 16px;
  border-radius: {};
  border: 1px solid {};
}}
"""
PAGE = """<!doctype html><link rel="stylesheet" href="theme.css"><main class="container py-4">
<h1>Orders</h1><h2>Open</h2><p>A <a href="#a">link</a> and <code>code</code>.
<article class="card p-3"><input class="form-control" placeholder="Name">
<button class="btn btn-primary">Go</button></article>
<table class="table table-striped"><tr><td>1<tr><td>2</table></main>"""


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("npm")
    install = [needed("npm"), "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run([*install, "bootstrap@5.3", "@picocss/pico@2"], env=ENVIRONMENT, check=True, capture_output=True)
    return folder / "node_modules"


@pytest.mark.parametrize("sheet", OWN)
def test_its_own_values_pass_and_strays_fail_on_exactly_their_lines(project, packages, sheet):
    minted = project.forge("uicheck", "fingerprint", packages / sheet, "--mint", "--json")
    assert (minted.status, minted.json["degraded"]) == (0, [])
    assert project.forge("uicheck", "design", packages / sheet).status == 0
    component = COMPONENT.format(*OWN[sheet])
    assert project.write({"notice.css": component}).forge("uicheck", "design").status == 0
    project.write(
        {"notice.css": component + ".notice b {\n  border-color: #c0168f;\n  gap: 1rem;\n  margin: 13px;\n}\n"}
    )
    done = project.forge("uicheck", "design", "--json")
    assert done.status == 1
    assert [(one["line"], one["value"]) for one in done.json["violations"]] == [(9, "#c0168f"), (11, "13px")]
    colour, margin = done.json["violations"]
    assert f"{colour['token'][4:-1]}:" in (packages / sheet).read_text("utf-8")
    assert margin["nearest"] in ("12px", "16px")


@pytest.mark.parametrize("sheet", OWN)
def test_a_page_in_its_own_styles_passes_in_the_browser(project, packages, sheet):
    needed("chromium")
    project.write({"theme.css": (packages / sheet).read_bytes(), "page.html": PAGE})
    project.forge("uicheck", "fingerprint", "theme.css", "--mint")
    for action in ("visual", "interact"):
        found = project.forge("uicheck", action, "page.html", "--json").json
        assert (found["violations"], found["pass"]) == ([], True)
