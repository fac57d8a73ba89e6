"""What `frontier add` does: finds the feed or the board behind an address, and makes it a source."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.admin.add_boards import FoundBoard, board_follower, has_profile, is_government, read_first_page
from frontier_assets.docket.crawl.scripts import NeedsScriptError
from frontier_assets.model import BEIJING, Category, Cause, InputError, SourceError
from frontier_assets.net.fetcher import Fetcher, Reply
from frontier_assets.net.network import Network
from frontier_assets.settings import Settings
from frontier_assets.settings.edit import add_source, free_name
from frontier_assets.settings.feeds import FeedSource
from frontier_assets.settings.load import project_folder
from frontier_assets.settings.secrets import PLACEHOLDER
from frontier_assets.sources.feeds.collect import ACCEPT, feed_in, listed_in
from frontier_assets.sources.feeds.discovery import feed_candidates
from frontier_assets.sources.feeds.opml import is_opml, read_opml, without_placeholders
from frontier_assets.sources.feeds.parse import Feed, is_chinese
from frontier_assets.text.decode import decode
from frontier_assets.text.links import canonical_link, is_walled, site_of, web_link
from frontier_assets.workers import bounded

_GENERIC_LABELS = {"blog", "blogs", "feed", "feeds", "rss", "news", "api"}


class FoundFeeds(Struct, frozen=True):
    """A feed, or an OPML file and the feeds that it lists."""

    urls: list[str]
    feed: Feed[datetime] | None = None
    opml: Path | None = None
    fetched_opml: str | None = None  # the text to save at `opml`


def find(settings: Settings, target: str, *, any_list: bool = False) -> FoundFeeds | FoundBoard:
    """Read an OPML file, or fetch an address and look for its feed or its board.

    With `any_list`, a list that does not look like a regulator's is taken as a board too.
    """
    file = Path(target).expanduser()
    if "://" not in target and (file.is_file() or file.suffix.lower() == ".opml"):
        try:
            return FoundFeeds(listed_in(file), opml=file.resolve())
        except SourceError as error:
            raise InputError(f"Cannot add {target}: {error}") from None
    url = _address(target)
    if followers(settings, [url]):
        return FoundFeeds([url])
    if board_follower(settings, url):
        return FoundBoard(url)
    with Network(settings) as network:
        try:
            fetcher = Fetcher.of(network)
            return read_first_page(fetcher, url) if has_profile(url) else _discover(settings, fetcher, url, any_list)
        except SourceError as error:
            raise InputError(settings.secrets.redact(f"Cannot add {url}: {error}.")) from None


def followers(settings: Settings, urls: list[str]) -> dict[str, str]:
    """Those of `urls` that a source already reads, each with that source's name."""
    names = {canonical_link(url): name for name, url in _followed(settings)}
    return {url: names[link] for url in urls if (link := canonical_link(url)) in names}


def subscribe(settings: Settings, found: FoundFeeds, name: str | None, category: Category) -> str:
    """Write the source into the config, and return its name."""
    name = name_source(settings, name, _name_for(found))
    if found.opml:
        if found.fetched_opml:
            with found.opml.open("x", encoding="utf-8") as file:
                file.write(found.fetched_opml)
        in_project = found.opml.is_relative_to(project_folder(settings.path))
        file_name = os.path.relpath(found.opml, settings.path.parent) if in_project else found.opml
        source = {"kind": "feed", "opml": str(file_name)}
    else:
        source = {"kind": "feed", "url": found.urls[0]}
    source["category"] = category.value
    if found.feed and is_chinese(found.feed):
        source["timezone"] = BEIJING.key
    add_source(settings, name, source)
    return name


def name_source(settings: Settings, given: str | None, default: str) -> str:
    """The user's name for a new source, or else a free one from `default`, which may be an address."""
    if given and (free_name(settings, given) != given or not re.fullmatch(r"[\w.-]+", given)):
        raise InputError(f"The name {given!r} is taken, or holds more than letters, digits, '_', '.' and '-'.")
    return given or free_name(settings, default if re.fullmatch(r"\w+", default) else _site_name(default))


def _address(target: str) -> str:
    url = re.sub(r"^feed:(?://)?", "", target.strip())
    if re.fullmatch(r"[\w-]+", url) and url != "localhost":
        raise InputError(f"{target} is neither an address nor a regulator's name. `frontier add --list` shows those.")
    url = url if "://" in url or url.startswith("${") else f"https://{url}"
    if not (url.startswith("${") or web_link(url)):
        raise InputError(f"{target} is neither a web address nor an OPML file.")
    if is_walled(url):
        raise InputError("WeChat and Zhihu are never fetched. Record the link with `frontier capture`.")
    return url


def _drawn_board(fetcher: Fetcher, url: str, reply: Reply, any_list: bool) -> FoundBoard:
    try:
        board = read_first_page(replace(fetcher, browser=True), url, reply)
    except SourceError as error:
        raise SourceError(error.cause, f"it has no feed, and its list needs `browser: true`, but {error}") from None
    if not (any_list or board.is_official):
        raise SourceError(Cause.NOT_A_FEED, "it has no feed. `--category regulation` adds its list as a regulator's")
    return replace(board, is_drawn=True)


def _discover(settings: Settings, fetcher: Fetcher, url: str, any_list: bool) -> FoundFeeds | FoundBoard:
    reply = fetcher.get(url, configured=True, headers=ACCEPT)
    text = decode(reply.body)
    if is_opml(text):
        return FoundFeeds(read_opml(text), opml=_unused_file(settings, url), fetched_opml=text)
    try:
        return _feed_at(settings, url, reply)
    except SourceError as error:
        no_feed = error
    board, no_list = None, None
    try:
        board = read_first_page(fetcher, url, reply)
    except SourceError as error:
        no_list = error
    # A regulator's feed is the whole site's, and has neither the texts nor their changes. So its list comes first.
    if board and (any_list or board.is_official):
        return board
    # If the address holds a ${SECRET}, a feed's address found on its page would put the secret in the config.
    if no_feed.cause is not Cause.NOT_A_FEED or PLACEHOLDER.search(url):
        raise no_feed
    for candidate in map(without_placeholders, bounded(feed_candidates)(text, reply.url)):
        if not is_walled(candidate):
            with suppress(SourceError):
                return _feed_at(settings, candidate, replace(fetcher, retries=0).get(candidate, headers=ACCEPT))
    if isinstance(no_list, NeedsScriptError):
        return _drawn_board(fetcher, url, reply, any_list)
    if no_list and (any_list or is_government(url)):
        raise SourceError(no_list.cause, f"it has no feed, and {no_list}. `frontier fetch` stores a single notice")
    advice = ", or `--category regulation` adds its list as a regulator's" if board else ""
    raise SourceError(Cause.NOT_A_FEED, f"it has no feed that can be read. A `recipe` can follow the page{advice}")


def _feed_at(settings: Settings, url: str, reply: Reply) -> FoundFeeds:
    feed = feed_in(reply, url, settings.secrets)
    if is_chinese(feed):
        feed = feed_in(reply, url, settings.secrets, BEIJING)
    # A second address that leads to a feed already followed is that feed.
    return FoundFeeds([reply.url if followers(settings, [reply.url]) else url], feed)


def _followed(settings: Settings) -> Iterator[tuple[str, str]]:
    for name, source in settings.sources.items():
        if isinstance(source, FeedSource):
            yield from ((name, url) for url in source.addresses)
            with suppress(SourceError):
                yield from ((name, url) for url in (listed_in(source.opml) if source.opml else ()))


def _name_for(found: FoundFeeds) -> str:
    if found.opml:
        return re.sub(r"\W+", "_", found.opml.stem.lower())
    return _site_name((found.feed and found.urls[0].startswith("${") and found.feed.link) or found.urls[0])


def _site_name(url: str) -> str:
    labels = site_of(url).split(".")[:-1]
    telling = (label for label in labels if label not in _GENERIC_LABELS and not label.isdecimal())
    return re.sub(r"\W+", "_", next(telling, "feed"))


def _unused_file(settings: Settings, url: str) -> Path:
    file = settings.path.with_name(f"{_site_name(url)}.opml")
    while file.exists():
        file = file.with_stem(f"{file.stem}_new")
    return file
