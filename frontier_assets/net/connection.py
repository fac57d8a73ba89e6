"""One HTTP connection, straight to a site or through a proxy, on which nothing outlasts the request's deadline."""

import socket
import ssl
import time
from collections.abc import Iterator
from contextlib import suppress
from email.errors import MissingHeaderBodySeparatorDefect
from http.client import HTTPConnection, HTTPException, HTTPResponse, IncompleteRead
from io import BufferedReader, RawIOBase
from multiprocessing.connection import wait
from typing import Any

import httpx

from frontier_assets.net.guard import Dialler, seconds_left

_KEEP_ALIVE_SECONDS = 5
_READ_BYTES = 2**16
_GRACE_SECONDS = 0.05
_NO_BODY = {204, 304}


class TransportError(Exception):
    """An exchange failed, for the reason in `__cause__`."""


class ConnectError(TransportError):
    """The server was sent no request."""


class Connection(HTTPConnection):
    """It connects whenever a request finds it closed."""

    def __init__(self, site: httpx.URL, proxy: httpx.URL | None, dialler: Dialler, trust: ssl.SSLContext) -> None:
        super().__init__(*host_and_port(proxy or site))
        self._site, self._proxy, self._dialler, self._trust = site, proxy, dialler, trust
        self._create_connection = self._dial  # the only hook between resolving a name and opening a tunnel
        self._used_at, self._is_hung_up = 0.0, False
        self._socket: socket.socket | None = None  # `sock` is forgotten as soon as a reply says that it is the last
        self.response_class = _Response

    def ask(self, method: str, target: str, body: bytes | None, headers: dict[str, bytes]) -> HTTPResponse:
        """Read all the `chunks` of the response before the next request, or else close this connection."""
        # A socket that can be read between requests has been closed by its server.
        if self.sock and (time.monotonic() - self._used_at > _KEEP_ALIVE_SECONDS or wait([self.sock], 0)):
            self.close()
        try:
            if not self.sock:
                self.connect()
            _apply_deadline(self.sock)
            self.request(method, target, body, headers)
            return self.getresponse()
        except (OSError, HTTPException) as error:
            raise TransportError from error

    def chunks(self, response: HTTPResponse) -> Iterator[bytes]:
        try:
            while chunk := response.read1(_READ_BYTES):  # `read` would take a chunk of negative size as endless
                yield chunk
            if response.length or (response.length is None and self._is_hung_up):
                raise IncompleteRead(b"", response.length)
        except (OSError, HTTPException) as error:
            raise TransportError from error
        self._used_at = time.monotonic()

    def connect(self) -> None:
        try:
            super().connect()
            if self._site.scheme == "https":
                self.sock = self._secured(self.sock, self._site)
        except OSError as error:
            raise ConnectError from error

    def hang_up(self) -> None:
        """Wake a thread that waits for a reply. Closing its socket would not."""
        self._is_hung_up = True  # to a reply of no stated length, this looks like its end
        if self._socket:
            with suppress(OSError):
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def _dial(self, address: tuple[str, int], *_: object) -> socket.socket:
        plain = self._socket = self._dialler.dial(*address)
        return self._secured(plain, self._proxy) if self._proxy and self._proxy.scheme == "https" else plain

    def _secured(self, sock: socket.socket, peer: httpx.URL) -> Any:
        _apply_deadline(sock)
        if isinstance(sock, ssl.SSLSocket):
            from urllib3.util.ssltransport import SSLTransport  # slow to load, and only for TLS within a proxy's TLS

            return SSLTransport(sock, self._trust, peer.raw_host.decode())
        secured = self._trust.wrap_socket(sock, server_hostname=peer.raw_host.decode(), do_handshake_on_connect=False)
        self.sock = self._socket = secured  # first, so that `hang_up` and `close` reach a handshake
        secured.do_handshake()
        return secured


def host_and_port(url: httpx.URL) -> tuple[str, int]:
    return url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)


class _Response(HTTPResponse):
    """The standard library guesses where a doubtful reply ends, and so could pass off part of a page as the whole."""

    def __init__(self, sock: socket.socket, *args: Any, **kwargs: Any) -> None:
        super().__init__(sock, *args, **kwargs)
        self._reader = _TimedReader(sock, self.fp.detach())
        self.fp = BufferedReader(self._reader, _READ_BYTES)

    def begin(self) -> None:
        super().begin()
        while self.status < 200:  # such as 103 Early Hints, which the standard library takes for the reply
            self.headers = None  # type: ignore[assignment]
            super().begin()
        if self._reader.has_ended:
            raise IncompleteRead(b"")
        if any(isinstance(defect, MissingHeaderBodySeparatorDefect) for defect in self.msg.defects):
            raise HTTPException("the reply has a malformed header")  # those after it were not read
        self._find_end()

    def _find_end(self) -> None:
        """RFC 9112, section 6.3."""
        if self.status in _NO_BODY:
            self.will_close |= self.chunked  # some servers do send an empty chunk
            self.chunked = False
        elif codings := self._values("Transfer-Encoding"):
            if codings != {"chunked"}:
                raise HTTPException("the reply has an unknown Transfer-Encoding")
            self.chunked, self.chunk_left, self.length = True, None, None
        elif lengths := self._values("Content-Length"):
            if not (length := lengths.pop()).isdecimal() or lengths:
                raise HTTPException("the reply has a malformed Content-Length")
            self.length = int(length)

    def _values(self, name: str) -> set[str]:
        return {value.strip().lower() for line in self.msg.get_all(name, ()) for value in str(line).split(",")}


class _TimedReader(RawIOBase):
    """A socket's timeout is for each read alone, so a reply that drips would never end."""

    def __init__(self, sock: socket.socket, reader: Any) -> None:
        self._sock, self._reader, self.has_ended = sock, reader, False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        _apply_deadline(self._sock)
        count: int = self._reader.readinto(buffer)
        self.has_ended = not count
        return count

    def close(self) -> None:
        self._reader.close()
        super().close()


def _apply_deadline(sock: socket.socket) -> None:
    """A timeout that is nearly right stays, since setting it is a system call, at which threads change over."""
    if not (left := seconds_left()) <= (sock.gettimeout() or 0) <= left + 2 * _GRACE_SECONDS:
        sock.settimeout(left + _GRACE_SECONDS)
