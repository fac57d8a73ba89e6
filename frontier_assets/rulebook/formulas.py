"""The set phrases of Chinese legal drafting: who issued a text, under what number, and when it takes effect."""

import re
from datetime import date

from frontier_assets.readers.rule_names import QUOTED
from frontier_assets.text.meaning import canonical
from frontier_assets.text.numerals import NUMERAL, day_of, in_chinese

DAY = rf"(?:{NUMERAL}{{4}}年{NUMERAL}{{1,3}}月{NUMERAL}{{1,3}}日|\d{{4}}[-/.]\d\d?[-/.]\d\d?)"
STANDARD_NUMBER = re.compile(
    r"(?<![A-Z])(GB(?:\s*/\s*[TZ])?|[A-Z]{2}\s*/\s*[TZ])\s*(\d{1,6}(?:\.\d+)?)\s*[-—–－―]+\s*(\d{4})"
)

_OFFICE = r"[\u4e00-\u9fff]{1,28}(?:办公[室厅]|委员会|秘书处|政府|银行|[部局署院委办厅司会])"
_OFFICES = re.compile(rf"{_OFFICE}(?:[\s、,，]+{_OFFICE})*(?:等\w{{1,3}}部门)?")
_FILE_NUMBER = re.compile(r"(?:^|[(:])([\u4e00-\u9fff]{1,12})[〔\[(【﹝](\d{4})[〕\])】﹞]第?(\d+)号(?:\)|$|各)", re.M)
_SERIAL = f"第{NUMERAL}+号"
_ORDER = re.compile(rf"\n?令\n?\(?((?:\d{{4}}年)?{_SERIAL})")
_ANNOUNCEMENT = re.compile(r"(?:^|\(|公告)(\d{4}年第\d+号)(?:\)|$)", re.M)
_STARTS = re.compile(
    rf"[自于从](?:({DAY})|(公布|发布|印发|颁布|下发)之日)起?(?:正式|开始)?(?:施行|实施|生效|执行|试行)"
)
_OWN_START = re.compile(r"本(?:办法|规定|条例|法|细则|规[范则程]|指[南引]|标准|决定|通知|公告|意见|文件|实施\w\w)")
_PROMULGATED = re.compile(rf"^\(({DAY})[^()]{{0,80}}?(?:公布|发布|通过)", re.M)
_REVISED = re.compile(rf"根据({DAY})[^()]{{0,120}}?修[订正改]")
_SIGNED = re.compile(rf"^({DAY})$", re.M)
_MAY_OPEN_A_DAY = re.compile(rf"{NUMERAL}|\W")
_CONGRESS = re.compile("届(全国人民代表大会(?:常务委员会)?)")
_BODY_STARTS = re.compile("第(?<!.第)一[章条]")  # at the start of a line; `^` would be tried at every character
_HEAD_LINES = 40
_MOST_NAMED = 3


def lines_of(text: str) -> str:
    """Each line in canonical form. Official pages space out headings, numbers and dates."""
    return "\n".join(filter(None, map(canonical, text.splitlines())))


def head_of(text: str) -> str:
    """What stands before the first article, as written."""
    return "\n".join(_BODY_STARTS.split(text, maxsplit=1)[0].splitlines()[:_HEAD_LINES])


def read_day(written: str) -> date | None:
    return day_of(*re.findall(f"{NUMERAL}+", written))


def days_in(text: str) -> list[date]:
    return list(filter(None, map(read_day, re.findall(DAY, text))))


def standard_number(found: re.Match[str]) -> str:
    return f"{''.join(found[1].split())} {found[2]}-{found[3]}"


def issuers(title: str, body: str) -> tuple[str, ...]:
    """From an order's heading, the signature or the title: whichever names most."""
    head = f"{title}\n{head_of(body)}"
    said = canonical(head)  # rules out an order or a law for less than it costs to read the head by lines
    if re.search(_SERIAL, said) and (offices := _order(title, body)[0]) not in {(), ("主席",)}:
        return offices
    named = [_signature(body), _offices(re.split("关于|公告|公开征求", title)[0].strip())]
    if _CONGRESS.search(said) and _PROMULGATED.search(lines := lines_of(head)):
        named += [(congress,) for congress in _CONGRESS.findall(lines)[:1]]
    return max(named, key=len)


def document_number(title: str, body: str) -> str | None:
    """The notice's own, and never one that it cites."""
    offices, order = _order(title, body)
    if order:
        if len(offices) > _MOST_NAMED:
            return f"{offices[0]}等{in_chinese(len(offices))}部门令{order}"
        return f"{'、'.join(offices)}令{order}"
    head = _uncited(title, body)
    if found := _FILE_NUMBER.search(head):
        return f"{found[1]}〔{found[2]}〕{found[3]}号"
    return f"公告{found[1]}" if (found := _ANNOUNCEMENT.search(head)) else None


def promulgated_on(body: str) -> date | None:
    """From the note under a consolidated text's name, or else from the signature."""
    found = _PROMULGATED.search(lines_of(head_of(body))) or _SIGNED.search(lines_of(body))
    return read_day(found[1]) if found else None


def revised_on(body: str) -> date | None:
    """The last amendment that the note under a consolidated text's name lists."""
    head = lines_of(head_of(body))
    days = map(read_day, _REVISED.findall(head)) if _PROMULGATED.search(head) else ()
    return max(filter(None, days), default=None)


def effective_on(body: str, text: str, published: date | None) -> date | None:
    """What the order in `body` says, or else the rule's last word on itself in `text`."""
    head, own = canonical(head_of(body)).split("。"), reversed(canonical(text).split("。"))
    by_order = (one for one in head if re.search(r"现予|号(?:公布|发布)", one))
    sentences = [*by_order, *(one for one in own if _OWN_START.search(one))]
    # Any other sentence may be about another rule, so it counts only if it cites none.
    sentences += [one for one in head if not re.search("(?:根据|依据|按照|落实)《", one)]
    if not (found := next(filter(None, map(_STARTS.search, sentences)), None)):
        return None
    if found[1]:
        return read_day(found[1])
    return (promulgated_on(body) if found[2] in {"印发", "下发"} else None) or published


def _uncited(title: str, body: str) -> str:
    """The title and head, without the numbers that follow the name of a cited document."""
    return canonical(title) + "\n" + re.sub(r"》\([^()]*\)(?!已经|,?现予)", "》", lines_of(head_of(body)))


def _order(title: str, body: str) -> tuple[tuple[str, ...], str | None]:
    """The offices and the number of a 令."""
    spaced = re.sub(r"(?<=\w[室厅部局署院委会行])[ \u3000]+(?=\w\w)", "、", body[:2000])
    head = QUOTED.sub("", _uncited(title, spaced)).replace("中华人民共和国", "")
    for found in _ORDER.finditer(head):
        *above, line = head[: found.start()].split("\n")
        # In the note under a name it follows a date. Anywhere else in a sentence it is some other rule's.
        own = re.sub(rf"^.*(?:\((?:{DAY})?|文号:)", "", line)
        offices = _offices(own)
        while own == line and above and (more := _offices(above.pop())):
            offices = more + offices
        if offices or own in {"", "主席"}:
            return tuple(dict.fromkeys(offices or filter(None, [own]))), found[1]
    return (), None


def _signature(body: str) -> tuple[str, ...]:
    """The offices on the lines above the first date that stands alone."""
    lines = list(filter(None, map(str.strip, body.splitlines())))
    dated = (at for at, line in enumerate(lines) if _MAY_OPEN_A_DAY.match(line) and _SIGNED.match(canonical(line[:40])))
    end = next(dated, 0)
    signed: tuple[str, ...] = ()
    while end and (offices := _offices(lines[end := end - 1])):
        signed = offices + signed
    return signed


def _offices(line: str) -> tuple[str, ...]:
    is_offices = len(line) < 200 and _OFFICES.fullmatch(line)
    return tuple(re.split(r"[\s、,，]+", line.replace("中华人民共和国", ""))) if is_offices else ()
