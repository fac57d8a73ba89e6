"""The authors of the roster labs' own papers, and which of them are worth putting on the roster."""

import json
import re
from collections import Counter, defaultdict

from msgspec import Struct

from frontier_assets.store.run import Run
from frontier_assets.tiers.roster import is_collective

_RECENT_ITEMS = 30_000  # two or three months of arXiv: enough to tell how widespread a name is
_OTHER_BYLINES = """SELECT author FROM items WHERE id > (SELECT max(id) FROM items) - ?
                    AND kind = 'paper' AND rule NOT GLOB 'lab_*' AND author IS NOT NULL"""
_FEWEST_PAPERS = 2
_SYLLABLE = r"(?:[zcs]h|[b-df-hj-np-tw-z])?[aeiouü]{1,3}(?:ng?)?"
# Wei Wang is the name of thousands of researchers, and so is W. Wang.
_COMMON_FORM = re.compile(rf"(?i){_SYLLABLE} {_SYLLABLE}|(?:\w[. -]+)+\S+")


class LabPaper(Struct, frozen=True):
    id: int
    title: str
    url: str | None
    date: str
    rule: str


class Person(Struct, frozen=True):
    """One name at one lab. The same name at another lab is another person, until the analyst knows better."""

    name: str
    lab: str
    papers: list[LabPaper]  # newest first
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


def whos_who(run: Run) -> tuple[list[Person], list[str]]:
    """The people by lab, the most active first; and the labs that hold papers but have since left the roster."""
    roster = run.settings.arxiv.roster
    listed = {(lab, author.lower()) for lab, entry in roster.items() for author in entry.authors}
    paper_rows = run.db.rows("SELECT item_id, lab, rule, day, title, url FROM lab_papers")
    papers = {r["item_id"]: LabPaper(r["item_id"], r["title"], r["url"], r["day"], r["rule"]) for r in paper_rows}
    rows = run.db.rows("SELECT name, lab, item_ids FROM people")
    rows = [row for row in rows if row["lab"] in roster and not is_collective(row["name"], row["lab"])]
    bylines = run.db.rows(_OTHER_BYLINES, _RECENT_ITEMS) if rows else []
    elsewhere = Counter(name for row in bylines for name in row["author"].lower().split(", "))
    labs_of = defaultdict(list)
    for row in rows:
        labs_of[row["name"].lower()].append(row["lab"])
    found = [
        Person(
            name=row["name"],
            lab=row["lab"],
            papers=sorted(signed, key=lambda paper: (paper.date, paper.id), reverse=True),
            on_roster=(row["lab"], row["name"].lower()) in listed,
            namesakes_at=[lab for lab in labs_of[row["name"].lower()] if lab != row["lab"]],
            other_papers=elsewhere[row["name"].lower()],
        )
        for row in rows
        # A run may store a paper between the two reads.
        if (signed := [papers[item_id] for item_id in json.loads(row["item_ids"]) if item_id in papers])
    ]
    found.sort(key=lambda person: (len(person.papers), person.last_seen), reverse=True)
    found.sort(key=lambda person: person.lab.lower())
    return found, sorted({row["lab"] for row in paper_rows} - roster.keys())
