import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontier_assets.enrich.unlinked import unlinked


@pytest.mark.parametrize("text", ["Clause 5.2.1.3, e.g. 10²⁵ FLOPs", "Qwen2.5-VL reaches 70.1 pass@1 (U.S. data)"])
def test_ordinary_text_is_not_taken_for_a_link(text):
    assert unlinked(text, 100) == text


PIECES = ["http", "s", "://", "www", ".", "evil", "com", "@", "/", " ", "\u200b", "\n", "[", "](", ")", "mailto:", "\0"]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_no_link_survives(text):
    line = unlinked(text, 60)
    assert len(line) <= 60
    assert not re.search(r"://|mailto:\S|\w\.[a-z]{2}|[\n\x00\u200b]", line)
