"""Fetches one address for one source: retries, redirects, mirrors and conditional requests."""

import json
import time
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from urllib.parse import urlencode, urljoin, urlsplit

import httpx
import msgspec
import tenacity
from msgspec.structs import replace

from frontier_assets.model import Cause, SourceError, Validators, sha256
from frontier_assets.net import guard, tls
from frontier_assets.net.connection import ConnectError, TransportError
from frontier_assets.net.network import Network, origin
from frontier_assets.net.replies import LARGE_BYTES, read_body, status_error, transport_error
from frontier_assets.net.session import Response
from frontier_assets.settings.base import BaseSource, Tls
from frontier_assets.settings.secrets import PLACEHOLDER, SERVICE_SECRETS
from frontier_assets.text.decode import decode

MAX_REPLY_BYTES = 32_000_000
MAX_REDIRECTS = 10
_MOST_JSON_CONTAINERS = 1_000_000
# A longer Retry-After is waited out between runs.
_LONGEST_WAIT_SECONDS = 60
_BACKOFF = tenacity.wait_exponential_jitter(1, 20)
_NO_ANSWER = {Cause.TIMEOUT, Cause.UNREACHABLE}
_REDIRECTS = {301, 302, 303, 307, 308}


class Reply(msgspec.Struct, frozen=True):
    url: str  # after redirects; never a mirror's
    status: int
    headers: httpx.Headers
    body: bytes
    validators: Validators
    unchanged: bool  # a 304, or the bytes that the given validators describe

    @property
    def digest(self) -> str:
        """The SHA-256 of the body."""
        return self.validators.body_hash or sha256(self.body)

    @property
    def next_page(self) -> str | None:
        """The Link header's `next`."""
        link = httpx.Response(200, headers={"Link": self.headers.get("Link", "")}).links.get("next")
        return urljoin(self.url, link["url"]) if link else None

    def json(self) -> Any:
        if self.body.count(b"{") + self.body.count(b"[") > _MOST_JSON_CONTAINERS:
            raise SourceError(Cause.TOO_LARGE, f"the reply has more than {_MOST_JSON_CONTAINERS:,} lists and objects")
        with suppress(ValueError, RecursionError):
            return msgspec.json.decode(self.body)
        try:
            # A bad byte, a raw line break or half an emoji in one string must not cost the rest.
            lenient = json.loads(decode(self.body).removeprefix("\ufeff"), strict=False)
            return json.loads(json.dumps(lenient, ensure_ascii=False).encode(errors="ignore"))
        except (ValueError, RecursionError) as error:
            if self.body.lstrip().startswith(b"<"):
                raise SourceError(Cause.BLOCKED, "a web page came where JSON was expected") from None
            raise SourceError(Cause.MALFORMED if self.body.strip() else Cause.EMPTY, f"not JSON: {error}") from None


class _Request(msgspec.Struct, frozen=True):
    url: str
    headers: Mapping[str, str]
    form: Mapping[str, str] | bytes | None
    token: str | None
    max_bytes: int


class Fetcher(msgspec.Struct, frozen=True):
    """Raises SourceError for every failure. `replace` gives one with other limits."""

    network: Network
    timeout: float
    retries: int
    delay: float
    proxy: str | None
    trust: Tls
    section: str | None  # where the config sets `trust`
    on_reply: Callable[[str, int, bytes], None] | None = None  # address, status and body of every reply
    browser: bool = False  # whether a page that a script draws may go to `browser.draw`

    @classmethod
    def of(cls, network: Network, source: BaseSource | None = None) -> "Fetcher":
        keys = {"timeout", "retries", "delay", "proxy", "browser"}
        own = source.model_dump(include=keys, exclude_none=True) if source else {}
        http = network.settings.http
        trust = Tls(ca_file=source.ca_file, older_ciphers=source.older_ciphers) if source else Tls()
        section = next((f"sources.{name}" for name, one in network.settings.sources.items() if one is source), None)
        return replace(cls(network, http.timeout, http.retries, http.delay, http.proxy, trust, section), **own)

    def get(
        self,
        url: str,
        *,
        params: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        form: Mapping[str, str] | bytes | None = None,
        validators: Validators | None = None,
        token: str | None = None,
        configured: bool = False,
        accept: Container[int] = (),
        max_bytes: int = MAX_REPLY_BYTES,
    ) -> Reply:
        """GET `url`, or POST `form` to it, as fields or as the body's bytes.

        `configured` marks an address from the config, in which ${NAME} is filled in. A bearer `token` goes to the
        address's own origin and nowhere else. Statuses in `accept` are returned instead of raised.
        """
        held = validators or Validators()
        conditions = {"If-None-Match": held.etag, "If-Modified-Since": held.last_modified}
        sent = {**(headers or {}), **{name: value for name, value in conditions.items() if value}}
        url = self._expand(url) if configured else url
        if params:
            url += ("&" if "?" in url else "?") + urlencode(params)
        request = _Request(url, sent, form, token, max_bytes)
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(partial(self._is_worth_retrying, url)),
            stop=tenacity.stop_after_attempt(self.retries + 1),
            wait=_wait,
            sleep=self.network.sleep,
            reraise=True,
        )
        try:
            return retrying(self._attempt, request, held, accept)
        except SourceError as error:
            if error.status == 401 and (name := self._service_secret(token)):
                problem = "is wanted, but never sent to a mirror" if self.network.mirrored(url) else "is refused"
                raise SourceError(Cause.BAD_TOKEN, f"{name} {problem}", status=401) from None
            if error.cause in _NO_ANSWER:
                self.network.host(url).is_silent = True
            raise error.without_traceback() from None

    def _service_secret(self, token: str | None) -> str | None:
        secrets = self.network.settings.secrets
        return next((name for name in SERVICE_SECRETS if token and secrets.get(name) == token), None)

    def _is_worth_retrying(self, url: str, error: BaseException) -> bool:
        if not isinstance(error, SourceError):
            return False
        if error.cause in _NO_ANSWER:
            # Once a host has used up one address's tries, its other addresses get one each until it answers.
            return not self.network.host(url).is_silent
        if error.cause is Cause.HTTP_ERROR:
            return error.status == 408 or (error.status or 0) >= 500
        soon = (error.retry_after or 0) <= _LONGEST_WAIT_SECONDS
        return soon and error.cause in {Cause.TRUNCATED, Cause.RATE_LIMITED}

    def _expand(self, configured: str) -> str:
        url = self.network.settings.secrets.expand(configured)
        if self.network.mirrored(url) and (named := set(PLACEHOLDER.findall(configured)) & set(SERVICE_SECRETS)):
            raise SourceError(Cause.NEEDS_SECRET, f"{min(named)} is never sent to a mirror")
        return url

    def _attempt(self, request: _Request, held: Validators, accept: Container[int]) -> Reply:
        try:
            # A large reply waits on disk until there is room for it.
            with SpooledTemporaryFile(LARGE_BYTES) as spool:
                url, response = self._follow(request, spool)
                if spool.tell() > LARGE_BYTES:
                    self.network.make_room()
                spool.seek(0)
                body = spool.read()
        except (httpx.InvalidURL, ValueError) as error:
            raise SourceError(Cause.REFUSED_ADDRESS, f"not a usable address: {error}") from None
        except TransportError as error:
            self.network.seconds_left()
            in_handshake = tls.handshake_error(error, self.section) if isinstance(error, ConnectError) else None
            raise in_handshake or transport_error(error.__cause__ or error, self.timeout) from None
        status, headers = response.status, response.headers
        if self.on_reply:
            self.on_reply(url, status, body)
        if status == 304 and (held.etag or held.last_modified):
            return Reply(url, status, headers, b"", held, unchanged=True)
        if not 200 <= status < 300 and status not in accept:
            raise status_error(status, headers)
        fresh = Validators(headers.get("ETag"), headers.get("Last-Modified"), sha256(body), held.fetched_in_full_at)
        return Reply(url, status, headers, body, fresh, unchanged=fresh.body_hash == held.body_hash)

    def _follow(self, request: _Request, body: IO[bytes]) -> tuple[str, Response]:
        seconds = self.timeout
        for _ in range(MAX_REDIRECTS + 1):
            if urlsplit(request.url).scheme not in {"http", "https"}:
                raise SourceError(Cause.REFUSED_ADDRESS, "only http and https addresses are fetched")
            # Waiting for our turn is not the server's slowness, so the clock starts after it.
            with self.network.turn(request.url, self.delay):
                started = time.monotonic()
                guard.deadline.set(started + min(seconds, self.network.seconds_left()))
                response = self._send(request, body)
                seconds -= time.monotonic() - started
            if response.status not in _REDIRECTS or "Location" not in response.headers:
                return request.url, response
            body.seek(0)
            body.truncate()
            target = self.network.unmirrored(urljoin(request.url, response.headers["Location"]), request.url)
            request = replace(
                request,
                url=target,
                form=request.form if response.status in {307, 308} else None,
                headers={name: value for name, value in request.headers.items() if name.lower() != "authorization"},
                token=request.token if origin(target) == origin(request.url) else None,
            )
        raise SourceError(Cause.MOVED, f"more than {MAX_REDIRECTS} redirects")

    def _send(self, request: _Request, body: IO[bytes]) -> Response:
        mirror = self.network.mirrored(request.url)
        url = httpx.URL(mirror or request.url)
        proxy = self.network.settings.secrets.expand(self.proxy) if self.proxy and not mirror else None
        headers = dict(request.headers)
        if request.token and not mirror:
            headers["Authorization"] = f"Bearer {request.token}"
        session = self.network.session(url, proxy, self.trust, is_mirror=bool(mirror))
        with session.stream(url, headers, request.form) as response:
            read_body(response, request.max_bytes, body)
        return response


def _wait(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.retry_after if isinstance(error, SourceError) else None
    return _BACKOFF(state) if asked is None else asked
