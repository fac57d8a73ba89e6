"""Who publishes with which lab, and whose name is telling enough to be put on the roster."""

import re
from dataclasses import dataclass

_FEWEST_PAPERS = 2
_SYLLABLE = r"(?:[zcs]h|[b-df-hj-np-tw-z])?[aeiouü]{1,3}(?:ng?)?"
# Wei Wang is the name of thousands of researchers, and so is W. Wang.
_COMMON_FORM = re.compile(rf"(?i){_SYLLABLE} {_SYLLABLE}|(?:\w[. -]+)+\S+")


@dataclass(frozen=True, slots=True)
class Evidence:
    id: int
    title: str
    url: str | None
    date: str
    rule: str


@dataclass(frozen=True, slots=True)
class Person:
    """One name at one lab. The same name at another lab is another person, until the analyst knows better."""

    name: str
    lab: str
    papers: list[Evidence]  # newest first
    on_roster: bool
    namesakes_at: list[str]
    other_papers: int  # recent papers under this name that are no lab's own

    @property
    def first_seen(self) -> str:
        return self.papers[-1].date

    @property
    def last_seen(self) -> str:
        return self.papers[0].date

    @property
    def common_name(self) -> bool:
        """Whether the name may well stand for several people, even within the lab."""
        is_widespread = self.other_papers >= max(len(self.papers), _FEWEST_PAPERS)
        return is_widespread or bool(self.namesakes_at or _COMMON_FORM.fullmatch(self.name))

    @property
    def suggested(self) -> bool:
        return len(self.papers) >= _FEWEST_PAPERS and not self.on_roster and not self.common_name
