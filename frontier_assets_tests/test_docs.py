"""The manual's links, and the pages that the source and the config name."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")]


def prose(page):
    return re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))


def links(page):
    for target in re.findall(r'(?:\]\(|src=")(?!http)([^)"]+)', prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in re.findall(r"(?m)^#+ (.*)", prose(page))}


def test_every_link_resolves():
    found = [(page.name, *link) for page in PAGES for link in links(page)]
    assert not [(name, to, at) for name, to, at in found if not to.exists() or (at and at not in anchors(to))]


def test_the_readme_links_every_page():
    assert not set(PAGES[1:]) - {page for page, _ in links(PAGES[0])}


def test_every_page_named_outside_the_manual_exists():
    files = [
        file
        for part in ("frontier_assets/**/*.py", "config/*.yaml", ".ci/*", ".github/*/*")
        for file in ROOT.glob(part)
    ]
    named = {name for file in files for name in re.findall(r"docs/[\w-]+\.md", file.read_text("utf-8"))}
    assert named and not [name for name in named if not (ROOT / name).exists()]
