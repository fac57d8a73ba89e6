"""GitHub's REST API, asked one request at a time and never past its limit."""

from collections.abc import Iterator
from typing import TypeVar

import msgspec

from frontier_assets.model import Cause, SourceError
from frontier_assets.net.fetcher import Reply
from frontier_assets.net.replies import status_error
from frontier_assets.sources.labs.projects import Moment, next_page, read_as
from frontier_assets.sources.poll import Poll

T = TypeVar("T")

_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
# Of 60 an hour without a token, and of the 1,000 that the weakest token gives.
_REQUESTS_A_POLL, _REQUESTS_WITH_TOKEN = 55, 500
_LIMITED = (403, 429)
_LEAST_WAIT_SECONDS = 60


class Repository(msgspec.Struct):
    id: int
    name: str
    description: str | None = None
    created_at: Moment | None = None
    pushed_at: Moment | None = None
    fork: bool = False
    private: bool = False


class Release(msgspec.Struct):
    id: int
    tag_name: str
    html_url: str | None = None
    name: str | None = None
    body: str | None = None
    published_at: Moment | None = None
    draft: bool = False


class _Signature(msgspec.Struct):
    date: Moment


class _Change(msgspec.Struct):
    message: str
    author: _Signature | None = None
    committer: _Signature | None = None


class Commit(msgspec.Struct):
    sha: str
    commit: _Change

    @property
    def published_at(self) -> Moment | None:
        signature = self.commit.committer or self.commit.author
        return signature.date if signature else None


class AllowanceSpentError(SourceError):
    """This poll may ask no more; GitHub has refused nothing."""


class Api:
    def __init__(self, poll: Poll) -> None:
        self._fetcher = poll.fetcher
        self._token = poll.settings.secrets.get("GITHUB_TOKEN")
        self.allowance = _REQUESTS_WITH_TOKEN if self._token else _REQUESTS_A_POLL
        self.refusal: SourceError | None = None
        self.advice = "" if self._token else "; GITHUB_TOKEN raises the limit"

    def pages(self, path: str, shape: type[list[T]]) -> Iterator[tuple[list[T], bool]]:
        """Each page of a list, and whether another follows."""
        url: str | None = f"https://api.github.com{path}"
        while url:
            reply = self._get(url)
            url = next_page(self._fetcher, reply)
            yield read_as(shape, reply), url is not None

    def has_requests_to_spare(self) -> bool:
        """Whether the hour's limit covers two whole polls. Asking is free."""
        most = self.allowance
        try:
            reply = self._get("https://api.github.com/rate_limit")
        except SourceError as error:
            if error.status == 404:  # a mirror may not relay it
                return False
            raise
        remaining = reply.headers.get("X-RateLimit-Remaining", "")
        return remaining.isdecimal() and int(remaining) >= 2 * most

    def _get(self, url: str) -> Reply:
        if self.refusal:
            raise self.refusal
        if self.allowance <= 0:
            raise AllowanceSpentError(Cause.RATE_LIMITED, f"GitHub's hourly limit is used up{self.advice}")
        self.allowance -= 1
        # A limit is taken as an answer, so that the fetcher does not try again: pressing on risks a ban.
        try:
            reply = self._fetcher.get(url, headers=_HEADERS, token=self._token, accept=_LIMITED)
        except SourceError as failure:
            if failure.cause is Cause.BAD_TOKEN:  # GitHub bans an address that keeps trying one
                self.refusal = failure
            raise
        if (remaining := reply.headers.get("X-RateLimit-Remaining", "")).isdecimal():
            self.allowance = min(self.allowance, int(remaining))
        if reply.status not in _LIMITED:
            return reply
        error = status_error(reply.status, reply.headers)
        if error.cause is Cause.RATE_LIMITED or b"rate limit" in reply.body.lower():
            wait = error.retry_after or _LEAST_WAIT_SECONDS
            error = self.refusal = SourceError(Cause.RATE_LIMITED, f"{error}{self.advice}", retry_after=wait)
        elif self._token and b"token" in reply.body.lower():  # an organisation may forbid some kinds of token
            error = SourceError(Cause.BAD_TOKEN, "GITHUB_TOKEN is not accepted by the organisation", status=403)
        raise error
