"""Whether a notice is the final text of a draft that we hold. Titles propose a pair, and the texts decide."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import product

from rapidfuzz import fuzz

from frontier_assets.docket.content import Content, asks_for_comments
from frontier_assets.model import BEIJING, Item
from frontier_assets.readers.diff.articles import enacting_text
from frontier_assets.readers.diff.comparison import Difference, compare, summarise
from frontier_assets.readers.diff.likeness import overlap
from frontier_assets.text.meaning import canonical

_DRAFT_STAGE = re.compile("草案|送审稿|报批稿")
_COMMENTARY = re.compile("解读|答记者问|问答|答问|一图|图解|图说|发布会|吹风会|宣贯|培训|评论|贯彻|废止|的说明")
_ISSUES = re.compile("发布|印发|公布|颁布")
_QUOTED = re.compile("《([^《》]+)》")
_STATUS = re.compile(r"\([^()]*(?:稿|草案|试行|暂行|修订|年)[^()]*\)|征求意见稿|(?:修[订正])?草案|\.(?:pdf|docx?|wps)")
_INCIDENTAL = re.compile(
    r"^附件\d*|中华人民共和国|^(?:信息|网络|数据)安全技术|暂行|试行|管理|[和与及]|(?:办法|规定|条例)$|[\W_]"
)

_SIMILAR_NAME = 70
# Shares of character pairs in common. Rules on different matters share about 0.4, and sister rules up to 0.8.
_ALIKE_UNDER_ONE_NAME = 0.3
_ALIKE_UNDER_A_KINDRED_NAME = 0.55
_ALIKE_UNDER_ANOTHER = 0.85
_LABELS_SHOWN = 6


@dataclass(frozen=True, slots=True)
class Draft:
    item_id: int
    name: str
    dated: datetime


@dataclass(frozen=True, slots=True)
class FinalMatch:
    draft: Draft
    final: Item
    compared: bool
    summary: str


def draft_names(notice: Item) -> list[str]:
    """The rules that a consultation puts out for comment."""
    return _names(notice) if _holds_drafts(notice) else []


def candidates(notice: Item, drafts: Iterable[Draft]) -> list[Draft]:
    """The drafts whose final text this notice may be, by name and date."""
    if _holds_drafts(notice) or _COMMENTARY.search(_QUOTED.sub("", notice.title)):
        return []
    cores = [_core(name) for name in _names(notice)]
    day = (notice.published_at or notice.first_seen).astimezone(BEIJING).date()
    return [
        draft
        for draft in drafts
        if draft.dated.astimezone(BEIJING).date() <= day
        and any(fuzz.ratio(core, _core(draft.name)) >= _SIMILAR_NAME for core in cores)
    ]


def links(notice: Item, drafts: Sequence[Draft], notices: Mapping[int, Item]) -> Iterator[FinalMatch]:
    """One link for each rule that the notice enacts: to its latest draft, under the same name if there is one."""
    names = {_core(name) for name in _names(notice)}
    finals, linked = _texts(notice), set()
    has_unreadable_file = any(file.unreadable for file in _content(notice).files)
    for draft in sorted(drafts, key=lambda draft: (_core(draft.name) in names, draft.dated), reverse=True):
        if (core := _core(draft.name)) in linked:
            continue
        texts = _texts(notices[draft.item_id], core)
        pairs = product(texts, _texts(notice, core, among=finals))
        scored = ((overlap(canonical(old), canonical(new)), old, new) for old, new in pairs)
        likeness, old, new = max(scored, default=(0.0, "", ""))
        if likeness >= _likeness_needed(core, names):
            linked.add(core)
            finals.remove(new)
            yield FinalMatch(draft, notice, True, _describe(compare(old, new)))
        elif core in names and _issues_a_rule(notice) and (not texts or has_unreadable_file):
            linked.add(core)
            note = f"The {'final text' if texts else 'draft'} could not be read as articles, so nothing was compared."
            yield FinalMatch(draft, notice, False, note)


def _holds_drafts(notice: Item) -> bool:
    return asks_for_comments(notice.title) or bool(_DRAFT_STAGE.search(notice.title)) or _content(notice).consultation


def _issues_a_rule(notice: Item) -> bool:
    rest = _QUOTED.sub("", notice.title).strip()
    return rest in {"", notice.title} or bool(_ISSUES.search(rest))


def _content(notice: Item) -> Content:
    return Content.of(notice.title, notice.content, notice.details)


def _names(notice: Item) -> list[str]:
    """Those in its title, and those of its files when the title says 等4项 or names nothing."""
    quoted = _QUOTED.findall(notice.title)
    names = quoted or [notice.title]
    if not quoted or "》等" in notice.title:
        files = (file.name for file in _content(notice).files if not re.search("说明|反馈|表(?:$|\\W)", file.name))
        named = (next(iter(_QUOTED.findall(name)), name) for name in files)
        names += [name for name in named if len(_core(name)) > 3]  # not 正文 or 附件1
    by_core = {_core(name): _STATUS.sub("", canonical(name)) for name in reversed(names)}
    return [name for core, name in by_core.items() if core]


def _core(name: str) -> str:
    """What stays of a name between draft and final: 生成式人工智能服务 for both 管理办法 and 管理暂行办法."""
    return _INCIDENTAL.sub("", _INCIDENTAL.sub("", _STATUS.sub("", canonical(name))))


def _texts(notice: Item, core: str = "", among: Sequence[str] | None = None) -> list[str]:
    """The rules in its body and files; only the file named `core` if there is one."""
    content = _content(notice)
    named = [file.text for file in content.files if core and _core(file.name) == core]
    texts = filter(None, map(enacting_text, named or [content.body, *(file.text for file in content.files)]))
    return [text for text in texts if among is None or text in among]


def _likeness_needed(core: str, names: set[str]) -> float:
    """A name may gain, lose or reorder words. One that swaps a word more often names a sister rule on one template."""
    if core in names:
        return _ALIKE_UNDER_ONE_NAME
    old = Counter(core)
    kept = any(old <= new or new <= old for new in map(Counter, names))
    return _ALIKE_UNDER_A_KINDRED_NAME if kept else _ALIKE_UNDER_ANOTHER


def _describe(differences: Sequence[Difference]) -> str:
    if not differences:
        return "The same as the draft."
    sentences = [f"Against the draft: {summarise(differences)}."]
    for change in ("added", "removed", "changed"):
        found = sorted((one for one in differences if one.change == change), key=_size, reverse=True)
        labels = list(dict.fromkeys(filter(None, (one.new or one.old for one in found))))
        if labels:
            more = f" and {len(labels) - _LABELS_SHOWN} more" if len(labels) > _LABELS_SHOWN else ""
            sentences.append(f"{change.capitalize()}: {', '.join(labels[:_LABELS_SHOWN])}{more}.")
    return " ".join(sentences)


def _size(difference: Difference) -> int:
    return sum(len(span.text) for span in (*difference.before, *difference.after) if span.changed)
