"""Dials only public addresses, and only until the request's deadline."""

import socket
import time
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from msgspec import Struct

from frontier_assets.model import Cause, SourceError

Resolver = Callable[[str, int], list[str]]

deadline: ContextVar[float] = ContextVar("deadline")  # of the request, on the monotonic clock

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


def seconds_left() -> float:
    if (left := deadline.get() - time.monotonic()) <= 0:
        raise TimeoutError
    return left


class Dialler(Struct, frozen=True):
    """Resolves a host once, checks the answer, and dials the address that it checked."""

    resolve: Resolver
    may_be_private: bool

    def dial(self, host: str, port: int) -> socket.socket:
        try:
            addresses = self.resolve(host, port)
        except (OSError, UnicodeError):
            raise OSError(f"the name {host} does not resolve") from None
        if not self.may_be_private:
            refuse_private(host, addresses)
        for untried in range(len(addresses), 0, -1):
            try:
                # A share each, so that a dead IPv6 route leaves time for IPv4.
                return socket.create_connection((addresses[-untried], port), seconds_left() / min(untried, 3))
            except OSError:
                if untried == 1:
                    raise
        raise OSError(f"the name {host} has no address")
