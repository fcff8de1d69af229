"""`visual` and `interact`. Those marked slow drive Chromium."""

import shutil
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from pathlib import Path

import pytest

from foreknow.base.errors import UsageError
from foreknow.domain.ui import browser, keyboard, targets
from foreknow.usecases.shared.project import open_project
from foreknow.usecases.ui.page import PageOptions, check_page
from tests.support.projects import needed

slow = pytest.mark.slow

STYLE = """
body { margin: 16px; color: #1f2933; background: #fff; font-family: Lato, sans-serif }
.card { max-width: 30em; margin: 0 auto; padding: 1em; border-radius: 6px; font-size: 15px }
.hero { color: #fff; background: linear-gradient(90deg, #0b6bcb, #1f2933) }
.ring:focus { outline: none; box-shadow: 0 0 0 3px #0b6bcb }
.group { padding: 8px } .group:focus-within { background: #0b6bcb } .group input { outline: none }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; color: #fff }
.skip { position: absolute; top: -99px } .skip:focus { top: 0; outline: none }
.in { animation: in 60s } @keyframes in { from { opacity: 0 } }
"""
# Much of this looks like a fault to a careless check.
CLEAN = """
<a class="skip" href="#end">Skip</a><h1 class="in">Orders</h1>
<div class="card hero">On a gradient</div><span class="unseen">For screen readers</span>
<div style="position: relative"><div style="position: absolute; inset: 0; background: #1f2933"></div>
  <p style="position: relative; color: #fff">On a sibling</p></div>
<p><a href="#end">A <b>link</b></a> <a href="#end" tabindex="-1">Again</a> <code>code</code> <mark>mark</mark>
<button class="ring">Ring</button> <button disabled>Off</button> <span class="group"><input placeholder="Name"></span>
<label style="cursor: pointer"><input type="radio" name="r" checked> A</label>
<label><input type="radio" name="r"> B</label>
<input type="date"> <select><option>One</select> <input autofocus value="Here"><button hidden>Hidden</button>
<div role="tablist"><button role="tab">One</button><button role="tab" tabindex="-1">Two</button></div>
<details><summary>More</summary><a href="#more">Inside</a></details>
<div style="overflow: auto"><table style="width: 900px"><tr><th>Wide<td>and scrolling</table></div>
<fieldset><legend>List</legend><ol><li>One<ul><li>Two</ul></ol></fieldset><hr id="end">
<script>console.warn("only a warning")</script>
"""


def page(body, style=""):
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>Page</title><style>{STYLE}{style}</style>{body}'
    )


@pytest.fixture
def check(project):
    needed("chromium")

    def run(action, content=None, *flags, target="page.html"):
        project.write({target: content} if content else {})
        done = project.forge("uicheck", action, target, "--json", *flags)
        assert not done.json.get("skipped"), done.out
        return done

    return run


@pytest.fixture
def server():
    """Serves `server.pages` on loopback, and counts each connection."""

    class Handler(BaseHTTPRequestHandler):
        def setup(self):
            site.connections += 1
            super().setup()

        def do_GET(self):
            site.hosts.add(self.headers["Host"].partition(":")[0])
            body = site.pages.get(self.path, "")
            self.send_response(404 if not body else 302 if body.startswith("http") else 200)
            self.send_header(*(("Location", body) if body.startswith("http") else ("Content-Type", "text/html")))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        site.pages, site.connections, site.hosts = {"/": page("<p>Hello")}, 0, set()
        site.local = f"http://127.0.0.1:{site.server_port}"
        # Not a loopback address, so it stands for a remote one. Yet it leads to this very server.
        site.remote = f"http://0.0.0.0:{site.server_port}"
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        yield site
        site.shutdown()


def faults(done):
    return {(one["check"], one["selector"]) for one in done.json["violations"]}


def test_a_remote_url_is_refused_before_any_connection(project, server):
    for action in ("visual", "interact"):
        done = project.forge("uicheck", action, server.remote, "--json")
        assert (done.status, "pass" in done.json, server.connections) == (2, False, 0)
        assert "add --remote" in done.json["error"]


def test_only_what_a_browser_takes_for_loopback_is_local(tmp_path):
    for url in (
        "http://localhost:3000/a",
        "HTTPS://App.Localhost",
        "http://127.0.0.9?a",
        "http://[::1]:80/",
        "localhost:80",
    ):
        assert targets.url_of(url, str(tmp_path), False).endswith(url)
    hosts = ["a.test", "localhost.a.test", "127.0.0.1.a.test", "localhost@a.test", "localhost:80@a.test", "alocalhost"]
    hosts += ["a.test\\@localhost", "a.test#.localhost", "127.0.0.256", "192.0.2.1", "localhost\n.a.test"]
    for url in (*(f"http://{host}/" for host in hosts), "file://a.test/a.html", "javascript:1", "ftp://localhost/"):
        with pytest.raises(UsageError):
            targets.url_of(url, str(tmp_path), False)


def test_a_file_that_is_no_page_is_refused(project):
    project.write({"a.html": b"\x89PNG\0\0\1", "a.css": "", "site/index.html": "<p>"})
    for target, message in (("a.html", "a binary file"), ("a.css", "not a page"), ("b.html", "no such file")):
        with pytest.raises(UsageError, match=f"{target}.*{message}"):
            targets.url_of(target, str(project.root), False)
    index = (project.root / "site/index.html").as_uri()
    assert [targets.url_of(one, str(project.root), False) for one in ("site", f"{index}#a")] == [index, f"{index}#a"]


def test_without_a_browser_it_is_skipped_and_is_no_pass(project, tmp_path):
    project.write({"page.html": page("<p>Hello")})
    (tmp_path / "git").symlink_to(shutil.which("git"))
    done = project.forge(
        "uicheck", "visual", "page.html", "--json", env={"FORGE_CHROMIUM": "absent", "PATH": str(tmp_path)}
    )
    assert (done.status, done.json["skipped"], done.json["pass"]) == (0, True, None)
    assert "install Chromium" in done.json["reason"]
    done = project.forge("uicheck", "interact", "page.html", "--enforce", env={"FORGE_PLAYWRIGHT": str(tmp_path)})
    assert done.status == 2
    assert "SKIPPED" in done.out
    assert "pass" not in done.out.replace(str(tmp_path), "").lower()


def test_without_playwright_the_extra_is_named(project, monkeypatch):
    monkeypatch.setattr(browser, "find_spec", lambda name: None)
    result = check_page(open_project(str(project.write({"a.html": "<p>"}).root)), "visual", "a.html", PageOptions())
    assert ("foreknow[ui]" in result.skipped, result.passed) == (True, False)


@slow
@pytest.mark.parametrize("action", ["visual", "interact"])
def test_a_clean_page_passes_and_nothing_is_written_beside_it(project, check, action):
    done = check(action, page(CLEAN), "--enforce")
    assert (done.json["violations"], done.json["degraded"], done.json["pass"], done.status) == ([], [], True, 0)
    assert struct.unpack(">II", Path(done.json["screenshot"]).read_bytes()[16:24]) == browser.DESKTOP
    assert project.git("status", "--porcelain") == "?? page.html"


@slow
def test_visual_catches_each_planted_fault(check):
    planted = """
    <p id="grey" style="color: #777">Grey</p><p id="large" style="color: #777; font-size: 24px">Large enough</p>
    <div style="opacity: .3"><p id="faded">Faded</p></div>
    <p id="gradient" style="color: #fff; background: linear-gradient(#fff, #eee)">On a gradient</p>
    <p id="same" style="color: #0b6bcb; background: #0b6bcb">Invisible</p>
    <div style="height: 20px; overflow: auto"><p style="height: 99px"><p id="below" style="color: #aaa">Below</p></div>
    <input id="hint" placeholder="Hint"><p id="night">By night</p><div id="host"></div>
    <div id="wide" style="width: 600px"><p>Wide</p></div><p id="word">%s</p>
    <script>host.attachShadow({ mode: "open" }).innerHTML = "<b id=inner style='color: #bbb'>Shadow</b>"</script>
    """ % ("m" * 60)
    style = "#hint::placeholder { color: #ccc } @media (prefers-color-scheme: dark) { #night { background: #000 } }"
    done = check("visual", page(planted, style), "--taste", "playful")
    faint = ("p#grey", "p#faded", "p#gradient", "p#same", "p#below", "input#hint", "p#night", "b#inner")
    assert faults(done) == {*(("contrast", one) for one in faint), ("overflow", "div#wide"), ("overflow", "p#word")}
    assert (done.status, done.json["pass"]) == (1, False)
    assert [name.rpartition("visual")[2] for name in done.json["screenshots"]] == [".png", "-dark.png", "-phone.png"]


@slow
def test_visual_holds_computed_styles_to_the_fingerprint_and_marks_the_strays(project, check):
    project.write({"page.html": page(CLEAN)}).forge("uicheck", "fingerprint", "page.html", "--mint")
    script = "<script>document.querySelector('h1').style.cssText = 'color: #a11; margin: 13px'</script>"
    done = check("visual", page(CLEAN + script), "--screenshot", "marked.png")
    found = [(one["selector"], one["value"], one["nearest"]) for one in done.json["violations"]]
    assert sorted(found) == [("h1.in", "#aa1111", "#1f2933"), ("h1.in", "13px", "16px")]

    async def red_pixels(tab):
        return await tab.page.evaluate("""async (bytes) => {
            const bitmap = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
            const context = new OffscreenCanvas(1280, 100).getContext("2d");
            context.drawImage(bitmap, 0, 0);
            const pixels = new Uint32Array(context.getImageData(0, 0, 1280, 100).data.buffer);
            return pixels.filter((pixel) => pixel === 0xff0000dd).length;
        }""", list((project.root / "marked.png").read_bytes()))  # fmt: skip

    assert browser.visit("about:blank", False, 60, red_pixels) > 4 * 1200


@slow
def test_interact_catches_each_planted_fault_and_fails_when_enforcing(project, check):
    planted = """
    <button id="bare" style="outline: none">Bare</button> <a id="white" href="#a" style="outline: 2px solid #fff">A</a>
    <div id="inline" onclick="0">Inline</div><span id="heard">Heard</span><div id="role" role="button">Role</div>
    <button id="out" tabindex="-1">Out</button><img src="absent.png" alt="">
    <script>heard.addEventListener("click", () => 0); console.error("broke"); null.a</script>"""
    done = check("interact", page(CLEAN + planted))
    expected = {("focus", "button#bare"), ("focus", "a#white")}
    expected |= {("keyboard", one) for one in ("div#inline", "span#heard", "div#role", "button#out")}
    assert faults(done) == expected | {("console", one) for one in ("absent.png", "page.html", "page")}
    assert (done.status, done.json["pass"]) == (0, False)
    trap = '<input id="trap" onkeydown="event.preventDefault()"><a href="#a">Beyond</a>'
    done = check("interact", page(trap), "--enforce", "--record")
    assert (done.status, faults(done)) == (1, {("keyboard", "input#trap")})
    claim = project.forge("ledger", "show", done.json["claimId"], "--json").json
    assert (claim["kind"], len(claim["evidence"])) == ("fingerprint", 1)


@slow
def test_a_long_page_is_walked_in_part_and_still_judged_whole(project, monkeypatch):
    needed("chromium")
    monkeypatch.setattr(keyboard, "MOST_STOPS", 3)
    links = "".join(f'<a href="#{n}">{n}</a> ' for n in range(9))
    project.write({"a.html": page(f'{links}<b onclick="0">Fake</b> <button style="outline: 0">Bare</button>')})
    result = check_page(open_project(str(project.root)), "interact", "a.html", PageOptions())
    assert [(one.check, one.place.selector) for one in result.violations] == [("keyboard", "b"), ("focus", "button")]
    assert [one.code for one in result.degraded] == ["cut-short"]


@slow
def test_a_local_page_reaches_nothing_remote_unless_that_is_allowed(check, server):
    socket = server.remote.replace("http", "ws")
    server.pages |= {"/away": f"{server.remote}/", "/a.css": "a {}"}
    server.pages["/uses"] = page(
        f'<link rel="stylesheet" href="/away"><p>Hello<script>new WebSocket("{socket}")</script>'
    )
    done = check("interact", None, target=f"{server.local}/uses")
    assert (done.json["pass"], done.json["degraded"][0]["code"]) == (True, "blocked")
    done = check("visual", None, target=f"{server.local}/away")
    assert (done.status, "add --remote" in done.json["error"], server.hosts) == (2, True, {"127.0.0.1"})
    assert check("visual", None, "--remote", target=f"{server.local}/away").json["pass"]
    assert server.hosts == {"127.0.0.1", "0.0.0.0"}
    assert check("visual", None, "--remote", target=server.remote).json["pass"]


@slow
def test_a_page_that_cannot_be_checked_is_an_error(check, server):
    for done, message in (
        (check("visual", None, target=f"{server.local}/absent"), "404"),
        (check("visual", "<!doctype html><div id=root></div>"), "nothing to check"),
        (check("interact", page("<script>for (;;);</script>"), "--timeout", "3"), "not checked within 3 seconds"),
    ):
        assert done.status == 2
        assert message in done.json["error"]


@slow
def test_our_own_pages_pass(project, check):
    for turn in range(70):
        pair = ("cart.py", "tests/test_cart.py") if turn % 3 else ("cart.py", "notes.md")
        project.commit(dict.fromkeys(pair, f"from rates import rate\ndef total():\n    return rate({turn})\n"))
    users = {f"app/use{n}.py": "from cart import total\ntotal()\n" for n in range(40)}
    others = {"rates.py": "def rate(n): ...\n", "quote.py": "from rates import rate\nrate(1)\n"}
    project.commit(users | others | {"tests/test_use.py": "from cart import total\ndef test_it():\n    total()\n"})
    assert project.forge("impact", "cart.py", "--all-relations", "--html", "impact.html").status == 0
    assert project.forgot("eval", "--commits", "8", "--html", "eval.html").status == 0
    for action, target in product(("visual", "interact"), ("impact.html", "eval.html")):
        done = check(action, None, "--enforce", target=target)
        assert (done.json["violations"], done.json["degraded"], done.status) == ([], [], 0)
