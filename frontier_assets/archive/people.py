"""The who's-who: the authors of the roster labs' own papers."""

import json
from collections import Counter, defaultdict
from typing import NamedTuple

from frontier_assets.archive.authorship import Evidence, Person
from frontier_assets.enrich.affiliations import sql as people_sql
from frontier_assets.store.run import Run
from frontier_assets.tiers.roster import is_collective

# Two or three months of arXiv: enough to tell how widespread a name is.
_RECENT_ITEMS = 30_000


class WhosWho(NamedTuple):
    people: list[Person]  # by lab, the most active first
    former_labs: list[str]  # they hold papers, but have left the roster since those were classified


def whos_who(run: Run) -> WhosWho:
    roster = run.settings.arxiv.roster
    listed = {(lab, author.lower()) for lab, entry in roster.items() for author in entry.authors}
    paper_rows = people_sql.lab_papers(run.db)
    papers = {r["item_id"]: Evidence(r["item_id"], r["title"], r["url"], r["day"], r["rule"]) for r in paper_rows}
    rows = [
        row for row in people_sql.people(run.db) if row["lab"] in roster and not is_collective(row["name"], row["lab"])
    ]
    bylines = people_sql.recent_other_bylines(run.db, _RECENT_ITEMS) if rows else []
    elsewhere = Counter(name for byline in bylines for name in byline.lower().split(", "))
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
    return WhosWho(found, sorted({row["lab"] for row in paper_rows} - roster.keys()))
