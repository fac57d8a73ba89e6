"""Recognises the counters, stamps, credits and buttons that sites put among a notice's own lines."""

import re

from frontier_assets.readers.html.page_regions import (
    ANY_DAY,
    DAY,
    NOTICE_WORDS,
    NUMBERED,
    cached,
    is_footer,
    is_surely_notice_text,
    without_spaces,
)

_MOMENT = (
    r"\d{2,4}[-/.年]\d\d?[-/.月]\d\d?[日号]?T?|\d\d?[:：时]\d\d(?:[:：分]\d{0,2}秒?)?Z?"
    r"|[上下]午|星期.|农历.{1,4}月.{2}|\d+(?:分钟|小时|天)前"
)
_NUMBER = r"\d[\d,.]*+[万千kKwW]?\+?(?:人次|[次人位条个名回遍])?"
_LOOKED = "(?:浏览|阅读|点击|访问|下载|查看|查阅|阅览|瀏覽|閱讀|點擊|播放|转发|点赞|评论|收藏|分享|打印|关注|围观)"
# A name, and not the rest of a clause or a definition.
_VALUE = r"(?![指由]|.{0,60}(?:应当|不得|可以|的|工作日|不[少低超]|@))[^。；]{0,60}"
_THIS = "(?:本|此|该|当前)(?:页面|页|文章|文|稿|篇|信息|网页|窗口|新闻|附件|文件|通知|公告|内容)"
_SIZE = r"(?i:\d[\d,.]*+(?:[KMG]i?B?|B|bytes?|字节))"
_SPAN = r"(?:\d+(?:天|小?时|分钟?|秒))+"
_STATUS = (
    r"(?:征集|征求意见)?(?:正在|已经?|未|即将)?(?:进行中?|征集中?|征求中|征求意见中|公示中|结束|截止|过期|开始|关闭|反馈|办结)(?:征集)?"
    r"|正在征求意见|置顶|顶|最?新|热|new|hot"
    r"|(?:还?剩余?|还有)\d+天"
)

# A line is boilerplate when it is made only of these, with at least one of the first kind.
_SURE = "|".join([
    rf"(?:{_THIS}|累计|今日|昨日|总|网站|本站|页面|文章|附件){{0,2}}(?:已经?|共)?被?{_LOOKED}"
    rf"(?:总?(?:次[数數]|人数|人次|统计|量|数|率)(?:为|已?达到?)?|[了过]?(?=[:：(（\[【]?\d))",
    rf"(?:{_THIS})?(?:已经?|共|累计)*[有被第]?{_NUMBER}(?:网友|用户|读者|访客)?(?:正在|已)?"
    rf"(?:{_LOOKED}|看过|读过|参与|在线|觉得有用)[了过]?(?:{_THIS})?",
    rf"(?:已有|已?共?收到)(?:{_NUMBER}(?:意见|留言|建议)|(?:意见|留言)[:：]?\d+条)|参与人[数次](?=[:：]?\d)",
    rf"(?:距离?.{{0,6}}(?:结束|截止)(?:日期|时间)?)?(?:还有|还剩|仅剩|剩余(?:时间)?|倒计时)[:：]?{_SPAN}|阅读约?需?{_SPAN}",
    r"^(?:本次?|该)?(?:意见|公开)?(?:征集|征求意见)(?:活动)?已经?(?:结束|截止)|^(?:意见|留言)数(?=[:：]\d)",
    rf"(?:(?:征集|当前)?状态[:：]|[\[【])(?:{_STATUS})(?!\w)",
    rf"(?:[您你]是)?(?:本站|本文|本页)?的?第{_NUMBER}(?:访问者|访客|读者|浏览者|来访者|用户)",
    r"(?:👁|👍|^赞|[好差]评|在看|人气|热度|访客数?|(?:当前)?在线(?:人数)?|(?i:views?|hits|visits|downloads|pv))(?=[:：(（]?\d)",
    r"(?:本?页面?|网页|信息|内容|文章|数据)?(?:(?:最后|最近|上次)(?:更新|修改|编辑|访问|下载)(?:时间|日期|于)?"
    r"|(?:发布|更新|生成|发表|录入|添加|上传|刷新|缓存|打印|下载|访问|当前|服务器|系统)(?:时间|日期|于)"
    r"|更新(?=[:：]\d))|今天是|(?:页面(?:执行|加载|生成))?(?:时间|[耗用]时)[:：]?\d\.\d+(?:毫?秒|m?s)",
    r"(?i:(?:last|page)?(?:updated?|modified|generated)(?:(?:at|on)?(?=[:：]?\d{4})|in[\d.]+m?s))",
    r"(?i:(?:请求|request|trace)-?id|[您你]的ip(?:地址)?)[:：][\w.:-]+",
    rf"(?:(?:信息|文章|稿件|内容|新闻|本文)?来源于?|稿源|(?:责任|值班|执行|网[站页]|本文)?编辑|责编|信息员|摄影|审核人?|[初复终一二三]审|审签|校对"
    rf"|录入[人者员]?|供稿(?:单位|部门)?|撰[稿写]人?|发布[人者]|监制|签审|标签|关键[词字]|所属(?:分类|栏目))[:：|丨]{_VALUE}",
    r"(?:责任编辑|责编)[^\W的]{2,4}$|^编辑\w{2,4}校对\w{2,4}$",
    r"(?:索引号|主题分类|主题词|公开方式|体裁分类|成文日期)[:：|][^。]*",
    r"(?:[上下前后]一(?:篇|[条则][:：】\]])|(?:[您你]?(?:当前|现在|所在)(?:所在)?的?|您的)位置是?(?:[:：]|首页)|首页[>»›]).*",
    rf"(?:字体|字号|文字)(?:大小)?(?=[:：\[【(（]*[大中小特超默标A]|[:：]?$)|(?:放大|缩小)字[体号]|{_THIS}(?:链接|地址|网址)[:：].*",
    rf"(?:我要|一键)?(?:打印|关闭|收藏|分享|转发|纠错|推荐给朋友)(?:{_THIS}|文章|页面|全文|窗口|预览|按钮|[到至给]{_VALUE})",
    r"(?:我要|网站|加入|添加)(?:纠错|收藏|打印|评论|找错|留言)|(?:返回|回到)(?:页面)?(?:顶部|首页|列表|上一?[页级])|设为首页",
    r"复制(?:链接|网址)|下载全文|本页二维码|关注我们|大中小|^(?:打印|关闭|分享)$",
    r"(?<=[【\[])(?:打印|关闭|纠错|收藏|分享|返回|(?i:top))(?=[】\]])|分享[到至]?(?=[:：])",
    r"(?:打印|分享|收藏)(?=\W*(?:打印|关闭|分享|收藏|纠错|举报))|打印$",
    r"(?:(?:请?使?用)?(?:手机|微信))?(?:扫一扫|扫码|扫描(?:下方|此)?二维码|长按识别)"
    r"(?=[^。]{0,12}(?:手机|分享|打开|关注|浏览|阅读|本页|本文|全文)|\W*$)(?![^。]*(?:意见|反馈|报名))[^。]{0,30}",
    r"(?:手机|微信)(?:扫码)?(?:阅读|分享|查看|版)|无障碍(?:浏览|阅读)?|语音播报|朗读全文|保护视力色|视力保护色",
    r"[上下]一?页|[尾末]页|共\d+页|第\d+/\d+页",
    rf"(?:相关)?附件(?:下载|列表)?(?=[:：]?$)|(?:文件|相关|资料)下载|(?:文件|附件)?大小[:：]?{_SIZE}|(?i:producedby).*",
])  # fmt: skip
_FILLER = "|".join([
    _MOMENT,
    _SIZE,
    _NUMBER,
    r"[\W_]",
    rf"(?:作者|记者|摄影|发布机构|发文机关|发布单位|发文字号|文号)[:：]{_VALUE}",
    r"(?:截至)?(?:目前|当前)|欢迎(?:分享|转发)|[到至](?=[:：])|踩(?=\d)|转载|举报|(?:下载)?(?i:word|pdf)版本?",
    r"时间|日期|[特超]?大|[中小次人A]|默认|标准|打印|关闭|分享|收藏|纠错|返回|首页|正文|(?:点击|立即)?下载|(?:在线)?预览|点?赞",
    r"序号|(?:文件|附件)?名称|大小|格式|操作|页|温馨提示|感谢您?的?(?:[和与及]?(?:关注|阅读|访问|参与|支持))+|(?:本文章?|全文)共?计?\d+字",
    r"文字[:：]\w{2,3}(?=摄影)",
    r"微信|朋友圈|(?:新浪|腾讯)?微博|QQ(?:空间|好友)?|二维码|(?i:[pu]v|top|pdf|docx?|word|wps|ofd|xlsx?|zip|rar)|文字版|图片版",
])  # fmt: skip
_ONLY_BOILERPLATE = re.compile(rf"(?:{_SURE}|{_FILLER})*+")
_SURE_BOILERPLATE = re.compile(_SURE)
_LONGEST_BOILERPLATE = 200
_LONGEST_COUNTER = 40
_MAY_COUNT = re.compile("[浏阅点访载更扫剩]|生成[时于]|收到|还有|分享|已经?(?:结束|截止)")
_LABELLED_FIGURE = re.compile(r"[:：]\d|【")
# In words we do not know, boilerplate still counts its visitors, offers a button for its own page, or has several.
_PAGE = "(?:[本此该]|当前)(?:网?页|文(?![件档])|站)"
_BUTTON = "(?:打印|分享|收藏|纠错|字[体号][:：]|【[大小]】|(?i:share|print))"
_LOOSE_BOILERPLATE = re.compile(
    rf"(?=.*{_PAGE})(?=.*{_BUTTON}|.*{_LOOKED}.{{0,4}}\d+[次人]|.*\d+[次人位].{{0,4}}{_LOOKED})"
    rf"|\W*{_LOOKED}(?:统计|次数|人数|量)[:：].{{0,20}}\d[次人]*\W*$"
    rf"|(?![^，。；、]*[，。；、])(?:.*?(?<![\u4e00-\u9fff]){_BUTTON}){{2}}"
)
_RULE_WORDS = re.compile("[。；不须每满超达]|的，|以[上下内]|可以|所称|是指")
_LONGEST_LOOSE = 60
_STAMP = re.compile(rf"{DAY}日?(?:\s*\d\d?:\d\d|\W+\d+次$)")
_LABEL_IN_CLAUSES = re.compile("(?:来源|审核|[初复终]审|标签|关键[词字]|主题分类|公开方式)[:：]")
_DATE_ALONE = re.compile(r"[\d〇○零一二三四五六七八九]{4}年.{1,2}月.{1,3}日")
_LETTER_PART = re.compile(
    r"(?:[。；;]|[\u4e00-\u9fff]{2}[:：]$|^(?:附[件则录表]|[备附]?注|说明|电话|传真|地址)[\d:：]|〔\d{4}〕|^第\d+号$"
    rf"|^{_DATE_ALONE.pattern}$|(?:办法|规定|条例|指南|稿[)）]|令)$"
    r"|^[\u4e00-\u9fff]{2,30}(?:办公[室厅]|委员会|秘书处|政府|网信办|[局部厅司院署])$)"
)
_LIVE_FIELD = re.compile(
    r"(?:^| \| | )(?:(?:浏览|阅读|点击|访问)(?:次数|人数|[量数])?(?: ?[:：] ?| \| )\d+ ?次?"
    rf"|(?:征集|当前)?状态(?: ?[:：] ?| \| )(?:{_STATUS}))(?= |$)"
)
_TAG = re.compile(
    rf"[\[【(（]\s*(?:{_STATUS})\s*[\]】)）]|^(?:进行中|征集中|已结束|已截止|置顶)[\s|:：]*|\s*(?:进行中|征集中|已结束|已截止|new!?)$"
    rf"|[(（]{_LOOKED}(?:次?数|量)?[:：]?\d+次?[)）]$",
    re.I,
)


def is_plain_sentence(line: str) -> bool:
    """A quick test that settles most lines of a notice."""
    end = line[-1:]
    return end == "；" or (end == "。" and (len(line) > _LONGEST_COUNTER or not _MAY_COUNT.search(line)))


@cached
def is_boilerplate(line: str) -> bool:
    """A counter, stamp, credit, button or pager, wherever it stands."""
    if len(line) > _LONGEST_BOILERPLATE or is_plain_sentence(line):
        return False
    line = without_spaces(line)
    if NUMBERED.match(line):
        return False
    if _ONLY_BOILERPLATE.fullmatch(line):
        return bool(_SURE_BOILERPLATE.search(line))
    if len(line) < _LONGEST_LOOSE and _LOOSE_BOILERPLATE.match(line):
        return not (_RULE_WORDS.search(line) or NOTICE_WORDS.search(line))
    # Beside two known pieces of boilerplate, unknown words are boilerplate too.
    return (
        bool(_LABELLED_FIGURE.search(line))
        and not re.search("[，。；]", line)
        and len(_SURE_BOILERPLATE.findall(line)) > 1
    )


@cached
def is_byline(line: str) -> bool:
    """Whether a line that stands first only says when and by whom the notice was put up."""
    if is_filler(line) or is_boilerplate(line):
        return True
    if len(line) > 100 or "。" in line or "，" in line or not ANY_DAY.search(line) or NOTICE_WORDS.search(line):
        return False
    return bool(_SURE_BOILERPLATE.search(without_spaces(line)) or (_STAMP.search(line) and "时间" not in line))


def is_credit_or_clause(line: str) -> bool:
    """来源：… is a credit at either end of a notice, and an item of a clause between its sentences."""
    return bool(_LABEL_IN_CLAUSES.match(line))


@cached
def is_filler(line: str) -> bool:
    """Nothing but dates, numbers, sizes and boilerplate."""
    return len(line) < _LONGEST_BOILERPLATE and bool(_ONLY_BOILERPLATE.fullmatch(without_spaces(line)))


@cached
def reads_as_notice_text(line: str) -> bool:
    """A sentence, a clause, a heading, a salutation, a signature or a contact."""
    if "。" not in line and is_byline(line) and not _DATE_ALONE.fullmatch(without_spaces(line)):
        return False
    line = without_spaces(line)
    return bool(
        _LETTER_PART.search(line) or NUMBERED.match(line) or len(line) > 40 or is_surely_notice_text(line)
    ) and not is_footer(line)


def without_live_fields(line: str) -> str:
    """Drops counters and a status from a line or table row of labelled fields, and keeps the other fields."""
    if "，" in line or "。" in line or not _LIVE_FIELD.search(line):
        return line
    return _LIVE_FIELD.sub("", line).strip("| ")


def without_status(title: str) -> str:
    """A title without bullets, or tags such as [进行中]."""
    return _TAG.sub("", " ".join(title[:1000].split())).lstrip(" ·•▪■◆●►▶>»-").rstrip()
