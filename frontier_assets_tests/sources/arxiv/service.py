"""The demo's arXiv, with the query API and outages."""

import re

from msgspec.structs import replace

from frontier_assets.demo import arxiv
from frontier_assets.demo.arxiv import XML, tag
from frontier_assets.demo.server import Response


class Arxiv(arxiv.Arxiv):
    """While `oai_outage` or `api_outage` is set, that service answers with it."""

    oai_outage = api_outage = None

    def __init__(self, server, page_size):
        super().__init__(server, page_size)
        server.routes["/api/query"] = self.query

    def list_records(self, request):
        return super().list_records(request) if self.oai_outage is None else self.oai_outage

    def touch(self, day, paper_id):
        """Edit a record without a new version, as adding a journal reference does."""
        self._records[paper_id] = replace(self._records[paper_id], datestamp=day)

    def query(self, request):
        if self.api_outage is not None:
            return self.api_outage
        search = request.query.get("search_query", "")
        categories = set(re.findall(r"cat:([\w.-]+)", search))
        first, last = next(iter(re.findall(r"submittedDate:\[(\d{12}) TO (\d{12})]", search)), ("0", "9"))
        found = [
            record
            for record in sorted(self._records.values(), key=lambda record: record.versions[0], reverse=True)
            if categories.intersection(record.paper.categories) and first <= f"{record.versions[0]:%Y%m%d%H%M}" <= last
        ]
        start, size = int(request.query.get("start", 0)), int(request.query.get("max_results", 10))
        return Response(
            '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom" '
            'xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/">'
            f"<opensearch:totalResults>{len(found)}</opensearch:totalResults>"
            f"{''.join(map(_atom_entry, found[start : start + size]))}</feed>",
            headers=XML,
        )


def _atom_entry(record):
    paper = record.paper
    authors = "".join(f"<author>{tag('name', name)}</author>" for name in paper.authors)
    categories = "".join(f'<category term="{name}"/>' for name in paper.categories)
    return (
        f"<entry><id>http://arxiv.org/abs/{paper.id}v{len(record.versions)}</id>{tag('title', paper.title)}"
        f"<published>{record.versions[0].isoformat()}</published><updated>{record.versions[-1].isoformat()}</updated>"
        f"{tag('summary', paper.abstract)}{tag('arxiv:comment', paper.comments)}{authors}{categories}</entry>"
    )
