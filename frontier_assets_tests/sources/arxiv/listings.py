"""The real listing days among the samples, as papers for the stand-in."""

import json
from datetime import UTC, date, datetime

from frontier_assets.demo.arxiv import Paper


def listing_days(samples):
    days = {}
    for path in sorted((samples / "services/arxiv_records").iterdir()):
        text = path.read_text(encoding="utf-8")
        rows = json.loads(text)["papers"] if path.suffix == ".json" else map(json.loads, text.splitlines())
        day = days.setdefault(date.fromisoformat(path.name[:10]), {})
        day.update((paper.id, paper) for paper in map(_paper, rows))
    return {day: list(papers.values()) for day, papers in days.items()}


def _paper(row):
    submitted = datetime.fromisoformat(row["published"][:10]).replace(tzinfo=UTC) if "published" in row else None
    return Paper(
        id=row.get("id") or row["arxiv_id"],
        title=row["title"],
        abstract=row.get("summary") or row["abstract"],
        authors=row["authors"],
        categories=row["categories"],
        comments=row.get("comment"),
        submitted=submitted,
    )
