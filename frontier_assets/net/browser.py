"""Draws a page in Chromium, for sites whose text a script fills in.

Chromium has no network: no name or address resolves in it, and WebRTC may send nothing. Each request that the page
makes is answered by the fetcher, under our own name and without the page's cookies, so no challenge is ever solved.
"""

import asyncio
import os
import re
import shutil
import sys
import threading
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import wait
from contextlib import suppress
from html import escape
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urldefrag

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.model import BEIJING, Cause, SourceError, Validators, sha256
from frontier_assets.net.fetcher import MAX_REPLY_BYTES, Fetcher, Reply
from frontier_assets.net.network import Network, origin
from frontier_assets.net.session import USER_AGENT
from frontier_assets.settings import Settings
from frontier_assets.text.decode import decode, decode_page
from frontier_assets.text.links import is_walled
from frontier_assets.text.plain import install_command, shorten

if TYPE_CHECKING:
    from playwright.async_api import Browser, Page, Playwright, Request, Route

MAX_REQUESTS = 150
MARK = "<!-- Drawn in a browser by Parallel Frontier: not the bytes that the site served. -->\n"
_PAGES_AT_ONCE = 2
_QUIET_SECONDS, _PATIENCE_SECONDS, _CLOSING_SECONDS = 1, 5, 10
_NAMES = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # its name in the headless shell
    "--blink-settings=imagesEnabled=false",
    "--js-flags=--max-old-space-size=512",
)
# Even with no UDP, a peer connection asks the local network for names that end in .local.
_NO_WEBRTC = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection"
_ENVIRONMENT = {"PATH", "HOME", "TMPDIR", "LANG", "XDG_RUNTIME_DIR", "SYSTEMROOT", "TEMP", "LOCALAPPDATA"}  # no secrets
_NOT_SENT = re.compile(r"cookie|user-agent|host|connection|content-length|accept-encoding|if-.*|sec-.*")
_CACHE_BUSTER = re.compile(r"[?&](?:(?:_|t|r|ts|time|timestamp|random)=)?[\d.]+(?=&|$)")

T = TypeVar("T")


class Drawing(Struct, frozen=True):
    reply: Reply  # its body is the page as it stood, in UTF-8
    failures: dict[str, SourceError]  # of the page's own requests, by address without the query


def chromium_path(settings: Settings) -> str:
    """Raises SourceError, with the remedy, if pages cannot be drawn on this machine."""
    if not find_spec("playwright"):
        raise SourceError(Cause.NEEDS_BROWSER, f"no browser is installed: run {install_command('browser')}")
    chosen = settings.browser.path
    if found := next(filter(None, map(shutil.which, [os.path.expanduser(chosen)] if chosen else _NAMES)), None):  # noqa: PTH111
        return found
    problem = f"browser.path, {chosen}, is not a program" if chosen else "there is no Chromium on PATH"
    raise SourceError(Cause.NEEDS_BROWSER, f"{problem}: install Chromium or Chrome, or name it in browser.path")


def draw(fetcher: Fetcher, shell: Reply, is_ready: Callable[[Reply], bool]) -> Drawing:
    """Run the scripts of a page that was fetched. One that has gone quiet but is not ready gets a little longer."""
    chromium = fetcher.network.shared(_Chromium)
    return chromium.run(chromium.draw(_Tab(fetcher, shell, chromium.scripts), is_ready))


class _Chromium:
    """The run's one browser. Playwright belongs to one thread, so it has its own."""

    def __init__(self, network: Network) -> None:
        self._network, self._path = network, chromium_path(network.settings)
        self.scripts: dict[str, Reply] = {}  # a site's pages share them
        self._playwright: Playwright | None = None
        self._launch: asyncio.Task[Browser] | None = None
        self._tabs = asyncio.Semaphore(_PAGES_AT_ONCE)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="browser", daemon=True)
        self._thread.start()

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            while not wait([future], timeout=0.2).done:
                self._network.seconds_left()
            return future.result()
        finally:
            future.cancel()

    def close(self) -> None:
        wait([asyncio.run_coroutine_threadsafe(self._stop(), self._loop)], timeout=_CLOSING_SECONDS)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _stop(self) -> None:
        if self._launch:
            await asyncio.gather(self._launch, return_exceptions=True)
        if self._playwright:
            await self._playwright.stop()  # which ends Chromium too
        for task in (others := asyncio.all_tasks() - {asyncio.current_task()}):
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    async def _start(self) -> "Browser":
        from playwright.async_api import Error, async_playwright

        self._playwright = await async_playwright().start()
        is_root = False
        if sys.platform != "win32":
            is_root = os.geteuid() == 0
        try:
            return await self._playwright.chromium.launch(
                executable_path=self._path,
                args=_FLAGS,
                ignore_default_args=["--disable-popup-blocking"],
                chromium_sandbox=not is_root,  # it refuses to run as root with one
                env={name: value for name, value in os.environ.items() if name.upper() in _ENVIRONMENT},
                timeout=60_000,
            )
        except Error as error:
            no_sandbox = re.search(r"(?i)sandboxing failed|no usable sandbox", error.message)
            why = "this system does not allow its sandbox" if no_sandbox else error.message.partition("\n")[0]
            raise SourceError(Cause.NEEDS_BROWSER, f"{self._path} does not start: {shorten(why, 200)}") from None

    async def draw(self, tab: "_Tab", is_ready: Callable[[Reply], bool]) -> Drawing:
        from playwright.async_api import Error

        self._launch = self._launch or asyncio.create_task(self._start())
        browser, seconds = await asyncio.shield(self._launch), self._network.settings.browser.seconds_per_page
        context = None
        async with self._tabs:
            try:
                async with asyncio.timeout(seconds):
                    context = await browser.new_context(
                        user_agent=USER_AGENT, timezone_id=BEIJING.key, service_workers="block", accept_downloads=False
                    )
                    await context.add_init_script(_NO_WEBRTC)
                    await context.route("**/*", tab.answer)
                    return await tab.draw(await context.new_page(), is_ready)
            except TimeoutError:
                raise SourceError(Cause.TIMEOUT, f"not drawn within browser.seconds_per_page, {seconds:g} s") from None
            except Error as error:
                said = error.message.partition("\n")[0]
                raise SourceError(Cause.TRUNCATED, f"the browser failed: {shorten(said, 200)}") from None
            finally:
                tab.abandon()
                with suppress(Error, TimeoutError):
                    if context:
                        await asyncio.wait_for(context.close(), _CLOSING_SECONDS)


class _Tab:
    """One page being drawn, and the requests that it makes."""

    def __init__(self, fetcher: Fetcher, shell: Reply, scripts: dict[str, Reply]) -> None:
        self._fetcher, self._shell, self._scripts = fetcher, shell, scripts
        self._page: Page | None = None
        self._in_hand: Reply | None = shell  # answers the next navigation
        self._lost: SourceError | None = None  # why the last navigation failed
        self._failures: dict[str, SourceError] = {}
        self._asked: list[tuple[str, bytes | None]] = []
        self._fetches: set[asyncio.Future[Reply]] = set()
        self._awaited, self._active_at = 0, time.monotonic()

    async def draw(self, page: "Page", is_ready: Callable[[Reply], bool]) -> Drawing:
        self._page = page
        await page.goto(self._shell.url, wait_until="commit", timeout=0)
        for seconds in (_QUIET_SECONDS, _PATIENCE_SECONDS):
            await self._settle(page, seconds)
            if self._lost:
                raise self._lost
            body = (MARK + await page.content()).encode(errors="replace")
            if len(body) > MAX_REPLY_BYTES:
                raise SourceError(Cause.TOO_LARGE, f"the drawn page is larger than {MAX_REPLY_BYTES / 1e6:g} MB")
            reply = replace(self._shell, url=page.url, body=body, validators=Validators(body_hash=sha256(body)))
            drawing = Drawing(replace(reply, unchanged=False), dict(sorted(self._failures.items())))
            with suppress(SourceError):
                if await asyncio.to_thread(is_ready, drawing.reply):
                    break
        return drawing

    async def _settle(self, page: "Page", seconds: float) -> None:
        """Until no request has been open for so long. The page is asked at each step, so a busy one is not quiet."""
        from playwright.async_api import Error

        while True:
            asked_at = time.monotonic()
            try:
                is_loading = await page.evaluate("document.readyState") != "complete"
            except Error:  # it is between two documents, unless it has crashed
                await page.wait_for_load_state(timeout=0)
                is_loading = True
            if is_loading or self._awaited or time.monotonic() - asked_at > _QUIET_SECONDS / 2:
                self._active_at = time.monotonic()
            elif time.monotonic() - self._active_at >= seconds:
                return
            await asyncio.sleep(0.1)

    def abandon(self) -> None:
        self._page = None
        for fetch in self._fetches:
            fetch.cancel()

    async def answer(self, route: "Route", request: "Request") -> None:
        from playwright.async_api import Error

        with suppress(Error):  # the page has gone on without it
            if request.resource_type == "stylesheet":  # some scripts wait for one
                await route.fulfill(content_type="text/css", body="")
            elif self._is_wanted(request):
                await self._relay(route, request)
            else:
                await route.abort()

    def _is_wanted(self, request: "Request") -> bool:
        """Pictures and frames are the crawler's to fetch, and popups and beacons nobody's."""
        from playwright.async_api import Error

        with suppress(Error):  # a popup's first request has no frame
            if self._page and request.is_navigation_request():
                return bool(request.frame == self._page.main_frame)
            return bool(self._page) and request.resource_type in {"script", "xhr", "fetch"}
        return False

    async def _relay(self, route: "Route", request: "Request") -> None:
        key, is_page = (_CACHE_BUSTER.sub("", request.url), request.post_data_buffer), request.is_navigation_request()
        is_awaited = is_page or self._asked.count(key) < 2  # a page that keeps polling would never be quiet
        self._asked.append(key)
        self._awaited += is_awaited
        try:
            reply = await self._reply_to(request)
        except SourceError as error:
            self._failures[request.url.partition("?")[0]] = error
            self._lost = error if is_page else self._lost
            await route.abort()
        else:
            await (self._show(route, request, reply) if is_page else _fulfil(route, reply))
        finally:
            self._awaited -= is_awaited
            self._active_at = time.monotonic() if is_awaited else self._active_at

    async def _reply_to(self, request: "Request") -> Reply:
        if len(self._asked) > MAX_REQUESTS:
            raise SourceError(Cause.TOO_LARGE, f"the page makes more than {MAX_REQUESTS} requests")
        if request.is_navigation_request() and (reply := self._in_hand):
            self._in_hand = None
            return reply
        is_script = request.resource_type == "script"
        if is_script and request.url in self._scripts:
            return self._scripts[request.url]
        if is_walled(request.url):
            raise SourceError(Cause.REFUSED_ADDRESS, "WeChat and Zhihu are never fetched")
        if request.method not in {"GET", "POST"}:
            raise SourceError(Cause.REFUSED_ADDRESS, f"a page may not send {request.method}")
        headers = {name: value for name, value in request.headers.items() if not _NOT_SENT.fullmatch(name)}
        form = (request.post_data_buffer or b"") if request.method == "POST" else None
        fetch = asyncio.ensure_future(asyncio.to_thread(self._fetcher.get, request.url, headers=headers, form=form))
        self._fetches.add(fetch)
        fetch.add_done_callback(self._fetches.discard)
        reply = await fetch
        if is_script:
            self._scripts[request.url] = reply
        return reply

    async def _show(self, route: "Route", request: "Request", reply: Reply) -> None:
        """Chromium would follow a real redirect by itself, so a refresh stands in for one that we followed."""
        html = decode_page(reply.body)
        if reply is not self._shell and urldefrag(reply.url).url != urldefrag(request.url).url:
            self._in_hand = self._shell = reply
            html = f'<meta http-equiv="refresh" content="0;url={escape(reply.url)}">'
        await route.fulfill(content_type="text/html; charset=utf-8", body=html)


async def _fulfil(route: "Route", reply: Reply) -> None:
    headers = {name: value for name, value in reply.headers.items() if name.startswith("access-control-")}
    # Playwright would otherwise let any site read any other's replies.
    headers.setdefault("access-control-allow-origin", origin(reply.url))
    kind, body = reply.headers.get("Content-Type", "text/plain"), reply.body
    if route.request.resource_type == "script":  # it would be read in the page's encoding, which is now UTF-8
        kind, body = "text/javascript; charset=utf-8", decode(body).encode()
    await route.fulfill(status=reply.status, headers=headers, content_type=kind, body=body)
