"""Opens a page in Chromium with Playwright. Only loopback is reachable, unless `remote` is set."""

import asyncio
import base64
import os
import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.resources import files
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from foreknow.base.errors import ForeknowError
from foreknow.base.process import programs
from foreknow.domain.ui import targets

if TYPE_CHECKING:
    from playwright.async_api import Browser, ConsoleMessage, JSHandle, Page, Playwright, Request, Response

Result = TypeVar("Result")

DESKTOP, PHONE = (1280, 800), (375, 667)
TALLEST = 8000  # the greatest height of a screenshot, in pixels

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")
_BASE_FLAGS = ("--disable-gpu", "--disable-quic", "--force-color-profile=srgb")
_LOOPBACK = ("localhost", "*.localhost", "127.0.0.1")
_BLOCKED_ERROR = "ERR_PROXY_CONNECTION_FAILED"
_DEAD_PROXY = "nowhere.invalid"
_PAGE_FUNCTIONS = "settle, overflow, mark, declared, texts, paint, canvas, step, trap, unreached, doubtful, focus, blur"
_IDLE_MS = 3000


class NoBrowser(ForeknowError):
    """Playwright or Chromium is missing. The message says how to install it."""


class PageError(ForeknowError):
    """The page could not be opened or checked."""


class Tab:
    """A loaded page, with its console errors and blocked requests."""

    def __init__(self, page: "Page", remote: bool) -> None:
        self.page = page
        self.errors: list[tuple[str, str]] = []  # URL and message
        self.blocked: list[str] = []
        self.last_url, self.status = "", 0  # of the page itself, after its redirects
        self.is_sandboxed = True
        self._remote = remote
        self._scripts: JSHandle | None = None
        self._blank: Page | None = None
        page.on("console", self._on_console)
        page.on(
            "pageerror", lambda error: self.errors.append(("", f"uncaught {error.name or 'error'}: {error.message}"))
        )
        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfailed", self._on_request)
        page.on(
            "websocket",
            lambda socket: None if remote or targets.is_local(socket.url) else self.blocked.append(socket.url),
        )

    async def call(self, name: str, argument: object = None) -> Any:
        """Calls a function of the scripts in `in_page/`, which are injected on first use."""
        if self._scripts is None:
            source = "\n".join(map(_script, ("elements.js", "styles.js", "keyboard.js")))
            self._scripts = await self.page.evaluate_handle(f"() => {{\n{source}\nreturn {{ {_PAGE_FUNCTIONS} }}; }}")
        return await self._scripts.evaluate(f"(ours, argument) => ours.{name}(argument)", argument)

    async def compare(self, name: str, pictures: Sequence[bytes], **details: object) -> Any:
        """Calls a function of `pixels.js` on screenshots, in a blank page, since the checked one may forbid images."""
        if self._blank is None:
            self._blank = await self.page.context.new_page()
            await self.page.bring_to_front()
        given = {"pictures": [base64.b64encode(picture).decode() for picture in pictures], **details}
        return await self._blank.evaluate(f"(given) => {{\n{_script('pixels.js')}\nreturn {name}(given); }}", given)

    async def resize(self, size: tuple[int, int]) -> None:
        await self.page.set_viewport_size({"width": size[0], "height": size[1]})
        await self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        await self.call("settle")

    async def screenshot(self) -> bytes:
        whole = {"x": 0, "y": 0, "width": 2 * DESKTOP[0], "height": TALLEST}
        return await self.page.screenshot(full_page=True, clip=whole, caret="initial")  # type: ignore[arg-type]

    def _on_response(self, response: "Response") -> None:
        if response.url == self.last_url:
            self.status = response.status

    def _on_request(self, request: "Request") -> None:
        if request.is_navigation_request() and request.frame == self.page.main_frame:
            self.last_url = request.url
        if not self._remote and (_BLOCKED_ERROR in (request.failure or "") or not targets.is_local(request.url)):
            self.blocked.append(request.url)

    def _on_console(self, message: "ConsoleMessage") -> None:
        url = message.location.get("url", "")
        is_blocked_request = not self._remote and _BLOCKED_ERROR in message.text
        # The browser requests a favicon even if the page names none.
        if message.type == "error" and not is_blocked_request and not url.endswith("/favicon.ico"):
            self.errors.append((url, message.text))


def _script(name: str) -> str:
    return files(__package__).joinpath("in_page", name).read_text("ascii")


def visit(url: str, remote: bool, seconds: float, work: Callable[[Tab], Awaitable[Result]]) -> Result:
    """Starts a browser, opens the URL and runs `work` on it, all within `seconds` (0 for no limit)."""
    _find_playwright()
    from playwright.async_api import Error, async_playwright

    async def session() -> Result:
        async with async_playwright() as playwright:
            browser, is_sandboxed = await _launch(playwright, _flags(url, remote))
            try:
                return await asyncio.wait_for(inspect(browser, is_sandboxed), seconds or None)
            finally:
                await browser.close()

    async def inspect(browser: "Browser", is_sandboxed: bool) -> Result:
        tab = await _open(browser, url, remote)
        tab.is_sandboxed = is_sandboxed
        return await work(tab)

    try:
        return asyncio.run(session())
    except TimeoutError:
        raise PageError(f"{url} was not checked within {seconds:g} seconds; --timeout allows more") from None
    except Error as error:
        raise PageError(f"cannot check {url}: {_first_line(error)}") from error


async def _open(browser: "Browser", url: str, remote: bool) -> Tab:
    from playwright.async_api import Error
    from playwright.async_api import TimeoutError as TooLong

    context = await browser.new_context(
        viewport={"width": DESKTOP[0], "height": DESKTOP[1]},
        proxy={"server": f"http://{_DEAD_PROXY}", "bypass": "*"} if remote else None,
        accept_downloads=False,
        ignore_https_errors=not remote,  # a development server signs its own certificate
    )
    context.set_default_timeout(0)  # `visit` sets one timeout for everything
    await context.add_init_script(_script("listeners.js"))
    tab = Tab(await context.new_page(), remote)
    fault = ""
    try:
        await tab.page.goto(url)
        with suppress(TooLong):  # a page that polls is never idle
            await tab.page.wait_for_load_state("networkidle", timeout=_IDLE_MS)
    except Error as error:
        fault = _first_line(error).partition(" at ")[0]
    if tab.last_url in tab.blocked:
        raise PageError(f"{url} leads to {tab.last_url}, which is not local; add --remote to follow it")
    if fault or tab.status >= 400:
        raise PageError(f"cannot open {url}: {f'the server answered {tab.status}' if tab.status >= 400 else fault}")
    await tab.page.evaluate("document.fonts.ready.then(() => {})")
    return tab


def _flags(url: str, remote: bool) -> list[str]:
    """Chromium's flags. A proxy that does not exist blocks redirects, WebSockets and the browser's own requests.

    Blocking DNS is not enough by itself: Chromium then probes a public name server.
    """
    offline = [*_BASE_FLAGS, f"--proxy-server=http://{_DEAD_PROXY}"]
    if remote:  # the page's own context bypasses the proxy
        return [*offline, f"--host-resolver-rules=MAP {_DEAD_PROXY} ~NOTFOUND"]
    host = urlsplit(url).hostname or ""
    hosts = [*_LOOPBACK, *([host] if host.startswith("127.") else [])]
    return [
        *offline,
        f"--proxy-bypass-list=<-loopback>;[::1];{';'.join(hosts)}",
        f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE ::1, EXCLUDE {', EXCLUDE '.join(hosts)}",
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    ]


def _find_playwright() -> None:
    advice = "install it with `pip install 'foreknow[ui]'`"
    if folder := os.environ.get("FORGE_PLAYWRIGHT"):
        if not PathFinder.find_spec("playwright", [folder]):
            raise NoBrowser(f"FORGE_PLAYWRIGHT names {folder}, which holds no Playwright; unset it and {advice}")
        sys.path.append(folder)
    if not find_spec("playwright"):
        raise NoBrowser(f"Playwright is not installed; {advice}")


async def _launch(playwright: "Playwright", flags: list[str]) -> tuple["Browser", bool]:
    """Starts Chromium. Also returns whether it runs in its sandbox."""
    from playwright.async_api import Error

    advice = "install Chromium (`apt install chromium`, or `playwright install chromium`), or name it in FORGE_CHROMIUM"
    named = os.environ.get("FORGE_CHROMIUM")
    program = next(
        filter(None, map(programs.find, [named] if named else (*_PROGRAMS, *_usual_places(playwright)))), None
    )
    if not program:
        raise NoBrowser(
            f"{f'FORGE_CHROMIUM names {named}, which is no program' if named else 'no browser was found'}; {advice}"
        )
    # Chromium has no sandbox for root, nor in many containers.
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    if not is_root:
        with suppress(Error):
            return await playwright.chromium.launch(executable_path=program, args=flags, chromium_sandbox=True), True
    try:
        return await playwright.chromium.launch(executable_path=program, args=flags), False
    except Error as error:
        raise PageError(f"{program} did not start: {_first_line(error)}") from error


def _usual_places(playwright: "Playwright") -> list[str]:
    windows = (os.environ[name] for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA") if name in os.environ)
    programs_inside = (r"Google\Chrome\Application\chrome.exe", r"Microsoft\Edge\Application\msedge.exe")
    return [
        playwright.chromium.executable_path,
        *(f"/Applications/{name}.app/Contents/MacOS/{name}" for name in ("Chromium", "Google Chrome")),
        *(os.path.join(folder, program) for folder in windows for program in programs_inside),
    ]


def _first_line(error: Exception) -> str:
    """An error's first line, without the name of the Playwright call that it starts with."""
    return str(error).partition("\n")[0].split(": ", 1)[-1]
