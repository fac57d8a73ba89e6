"""Estimates a usual day's tokens from the prompts that real notices, news, abstracts and clauses give.

python benchmarks/model_tokens.py SAMPLES   # the folder that FRONTIER_SAMPLES names

No model is called. The estimate rests on the assumptions below; the ceiling is what the daily cap reserves.
"""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path
from statistics import mean
from types import SimpleNamespace

from frontier_assets.enrich.glossary import vocabulary
from frontier_assets.enrich.llm.questions import Question, clause_question, gloss_question
from frontier_assets.readers.diff.articles import split_articles
from frontier_assets.readers.html.notice.read import read_notice
from frontier_assets.settings.enrich import Glossary
from frontier_assets.text.decode import decode

TOKENS_A_CHINESE_CHARACTER = 1.3
TOKENS_AN_ASCII_CHARACTER = 0.25
TOKENS_AN_ANSWER = 120
A_DAY = {"notice": 5, "news": 25, "paper": 2, "clause": 3}


def estimate(question: Question) -> float:
    prompt = question.instructions + question.text + json.dumps(question.fields)
    rates = (TOKENS_AN_ASCII_CHARACTER if letter.isascii() else TOKENS_A_CHINESE_CHARACTER for letter in prompt)
    return sum(rates) + TOKENS_AN_ANSWER


def questions(samples: Path) -> dict[str, list[Question]]:
    words = vocabulary(Glossary())

    def pages(pattern: str) -> list[tuple[str, str]]:
        paths = sorted((samples / "regulators").glob(pattern))
        notices = (read_notice(decode(path.read_bytes()), "https://example.org/") for path in paths)
        return [(notice.title, notice.body) for notice in notices]

    def glosses(texts: Iterable[tuple[str, str]]) -> list[Question]:
        return [gloss_question(SimpleNamespace(title=title, summary="", content=text), words) for title, text in texts]

    notices = pages("*/detail_*.html")
    listing = min((samples / "services/arxiv_records").glob("*.jsonl")).read_text(encoding="utf-8")
    articles = (article for _, body in notices for article in split_articles(body) if article.label)
    return {
        "notice": glosses(notices),
        "news": glosses(pages("generic/article_*.html")),
        "paper": glosses((paper["title"], paper["summary"]) for paper in map(json.loads, listing.splitlines())),
        "clause": [clause_question(article.text, words) for article in articles],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    day = ceiling = 0.0
    for kind, asked in questions(parser.parse_args().samples).items():
        usual, most = mean(map(estimate, asked)), mean(question.most_tokens(0) for question in asked)
        print(f"{kind}: {len(asked)} samples, about {usual:,.0f} tokens each, at most {most:,.0f}")
        day, ceiling = day + usual * A_DAY[kind], ceiling + most * A_DAY[kind]
    print(f"a day of {A_DAY}: about {day:,.0f} tokens, at most {ceiling:,.0f}")


if __name__ == "__main__":
    main()
