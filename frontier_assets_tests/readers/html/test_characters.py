import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontier_assets.text.decode import decode, decode_page
from frontier_assets.text.meaning import canonical
from frontier_assets_tests.readers.html.skins import Page, portal

PAGE = portal(Page(inside="<p>朱镕基、喆、𠮷</p>"))


@pytest.mark.parametrize("label", ["utf-8", "gb2312", "iso-8859-1", "no-such-charset", None])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_the_bytes_outrank_their_label(encoding, label):
    page = PAGE.replace("<head>", f'<head><meta charset="{label}">') if label else PAGE
    assert decode(page.encode(encoding)) == decode_page(page.encode(encoding)) == page


@pytest.mark.parametrize(
    ("title", "encoding", "label"),
    [
        pytest.param("朱镕基谈喆", "gbk", "gb2312", marks=pytest.mark.xfail(strict=True, reason="too little to go by")),
        ("朱镕基谈人工智能与喆", "gbk", "gb2312"),
        ("人工智慧新聞與評論", "big5", "big5"),
        ("Café déjà vu à Paris", "latin-1", "iso-8859-1"),
        ("It’s “fine”", "cp1252", "iso-8859-1"),
        ("人工智能", "utf-8", "gb2312"),
        ("Released 🍏 🍺 💥 ⭐️ 👍 today", "utf-8", "utf-8"),
        ("It’s déjà vu", "utf-8", "iso-8859-1"),
    ],
)
def test_short_feeds(title, encoding, label):
    feed = (
        f'<?xml version="1.0" encoding="{label}"?><rss><title>{title}</title><item><title>{title}</title></item></rss>'
    )
    assert decode(feed.encode(encoding)) == feed


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_a_stray_byte_costs_one_character(encoding):
    before, after = PAGE.split("<p>朱")
    assert decode_page(before.encode(encoding) + b"\xff" + after.encode(encoding)) == f"{before}\ufffd{after}"


@pytest.mark.parametrize("bad", [b"\xff", b"\x92", "与".encode()[:2]])
@pytest.mark.parametrize("title", ["第2期模型周报", "It’s a “fine” café"])
def test_a_stray_byte_in_a_short_feed_spoils_only_itself(title, bad):
    before, after = f"<rss><title>{title}</title><item><title>{title}", "</title></item></rss>"
    assert decode(before.encode() + bad + after.encode()) == f"{before}\ufffd{after}"


@given(st.binary())
def test_any_bytes_give_text(data):
    assert isinstance(decode(data), str)


@pytest.mark.parametrize(
    ("one", "other"), [("１００万（ＡＩ）", "100 万(AI)"), ("第\u200b三条\u3000", "第三条\n"), ("“⼈”", '"人"')]
)
def test_typing_is_not_meaning(one, other):
    assert canonical(one) == canonical(other)


@pytest.mark.parametrize(
    ("one", "other"), [("1.5", "15"), ("10²⁵", "1025"), ("①", "1"), ("AI", "ai"), ("甲、乙", "甲，乙")]
)
def test_small_marks_are_meaning(one, other):
    assert canonical(one) != canonical(other)


@pytest.mark.xfail(strict=True, reason="the detector rules out UTF-8 at a bad byte that no good character precedes")
def test_a_stray_byte_before_any_other_character_beyond_ascii():
    assert decode(b"<title>\xff</title>" + "<title>模型周报</title>".encode()).endswith("模型周报</title>")
