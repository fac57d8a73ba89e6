import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontier_assets.tiers.keywords import Keywords


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("LLM", "Scaling LLMs"),
        ("LLM", "国产LLM发布"),
        ("LLM", "国产ＬＬＭ发布"),
        ("ＡＩ", "an AI-based tool"),
        ("agent", "Multi-Agent systems"),
        ("agent", "AGENTS"),
        ("policy", "two policies"),
        ("long-context", "Long context windows"),
        ("long context", "long‑context"),
        ("long-context", "long\n  context"),
        ("long-context", "longcontext"),
        ("AI policy", "AI - policies"),
        ("GPT", "GPT4"),
        ("C++", "in C++."),
        ("Gödel", "GÖDEL machines"),
        ("Émile", "by émile"),
        ("人工智能", "生成式人 工\u3000智\n能服务"),
        ("人工智能", "人工\u200b智能"),
        ("生成式AI", "生成式 AI 服务"),
        ("AI安全", "关于AI 安全的"),
    ],
)
def test_a_keyword_is_found(word, text):
    assert Keywords([word]).find(text) == (word,)


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("mac", "machine"),
        ("RL", "the world"),
        ("RL", "a URL"),
        ("RL", "rl"),
        ("MoE", "Moe and MOE"),
        ("AI", "said AIM, the AIS"),
        ("agent", "reagent, agentic"),
        ("na", "naïve"),
        ("GPT-4", "GPT-40"),
        ("算法", "预算\n\n法律"),
        ("a.b", "axb"),
    ],
)
def test_a_lookalike_is_not(word, text):
    assert Keywords([word]).find(text) == ()


def test_overlapping_keywords_are_all_found_in_the_configured_order():
    words = ("智能", "language model", "人工智能", "large language model")
    assert Keywords(words).find("人工智能 large language models") == words


@given(st.lists(st.text(max_size=8), max_size=4), st.text())
def test_any_words_and_any_text_are_safe(words, text):
    assert set(Keywords(words).find(text)) <= set(words)


@given(st.from_regex(r"[A-Za-z]{1,8}([ -][A-Za-z0-9]{1,5})?|[一-龥]{1,4}", fullmatch=True), st.text(), st.text())
def test_a_keyword_between_brackets_is_always_found(word, before, after):
    assert Keywords([word]).find(f"{before}（{word}）{after}") == (word,)
