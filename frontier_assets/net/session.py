"""The connections and cookies of one origin.

It drives httpcore itself, because `httpx.Client` would double the cost of a request, and add only what the fetcher
does in its own way: redirects, timeouts and decompression.
"""

import ssl
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple
from urllib.parse import urlencode

import httpcore
import httpx

from frontier_assets.net.guard import GuardedBackend

USER_AGENT = "ParallelFrontier/0.1 (a newsletter's feed and notice reader)"
_HEADERS = {"User-Agent": USER_AGENT, "Accept": "*/*", "Accept-Encoding": "gzip", "Connection": "keep-alive"}
_KEEP_ALIVE_SECONDS = 5


class Response(NamedTuple):
    status: int
    headers: httpx.Headers
    chunks: Iterator[bytes]  # as sent, so perhaps compressed


class Session:
    """Any thread may use it. Failures are httpcore's."""

    def __init__(self, backend: GuardedBackend, trust: ssl.SSLContext, proxy: str | None) -> None:
        self.backend = backend
        self._cookies = httpx.Cookies()
        # A pool for each request at once, since a pool polls every one of its sockets twice for each request.
        self._pools: list[httpcore.ConnectionPool] = []
        self._idle: list[httpcore.ConnectionPool] = []
        through = httpx.Proxy(proxy) if proxy else None
        self._new_pool = partial(
            httpcore.ConnectionPool,
            ssl_context=trust,
            proxy=httpcore.Proxy(_core_url(through.url), through.raw_auth) if through else None,
            keepalive_expiry=_KEEP_ALIVE_SECONDS,
            network_backend=backend,
        )

    @contextmanager
    def stream(
        self, url: httpx.URL, headers: Mapping[str, str], form: Mapping[str, str] | bytes | None
    ) -> Iterator[Response]:
        """GET `url`, or POST `form` to it."""
        sent = {"Host": url.netloc.decode(), **_HEADERS}
        method, body = "GET" if form is None else "POST", form if isinstance(form, bytes | None) else b""
        if isinstance(form, Mapping):
            body, sent["Content-Type"] = urlencode(form, doseq=True).encode(), "application/x-www-form-urlencoded"
        if self._cookies:
            sent["Cookie"] = httpx.Request(method, url, cookies=self._cookies).headers.get("Cookie", "")
        fields = {name.lower(): (name, value.encode()) for name, value in sent.items() if value}
        fields |= {name.lower(): (name, value.encode()) for name, value in headers.items()}
        if url.userinfo:
            fields["authorization"] = "Authorization", b"Basic " + b64encode(f"{url.username}:{url.password}".encode())
        with (
            self._pool() as pool,
            pool.stream(method, _core_url(url), headers=list(fields.values()), content=body) as response,
        ):
            received = httpx.Headers(response.headers)
            if "Set-Cookie" in received:
                self._cookies.extract_cookies(httpx.Response(200, headers=received, request=httpx.Request(method, url)))
            yield Response(response.status, received, response.iter_stream())

    @contextmanager
    def _pool(self) -> Iterator[httpcore.ConnectionPool]:
        try:
            pool = self._idle.pop()
        except IndexError:
            self._pools.append(pool := self._new_pool())
        try:
            yield pool
        finally:
            self._idle.append(pool)

    def close(self) -> None:
        for pool in self._pools.copy():
            pool.close()


def _core_url(url: httpx.URL) -> httpcore.URL:
    return httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
