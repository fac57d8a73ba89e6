"""Why a notice matters: the clauses of its body and attachments that hold a keyword, the most telling first."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from frontier_assets.delivery.blocks import Clause
from frontier_assets.docket.content import named_parts
from frontier_assets.model import Item
from frontier_assets.readers.diff.articles import Article, split_articles
from frontier_assets.readers.rule_names import QUOTED
from frontier_assets.text.plain import one_line, shorten
from frontier_assets.tiers.keywords import Keywords

MOST_CLAUSES = 3
_LENGTH = 110  # characters of a quotation in a mail
_PENALTY = "罚款|责令|吊销|处罚"
_LONGEST_PART = 300_000  # characters read of the body, and of each file
_PARTS_KEPT = 8  # a notice is searched in turn for its duties, its scope and their penalties
_SENTENCE_END = re.compile(r"(?<=[。！？])(?![”’）])|(?<=[a-z]{2}[.!?])\s+(?=[A-Z])")
_PHRASE_END = re.compile(r"(?<=[，；：、])|(?<=[,;:] )")
_LIST_ITEM = re.compile(r"[（(][一二三四五六七八九十\d]{1,3}[）)]|[a-z\d][）)]")
_SCOPE = re.compile(r"(?<!不)适用本(?:法|条例|办法|规定|细则)|本(?:文件|标准|办法|规定|指南)适用于")
_WEIGHTS = {
    re.compile(r"应当|必须|不得|禁止|严禁|(?<![适相响对供反效])应(?![用急对])|\b(?:shall|must)\b"): 3,  # a duty
    re.compile(_PENALTY): 1,
    re.compile(r"适用本|所称"): 2,  # whom it binds
    re.compile(r"^为了?.*(?:制定|起草|编制)|起草单位|联系(?:人|电话)|邮[箱件]|通[信讯]地址"): -4,  # a formality
}


def key_clauses(text: str, keywords: Keywords, length: int = _LENGTH) -> tuple[Clause, ...]:
    """At most one from each article. A quotation keeps the notice's own words, and … marks each cut."""
    found: dict[str, tuple[float, Clause]] = {}  # by quotation, as a draft is often both in the page and attached
    for file_name, part in named_parts(text):
        articles = _articles(part) if keywords.find(part) else []
        has_articles = any("条" in (article.label or "") for article in articles)
        for article in articles:
            if best := max(_candidates(article, keywords, length), key=lambda one: one[0], default=None):
                # A covering note or an explanation repeats the rule, and must not be cited as if it were the rule.
                is_numbered = "条" in (article.label or "")
                is_aside = has_articles and not is_numbered
                label = "Outside the articles" if is_aside else None if article.is_row else article.label
                where = " · ".join(filter(None, (shorten(file_name, 30), label)))
                score, lead, sentence = best
                quotation = lead + _around_keyword(sentence, keywords, length - len(lead))
                clause = Clause(where, quotation, label if is_numbered else None)
                found.setdefault(quotation, (min(score, 0) if is_aside else score, clause))
    ranked = sorted(found.values(), key=lambda one: -one[0])
    # A heading or a formality is quoted only for want of anything better.
    telling = [one for one in ranked if one[0] > 0] or ranked[:1]
    return tuple(clause for _, clause in telling[:MOST_CLAUSES])


def clauses_of(item: Item, keywords: Keywords, length: int = _LENGTH) -> tuple[Clause, ...]:
    """From its scans, and marked so, if nothing else holds a keyword."""
    return key_clauses(item.content, keywords, length) or tuple(
        Clause(f"{one.where} (by OCR)".strip(), one.text) for one in key_clauses(item.recognised, keywords, length)
    )


def scope_clause(text: str, length: int) -> Clause | None:
    """The sentence in which a rule says whom it binds."""
    return _first_sentence(text, _SCOPE, length)


def penalty_clause(text: str, duties: Sequence[Clause], length: int) -> Clause | None:
    """What a breach costs: of the first of `duties` that a penalty cites, or else of the rule as a whole."""
    labels = [one.article for one in duties if one.article]
    breaches = [f"违反[^。]*{re.escape(label)}" for label in labels] + [r"违反本\w\w(?:规定)?的"]
    patterns = (re.compile(rf"{breach}[^。]*(?:{_PENALTY}|处理)") for breach in breaches)
    return next(filter(None, (_first_sentence(text, pattern, length) for pattern in patterns)), None)


def _first_sentence(text: str, pattern: re.Pattern[str], length: int) -> Clause | None:
    for _, part in named_parts(text):
        for label, sentence in _numbered_sentences(part):
            if pattern.search(opening := sentence[: 4 * length]):
                return Clause(label, shorten(opening, length))
    return None


@lru_cache(_PARTS_KEPT)
def _articles(part: str) -> list[Article]:
    return split_articles(part[:_LONGEST_PART])


@lru_cache(_PARTS_KEPT)
def _numbered_sentences(part: str) -> list[tuple[str, str]]:
    return [(one.label, sentence) for one in _articles(part) if one.label for sentence in _SENTENCE_END.split(one.text)]


def _candidates(article: Article, keywords: Keywords, length: int) -> Iterator[tuple[float, str, str]]:
    """Each sentence with a keyword, after its score and the words that open its list. An opening takes its items."""
    opening = ""
    lines = article.text.splitlines() if keywords.find(article.text) else []
    for number, line in enumerate(lines, 1):
        sentences = [sentence for sentence in map(one_line, _SENTENCE_END.split(line)) if sentence]
        is_item = bool(_LIST_ITEM.match(line))
        for sentence in filter(keywords.find, sentences):
            lead = _opening(opening, length // 2) if is_item else ""
            own_words = keywords.find(QUOTED.sub("", sentence))  # not those in the name of a document
            score = sum(weight for pattern, weight in _WEIGHTS.items() if pattern.search(lead + sentence))
            score += min(len(own_words), 3) if own_words else -6
            score += 1 if article.label and not article.is_row else 0
            score -= 0 if is_item or article.is_row or sentence[-1] in "。；：！？”.;:" else 5
            listed = one_line("".join(lines[number : number + length // 5])) if sentence.endswith("：") else ""
            yield score, lead, sentence + listed
        if sentences and not is_item:
            opening = sentences[-1] if sentences[-1].endswith(("：", ":")) else ""


def _opening(sentence: str, length: int) -> str:
    return sentence and (sentence if len(sentence) <= length else "…" + sentence[-length:]) + "…"


def _around_keyword(sentence: str, keywords: Keywords, length: int) -> str:
    """Whole phrases, outwards from the first that has a keyword."""
    length *= 3 if sentence.isascii() else 1
    phrases = [phrase for phrase in _PHRASE_END.split(sentence) if phrase]
    start = next((index for index, phrase in enumerate(phrases) if keywords.find(phrase)), 0)
    end = start + 1
    while True:
        if start and len("".join(phrases[start - 1 : end])) <= length:
            start -= 1
        elif end < len(phrases) and len("".join(phrases[start : end + 1])) <= length:
            end += 1
        else:
            break
    kept = "".join(phrases[start:end])
    if len(kept) > 2 * length:  # text without punctuation
        at = max(kept.find(next(iter(keywords.find(kept)), "")) - length // 2, 0)
        return f"…{kept[at : at + length]}…"
    return ("…" if start else "") + kept + ("…" if end < len(phrases) else "")
