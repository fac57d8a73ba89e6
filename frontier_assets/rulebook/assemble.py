"""Assembles rules from facts. The result depends on what the notices say, and not on the order they were stored in."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import pairwise

from msgspec.structs import replace
from rapidfuzz import fuzz, process

from frontier_assets.readers.diff.likeness import overlap
from frontier_assets.readers.rule_names import subject
from frontier_assets.rulebook.records import Fact, Role, Rule
from frontier_assets.text.meaning import canonical

Texts = Callable[[Sequence[Fact]], Mapping[Fact, str]]  # the articles that each fact's notice holds

_SIMILAR_NAME = 70
# Shares of character pairs in common. Rules on different matters share about 0.4, and sister rules up to 0.8.
_ALIKE_ON_ONE_SUBJECT = 0.45
_ALIKE_UNDER_A_KINDRED_NAME = 0.55
_ALIKE_UNDER_ANOTHER = 0.85
_COPIED_WITHIN = timedelta(days=180)
_ENACTS_FOR_OTHERS = re.compile("国务院$|全国人民代表大会|主席")
_ORDER = {role: place for place, role in enumerate(Role)}


def reach(keys: Iterable[str], with_text: Iterable[str], renamed: Iterable[tuple[str, str]]) -> set[str]:
    """Every name whose facts can bear on those of `keys`. Assembling these alone gives what assembling all would."""
    subjects, linked = {key: subject(key) for key in with_text}, defaultdict(set)
    for old, new in renamed:
        linked[old].add(new)
        linked[new].add(old)
    found, waiting = set(keys), list(keys)
    while waiting:
        key = waiting.pop()
        near = linked[key]
        if key in subjects:
            similar = process.extract_iter(subjects[key], subjects, scorer=fuzz.ratio, score_cutoff=_SIMILAR_NAME)
            near |= {other for _, _, other in similar}
        waiting += near - found
        found |= near
    return found


def assemble(facts: Iterable[Fact], texts: Texts) -> list[Rule]:
    ordered = sorted(facts, key=_in_time)
    by_key: defaultdict[str, list[Rule]] = defaultdict(list)
    for fact in ordered:
        if fact.role in {Role.DRAFT, Role.FINAL, Role.AMENDMENT}:
            rule = _edition(fact, by_key[fact.key])
            if fact.new_key and rule not in by_key[fact.new_key]:
                by_key[fact.new_key].append(rule)
    rules = _join_renamed([*dict.fromkeys(rule for editions in by_key.values() for rule in editions)], texts)
    by_key.clear()
    for rule in sorted(rules, key=lambda rule: _in_time(rule.own[0])):
        for key in rule.keys:
            by_key[key].append(rule)
    attached = [
        (about, fact)
        for fact in ordered
        if fact.role not in {Role.DRAFT, Role.FINAL, Role.AMENDMENT} and (about := _meant(fact, by_key[fact.key]))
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
    if final.number and rule.number:
        return re.findall(r"\d+", final.number) == re.findall(r"\d+", rule.number)
    if _other_hands(final.issuers, rule.issuers) and final.part is not None and not final.effective_on:
        return False
    if final.effective_on and rule.effective_on:
        # A text that applies 自公布之日起 seems to start on the day of each copy.
        is_reposted = final.effective_on == final.day and (final.effective_on - rule.effective_on).days <= 30
        return final.effective_on == rule.effective_on or is_reposted
    return final.when - rule.enacted[0].when <= _COPIED_WITHIN or (final.part is None and not final.number)


def _join_renamed(rules: list[Rule], texts: Texts) -> list[Rule]:
    """Join each draft that has no final to a later text of another name. Names propose, and the texts decide."""
    starts = [(rule, first) for rule in rules if (first := _first_text(rule))]
    proposed = [
        (rule, draft, later, first)
        for rule in rules
        if not rule.enacted and (draft := next((one for one in rule.own[::-1] if one.part is not None), None))
        for later, first in starts
        if rule.own[-1].when < later.own[0].when and _may_become(draft, first)
    ]
    text = texts([fact for _, draft, _, first in proposed for fact in (draft, first)])
    scored = [(overlap(canonical(text[pair[1]]), canonical(text[pair[3]])), pair) for pair in proposed]
    joined: dict[Rule, Rule] = {}
    for likeness, (rule, draft, later, first) in sorted(scored, key=lambda one: -one[0]):
        if rule not in joined and later not in joined.values() and likeness >= _likeness_needed(draft, first):
            joined[rule] = later
    for rule in sorted(joined, key=lambda rule: _in_time(rule.own[0])):
        joined[rule].facts[:0] = rule.facts
    return [rule for rule in rules if rule not in joined]


def _first_text(rule: Rule) -> Fact | None:
    """Where an earlier draft could lead: a final with no draft, or a round that says it is not the first."""
    first = rule.own[0]
    if first.role is Role.DRAFT and not first.later_round:
        return None
    return next((fact for fact in rule.own if fact.part is not None), None)


def _may_become(draft: Fact, later: Fact) -> bool:
    if draft.place != later.place or _other_hands(draft.issuers, later.issuers):
        return False
    return fuzz.ratio(subject(draft.key), subject(later.key)) >= _SIMILAR_NAME


def _likeness_needed(draft: Fact, later: Fact) -> float:
    """A name may gain, lose or reorder words. One that swaps a word more often names a sister rule on one template."""
    old, new = Counter(subject(draft.key)), Counter(subject(later.key))
    if old == new:
        return _ALIKE_ON_ONE_SUBJECT
    return _ALIKE_UNDER_A_KINDRED_NAME if old <= new or new <= old else _ALIKE_UNDER_ANOTHER


def _other_hands(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether both are known, and share no office. 工信部 is short for 工业和信息化部: its characters, in order."""
    if not (ours and theirs) or any(map(_ENACTS_FOR_OTHERS.match, (*ours, *theirs))):
        return False
    return not any(_abbreviates(*sorted((one, other), key=len)) for one in _bare(ours) for other in _bare(theirs))


def _bare(offices: Sequence[str]) -> Iterator[str]:
    return (re.sub("^(?:国家|中央)|等.*|(?:办公厅|秘书[处局]|综合司)$", "", office) for office in offices)


def _abbreviates(short: str, long: str) -> bool:
    rest = iter(long)
    return all(character in rest for character in short)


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
        if final and not old.of(Role.REPEAL) and not _other_hands(old.issuers, new.issuers):
            old.facts.append(replace(final, role=Role.REPEAL, part=None))
