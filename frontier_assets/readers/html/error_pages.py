"""Pages served with status 200 that are not what was asked for."""

import re

from selectolax.lexbor import LexborNode

from frontier_assets.model import Cause, SourceError
from frontier_assets.readers.html import words
from frontier_assets.readers.html.links import Links
from frontier_assets.text.plain import HTML_TAG, shorten

_BLOCKED = re.compile(
    r"(?:验证|检查|检测)[您你]的浏览器|(?:安全|人机|滑动|滑块|访问)验证|安全检查中|完成.{0,4}验证|输入.{0,4}验证码|[开启]{2}javascript|启用javascript"
    r"|(?:访问|请求|操作|IP).{0,8}(?:频繁|频率过|被?拦截|被拒绝|被阻[断止]|受限|被限制|被封|异常)|(?:禁止|拒绝|无权|没有权限)访问"
    r"|疑似.{0,4}攻击|应用防火墙|云防护|加速乐|安全狗|请先?登录后|justamoment|checkingyourbrowser|accessdenied|403forbidden"
    r"|enablejavascript|verify(?:ing)?(?:that)?youare|attentionrequired|captcha|toomanyrequests|requestblocked|(?:been|was)(?:blocked|rejected)",
    re.I,
)
_DOWN = re.compile(
    r"(?:网站|系统|服务器?|平台).{0,4}(?:维护中|升级中|维护升级|升级维护|繁忙|不可用|内部错误)|正在.{0,4}(?:维护|升级)|请稍[后候]再"
    r"|badgateway|serviceunavailable|internalservererror|gatewaytime",
    re.I,
)
_CHALLENGE_SCRIPT = re.compile(r"__jsl|\$_ts|acw_sc__|cf[-_]chl|challenge-platform|document\.cookie\s*=")
_LEADS_NOWHERE = re.compile(
    r"""(?:\burl\s*=\s*|location(?:\.href)?\s*=\s*["']|location\.replace\(["'])(?:https?://[^/"']+)?"""
    r"""(?:[^"'\s]{0,100}?\b(?:404|error|notfound)\b|/(?:index\.\w+)?["'])""",
    re.I,
)
_PAGE_NOUN = "(?:页面|网页|文章|信息|内容|稿件|文件|文档|通知|公告|新闻|资源|链接|地址|记录|征求意见稿|征集|文)"
_SUBJECT = rf"(?:(?:^|(?<=[\W该本此]))|当前|(?:访问|查看|请求|浏览|查找|找)的){_PAGE_NOUN}"
_WITHDRAWN = re.compile(
    rf"{_SUBJECT}[^，,。]{{0,8}}?(?:已经?|被)[^，,。]{{0,4}}?(?:删除|撤[回销下除稿]|下[线架]|移除|取消发布|失效|停止公开)"
    r"|^\W*已(?:删除|撤[回销稿]|下线)\W*$|hasbeen(?:removed|deleted|withdrawn)",
    re.I,
)
_MISSING = re.compile(
    rf"{_SUBJECT}[^，,。]{{0,8}}?(?:不存在|未找到|找不到|没有找到|不见了|走丢|丢失|无法找到|已过期)|(?:找不到|未找到|没有找到|无法找到).{{0,8}}{_PAGE_NOUN}"
    r"|^404(?!\d)|404(?:错误|页面|error)|notfound",
    re.I,
)
_CLOSED = re.compile(r"</(?:body|html)\s*>", re.I)
_CONTAINER = re.compile(r"<(/?)(?:div|table|article|section|main|ul|script)[\s>]", re.I)
_OPEN_PARAGRAPH = re.compile(r"<(?:p|h\d|li|a|span)(?:\s[^<>]*)?>[^<>]*$", re.I)


class GoneError(SourceError):
    """The page says that there is no such notice: `withdrawn` if it was taken down, else a soft 404."""

    def __init__(self, detail: str, *, withdrawn: bool):
        super().__init__(Cause.MOVED, detail)
        self.withdrawn = withdrawn


class ElsewhereError(SourceError):
    """The page only redirects, or only frames other pages. `urls` are where to look, the likeliest first."""

    def __init__(self, urls: tuple[str, ...]):
        super().__init__(Cause.RESTRUCTURED, f"the page only leads to {shorten(urls[0], 100)}")
        self.urls = urls


def refusal(*texts: str) -> SourceError | None:
    """The error that a short page reports in place of its content, such as a captcha or "not found"."""
    for text in texts:
        line, says = words.squeezed(text[:2000]), f"the page says “{shorten(text, 60)}”"
        if _MISSING.search(line) or _WITHDRAWN.search(line):
            return GoneError(says, withdrawn=not _MISSING.search(line))
        if _BLOCKED.search(line):
            return SourceError(Cause.BLOCKED, says)
        if _DOWN.search(line):
            return SourceError(Cause.HTTP_ERROR, says)
    return None


def scripted_refusal(html: str) -> SourceError | None:
    """The error for a page with no text, judged by its scripts."""
    if _CHALLENGE_SCRIPT.search(html):
        return SourceError(Cause.BLOCKED, "the page is a script that challenges the browser")
    if _LEADS_NOWHERE.search(html):
        return GoneError("the page only leads to an error page or the home page", withdrawn=False)
    return refusal(*re.findall(r"""alert\(["']([^"']{1,200})""", html)[:5])


def elsewhere(root: LexborNode, links: Links, *, by_frames: bool = True, by_script: bool = True) -> SourceError | None:
    """For a page with next to no text: where it sends a browser, or why it is refused."""
    if by_script and (url := links.redirect()):
        return scripted_refusal(links.html) or ElsewhereError((url,))
    frames = sorted(root.css("frame,iframe") if by_frames else (), key=lambda node: "main" not in str(node.attributes))
    urls = tuple(dict.fromkeys(filter(None, map(links.frame, frames))))
    return ElsewhereError(urls) if urls else None


def is_closed(html: str) -> bool:
    return bool(_CLOSED.search(html, max(len(html) - 500, 0)))


def ends_like_a_page(html: str) -> bool:
    tail = html[-1500:].rstrip()
    return tail.lower().endswith(("</div>", "</script>")) or _ends_in_footer(tail)


def _ends_in_footer(tail: str) -> bool:
    return any(map(words.is_footer, HTML_TAG.sub(" ", tail).split()[-8:]))


def is_cut_off(html: str) -> bool:
    """Whether a page that closes its elements stops before it has closed them all."""
    if is_closed(html):
        return False
    tail = html[-1500:].rstrip()
    if re.search(r"<[a-z/!][^<>]*$|<$", tail, re.I):
        return True
    if _ends_in_footer(tail):
        return False
    if tail.rfind("<table") > tail.rfind("</table") and "</p>" in html:
        return True
    marks = _CONTAINER.findall(html)
    closed = marks.count("/")
    if closed and len(marks) > 2 * closed:
        return not _CLOSED.search(html)
    return bool(_OPEN_PARAGRAPH.search(tail)) and "</p>" in tail.lower()
