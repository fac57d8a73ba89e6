"""Connections that go only to public addresses, and end at the request's deadline."""

import socket
import ssl
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from contextvars import ContextVar
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any
from weakref import WeakSet

import httpcore

from frontier_assets.model import Cause, SourceError

Resolver = Callable[[str, int], list[str]]

# On the monotonic clock. HTTP libraries time each read alone, so a reply that drips would never end.
deadline: ContextVar[float] = ContextVar("deadline")

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Special ranges that some Python versions call global.
_SPECIAL = [ip_network(text) for text in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")]


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in block for block in _SPECIAL)


def system_resolver(host: str, port: int) -> list[str]:
    return list(dict.fromkeys(str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)))


def refuse_private(host: str, addresses: Iterable[str]) -> None:
    for address in addresses:
        if not is_public(ip_address(address)):
            detail = f"{host} is at the private address {address}; list it in http.allow_hosts if you mean it"
            raise SourceError(Cause.REFUSED_ADDRESS, detail)


def _seconds_left(timeout: type[Exception]) -> float:
    if (left := deadline.get() - time.monotonic()) <= 0:
        raise timeout
    return left


class GuardedBackend(httpcore.SyncBackend):
    """Resolves a host once, checks the answer, and dials the address that it checked."""

    def __init__(self, exempt: Collection[str], resolve: Resolver) -> None:
        self._exempt = exempt
        self._resolve = resolve
        self._streams: WeakSet[httpcore.NetworkStream] = WeakSet()

    def hang_up(self) -> None:
        """Wake every thread that waits for a reply. Closing its socket would not."""
        with suppress(RuntimeError):  # one was added just now; its timeout will end it
            for stream in list(self._streams):
                with suppress(OSError):
                    socket.socket.shutdown(stream.get_extra_info("socket"), socket.SHUT_RDWR)

    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.NetworkStream:
        try:
            addresses = self._resolve(host, port)
        except (OSError, UnicodeError):
            raise httpcore.ConnectError(f"the name {host} does not resolve") from None
        if host not in self._exempt:
            refuse_private(host, addresses)
        for untried in range(len(addresses), 0, -1):
            try:
                # A share each, so that a dead IPv6 route leaves time for IPv4.
                share = _seconds_left(httpcore.ConnectTimeout) / min(untried, 3)
                return _TimedStream(super().connect_tcp(addresses[-untried], port, share), self._streams)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                if untried == 1:
                    raise
        raise httpcore.ConnectError(f"the name {host} has no address")


class _TimedStream(httpcore.NetworkStream):
    def __init__(self, stream: httpcore.NetworkStream, among: WeakSet[httpcore.NetworkStream]) -> None:
        self._stream, self._among = stream, among
        among.add(self)

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, _seconds_left(httpcore.ReadTimeout))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, _seconds_left(httpcore.WriteTimeout))

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        seconds = _seconds_left(httpcore.ConnectTimeout)
        return _TimedStream(self._stream.start_tls(ssl_context, server_hostname, seconds), self._among)

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)

    def close(self) -> None:
        self._stream.close()
