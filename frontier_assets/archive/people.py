"""The who's-who: the authors of the roster labs' own papers."""

import json
from collections import Counter, defaultdict
from typing import NamedTuple

from frontier_assets.archive.authorship import Evidence, Person
from frontier_assets.store.run import Run
from frontier_assets.tiers.roster import is_collective

# Two or three months of arXiv: enough to tell how widespread a name is.
_RECENT_ITEMS = 30_000
_OTHER_BYLINES = """SELECT author FROM items WHERE id > (SELECT max(id) FROM items) - ?
                    AND kind = 'paper' AND rule NOT GLOB 'lab_*' AND author IS NOT NULL"""


class WhosWho(NamedTuple):
    people: list[Person]  # by lab, the most active first
    former_labs: list[str]  # they hold papers, but have left the roster since those were classified


def whos_who(run: Run) -> WhosWho:
    roster = run.settings.arxiv.roster
    listed = {(lab, author.lower()) for lab, entry in roster.items() for author in entry.authors}
    paper_rows = run.db.rows("SELECT item_id, lab, rule, day, title, url FROM lab_papers")
    papers = {r["item_id"]: Evidence(r["item_id"], r["title"], r["url"], r["day"], r["rule"]) for r in paper_rows}
    everyone = run.db.rows("SELECT name, lab, item_ids FROM people")
    rows = [row for row in everyone if row["lab"] in roster and not is_collective(row["name"], row["lab"])]
    others = run.db.rows(_OTHER_BYLINES, _RECENT_ITEMS) if rows else []
    elsewhere = Counter(name for row in others for name in row["author"].lower().split(", "))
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
