"""Reads what one notice says about rules. It looks at no other notice."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from functools import cached_property, partial

from msgspec.structs import replace

from frontier_assets.docket.content import Content, asks_for_comments
from frontier_assets.model import Item, beijing_day
from frontier_assets.readers.diff.articles import enacting_text, has_provisions
from frontier_assets.readers.rule_names import QUOTED, SERIES, name_key, official_name, quoted_names, subject
from frontier_assets.rulebook import formulas, lists
from frontier_assets.rulebook.records import Fact, Role
from frontier_assets.text.meaning import canonical

_ABOUT = {
    Role.QUESTIONS: re.compile("答记者问|问答|答问|热点问题"),
    Role.READING: re.compile("解读|一图|图解|图说|专家(?:观点|谈)|评论|的说明"),
    Role.NEWS: re.compile(
        "发布会|吹风会|宣贯|培训|贯彻|研讨|座谈|参编|试点|立项|计划项目|转发|采纳|反馈情况|意见的?情况|英文"
    ),
}
_ENFORCES = re.compile("查处|处罚|约谈|通报|执法|整治|典型案例|专项行动|下架")
_DRAFT_STAGE = re.compile("草案|送审稿|报批|意见稿")
_DELIBERATES = re.compile("审议|通过|提请|提交|报告|会议|亮点|拟|有望|将")
_ISSUES = re.compile("关于(?:联合|批准|修订)?(?:印发|发布|公布|颁布)")
_DECIDES = re.compile("(?:修改|废止|失效|清理结果).*(?:决定|公告|通知|通告|目录)")
_APPROVES = re.compile("标准.*(?:发布|获批|公告)|(?:批准|发布).*(?:国家|行业)标准|GB.*发布")
_ORDER = re.compile(r"令(?:\(?(?:\d{4}年)?第\w+号\)?)?(?:《》)?$|公告\(?(?:\d{4}年)?第\d+号\)?$")
_BINDING = "办法|规定|条例|细则|^中华人民共和国.*法"
_RULE_NAME = re.compile(rf"(?:{_BINDING}|法|规[范则程]|指[南引]|准则|标准|要求|框架|意见)(?:\([^()]*\))*$")
_HEADLINE = re.compile("[,:!?|丨]|发布(?!.{0,8}(?:管理|审查))|印发|公布|出台|施行|通过|召开|征求|征集")
_NO_RULE = re.compile("(?:名单|报告|白皮书|案例集?|表|说明|函|申[请报]指南|课题指南|项目清单|汇总|模板|正文|材料)$")
_BESIDE_THE_TEXT = re.compile("说明|反馈|解读|对照|图解|一图")
_VERSION_AFTER_NAME = re.compile(r"》\(?([\d.]+年?版|第.版)")
_LISTED = re.compile(r"\s*(?:附件\s*[:：]?\s*)?[|(（]?\s*\d+\s*[.．、|)）]")
_NEW_NAME = re.compile('名称修改为:?["《]+([^"《》]+)')
_REPRINTED_AFTER = timedelta(days=120)
_MOST_CITED = 20


def facts_of(item: Item) -> list[Fact]:
    """At most one for each rule and role."""
    found: dict[tuple[Role, str], Fact] = {}
    for fact in _Notice(item).facts():
        if len(fact.subject) > 1:  # not 《办法》
            found.setdefault((fact.role, fact.key), fact)
    counts = Counter(role for role, _ in found)
    return [replace(fact, shared=True) if counts[fact.role] > 1 else fact for fact in found.values()]


def articles_of(item: Item, part: int | None) -> str:
    """The text that a fact's `part` names. Empty if the notice has since lost that part."""
    parts = _Notice(item).parts
    return enacting_text(parts[part]) if part is not None and part < len(parts) else ""


def is_binding(name: str) -> bool:
    """Whether such a text names the day on which it takes effect. A guide or a plan applies as it is published."""
    return bool(re.search(rf"(?:{_BINDING})(?:（[^（）]*）)*$", name) or SERIES.match(name))


class _Notice:
    def __init__(self, item: Item) -> None:
        self.content = Content.of(item.title, item.content, item.details)
        self.body, self.title = self.content.body, item.title
        self.parts = [self.body, *(file.text for file in self.content.files)]
        self.words = canonical(QUOTED.sub("《》", item.title))  # what the title says, apart from names
        self.day = beijing_day(item.published_at) if item.published_at else None
        self.fact = partial(Fact, item_id=item.id, day=self.day, seen_on=beijing_day(item.first_seen))

    def facts(self) -> Iterator[Fact]:
        named = quoted_names(self.title)
        is_name = self._is_a_name() and has_provisions(self.body)  # 互联网跟帖评论服务管理规定 is no comment
        role = None if is_name else next((role for role, sign in _ABOUT.items() if sign.search(self._outside())), None)
        if not role and (acts := list(self._acts())):
            yield from acts
            return
        enforces = _ENFORCES.search(self.words)
        yield from (self.fact(role=role or (Role.ENFORCEMENT if enforces else Role.NEWS), name=name) for name in named)
        if not named or enforces:
            role = role or (Role.ENFORCEMENT if enforces else Role.CITATION)
            cited = list(dict.fromkeys(quoted_names(self.body)))[:_MOST_CITED]
            yield from (self.fact(role=role, name=name) for name in cited)

    def _outside(self) -> str:
        """The title's words, less a name that it gives without 《》."""
        return self.words.replace(canonical(self._unquoted_name() or "\n"), "")

    def _acts(self) -> Iterator[Fact]:
        asks = asks_for_comments(self.title)
        if not asks and _DRAFT_STAGE.search(self.title):
            if _DELIBERATES.search(self._outside()) and not self.content.deadline:
                return  # a meeting or a report discusses the draft, and puts nothing out
            asks = True
        if asks and re.search("撤回|撤销|终止|停止", self.words):
            yield from (self.fact(role=Role.WITHDRAWAL, name=name) for name in self._names())
        elif asks and re.search("延长|延期", self.words):
            deadline = self.content.deadline
            yield from (self.fact(role=Role.EXTENSION, name=name, deadline=deadline) for name in self._names())
        elif asks or self.content.consultation:
            yield from self._drafts()
        elif _DECIDES.search(self.words):
            yield from self._decision()
        elif self._approves() and (approved := list(self._standards())):
            yield from approved
        else:
            yield from self._finals()

    def _approves(self) -> bool:
        """A title that is only an announcement's number leaves it to the first sentence."""
        if _ORDER.search(self.words):
            return bool(re.search("批准[^。]*(?:国家|行业)标准", self.body[:500]))
        return bool(_APPROVES.search(self.words)) and "指南" not in self.words

    def _drafts(self) -> Iterator[Fact]:
        names = self._names()
        for name in names:
            if "废止" not in name:
                yield self.fact(
                    role=Role.DRAFT,
                    name=name,
                    issuers=self._issuers,
                    deadline=self.content.deadline,
                    part=self._part(name, alone=len(names) == 1),
                    later_round=bool(re.search("再次|[二三][次轮]", self.title)),
                )

    def _finals(self) -> Iterator[Fact]:
        if _ISSUES.search(self.words):
            names = self._names()
        elif _ORDER.search(self.words):
            sentences = "".join(formulas.head_of(self.body).splitlines()).split("。")
            enacted = [sentence for sentence in sentences if re.search("现予以?[公发]布", sentence)]
            if enacted and _DECIDES.search(enacted[0]):
                yield from self._decision()
                return
            names = quoted_names(re.split("制定了|修订了", enacted[0])[-1].partition("已")[0]) if enacted else []
            names = names or quoted_names(self.title)
        elif self._is_a_name():
            names = quoted_names(self.title) if self.words.startswith("《》") else [official_name(self.title)]
        else:  # a press release, unless the whole text follows or is attached
            names = quoted_names(self.title)[:1] if re.search("[发公]布|印发", self.words) else []
            is_inline = enacting_text(self.body).startswith("第一")
            attached = [name_key(file.name) for file in self.content.files if not _BESIDE_THE_TEXT.search(file.name)]
            names = [
                name
                for name in names
                if is_inline
                or self._part(name, alone=False)
                or (_RULE_NAME.search(canonical(name)) and any(name_key(name) in label for label in attached))
            ]
        if len(names) == 1 and (version := _VERSION_AFTER_NAME.search(self.words)):
            names = [f"{names[0]}（{version[1]}）"]
        promulgated, revised = formulas.promulgated_on(self.body), formulas.revised_on(self.body)
        is_reprint = promulgated and (revised or not self.day or self.day - promulgated > _REPRINTED_AFTER)
        day = promulgated if is_reprint else self.day
        for name in names:
            part = self._part(name, alone=len(names) == 1)
            text = self.parts[part or 0]
            cover = self.body if formulas.document_number(self.title, self.body) else text
            effective = formulas.effective_on(self.body, text, day)
            final = self.fact(role=Role.FINAL, name=name, day=day, issuers=self._issuers, effective_on=effective)
            yield replace(final, number=formulas.document_number(self.title, cover), part=part)
            if revised:
                yield self.fact(role=Role.AMENDMENT, name=name, day=revised, issuers=self._issuers, shared=True)
            for ended in lists.repealed_by_clause(f"{self.body}。{text}" if part else text):
                yield replace(final, role=Role.REPEAL, name=ended)

    def _standards(self) -> Iterator[Fact]:
        listed = [one for text in (self.title, *self.parts) for one in lists.standards(text)]
        listed.sort(key=lambda one: one.effective_on is None)
        if re.search("批准|获批|正式发布", self.title + self.body[:500]):
            names, found = self._names(), formulas.STANDARD_NUMBER.finditer(self.body)
            numbers = {formulas.standard_number(one) for one in found}
            only = numbers.pop() if len(names) == len(numbers) == 1 and not listed and "代替" not in self.body else None
            listed += [lists.Standard(name, only, None) for name in names]
        stated = set(re.findall(f"({formulas.DAY})起?(?:正式|开始)?(?:实施|施行)", canonical(self.body)))
        for_all = formulas.read_day(stated.pop()) if len(stated) == 1 else None
        for name, number, day in listed:
            yield self.fact(
                role=Role.FINAL, name=name, issuers=self._issuers, number=number, effective_on=day or for_all
            )

    def _decision(self) -> Iterator[Fact]:
        said = self.words if _DECIDES.search(self.words) else self.body[:200]
        amends, ends = "修改" in said, bool(re.search("废止|失效", said))
        default = None if amends == ends else Role.AMENDMENT if amends else Role.REPEAL
        named = quoted_names(self.title)
        acts = [(default, name) for name in named] if default else []
        if not acts or "》等" in self.words or default is Role.REPEAL:
            acts += [act for text in self.parts for act in lists.decided(text, default)]
        day = self.day or formulas.promulgated_on(self.body)
        decision = partial(
            self.fact,
            day=day,
            issuers=self._issuers,
            number=formulas.document_number(self.title, self.body),
            effective_on=formulas.effective_on(self.body, self.body, day),
        )
        renamed = _NEW_NAME.search(canonical(self.body)) if len({name for _, name in acts}) == 1 else None
        for role, name in acts:
            if not _DECIDES.search(name):
                yield decision(role=role, name=name, new_name=official_name(renamed[1]) if renamed else None)

    @cached_property
    def _issuers(self) -> tuple[str, ...]:
        return formulas.issuers(self.title, self.body)

    def _is_a_name(self) -> bool:
        if re.fullmatch(r"《》(?:\([^()]*\)|全文)*", self.words):
            return True
        name = canonical(official_name(self.title))
        if "《" in name or not _RULE_NAME.search(name) or _NO_RULE.search(name):
            return False
        if name.startswith("中华人民共和国") or any(enacting_text(text).startswith("第") for text in self.parts):
            return not re.search("[,:!?|丨]|印发|出台", name)
        is_issued = re.search("本(?:办法|规[定范则]|指[南引]|意见)|现予|现提出", self.body)
        return not _HEADLINE.search(name) and bool(is_binding(official_name(self.title)) or is_issued)

    def _unquoted_name(self) -> str | None:
        """As in 关于印发长期处方管理规范（试行）的通知, or a title that is a draft's name."""
        if "《" in self.title:
            return None
        found = re.search(
            r"(?:关于(?:公开)?(?:印发|发布|公布|征求对?|对)?|^(?:公开征求对?)?(?!.*关于))(.+?)"
            r"(?:的(?:通知|公告|通告)|(?:向社会)?(?:再次)?(?:公开)?征求意见(?!稿)|的?意见的|的意见$|$)",
            self.title,
        )
        name = official_name(found[1]) if found else ""
        return name if _RULE_NAME.search(canonical(name)) and not _ABOUT[Role.READING].match(name) else None

    def _names(self) -> list[str]:
        """Those in the title; and those of its files and lists, when it says 等4项 or names nothing."""
        names = quoted_names(self.title) or list(filter(None, [self._unquoted_name()]))
        if not names or re.search(r"》(?:\([^()]*\))?等", self.words):
            for file in self.content.files:
                name = next(iter(quoted_names(file.name)), official_name(file.name))
                is_text = _RULE_NAME.search(canonical(name)) or SERIES.match(name) or "实践指南" in name
                names += [name] if is_text and not re.search("说明|反馈|\\d项", file.name) else []
            for line in formulas.head_of(self.body).splitlines():
                own = re.split("起草了|制定了|编制了|形成了|完成了|现将", line, maxsplit=1)
                names += quoted_names(line if _LISTED.match(line) else own[1].partition("。")[0] if own[1:] else "")
                names += [official_name(cell) for cell in line.split("|")[1:] if SERIES.match(cell.strip())]
        by_key = {name_key(name): name for name in reversed(names) if not _NO_RULE.search(name)}
        return [name for key, name in reversed(by_key.items()) if len(subject(key)) > 1]

    def _part(self, name: str, *, alone: bool) -> int | None:
        """The file with the rule's name; or else the longest text, if the notice has no other rule."""
        key, labels = name_key(name), ["", *(file.name for file in self.content.files)]

        def is_named(part: int) -> bool:
            opening = (name_key(official_name(line)) for line in self.parts[part].splitlines()[:4])
            return key in name_key(labels[part]) or key in opening

        def weight(part: int) -> tuple[bool, int, int]:
            articles = enacting_text(self.parts[part])
            return articles.startswith("第"), len(articles), part

        held = self._with_provisions
        if named := [(-len(labels[part]), part) for part in held if part and is_named(part)]:
            return max(named)[-1]
        if not (alone and held):
            return None
        return max(held, key=weight) if held[1:] else held[0]

    @cached_property
    def _with_provisions(self) -> list[int]:
        """The parts that may be a rule's text."""
        beside = {part for part, file in enumerate(self.content.files, 1) if _BESIDE_THE_TEXT.search(file.name)}
        return [part for part, text in enumerate(self.parts) if part not in beside and has_provisions(text)]
