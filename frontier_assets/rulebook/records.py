"""What notices say about rules, and the rules that are assembled from it."""

from datetime import date, timedelta
from enum import StrEnum, auto
from functools import cached_property

from msgspec import Struct

from frontier_assets.readers.rule_names import name_key, place_of, subject

_ROUND_COPIED_WITHIN = timedelta(days=14)


class Status(StrEnum):
    OPEN = auto()
    CLOSED = auto()
    ADOPTED = auto()
    IN_FORCE = auto()
    REPEALED = auto()
    WITHDRAWN = auto()


class Role(StrEnum):
    """What a notice does to a rule. On one day, they happen in this order."""

    DRAFT = auto()
    EXTENSION = auto()
    WITHDRAWAL = auto()
    FINAL = auto()
    AMENDMENT = auto()
    REPEAL = auto()
    QUESTIONS = auto()
    READING = auto()
    NEWS = auto()
    ENFORCEMENT = auto()
    CITATION = auto()

    @property
    def kind(self) -> str:
        """As `rule_events.kind` has it."""
        return str(self) if self in _ACTS else "related"


OWN_ROLES = frozenset({Role.DRAFT, Role.FINAL, Role.AMENDMENT})  # of the notices that hold a rule's own text
_ACTS = OWN_ROLES | {Role.REPEAL}


class Fact(Struct, frozen=True, kw_only=True, omit_defaults=True, dict=True):
    """What one notice says about one rule."""

    item_id: int
    role: Role
    name: str
    day: date | None  # as published
    seen_on: date  # orders a notice that has no date
    issuers: tuple[str, ...] = ()
    number: str | None = None
    deadline: date | None = None
    effective_on: date | None = None
    new_name: str | None = None  # given by an amendment
    part: int | None = None  # where its articles are: 0 for the body, and then each file
    later_round: bool = False  # a draft that says it has been out before
    shared: bool = False  # the notice does the same to other rules

    @property
    def place(self) -> str:
        """Empty for a national rule. A local office also cites national rules, so only its own acts count."""
        by_issuer = self.issuers and self.role.kind != "related"
        return place_of(self.name) or (place_of(self.issuers[0]) if by_issuer else "")

    @cached_property
    def key(self) -> str:
        return self._key(self.name)

    @property
    def new_key(self) -> str | None:
        return self._key(self.new_name) if self.new_name else None

    @property
    def subject(self) -> str:
        """Facts are stored under it, so that those which may be about one rule are found together."""
        return subject(self.key)

    @property
    def new_subject(self) -> str | None:
        return subject(self.new_key) if self.new_key else None

    @property
    def when(self) -> date:
        """A copy of a consultation may be posted after it closed."""
        return min(self.day or self.seen_on, self.deadline or date.max)

    def _key(self, name: str) -> str:
        return ("" if place_of(name) else self.place) + name_key(name)


class Rule(Struct, eq=False):
    """One edition of a rule, with its facts in order of time. A text that replaces it is another rule."""

    facts: list[Fact]

    def of(self, *roles: Role) -> list[Fact]:
        return [fact for fact in self.facts if fact.role in roles]

    @property
    def own(self) -> list[Fact]:
        """The facts that make it a rule. Never empty."""
        return self.of(*OWN_ROLES)

    @property
    def enacted(self) -> list[Fact]:
        return self.of(Role.FINAL, Role.AMENDMENT)

    @property
    def keys(self) -> set[str]:
        return {key for fact in self.own for key in (fact.key, fact.new_key) if key}

    @property
    def names(self) -> list[str]:
        """The latest first. Only a final text or a renaming changes the name of an enacted rule."""
        official = [fact.new_name or fact.name for fact in self.enacted if fact.new_name or fact.role is Role.FINAL]
        return list(dict.fromkeys([*reversed(official), *(fact.name for fact in reversed(self.own))]))

    @property
    def issuers(self) -> tuple[str, ...]:
        """The final text's; or else those of its drafts and amendments."""
        return max((fact.issuers for fact in self.of(Role.FINAL)), key=len, default=()) or next(
            (fact.issuers for fact in reversed(self.own) if fact.issuers), ()
        )

    @property
    def number(self) -> str | None:
        return next((fact.number for fact in self.of(Role.FINAL) if fact.number), None)

    @property
    def effective_on(self) -> date | None:
        return next((fact.effective_on for fact in self.of(Role.FINAL) if fact.effective_on), None)

    @property
    def deadline(self) -> date | None:
        """Of the latest round, with its copies and extensions."""
        if not (drafts := self.of(Role.DRAFT)):
            return None
        deadlines = (fact.deadline for fact in self.of(Role.DRAFT, Role.EXTENSION))
        return max((day for day in deadlines if day and day >= drafts[-1].when), default=None)

    @property
    def draft_and_final(self) -> tuple[Fact, Fact] | None:
        """The final text, readable if any copy is, and the last draft before it."""
        if not (finals := self.of(Role.FINAL)):
            return None
        final = min(finals, key=lambda fact: fact.part is None)
        drafts = [fact for fact in self.of(Role.DRAFT) if fact.when <= final.when]
        last_round = [fact for fact in drafts if drafts[-1].when - fact.when <= _ROUND_COPIED_WITHIN]
        return (min(reversed(last_round), key=lambda fact: fact.part is None), final) if drafts else None
