"""What all fetches of one run share: connections, pacing per host, mirrors and the run's deadline."""

import ssl
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from ipaddress import ip_address
from typing import Any, Protocol, Self, TypeVar
from urllib.parse import urlsplit

import httpx
from msgspec import Struct

from frontier_assets.model import Cause, SourceError
from frontier_assets.net import tls
from frontier_assets.net.connection import ConnectError
from frontier_assets.net.guard import Dialler, Resolver, refuse_private, system_resolver
from frontier_assets.net.session import Session
from frontier_assets.settings import Settings
from frontier_assets.settings.base import Tls

_LARGE_REPLIES_AT_ONCE = 2


class Allowance(Struct):
    """Whether one task may hold large replies, and what is read from them. See `Network.make_room`."""

    granted: bool = False


allowance: ContextVar[Allowance | None] = ContextVar("allowance", default=None)


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"


def _proxy_address(proxy: str) -> httpx.URL:
    if (url := httpx.URL(proxy)).scheme not in {"http", "https"}:
        raise SourceError(Cause.REFUSED_ADDRESS, "a proxy's address must begin with http:// or https://")
    return url


class _Closable(Protocol):
    def close(self) -> None: ...


C = TypeVar("C", bound=_Closable)


class Host(Struct):
    slots: threading.Semaphore  # one for each request that may run at once
    next_start: float = 0
    is_silent: bool = False  # it has used up an address's tries without answering


class Network:
    def __init__(self, settings: Settings, resolve: Resolver = system_resolver) -> None:
        self.settings = settings
        self._resolve = resolve
        self._ends_at = time.monotonic() + settings.http.run_deadline
        self._mirrors = {origin(real): mirror.rstrip("/") for real, mirror in settings.http.mirrors.items()}
        self._allowed = {host.lower().strip("[]") for host in settings.http.allow_hosts}
        self._sessions: dict[tuple[str, str | None, bool, Tls], Session] = {}
        self._hosts: dict[str, Host] = defaultdict(lambda: Host(threading.Semaphore(settings.http.per_host)))
        self._large_replies = threading.Semaphore(_LARGE_REPLIES_AT_ONCE)
        self._shared: dict[object, Any] = {}
        self._lock = threading.Lock()
        self._stopped = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        with self._lock:
            for session in self._sessions.values():
                session.close()
        for one in self._shared.values():
            one.close()

    def shared(self, make: Callable[["Network"], C]) -> C:
        """The run's one of these, made when it is first needed and closed with the network."""
        with self._lock:
            self.seconds_left()
            if make not in self._shared:
                self._shared[make] = make(self)
            made: C = self._shared[make]
            return made

    def stop(self) -> None:
        """Make every running, waiting and later fetch fail at once."""
        self._stopped.set()
        for session in self._sessions.copy().values():
            session.hang_up()

    @property
    def is_stopped(self) -> bool:
        return self._stopped.is_set()

    def seconds_left(self) -> float:
        left = self._ends_at - time.monotonic()
        if left <= 0 or self._stopped.is_set():
            raise SourceError(Cause.OUT_OF_TIME, "the run reached http.run_deadline before this was read")
        return left

    def sleep(self, seconds: float) -> None:
        if seconds > 0:
            self._stopped.wait(min(seconds, self.seconds_left()))

    def make_room(self) -> None:
        """Wait until this task may load a large reply. Whoever gave it its `allowance` must `free_room` after it."""
        if (own := allowance.get()) and not own.granted:
            while not self._large_replies.acquire(timeout=0.2):
                self.seconds_left()
            own.granted = True

    def free_room(self, own: Allowance) -> None:
        if own.granted:
            self._large_replies.release()

    def mirrored(self, url: str) -> str | None:
        """Where to fetch `url` from instead, if its origin has a mirror."""
        if not (mirror := self._mirrors.get(origin(url))):
            return None
        parts = urlsplit(url)
        return self.settings.secrets.expand(mirror) + parts.path + (f"?{parts.query}" if parts.query else "")

    def unmirrored(self, url: str, real: str) -> str:
        """Undo the mirror of `real` in an address that the mirror gave out."""
        mirror = self._mirrors.get(origin(real))
        return origin(real) + url.removeprefix(mirror) if mirror and url.startswith(f"{mirror}/") else url

    def host(self, url: str) -> Host:
        with self._lock:
            return self._hosts[origin(url).partition("://")[2]]

    @contextmanager
    def turn(self, url: str, delay: float) -> Iterator[None]:
        """Wait until the host may be asked again."""
        host = self.host(url)
        with host.slots:
            with self._lock:
                now = time.monotonic()
                start = max(now, host.next_start)
                host.next_start = start + delay
            self.sleep(start - now)
            try:
                yield
            except ConnectError:
                host.next_start = 0  # it heard nothing, so it is owed no pause
                raise
            host.is_silent = False

    def session(self, url: httpx.URL, proxy: str | None, trust: Tls, *, is_mirror: bool) -> Session:
        """One per origin, so that cookies and connections stay with their site."""
        host, netloc = url.raw_host.decode(), url.netloc.decode()
        exempt = is_mirror or not self._allowed.isdisjoint((host, netloc))
        if proxy and not exempt:
            self._check_ahead_of_proxy(host, url.port or 443)
        key = (f"{url.scheme}://{netloc}", proxy, exempt, trust)
        with self._lock:
            if key not in self._sessions:
                # Loading certificates is slow, and plain HTTP needs none.
                secure = url.scheme == "https" or proxy
                verify = tls.context(trust) if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
                dialler = Dialler(self._resolve, may_be_private=exempt or bool(proxy))
                self._sessions[key] = Session(dialler, verify, _proxy_address(proxy) if proxy else None)
            return self._sessions[key]

    def _check_ahead_of_proxy(self, host: str, port: int) -> None:
        """The proxy dials for us, so refuse what is private from here. A name that only it knows may pass."""
        try:
            addresses = [str(ip_address(host))]
        except ValueError:
            addresses = []
            with suppress(OSError, UnicodeError):
                addresses = self._resolve(host, port)
        refuse_private(host, addresses)
