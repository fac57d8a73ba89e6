"""Calls to a provider's web API, and which of their failures leave the outcome in doubt."""

from collections.abc import Mapping
from typing import Any

import httpx

from frontier_assets.delivery.channel import SendError
from frontier_assets.model import Cause, Json
from frontier_assets.net import tls
from frontier_assets.net.session import USER_AGENT
from frontier_assets.text.plain import shorten

_NEVER_CONNECTED = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.UnsupportedProtocol)
_CAUSES = {401: Cause.BLOCKED, 403: Cause.BLOCKED, 413: Cause.TOO_LARGE, 429: Cause.RATE_LIMITED}


def call(
    method: str, url: str, *, timeout: float, headers: Mapping[str, str] = {}, body: Json | None = None
) -> tuple[httpx.Response, Json]:
    """The reply, whatever its status, and the JSON object in it if there is one."""
    try:
        sent = {"User-Agent": USER_AGENT, **headers}
        reply = httpx.request(method, url, headers=sent, json=body, timeout=timeout, verify=tls.context())
    except (*_NEVER_CONNECTED, httpx.InvalidURL) as error:
        why = tls.handshake_error(error, None) or error
        raise SendError(Cause.UNREACHABLE, f"could not connect: {why}") from None
    except httpx.HTTPError as error:
        raise no_answer(timed_out=isinstance(error, httpx.TimeoutException)) from None
    return reply, json_object(reply)


def json_object(reply: Any) -> Json:
    try:
        answer = reply.json()
    except ValueError:
        return {}
    return answer if isinstance(answer, dict) else {}


def no_answer(*, timed_out: bool) -> SendError:
    if timed_out:
        return SendError(Cause.TIMEOUT, "no answer in time", in_doubt=True)
    return SendError(Cause.UNREACHABLE, "the connection broke before the answer", in_doubt=True)


def failure(status: int, explanation: object, retry_after: object = None, *, in_doubt: bool = False) -> SendError:
    """The error for a reply that is no receipt. `explanation` is the provider's own, if it gave one.

    A success that cannot be read proves nothing. Nor does a gateway's error, which may follow the provider's yes.
    """
    from_gateway = status >= 500 and not (explanation and status in {500, 503})
    return SendError(
        _CAUSES.get(status, Cause.HTTP_ERROR),
        f"HTTP {status}: {shorten(str(explanation or 'no explanation'), 300)}",
        in_doubt=in_doubt or status < 300 or from_gateway,
        retry_after=int(str(retry_after)) if str(retry_after).isdecimal() else None,
    )
