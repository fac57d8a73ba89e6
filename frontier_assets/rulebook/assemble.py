"""Assembles rules from facts. The result depends on what the notices say, and not on the order they were stored in."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace
from rapidfuzz import fuzz, process

from frontier_assets.readers.diff.likeness import overlap
from frontier_assets.readers.rule_names import abbreviates
from frontier_assets.rulebook.records import OWN_ROLES, Fact, Role, Rule
from frontier_assets.text.meaning import canonical

Texts = Callable[[Sequence[Fact]], Mapping[Fact, str]]  # the articles that each fact's notice holds

_SIMILAR_NAME = 70
# Shares of character pairs in common. Rules on different matters share about 0.4, and sister rules up to 0.8.
_ALIKE_ON_ONE_SUBJECT = 0.45
_ALIKE_UNDER_A_KINDRED_NAME = 0.55
_ALIKE_UNDER_ANOTHER = 0.85
_COPIED_WITHIN = timedelta(days=180)
_ADOPTED_WITHIN = timedelta(days=3 * 365)
_ENACTS_FOR_OTHERS = re.compile("国务院$|全国人民代表大会|主席")
_VERSION = re.compile(r"[\d.]+(?=年?[版本]）)|第.版")
_ORDER = {role: place for place, role in enumerate(Role)}


def reach(subjects: Iterable[str], with_text: Collection[str], renamed: Iterable[tuple[str, str]]) -> set[str]:
    """Every subject whose facts can bear on these. Assembling those alone gives what assembling all would."""
    linked = defaultdict(set)
    for old, new in renamed:
        linked[old].add(new)
        linked[new].add(old)
    found = set(subjects)
    waiting, unreached = list(found), set(with_text) - found
    while waiting:
        subject = waiting.pop()
        near = linked[subject] | (_similar(subject, unreached) if subject in with_text else set())
        waiting += near - found
        found |= near
        unreached -= near
    return found


def _similar(subject: str, others: Collection[str]) -> set[str]:
    found = process.extract(subject, others, scorer=fuzz.ratio, score_cutoff=_SIMILAR_NAME, limit=None)
    return {one[0] for one in found}


def assemble(facts: Iterable[Fact], texts: Texts) -> list[Rule]:
    ordered = sorted(facts, key=_in_time)
    by_key: defaultdict[str, list[Rule]] = defaultdict(list)
    for fact in ordered:
        if fact.role in OWN_ROLES:
            rule = _edition(fact, by_key[fact.key])
            if fact.new_key and rule not in by_key[fact.new_key]:
                by_key[fact.new_key].append(rule)
    rules = _join_renamed([*dict.fromkeys(rule for editions in by_key.values() for rule in editions)], texts)
    by_key.clear()
    for rule in sorted(rules, key=lambda rule: _in_time(rule.own[0])):
        for key in rule.keys:
            by_key[key].append(rule)
    attached = [
        (about, fact) for fact in ordered if fact.role not in OWN_ROLES and (about := _meant(fact, by_key[fact.key]))
    ]
    for rule, fact in attached:
        if not any(one.item_id == fact.item_id and one.role.kind == fact.role.kind for one in rule.facts):
            rule.facts.append(fact)
    for editions in by_key.values():
        _supersede([rule for rule in editions if rule.of(Role.FINAL)])
    for rule in rules:
        rule.facts.sort(key=_in_time)
    return sorted(rules, key=lambda rule: _in_time(rule.own[0]))


def _in_time(fact: Fact) -> tuple[date, int, str, str, int]:
    return fact.when, _ORDER[fact.role], fact.name, fact.number or "", fact.item_id


def _edition(fact: Fact, editions: list[Rule]) -> Rule:
    """Add a draft, final or amendment to the right one of the rules with its name, or begin another."""
    pending = next((rule for rule in editions if not rule.enacted), None)
    enacted = [rule for rule in reversed(editions) if rule.enacted]
    if fact.role is Role.DRAFT:
        rule = pending
    elif fact.role is Role.FINAL:
        rule = next((rule for rule in enacted if _is_copy(fact, rule)), pending)
    else:
        # A decision that touches many rules is not what became of a draft to revise one of them.
        drafted = None if fact.shared else pending
        rule = enacted[0] if enacted else drafted
        if drafted and enacted:
            enacted[0].facts += drafted.facts
            editions.remove(drafted)
    if not rule:
        editions.append(rule := Rule([]))
    rule.facts.append(fact)
    return rule


def _is_copy(final: Fact, rule: Rule) -> bool:
    """Whether a final text is one that the rule already has, posted again or as amended."""
    if not rule.of(Role.FINAL) or any(abs(final.when - one.when).days <= 30 for one in rule.of(Role.AMENDMENT)):
        return final.when - rule.enacted[-1].when <= _COPIED_WITHIN
    if len({found[0] for name in (final.name, rule.names[0]) if (found := _VERSION.search(name))}) > 1:
        return False
    if final.number and rule.number:
        return re.findall(r"\d+", final.number) == re.findall(r"\d+", rule.number)
    if _by_other_offices(final.issuers, rule.issuers) and final.part is not None and not final.effective_on:
        return False
    if final.effective_on and rule.effective_on:
        # A text that applies 自公布之日起 seems to start on the day of each copy.
        is_reposted = final.effective_on == final.day and (final.effective_on - rule.effective_on).days <= 30
        return final.effective_on == rule.effective_on or is_reposted
    return final.when - rule.enacted[0].when <= _COPIED_WITHIN or (final.part is None and not final.number)


def _join_renamed(rules: list[Rule], texts: Texts) -> list[Rule]:
    """Join each draft that has no final to a later text of another name. Names propose, and the texts decide."""
    proposed = list(_proposals(rules))
    text = texts([fact for one in proposed if one.has_texts for fact in (one.draft, one.successor)])

    def likeness(one: _Proposal) -> float:
        if not one.has_texts:
            return _ALIKE_ON_ONE_SUBJECT
        return overlap(canonical(text[one.draft]), canonical(text[one.successor]))

    scores = {one: likeness(one) for one in proposed}
    joined: dict[Rule, Rule] = {}
    for one in sorted(proposed, key=lambda one: (-scores[one], one.successor.when - one.draft.when)):
        if one.rule not in joined and one.later not in joined.values() and scores[one] >= one.likeness_needed:
            joined[one.rule] = one.later
    for rule in sorted(joined, key=lambda rule: _in_time(rule.own[0])):
        joined[rule].facts[:0] = rule.facts
    return [rule for rule in rules if rule not in joined]


class _Proposal(NamedTuple):
    """That a rule's draft became the first text of a later rule."""

    rule: Rule
    draft: Fact
    later: Rule
    successor: Fact

    @property
    def has_texts(self) -> bool:
        return self.draft.part is not None and self.successor.part is not None

    @property
    def is_possible(self) -> bool:
        """A standard is approved without its text, so there the subject must be the same, and the wait short."""
        draft, successor = self.draft, self.successor
        if draft.place != successor.place or self.rule.own[-1].when >= self.later.own[0].when:
            return False
        by_name = draft.subject == successor.subject and successor.when - draft.when <= _ADOPTED_WITHIN
        return (self.has_texts or by_name) and not _by_other_offices(draft.issuers, successor.issuers)

    @property
    def likeness_needed(self) -> float:
        """A name may gain, lose or reorder words. One that swaps a word more often names a sister rule."""
        old, new = Counter(self.draft.subject), Counter(self.successor.subject)
        if old == new:
            return _ALIKE_ON_ONE_SUBJECT
        return _ALIKE_UNDER_A_KINDRED_NAME if old <= new or new <= old else _ALIKE_UNDER_ANOTHER


def _proposals(rules: Sequence[Rule]) -> Iterator[_Proposal]:
    """A draft can lead to a final that has no draft, or to a round that says it is not the first."""
    successors = defaultdict(list)
    for rule in rules:
        if rule.own[0].later_round or (rule.own[0].role is not Role.DRAFT and rule.of(Role.FINAL)):
            first = _with_text(rule.of(Role.DRAFT, Role.FINAL))
            successors[first.subject].append((rule, first))
    with_text = [subject for subject, found in successors.items() if any(one.part is not None for _, one in found)]
    for rule in (rule for rule in rules if not rule.enacted):
        draft = _with_text(rule.own[::-1])
        for subject in sorted({draft.subject} | (set() if draft.part is None else _similar(draft.subject, with_text))):
            proposed = (_Proposal(rule, draft, *later) for later in successors.get(subject, ()))
            yield from (one for one in proposed if one.is_possible)


def _with_text(facts: Sequence[Fact]) -> Fact:
    """The first that holds the rule's articles, or else the first."""
    return min(facts, key=lambda fact: fact.part is None)


def _by_other_offices(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether both are known, and share no office."""
    if not (ours and theirs) or any(map(_ENACTS_FOR_OTHERS.match, (*ours, *theirs))):
        return False
    return not any(abbreviates(*sorted((one, other), key=len)) for one in _bare(ours) for other in _bare(theirs))


def _bare(offices: Sequence[str]) -> Iterator[str]:
    return (re.sub("^(?:国家|中央)|等.*|(?:办公厅|秘书[处局]|综合司)$", "", office) for office in offices)


def _meant(fact: Fact, editions: Sequence[Rule]) -> Rule | None:
    """Which of the rules with one name a notice speaks of: the latest that it can mean."""
    begun = [rule for rule in editions if rule.own[0].when <= fact.when]
    enacted = [rule for rule in begun if rule.enacted and rule.enacted[0].when <= fact.when]
    if fact.role is Role.REPEAL:
        # A new text repeals the old one of its name, and neither itself nor a copy of itself.
        choices = [rule for rule in enacted if all(one.item_id != fact.item_id for one in rule.of(Role.FINAL))]
    elif fact.role in {Role.EXTENSION, Role.WITHDRAWAL}:
        choices = [rule for rule in begun if rule not in enacted]
    elif fact.role in {Role.ENFORCEMENT, Role.CITATION}:
        choices = enacted or begun
    else:
        choices = begun or list(editions[:1])
    return choices[-1] if choices else None


def _supersede(editions: Sequence[Rule]) -> None:
    """An office's new text replaces its old one of that name, even if it does not say so, as standards do not."""
    for old, new in pairwise(editions):
        final = next((fact for fact in new.of(Role.FINAL) if fact.effective_on), None)
        if final and not old.of(Role.REPEAL) and not _by_other_offices(old.issuers, new.issuers):
            old.facts.append(replace(final, role=Role.REPEAL, part=None))
