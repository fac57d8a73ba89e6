"""Links as apps share them: where one ends in running text, what in it is tracking, and whose it is."""

import re
from urllib.parse import parse_qs, urlsplit, urlunsplit

from frontier_assets.text.links import ZHIHU, canonical_link, site_of, web_link

WECHAT = "mp.weixin.qq.com"
# The rest of a WeChat query describes the reader's phone and session.
_WECHAT_PARAMETERS = {
    *("__biz", "mid", "idx", "sn", "chksm", "appmsgid", "itemidx", "sign"),
    *("src", "timestamp", "ver", "signature", "tempkey", "action", "album_id"),
}
# Pages that stand before another, such as a captcha, and the parameter that names it.
_LEADS_TO = {f"link.{ZHIHU}": "target", WECHAT: "target_url"}
# Sites on which the publisher is the account, by where its name stands in the path.
_ACCOUNT_PATHS = {
    **dict.fromkeys(("github.com", "x.com", "twitter.com", "medium.com"), r"/[^/]+"),
    "huggingface.co": r"/(?!(?:papers|blog|docs|datasets|spaces|collections)/)[^/]+",
    "weibo.com": r"/(?:u/)?\d+",
    "youtube.com": r"/@[^/]+",
    ZHIHU: r"/(?:people|org|column)/[^/]+",
}
_NO_PUBLISHER = {WECHAT, "b23.tv", "t.cn", "t.co", "bit.ly", "youtu.be", "xhslink.com", "doi.org"}

_START = r"https?://|(?<![\w./@-])(?=(?:www\.[\w-]+\.|mp\.weixin\.qq\.com/|(?:zhuanlan\.)?zhihu\.com/))"
# Chinese that touches a link is a note, except where a site puts a word in its address.
_CHINESE_WORD = r"(?:/(?:wiki|item|tags?|topic)/|[?&](?:q|wd|query|keyword)=)[\u4e00-\u9fff]+"
_CHINESE_STEP = r"(?<=/)[\u4e00-\u9fff]+(?=/|\.html)"
_CHARACTER = r"(?:(?<=[=/])|(?!https?://))(?:\\(?=[_&])|[\w\-.~:/?#@!$&'*+,;=%\u00c0-\u024f])"
LINK = re.compile(
    rf"(?:{_START})(?:{_CHINESE_WORD}|{_CHINESE_STEP}|{_CHARACTER}|\([\w%.,-]*\))+(?<![.,;:!?'*#&])", re.I | re.A
)


def tidy_link(written: str) -> str | None:
    """The link as it is stored: whole, and for WeChat and Zhihu without the marks of whoever shared it."""
    written = written.replace("\\", "").replace("&amp;", "&")
    url = web_link(written if re.match(r"https?://", written, re.I) else f"https://{written}")
    if url is None:
        return None
    parts = urlsplit(url)
    if target := parse_qs(parts.query).get(_LEADS_TO.get(parts.hostname or "", "")):
        return tidy_link(target[0]) if web_link(target[0]) else None
    if site_of(url) not in {WECHAT, ZHIHU}:
        return parts.geturl()
    wanted = {"q"} if site_of(url) == ZHIHU else set() if parts.path.startswith("/s/") else _WECHAT_PARAMETERS
    query = "&".join(pair for pair in parts.query.split("&") if pair.partition("=")[0] in wanted)
    return urlunsplit((parts.scheme, parts.netloc, parts.path, query, ""))


def identity(url: str) -> str:
    """Equal for two links to one page. A Zhihu answer has an address with its question and one without."""
    return re.sub(r"^zhihu\.com/question/\d+(?=/answer/)", ZHIHU, canonical_link(url))


def publisher_of(url: str) -> str | None:
    """The site or account that published a link, where the link itself says."""
    site, parts = site_of(url), urlsplit(url)
    if site == WECHAT and (account := parse_qs(parts.query).get("__biz")):
        return f"WeChat account {account[0]}"
    if site == "open.substack.com" and (letter := re.match("/pub/([^/]+)", parts.path)):
        return f"{letter[1]}.substack.com"
    if site in _ACCOUNT_PATHS:
        path = re.match(_ACCOUNT_PATHS[site], parts.path)
        return site + path[0].lower() if path else None
    return None if site in _NO_PUBLISHER else site
