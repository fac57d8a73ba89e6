"""The last day for comments, read from a notice's wording. Dates are Beijing's, as written."""

import re
import unicodedata
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta

from frontier_assets.text.numerals import NUMERAL, read_number

_N = rf"{NUMERAL}{{1,3}}"
_NUMERIC_DATE = re.compile(r"(?<!\d)(20\d\d) ?([-/.]) ?(\d\d?) ?\2 ?(\d\d?)(?!\d)日?")
_DATE = re.compile(
    rf"(?:(?:(?P<year>{NUMERAL}{{4}})年|[今本明次]年)?(?P<month>{_N})月|(?<=日[至到—~-]))(?P<day>{_N})[日号](?!内)"
    r"(?:\([^()]{1,12}\))?(?:北京时间)?(?:[上中下]午|晚上?|凌晨)?"
    rf"(?:(?P<hour>{_N})(?::\d\d(?::\d\d)?时?|[时点](?:{_N}分|[整半])?)|下班)?(?:\([^()]{{1,12}}\))?"
)
_SENTENCE_END = re.compile(r"[。;!?]|(?<![:为至到于年月])\n(?!20\d\d年|[日前])")
_CLAUSE_OF_A_DRAFT = re.compile(rf"^第{NUMERAL}+条.*", re.M)
_NAMED_DOCUMENT = re.compile(r"《[^《》]{0,200}》|(?:指导|实施|若干|整改|审查|审核|本)意见(?!稿|征)|征求意见稿")

_COMMENTS = re.compile("意见|反馈|建议|异议|公示|征询|评议")
_SOMETHING_ELSE = re.compile(
    "报名|申报|申请|投稿|征文|回执|投标|报价|应聘|简历|参会|参编|推荐(?!性)|备案|整改|有效期|过渡期|试行期"
)
# A rule's own duties, unless one is to comment by a day in a named year.
_DUTY = re.compile(r"每年|每月|每季度|应当(?![于在]\d{4}年[^,]*意见)")
_ASKS_FOR_COMMENTS = re.compile("(?:^|,)(?:现|特此).{0,100}征[求集].{0,30}意见")
_LINK = r"(?:[为是至到于在:]|定于)*"
_CLOSES = re.compile(rf"(?:截[止至](?:时间|日期|期限|日)|截止|(?<=意见)截至|(?<=反馈)截至|结束(?:时间|日期)){_LINK}$")
_PERIOD = rf"(?:意见|反馈|建议|异议|征求|征集|公示|起止)的?(?:起止)?(?:时间|日期|期限|时限|期间|期){_LINK}"
_PERIOD_NAMED = re.compile(rf"{_PERIOD}$")
_UNTIL = re.compile(r"[日起,)\d时](?:[至到]|[—–~〜-]+)$")
_STILL_FROM = re.compile(r"起?,?[至到—–~〜-]|起|开始")
_MOVED_TO = re.compile(r"(?:延长|延期|顺延|延后|推迟|延|提前|调整|变更|更正|改)[至到为]:?$")
_LENGTH = rf"(?P<count>{_N})个?(?P<unit>工作日|自然日|日|天|周|月(?!{NUMERAL}))"
_FROM_PUBLICATION = re.compile(
    rf"(?:(?:发布|公布|公告|公示|印发|发出|刊登)(?:之?日起?|后)|即日起|{_PERIOD}共?|为期)的?{_LENGTH}(?!后|起)"
)
_LENGTHENED = re.compile(rf"(?:延长|顺延|延期){_LENGTH}")


def find_deadline(text: str, published: date | None) -> date | None:
    """The first deadline stated, unless a later sentence moves it. `published` completes a date with no year."""
    stated: date | None = None
    counted: date | None = None
    asked = False
    for sentence in _sentences(text):
        for day, before, after in _dates(sentence, published):
            moved = _MOVED_TO.search(before) and _is_about_comments(before, otherwise="截止" in before)
            if moved or (not stated and _closes_comments(day, before, after, published, asked)):
                stated = day
        if stated and (longer := _LENGTHENED.search(sentence)) and _is_about_comments(sentence[: longer.start()]):
            restated = [day for day, _, _ in _dates(sentence[longer.end() :], stated)]
            stated = restated[-1] if restated else _after(stated, longer)
        if published and (length := _FROM_PUBLICATION.search(sentence)) and _is_about_comments(sentence):
            counted = counted or _after(published, length)
        asked = asked or bool(_ASKS_FOR_COMMENTS.search(sentence))
    return stated or counted


def _sentences(text: str) -> list[str]:
    """Those that may speak of the consultation itself, without spaces, emphasis or the names of documents."""
    text = _NUMERIC_DATE.sub(r"\1年\3月\4日", unicodedata.normalize("NFKC", text))
    text = re.sub(r"\n+", "\n", re.sub(r"[^\S\n]|[*_#\\\u200b-\u200d\ufeff]", "", text).replace("|", ":"))
    text = _NAMED_DOCUMENT.sub("□", _CLAUSE_OF_A_DRAFT.sub("", text))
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


def _closes_comments(day: date, before: str, after: str, published: date | None, asked: bool) -> bool:
    """`asked` says that an earlier sentence asked for comments, so that this one need not name them."""
    if closes := _CLOSES.search(before):
        subject = before[: closes.start()]
        # A bare "截止日期：" is a field of the notice itself.
        is_bare = not re.search(r"[\u4e00-\u9fff]{2}", subject.rpartition(",")[2][-4:])
        return is_bare or _is_about_comments(subject, otherwise=asked)
    if re.match("[之以]?前", after):
        takes_effect = re.match("[之以]?前[^,]{0,6}(?:施行|实施|生效|完成)", after)
        return not takes_effect and _is_about_comments(before + after, otherwise=asked and "请" in before)
    if _UNTIL.search(before) or re.match("截止|止|结束", after):
        if re.search(_PERIOD, before):
            return _is_about_comments(before)
        # An explanatory note tells of earlier rounds in the same words.
        return _is_about_comments(before + after) and not (published and day < published)
    return bool(_PERIOD_NAMED.search(before)) and _is_about_comments(before) and not _STILL_FROM.match(after)


def _is_about_comments(words: str, *, otherwise: bool = False) -> bool:
    """Judged by the last clause that names a subject. One may 反馈 a registration form, so that word is weak."""
    for clause in reversed(words.split(",")):
        if _SOMETHING_ELSE.search(clause):
            return bool(re.search("意见|异议", clause))
        if _COMMENTS.search(clause):
            return True
    return otherwise


def _after(start: date, length: re.Match[str]) -> date:
    """As in Chinese law, the first day is not counted. Working days skip weekends, but not public holidays."""
    count = read_number(length["count"])
    if length["unit"] == "月":
        years, month = divmod(start.month - 1 + count, 12)
        year = start.year + years
        return date(year, month + 1, min(start.day, monthrange(year, month + 1)[1]))
    if length["unit"] != "工作日":
        return start + timedelta(days=count * (7 if length["unit"] == "周" else 1))
    while count:
        start += timedelta(days=1)
        count -= start.weekday() < 5
    return start
