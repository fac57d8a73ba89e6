"""The store on Turso or any libSQL server, over the Hrana HTTP protocol."""

import base64
import re
import ssl
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import httpx
from msgspec import DecodeError, json

from frontier_assets.model import InputError, Json, StoreError
from frontier_assets.net import tls
from frontier_assets.settings.secrets import Secrets
from frontier_assets.store.database import Row, Statement, TooLargeError, Value
from frontier_assets.text.plain import shorten

TIMEOUT_SECONDS = 60
RETRY_WAITS = (0.2, 1.0, 4.0)

_SCHEMES = {"libsql": "https", "https": "https", "wss": "https", "http": "http", "ws": "http"}
_TRANSIENT_CODES = {"SQLITE_BUSY", "TRANSACTION_BUSY", "TRANSACTION_TIMEOUT"}
_ADVICE = {"BLOCKED": " The account may be over its quota.", "RESPONSE_TOO_LARGE": " Ask for fewer rows."}
_ROW_ADVICE = " A row there can hold 5 MB."


class _TransientError(StoreError):
    """Worth another try."""


class TursoDatabase:
    """Reads. Writes go through a `Lease`, which makes them safe to repeat."""

    def __init__(self, secrets: Secrets) -> None:
        url = _parsed(secrets.get("TURSO_DATABASE_URL") or "")
        self._url = url.copy_with(scheme=_SCHEMES[url.scheme], path=f"{url.path.rstrip('/')}/v2/pipeline", query=None)
        token = secrets.get("TURSO_AUTH_TOKEN") or url.params.get("authToken", "")
        if not (token.isascii() and token.isprintable()):
            raise InputError("TURSO_AUTH_TOKEN holds a line break or a character outside ASCII.")
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        self._secrets = secrets
        # Loading certificates is slow, and plain HTTP needs none.
        verify = tls.context() if self._url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._client = httpx.Client(headers=headers, timeout=TIMEOUT_SECONDS, verify=verify)

    def rows(self, sql: str, *arguments: Value) -> list[Row]:
        return _rows(self._request({"type": "execute", "stmt": _statement(sql, arguments)}))

    def apply(self, statements: Iterable[Statement]) -> None:
        raise StoreError("The store was opened for reading only.")

    def transact(self, statements: Iterable[Statement], then_read: str) -> tuple[StoreError | None, list[Row]]:
        """Write and then read in one round trip. Returns why the write was rolled back, if it was, and the rows."""
        written = [_statement(sql, row) for sql, rows in statements for row in rows]
        # The server carries on after an error, so each step depends on the one before it.
        steps: list[Json] = [{"stmt": {"sql": "BEGIN IMMEDIATE"}}]
        steps += [{"stmt": one, "condition": _ok(step)} for step, one in enumerate([*written, {"sql": "COMMIT"}])]
        commit = len(steps) - 1
        steps.append({"stmt": {"sql": "ROLLBACK"}, "condition": {"type": "not", "cond": _ok(commit)}})
        steps.append({"stmt": {"sql": then_read}})
        result = self._request({"type": "batch", "batch": {"steps": steps}})
        failure = None
        if result["step_results"][commit] is None:
            failure = self._failure(next(filter(None, result["step_errors"]), {"message": "nothing was committed"}))
        return failure, _rows(read) if (read := result["step_results"][-1]) else []

    def close(self) -> None:
        self._client.close()

    def _request(self, request: Json) -> Json:
        body = json.encode({"requests": [request, {"type": "close"}]})
        for seconds in RETRY_WAITS:
            with suppress(_TransientError):
                return self._post(body)
            time.sleep(seconds)
        return self._post(body)

    def _post(self, body: bytes) -> Json:
        try:
            reply = self._client.post(self._url, content=body)
        except httpx.HTTPError as error:
            raise _TransientError(f"Turso cannot be reached: {self._safe(str(error) or 'no answer')}") from None
        if reply.status_code in {401, 403}:
            raise StoreError(f"Turso refused TURSO_AUTH_TOKEN: {self._safe(reply.text)}")
        if not reply.is_success:
            kind = _TransientError if reply.is_server_error or reply.status_code == 429 else StoreError
            raise kind(f"Turso answered HTTP {reply.status_code}: {self._safe(reply.text)}")
        try:
            answer = json.decode(reply.content)["results"][0]
        except (DecodeError, LookupError, TypeError):
            raise StoreError("What answers at TURSO_DATABASE_URL is not a libSQL server.") from None
        if answer["type"] == "error":
            raise self._failure(answer["error"])
        result: Json = answer["response"]["result"]
        first_error = next(filter(None, result.get("step_errors", ())), None)
        if first_error and first_error.get("code") in _TRANSIENT_CODES:
            raise self._failure(first_error)
        return result

    def _failure(self, error: Json) -> StoreError:
        code = error.get("code") or ""
        kind = _TransientError if code in _TRANSIENT_CODES else TooLargeError if "TOO_LARGE" in code else StoreError
        advice = _ROW_ADVICE if "too big" in error["message"] else _ADVICE.get(code, "")
        return kind(f"The store on Turso failed: {self._safe(error['message'])}.{advice}")

    def _safe(self, text: str) -> str:
        # A message may quote the address in parts, which would not be recognised as the secret.
        text = text.replace(self._url.host, "***").replace(self._url.path, "/***")
        return shorten(self._secrets.redact(text), 300)


def _parsed(address: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        url = httpx.URL(address)
        if url.scheme in _SCHEMES and re.fullmatch(r"[\w.:-]+", url.host):
            return url
    raise InputError("TURSO_DATABASE_URL should look like libsql://NAME-ACCOUNT.turso.io.")


def _ok(step: int) -> Json:
    return {"type": "ok", "step": step}


def _statement(sql: str, arguments: Sequence[Value]) -> Json:
    return {"sql": sql, "args": [_tagged(value) for value in arguments]}


def _tagged(value: Value) -> Json:
    match value:
        case str():
            return {"type": "text", "value": value}
        case int():
            return {"type": "integer", "value": str(int(value))}
        case float():
            return {"type": "float", "value": value}
        case bytes():
            return {"type": "blob", "base64": value}
        case None:
            return {"type": "null"}
    raise TypeError(f"cannot store a {type(value).__name__}")


def _untagged(value: Json) -> Any:
    match value["type"]:
        case "integer":
            return int(value["value"])
        case "blob":
            return base64.b64decode(value["base64"] + "==")
    return value.get("value")


def _rows(result: Json) -> list[Row]:
    names = [column["name"] for column in result["cols"]]
    return [dict(zip(names, map(_untagged, row), strict=True)) for row in result["rows"]]
