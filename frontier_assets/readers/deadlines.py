"""The last day for comments, read from a notice's wording. Dates are Beijing's, as written."""

import re
import unicodedata
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from typing import TYPE_CHECKING

from frontier_assets.text.meaning import simplified
from frontier_assets.text.numerals import NUMERAL, read_number

if TYPE_CHECKING:
    from holidays import HolidayBase

_N = rf"{NUMERAL}{{1,3}}"
_ARTICLE = rf"^第{NUMERAL}+[条條].*(?:\n[(（]{NUMERAL}+[)）].*)*"  # with its items: they never set a deadline
# Applied in order, they leave one way to write a date and a range.
# A pattern that opens with plain characters is found several times faster than one that first looks behind.
_RESPELLINGS = [
    (re.compile(pattern, re.M), plain)
    for pattern, plain in (
        (r"(20(?<!\d..)\d\d) ?([-/.]) ?(\d\d?) ?\2 ?(\d\d?)(?!\d)日?", r"\1年\3月\4日"),
        (r"[^\S\n]|[*_#\\\[\]【】\u200b-\u200d\ufeff]|北京时间", ""),
        (r"\n\n+", "\n"),
        (r"\|", ":"),
        ("二[Oo]", "二〇"),
        (r"\([^()月\n]{0,80}\)", ""),
        (r"(?<=[\d日号时])[—–―‐~〜-]+", "至"),
        (r"日至(\d\d?)[./](\d\d?)(?!\d)", r"日至\1月\2日"),
        (r"月(\d\d?)(?=[至到。,]|$)", r"月\1日"),
        (_ARTICLE, ""),
        (r"《[^《》]{0,200}(?<!表)》|(?:指导|实施|若干|整改|审查|审核|本)意见(?!稿|征)|征求意见稿", "□"),
    )
]
_DATE = re.compile(
    rf"(?:(?:(?P<year>{NUMERAL}{{4}})年|[今本明次]年)?(?P<month>{_N})月|(?<=日[至到]))(?P<day>{_N})[日号](?!内)"
    rf"(?:[上中下]午|晚上?|凌晨)?(?:(?P<hour>{_N})(?::\d\d(?::\d\d)?[时点]?|[时点](?:{_N}分|[整半])?)|下班)?"
)
_SENTENCE_END = re.compile(r"。|;|!|\?|\n(?<![:为至到于年月]\n)(?<!(?:时间|日期|期限)\n)(?!20\d\d年|[日前])")

_COMMENTS = re.compile("意见|异议|公示")
_PERHAPS_COMMENTS = re.compile("反馈|.建议|征询|评议")  # one may 反馈 a registration form too
_OTHER_MATTERS = "报名|申报|申请|投稿|征文|回执|登记表|投标|报价|应聘|招聘|简历|参会|参编|推荐(?!性)"
_OTHER_CALL = re.compile(f"{_OTHER_MATTERS}|征集(?!时间|日期)")
_OTHER_SUBJECT = re.compile(f"{_OTHER_MATTERS}|备案|整改|有效期|过渡期|试行期|统计(?!局)")
# A rule's own duties, unless one is to comment.
_DUTY = re.compile(
    r"每(?:年|月|季度)[^,]{0,60}[日号]|应当(?![于在]\d{4}年[^,]{0,100}意见)|^(?!.*意见).*(?<![响对相])应[在于]"
)
_ASKS_FOR_COMMENTS = re.compile("(?:^|,)(?:(?:现|特此).{0,100}征[求集]|欢迎).{0,30}意见")
_CONNECTIVE = r"(?:[为是至到于在:]|定于)*"
_CLOSES = re.compile(rf"(?:截[止至](?:时间|日期|期限|日)|截止|(?<=意见|反馈|时间)截至|结束(?:时间|日期)){_CONNECTIVE}$")
_PERIOD = rf"(?:意见|反馈|建议|异议|征求|征集|公示|起止)的?(?:起止)?(?:时间|日期|期限|时限|期间|期){_CONNECTIVE}"
_PERIOD_NAMED = re.compile(rf"{_PERIOD}$")
_REQUESTED_BY = re.compile("(?:请[^,]{0,12}|最[迟晚]|不得?[迟晚])[于在]$")
_ANOTHER_ACT = re.compile("[之以]?前?[^,]{0,6}(?:施行|实施|生效|参加|召开|完成(?![^,]*意见))")
_UNTIL = re.compile(r"[日号起,)\d时][至到]$")
_OPENS_PERIOD = re.compile("起?,?[至到]|起|开始")
_SO_FAR = re.compile("前?,[^,]{0,12}(?:已|共|累计)")
_MOVED_TO = re.compile(r"(?:延长|延期|顺延|延后|推迟|延|提前|调整|变更|更正|改)[至到为]:?(?:[^,]{0,16}至)?$")
_LENGTH = rf"(?P<count>{_N})个?(?P<unit>工作日|自然日|日|天|周|月(?!{NUMERAL}))"
_FROM_PUBLICATION = re.compile(
    rf"(?:(?:发布|公布|公告|公示|印发|发出|刊登)(?:之?日起?|后)|即日起|{_PERIOD}共?|为期)的?{_LENGTH}(?!后|起)"
)
# What follows a first day: the period's length, or words that lead to it.
_FROM_THAT_DAY = re.compile(rf"(?:起|开始)(?:[^,]{{0,12}},)?[^,\d]{{0,12}}?{_LENGTH}(?!后|起)")
_TAKES_EFFECT = re.compile("本(?:办法|规定|条例|细则|规则|法|指引|规范)[^,]{0,30}(?:施行|实施|执行)")
_LENGTHENED = re.compile(rf"(?:延长|顺延|延期){_LENGTH}")


def find_deadline(text: str, published: date | None) -> date | None:
    """The first deadline stated, unless a later sentence moves it. `published` completes a date with no year."""
    is_rule = bool(_TAKES_EFFECT.search(text))
    text = simplified(re.sub(_ARTICLE, "", text, flags=re.M))  # articles are most of a notice, so they go first
    if _OTHER_CALL.search(packed := "".join(text.split())) and not re.search("意见|异议|公示|建议", packed):
        return None
    stated: date | None = None
    sentences = _sentences(text)
    asked = any(map(_ASKS_FOR_COMMENTS.search, sentences))
    for sentence in sentences:
        for day, before, after in _dates(sentence, published):
            is_first = not stated or (published and stated < published <= day)  # or the first was an earlier round's
            if _moves_deadline(before, after, stated) or (
                is_first and _closes_comments(day, before, after, published, asked)
            ):
                stated = day
        if stated and (longer := _LENGTHENED.search(sentence)) and _is_about_comments(sentence[: longer.start()]):
            restated = [day for day, _, _ in _dates(sentence[longer.end() :], stated)]
            stated = restated[-1] if restated else _period_end(stated, longer)
    # A period in a rule that asks for no comments is part of the rule's own procedure.
    if stated or (is_rule and not asked and not re.search("征求.{0,4}意见", packed)):
        return stated
    return _counted_deadline(sentences, published)


def _counted_deadline(sentences: list[str], published: date | None) -> date | None:
    """The end of a period given by its length. It runs from the first day named, or else from publication."""
    first_day: date | None = None
    for sentence in filter(_is_about_comments, sentences):
        for day, before, after in _dates(sentence, published):
            opens = re.match("起|开始", after) and not _ANOTHER_ACT.match(after)
            if opens and (length := _FROM_THAT_DAY.match(after)):
                return _period_end(day, length, counts_start=True)
            if opens or re.search("(?:开始|起始)(?:时间|日期)[为是:]*$", before):
                first_day = day
        if (length := _FROM_PUBLICATION.search(sentence)) and (start := first_day or published):
            return _period_end(start, length, counts_start=bool(first_day))
    return None


def _sentences(text: str) -> list[str]:
    """The sentences that may be about the consultation, without spaces, asides or the names of documents."""
    # NFKC in two steps. In one, a single full-width comma makes Python try to compose every character, which is slow.
    text = unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text))
    for pattern, plain in _RESPELLINGS:
        text = pattern.sub(plain, text)
    return [sentence.replace("\n", "") for sentence in _SENTENCE_END.split(text) if not _DUTY.search(sentence)]


def _dates(sentence: str, published: date | None) -> Iterator[tuple[date, str, str]]:
    """Each real date, with the words before and after it."""
    known = published
    for found in _DATE.finditer(sentence):
        if day := _complete(found, known):
            known = day
            ends_the_day_before = found["hour"] and read_number(found["hour"]) == 0
            before, after = sentence[max(0, found.start() - 200) : found.start()], sentence[found.end() :][:200]
            yield day - timedelta(days=1 if ends_the_day_before else 0), before, after


def _complete(found: re.Match[str], known: date | None) -> date | None:
    """A date with no year or month takes it from `known`, and looks forward over the new year."""
    year, month, day = (read_number(found[part]) if found[part] else None for part in ("year", "month", "day"))
    if known:
        month = month or known.month
        year = year or known.year + (month < known.month - 3)
    try:
        return date(year, month, day) if year and month and day and 1990 < year < 2200 else None
    except ValueError:
        return None


def _moves_deadline(before: str, after: str, stated: date | None) -> bool:
    if not _MOVED_TO.search(before) or _OPENS_PERIOD.match(after):
        return False
    return _is_about_comments(before, otherwise="截止" in before or bool(stated and re.search("现将?[延顺]", before)))


def _closes_comments(day: date, before: str, after: str, published: date | None, asked: bool) -> bool:
    """`asked` says that some sentence asks for comments, so that this one need not name them."""
    is_past = bool(published and day < published)
    if _SO_FAR.match(after) and not re.search("时间|期|请", before):
        return False
    if closes := _CLOSES.search(before):
        subject = before[: closes.start()]
        # A bare "截止日期：" is a field of the notice itself.
        is_bare = not re.search(r"[\u4e00-\u9fff]{2}", subject.rpartition(",")[2][-4:])
        return is_bare or _is_about_comments(subject, otherwise=asked)
    if re.match("[之以]?前", after) or (_REQUESTED_BY.search(before) and not _OPENS_PERIOD.match(after)):
        return not _ANOTHER_ACT.match(after) and _is_about_comments(before + after, otherwise=asked and "请" in before)
    if _UNTIL.search(before) or re.match("截止|止|结束|[为是][^,]*截止", after):
        if re.search(_PERIOD, before):
            return _is_about_comments(before, otherwise=asked and not is_past)
        # An explanatory note tells of earlier rounds in the same words.
        return _is_about_comments(before + after) and not is_past
    return bool(_PERIOD_NAMED.search(before)) and _is_about_comments(before) and not _OPENS_PERIOD.match(after)


def _is_about_comments(words: str, *, otherwise: bool = False) -> bool:
    """Whether the last clause that names a subject is about comments. `otherwise` if none names one."""
    for clause in reversed(words.split(",")):
        if _COMMENTS.search(clause):
            return True
        if _OTHER_SUBJECT.search(clause):
            return False
        if _PERHAPS_COMMENTS.search(clause):
            return True
    return otherwise


def _period_end(start: date, length: re.Match[str], *, counts_start: bool = False) -> date:
    """As in Chinese law, the day of publication is not counted. A day named as the period's first is."""
    count, start = read_number(length["count"]), start - timedelta(days=counts_start)
    if length["unit"] == "月":
        years, month = divmod(start.month - 1 + count, 12)
        year = start.year + years
        return date(year, month + 1, min(start.day, monthrange(year, month + 1)[1]))
    if length["unit"] != "工作日":
        return start + timedelta(days=count * (7 if length["unit"] == "周" else 1))
    return _working_days().get_nth_working_day(start, count)


@cache
def _working_days() -> "HolidayBase":
    """The State Council moves rest days each year. For a year that the library lacks, only statutory holidays count."""
    from holidays import country_holidays  # slow to load, and seldom needed

    return country_holidays("CN")
