"""GitHub organisations: new repositories, releases, and commits to READMEs and model cards.

A poll lists every organisation, then spends what the limit leaves on the repositories that were pushed to, longest
waiting first. A repository stays due until it has been read, so the limit delays news and loses none.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from heapq import nlargest
from itertools import islice
from operator import itemgetter
from typing import TypeVar
from urllib.parse import quote

from msgspec import Struct, convert, to_builtins

from frontier_assets.model import Cause, Entry, Novelty, PollResult, ReleaseEvent, SourceError, Subscription
from frontier_assets.settings.research import LabSource
from frontier_assets.sources.labs.github_api import AllowanceSpentError, Api, Commit, Release, Repository
from frontier_assets.sources.labs.projects import Project, card_text, first_sentences
from frontier_assets.sources.poll import Poll
from frontier_assets.text.plain import counted

T = TypeVar("T", Release, Commit)

_FIRST_POLL_NEWS = timedelta(days=3)
_MOST_PAGES = 3
_GONE_OR_EMPTY = {404, 409, 410, 451}
# Publishing a draft for an existing tag is no push, so spare requests go to the other repositories in turn.
_MOST_IDLE_READS, _REQUESTS_IN_RESERVE = 24, 25


class _RepositoryState(Struct):
    pushed_at: datetime | None
    read_at: datetime


class _State(Struct):
    news_from: datetime  # what was published earlier is stored, and not mailed
    repositories: dict[str, _RepositoryState] = {}  # by id, which outlives a renaming
    is_user: bool = False


def collect(source: LabSource, poll: Poll) -> Iterator[PollResult]:
    api = Api(poll)
    names = source.addresses
    due = sorted(poll.due(names), key=lambda one: one.last_success_at.timestamp() if one.last_success_at else 0)
    orgs = [_OrgPoll(api, names[subscription.url], subscription, poll.now) for subscription in due]
    for org in orgs:
        with org.noting_failure():
            org.list_repositories()
    waiting = [(org, repository) for org in orgs for repository in org.waiting()]
    idle = [(priority, org, repository) for org in orgs for priority, repository in org.idle()]
    for org, repository in sorted(waiting, key=lambda pair: pair[0].state_of(pair[1]).read_at):
        with org.noting_failure(), suppress(AllowanceSpentError):
            org.read(repository, source.paths)
    for _, org, repository in nlargest(_MOST_IDLE_READS, idle, key=itemgetter(0)):
        if api.allowance > _REQUESTS_IN_RESERVE and not org.error:
            with suppress(SourceError):
                org.read(repository, paths=())
    return (org.result() for org in orgs)


class _OrgPoll:
    """One poll of one organisation. It keeps the first error, and what was read before it."""

    def __init__(self, api: Api, name: str, subscription: Subscription, now: datetime) -> None:
        self._api, self._name, self._now = api, name, now
        self._state = convert(subscription.state, _State) if subscription.state else _State(now - _FIRST_POLL_NEWS)
        self._entries: list[Entry] = []
        self._is_listed = False
        self.subscription = subscription
        self.repositories: list[Repository] = []  # the last pushed first
        self.error: SourceError | None = None

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        try:
            yield
        except SourceError as error:
            self.error = self.error or error

    def list_repositories(self) -> None:
        pages = self._listing()
        has_more = pages[-1][1]
        listed = [one for page, _ in pages for one in page if not one.fork and not one.private]
        if not listed and self._state.repositories:
            raise SourceError(Cause.EMPTY, "it no longer lists any repository")
        self.repositories, self._is_listed = listed, True
        news_from = self._state.news_from
        for repository in listed:
            if str(repository.id) not in self._state.repositories:
                is_active = repository.pushed_at and repository.pushed_at >= news_from
                self._state.repositories[str(repository.id)] = _RepositoryState(
                    None if is_active else repository.pushed_at, news_from
                )
                # In a list too long to read whole, an old repository may simply have come into view.
                is_old = has_more and (repository.created_at or self._now) < news_from
                self._entries.append(_repository_entry(self._project(repository), repository, is_old))

    def _listing(self) -> list[tuple[list[Repository], bool]]:
        owner, kind = ("users", "owner") if self._state.is_user else ("orgs", "sources")
        path = f"/{owner}/{self._name}/repos?type={kind}&sort=pushed&direction=desc&per_page=100"
        try:
            return list(islice(self._api.pages(path, list[Repository]), _MOST_PAGES))
        except SourceError as error:
            if error.status != 404 or self._state.is_user:
                raise
            self._state.is_user = True
            return self._listing()

    def state_of(self, repository: Repository) -> _RepositoryState:
        return self._state.repositories[str(repository.id)]

    def is_waiting(self, repository: Repository) -> bool:
        return self.state_of(repository).pushed_at != repository.pushed_at

    def waiting(self) -> list[Repository]:
        return list(filter(self.is_waiting, self.repositories))

    def idle(self) -> Iterator[tuple[timedelta, Repository]]:
        """The repositories not pushed to, each with its priority: the time since it was read, over its rank."""
        for place, repository in enumerate(self.repositories if self.subscription.state else (), 1):
            if not self.is_waiting(repository):
                yield abs(self._now - self.state_of(repository).read_at) / place, repository

    def read(self, repository: Repository, paths: tuple[str, ...]) -> None:
        project, seen = self._project(repository), self.state_of(repository)
        for release in self._recent(f"/repos/{project}/releases?per_page=30", list[Release], seen):
            if not release.draft:
                self._entries.append(_release_entry(project, release, self._novelty(release)))
        for path in paths:
            for commit in self._recent(f"/repos/{project}/commits?path={quote(path)}&per_page=30", list[Commit], seen):
                if self._novelty(commit) is not Novelty.NEVER:
                    self._entries.append(_commit_entry(project, commit, path))
        seen.pushed_at, seen.read_at = repository.pushed_at, self._now

    def _recent(self, path: str, shape: type[list[T]], seen: _RepositoryState) -> Iterator[T]:
        """The newest page whole, since a commit may be pushed long after its date; then back to the last poll."""
        try:
            for page, _ in self._api.pages(path, shape):
                yield from page
                if not page or (page[-1].published_at or self._now) < seen.read_at:
                    return
        except SourceError as error:
            if error.status not in _GONE_OR_EMPTY:
                raise

    def _novelty(self, event: Release | Commit) -> Novelty:
        return Novelty.USUAL if (event.published_at or self._now) >= self._state.news_from else Novelty.NEVER

    def _project(self, repository: Repository) -> Project:
        return Project("GitHub", self._name, repository.name)

    def result(self) -> PollResult:
        state = to_builtins(self._state) if self._is_listed else None
        warnings = [] if self.repositories else ["lists no repositories; is the name spelled right?"]
        if waiting := len(self.waiting()):
            warnings = [f"{counted(waiting, 'repository', 'repositories')} left for the next poll{self._api.advice}"]
        return PollResult(
            url=self.subscription.url,
            entries=self._entries,
            error=self._api.refusal or self.error,
            state=state,
            warnings=warnings,
        )


def _repository_entry(project: Project, repository: Repository, is_old: bool) -> Entry:
    return project.entry(
        ReleaseEvent.REPOSITORY,
        key=f"repository:{repository.id}",
        title=str(project),
        url=f"https://github.com/{project}",
        summary=repository.description or "",
        published_at=repository.created_at,
        novelty=Novelty.NEVER if is_old else Novelty.USUAL,
    )


def _release_entry(project: Project, release: Release, novelty: Novelty) -> Entry:
    notes, name = card_text(release.body or ""), release.name or ""
    label = name if release.tag_name in name else f"{release.tag_name}: {name}".removesuffix(": ")
    return project.entry(
        ReleaseEvent.RELEASE,
        release.tag_name,
        key=f"release:{release.id}",
        title=f"{project} {label}",
        url=release.html_url or f"https://github.com/{project}/releases/tag/{quote(release.tag_name)}",
        summary=first_sentences(notes),
        content=notes,
        published_at=release.published_at,
        novelty=novelty,
    )


def _commit_entry(project: Project, commit: Commit, path: str) -> Entry:
    subject = commit.commit.message.partition("\n")[0]
    return project.entry(
        ReleaseEvent.README if "readme" in path.lower() else ReleaseEvent.CARD,
        commit.sha[:7],
        key=f"commit:{commit.sha}",
        title=f"{project}: {subject}",
        url=f"https://github.com/{project}/commit/{commit.sha}",
        content=commit.commit.message,
        published_at=commit.published_at,
    )
