from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from frontier_assets.text.markdown import text_as_html, to_markdown, to_plain
from frontier_assets_tests.costly import MARKUP

PIECES = [
    *(f"<{tag}>" for tag in ("p", "pre", "code", "b", "li", "ul", "h1", "td", "table", "blockquote", "br", "sup")),
    *("</p>", "</pre>", "</code>", "</b>", "</a>", "<script>", "<svg>", "<!--", "-->", "\n", "\n\n", "    "),
    *('<a href="javascript:go()">', '<a href="https://a.example/)">', '<img src="data:text/html,x" alt="x">'),
    *('<img src="https://a.example/" alt="](data:x)<i>">', "&lt;", "&gt;", "&lt;i&gt;", "img src=x", "&amp;"),
    *("`", "```", "\\", "[x]", "[", "]", "(javascript:go())", ": data:x", "&lt;javascript:go()&gt;", "字", "!", "|"),
]


def leaks(markdown):
    """Raw HTML and unsafe targets, as a CommonMark reader that trusts every link would find them."""
    reader = MarkdownIt("commonmark")
    reader.validateLink = lambda url: True
    tokens = [token for block in reader.parse(markdown) for token in (block, *(block.children or ()))]
    targets = [token.attrs[name] for token in tokens for name in ("href", "src") if name in token.attrs]
    html = [token.content for token in tokens if token.type.startswith("html")]
    return html + [target for target in targets if target and not target.startswith(("http:", "https:", "mailto:"))]


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("只有文字。", "只有文字。"),
        ("<h2>Title</h2><p>Some <b>bold</b></p><ul><li>one</li></ul>", "## Title\n\nSome **bold**\n\n- one"),
        ('<a href="../b">link</a>', "[link](https://a.example/b)"),
        ('<a HREF = "/b">link</a>', "[link](https://a.example/b)"),
        ('<a href="javascript:go()">link</a><script>go()</script><style>p{}</style>', "link"),
        ('<img src="data:image/png;base64,AAAA" alt="dot">text', "text"),
        ("10<sup>25</sup>", "10^25^"),
    ],
)
def test_html_becomes_markdown(html, markdown):
    assert to_markdown(html, "https://a.example/a/page") == markdown


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_markdown_never_holds_raw_html_or_an_unsafe_link(html):
    assert not leaks(to_markdown(html, "https://a.example/"))


@given(st.text(), st.text())
def test_any_text_converts(html, base_url):
    assert not leaks(to_markdown(html, base_url))


def test_endless_nesting_keeps_its_text():
    assert to_markdown("<div>" * 200_000 + "deep") == "deep"
    assert to_markdown("<div>" * 100_000 + "deep" + "</div>" * 100_000) == "deep"


@pytest.mark.parametrize("text", ["<script>go()</script>", "[x](javascript:go())", "a_b_c, 2*3*4 & 1 < 2", "1. #tag"])
def test_plain_text_survives_the_round_trip(text):
    assert to_plain(to_markdown(text_as_html(text))) == to_plain(to_markdown(escape(text))) == text


def test_plain_text_has_the_words_alone():
    markdown = "# Title\n\n> **Bold** and *slanted* `code`\n\n- [![logo](https://a.example/l.png)](https://a.example)"
    markdown += "[a link](<https://a.example/a (b)>) <https://b.example>"
    assert to_plain(markdown) == "Title\n\nBold and slanted code\n\na link https://b.example"


@pytest.mark.parametrize("name", list(MARKUP)[:4])
def test_tangled_markup_is_flattened_and_keeps_its_text(name):
    assert to_markdown(f"<h1>First</h1>{MARKUP[name](1)}last").split()[0] == "First"


def test_long_sloppy_markup_keeps_its_formatting():
    drawing = f'<svg><path d="{"1 2 " * 20_000}"/></svg>'
    assert to_markdown("<h1>First</h1>" + drawing + "<p><font size=2>text</p><ul><li>a<li>b</ul>" * 900).startswith(
        "# "
    )
