"""The headings and names by which a site's own boxes are told from a notice."""

import re
from datetime import date
from functools import lru_cache

DAY = r"(?<!\d)((?:19|20)\d\d)\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)"
ANY_DAY = re.compile(DAY)
CLOSING_DAY = re.compile(
    rf"(?:(?:(?<!已)截[止至](?:日期|时间)?|结束(?:日期|时间))[\s:：|为于]*|(?<=[\d日])\s*(?:至|到|[~～—–]+|\s-\s|--?(?=20))\s*){DAY}"
)
_CATALOGUE = "(?:索引号|主题分类|主题词|发[文布]机[关构]|(?:成文|发[文布]|生成)日期|(?:发文字|文)号|有效性|公开方式)"
_CATALOGUE_CELL = re.compile(rf"(?:^|\|){_CATALOGUE}[:：|]")
_CATALOGUE_ENTRY = re.compile(rf"(?:{_CATALOGUE}|分类)[^，。；]{{0,40}}")
_NEIGHBOUR = re.compile(r"\W*[上下前后]一[篇条则]\W*|<<|>>|[«»←→]")
NUMBERED = re.compile(
    r"第[\d一二三四五六七八九十百零〇]+[条章节编]|[一二三四五六七八九十]+、|[(（][\d一二三四五六七八九十]{1,3}[)）]"
    r"|\d\d?(?:[.．]\d\d?){0,4}[.．、]?(?=[\u4e00-\u9fff])(?![年月日次人时])"
)
_FOOTER = re.compile(
    r"版权所有|ICP[备证]|公网安备|网站标识码|(?:主办|承办|技术支持|运行维护)(?:单位)?[:：]|©|(?i:copyright)|建议使用.{0,20}(?:浏览器|分辨率)"
    r"|(?:免责|版权|郑重)声明|(?:不得|禁止|谢绝)转载|转载请注明|即将离开|^本网?站"
)
_RELATED = re.compile(
    r"[\W_]*+(?:(?:相关|延伸|推荐|热点|热门|扩展|拓展|关联|友情|精彩|往期|更多|图片|专题)"
    r"(?:阅读|链接|新闻|文章|稿件|报道|信息|内容|推荐|解读|政策|文档|文件|资讯|话题|关注|专题|专栏)"
    r"|(?:其[他它]|更多|相关|最新|近期|往期)的?(?:意见)?征集|(?:政策|专家|图文)解读|最新(?:动态|新闻|文章|资讯)|延伸\W?推荐|为[您你]推荐|猜你喜欢|大家都在看|[您你]可能[还也]?(?:感兴趣|关[注心]|喜欢).{0,4}|.{0,4}排行榜?)(?:[:：】\]]|\W*$|更多)"
)
_COMMENTARY = re.compile(r"\W*+(?:专家解读|一图读懂|图解|解读)|.*答记者问$")
_COMMENTS = re.compile(
    r"\W*(?:(?:网友|网民|公众|市民|最新|全部|精选|用户)(?:意见|建议|评论|留言)|(?:意见|评论|留言)列表|我要(?:提意见|留言|评论)|发表(?:评论|意见)|联系我们)[\W\d条]*"
)
_NAMED = re.compile(
    r"(?<![a-z])(?<!has-)(?<!with-)(?<!no-)(?:nav(?:bar|igation)?|menu|aside|(?<![-_])side(?![-_])|side[-_]?(?:bar|box|list|news|panel)|foot(?:er)?|copyright|crumbs?"
    r"|breadcrumbs?|related|relate|recommend|hot|rank(?:ing)?|tool(?:s|bar)?|share|bdsharebuttonbox|qrcode|ewm|comments?"
    r"|ads?|advert|banner|modal|popup|dialog|cookies?|weather|hits|zan"
    r"|xgyd|xglj|xgxw|tuijian|pinglun|fenxiang)(?![a-z])"
)
_NAMED_FILE_LIST = re.compile("(?<!pro)file|attach|fujian|fj|annex|appendix|accessor")
NOTICE_WORDS = re.compile(
    "执行|废止|作废|(?:调整|修改)为|为准|日前|^注\\d?[:：]|^抄送|"
    "意见|反馈|截止|应当|不得|施行|补充|更正|勘误|延[长期]|特此|联系[人电方邮地]|邮[箱编]|通[讯信]地址|本(?:办法|规定|通知|公告|条例|法|文件)"
)

# A site repeats its boilerplate on every page.
cached = lru_cache(maxsize=2048)


def without_spaces(line: str) -> str:
    return "".join(line.split())


def points_to_neighbour(label: str) -> bool:
    return bool(_NEIGHBOUR.fullmatch(label))


def is_catalogue_entry(line: str) -> bool:
    return bool(_CATALOGUE_ENTRY.fullmatch(without_spaces(line[:100])))


def is_catalogue(rows: list[str]) -> bool:
    """Whether a table is the record that open-government sites put above a document."""
    return len(rows) < 10 and sum(bool(_CATALOGUE_CELL.search(without_spaces(row))) for row in rows) > 1


@cached
def is_footer(line: str) -> bool:
    return bool(_FOOTER.search(without_spaces(line[:300])))


@cached
def heads_related_links(line: str) -> bool:
    return bool(_RELATED.match(without_spaces(line[:40])))


def heads_files(line: str) -> bool:
    return "附件" in line[:6] or line.startswith("相关下载")


def is_commentary(title: str) -> bool:
    return bool(_COMMENTARY.match(title[:200]))


def heads_comments(line: str) -> bool:
    return len(line) < 20 and bool(_COMMENTS.fullmatch(line))


@cached
def is_named_site_box(names: str) -> bool:
    return bool(_NAMED.search(names)) and not is_named_file_list(names)


def is_named_file_list(names: str) -> bool:
    return bool(_NAMED_FILE_LIST.search(names))


def is_surely_notice_text(line: str) -> bool:
    line = without_spaces(line)
    return bool(NOTICE_WORDS.search(line) and (len(line) > 8 or "。" in line)) or (
        line.startswith("第") and bool(NUMBERED.match(line))
    )


def find_day(text: str) -> date | None:
    for found in ANY_DAY.finditer(text):
        try:
            return date(*map(int, found.groups()))
        except ValueError:
            continue
    return None
