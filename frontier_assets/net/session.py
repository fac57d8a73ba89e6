"""The connections and cookies of one origin.

Requests go through the standard library's client, because httpcore, on which httpx is built, takes twice the CPU for
each. What httpx adds, the fetcher does in its own way: redirects, timeouts and decompression.
"""

import ssl
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple
from urllib.parse import urlencode

import httpx

from frontier_assets.net.connection import Connection, host_and_port
from frontier_assets.net.guard import Dialler

USER_AGENT = "ParallelFrontier/0.1 (a newsletter's feed and notice reader)"
_HEADERS = {"User-Agent": USER_AGENT, "Accept": "*/*", "Accept-Encoding": "gzip", "Connection": "keep-alive"}


class Response(NamedTuple):
    status: int
    headers: httpx.Headers
    chunks: Iterator[bytes]  # as sent, so perhaps compressed


class Session:
    """Any thread may use it. Every failure is a TransportError."""

    def __init__(self, dialler: Dialler, trust: ssl.SSLContext, proxy: httpx.URL | None) -> None:
        self._dialler, self._trust, self._proxy = dialler, trust, proxy
        self._for_proxy = {"Proxy-Authorization": _basic(proxy)} if proxy and proxy.userinfo else {}
        self._cookies = httpx.Cookies()
        self._connections: list[Connection] = []
        self._idle: list[Connection] = []

    @contextmanager
    def stream(
        self, url: httpx.URL, headers: Mapping[str, str], form: Mapping[str, str] | bytes | None
    ) -> Iterator[Response]:
        """GET `url`, or POST `form` to it."""
        host, target = url.netloc.decode(), url.raw_path.decode()
        sent = {"Host": host, **_HEADERS}
        method, body = "GET" if form is None else "POST", form if isinstance(form, bytes | None) else b""
        if isinstance(form, Mapping):
            body, sent["Content-Type"] = urlencode(form, doseq=True).encode(), "application/x-www-form-urlencoded"
        if self._cookies and (cookie := httpx.Request(method, url, cookies=self._cookies).headers.get("Cookie")):
            sent["Cookie"] = cookie
        if self._proxy and url.scheme == "http":
            target, sent = f"http://{host}{target}", sent | self._for_proxy
        own = {"Authorization": _basic(url)} if url.userinfo else {}
        fields = {name.lower(): (name, value.encode()) for one in (sent, headers, own) for name, value in one.items()}
        connection = self._take(url)
        try:
            with connection.ask(method, target, body, dict(fields.values())) as response:
                received = httpx.Headers([(name.encode(), _as_sent(text)) for name, text in response.msg.raw_items()])
                if "Set-Cookie" in response.msg:
                    request = httpx.Request(method, url)
                    self._cookies.extract_cookies(httpx.Response(200, headers=received, request=request))
                yield Response(response.status, received, connection.chunks(response))
        except BaseException:
            connection.close()
            raise
        finally:
            self._idle.append(connection)

    def _take(self, url: httpx.URL) -> Connection:
        with suppress(IndexError):
            return self._idle.pop()
        self._connections.append(connection := Connection(url, self._proxy, self._dialler, self._trust))
        if self._proxy and url.scheme == "https":
            host, port = host_and_port(url)
            connection.set_tunnel(host, port, {"Host": url.netloc.decode(), **self._for_proxy})
        return connection

    def hang_up(self) -> None:
        for connection in self._connections.copy():
            connection.hang_up()

    def close(self) -> None:
        """A connection that is in use is closed by its thread, once `hang_up` has woken it."""
        for connection in self._idle.copy():
            connection.close()


def _as_sent(value: str) -> bytes:
    """A header's value as bytes again, so that httpx can tell its encoding, and without folds or padding."""
    return value.encode("latin-1").translate(None, b"\r\n").strip()


def _basic(url: httpx.URL) -> str:
    return "Basic " + b64encode(f"{url.username}:{url.password}".encode()).decode()
