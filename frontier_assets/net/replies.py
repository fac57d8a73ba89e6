"""Reads a response within its size limit, and names what a bad one means."""

import re
import time
import zlib
from email.utils import mktime_tz, parsedate_tz
from http.client import BadStatusLine, IncompleteRead
from typing import IO

import httpx

from frontier_assets.model import Cause, SourceError
from frontier_assets.net.session import Response

LARGE_BYTES = 1_000_000
_BLOCKED = {401, 403, 407, 412, 418, 451, 521}
_GONE = {404, 410}
_THROTTLED = {406, 429}  # arXiv throttles with 406


def read_body(response: Response, max_bytes: int, body: IO[bytes]) -> None:
    too_large = SourceError(Cause.TOO_LARGE, f"the reply is larger than {max_bytes / 1e6:g} MB")
    length = response.headers.get("Content-Length", "")
    if length.isdecimal() and int(length) > max_bytes and response.status != 304:
        raise too_large
    packed = response.headers.get("Content-Encoding", "").lower() in {"gzip", "x-gzip", "deflate"}
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
    received = 0
    for chunk in response.chunks:
        received += len(chunk)
        try:
            # A little at a time, since a small chunk can inflate to the whole limit.
            while packed and chunk and not inflater.eof and body.tell() <= max_bytes:
                body.write(inflater.decompress(chunk, LARGE_BYTES))
                chunk = inflater.unconsumed_tail
        except zlib.error:
            raise SourceError(Cause.MALFORMED, "the reply's compression is damaged") from None
        if not packed:
            body.write(chunk)
        if max(body.tell(), received) > max_bytes:
            raise too_large
    if packed and body.tell():
        body.write(inflater.flush())
        if not inflater.eof:
            raise SourceError(Cause.TRUNCATED, "the reply was cut off")


def status_error(status: int, headers: httpx.Headers) -> SourceError:
    wait = _retry_after(headers)
    if status in _THROTTLED or (wait is not None and status in {403, 503}):
        cause = Cause.RATE_LIMITED
    elif status in _BLOCKED:
        cause = Cause.BLOCKED
    else:
        cause = Cause.MOVED if status in _GONE else Cause.HTTP_ERROR
    detail = f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()
    return SourceError(cause, detail, status=status, retry_after=wait)


def transport_error(error: BaseException, timeout: float) -> SourceError:
    if isinstance(error, TimeoutError):
        return SourceError(Cause.TIMEOUT, f"no complete reply in {timeout:g} s")
    if isinstance(error, IncompleteRead):
        return SourceError(Cause.TRUNCATED, "the reply was cut off")
    said = "the reply is not HTTP" if type(error) is BadStatusLine else re.sub(r"^\[Errno -?\d+\] ", "", str(error))
    return SourceError(Cause.UNREACHABLE, said or type(error).__name__)


def _retry_after(headers: httpx.Headers) -> float | None:
    """Seconds to wait, by the standard header, GitHub's or Hugging Face's."""
    asked = headers.get("Retry-After", "").strip()
    if asked.isdecimal():
        return float(asked)
    if until := parsedate_tz(asked):
        return max(0.0, mktime_tz(until) - time.time())
    reset = headers.get("X-RateLimit-Reset", "")
    if headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal():
        return max(0.0, float(reset) - time.time())
    match = re.search(r"\br=0\b.*\bt=(\d+)", headers.get("RateLimit", ""))
    return float(match[1]) if match else None
