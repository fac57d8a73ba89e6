"""Where each stored field of a feed comes from, by dialect, as `frontier sql` prints it."""

_DIALECTS = ("RSS 2.0", "RSS 1.0", "Atom", "JSON Feed")
_FIELDS = {
    "item_keys.key": ("guid", "rdf:about", "id", "id"),
    "items.title": ("title", "title", "title", "title"),
    "items.url": ("link", "link", "link[rel=alternate]", "url"),
    "items.author": ("dc:creator or author", "dc:creator", "author/name", "authors or author"),
    "items.published_at": ("pubDate", "dc:date", "published or issued", "date_published"),
    "items.updated_at": ("atom:updated", "dcterms:modified", "updated or modified", "date_modified"),
    "items.summary": ("description", "description", "summary", "summary"),
    "item_versions.content": ("content:encoded", "content:encoded", "content", "content_html or content_text"),
    "items.categories": ("category", "dc:subject", "category", "tags"),
    "items.enclosure": ("enclosure", "media:content", "link[rel=enclosure]", "attachments"),
    "feeds.title": ("channel/title", "channel/title", "feed/title", "title"),
}

ORIGINS = {column: dict(zip(_DIALECTS, fields, strict=True)) for column, fields in _FIELDS.items()}
