"""The `arxiv` section, and the source kinds for papers and lab releases."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, NonNegativeInt, model_validator

from frontier_assets.model import Category, InputError
from frontier_assets.settings.base import BaseSource, CategoryName, Section, Words

_HUB_PAGE = re.compile(r"^https?://(?:www\.)?(?:github\.com|huggingface\.co|modelscope\.cn)/(?:organization/|orgs/)?")


def _org_names(orgs: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(_HUB_PAGE.sub("", org).strip("/@") for org in orgs)
    for name in names:
        if not re.fullmatch(r"\w[\w.-]*", name, re.ASCII):
            raise ValueError(f"{name!r} is not an organisation's name; write it as in its address, such as deepseek-ai")
    return names


def _category_names(categories: tuple[str, ...]) -> tuple[str, ...]:
    if not categories:
        raise ValueError("name at least one category, such as cs.AI")
    for category in categories:
        if not re.fullmatch(r"[a-z]+(-[a-z]+)?(\.([A-Z]{2}|[a-z-]{3,}))?", category):
            raise ValueError(f"{category!r} is not an arXiv category; write it as arXiv does, such as cs.AI")
    return tuple(dict.fromkeys(categories))


Orgs = Annotated[Words, AfterValidator(_org_names)]

_ORGANISATIONS_AT = {
    "github": "https://github.com",
    "huggingface": "https://huggingface.co",
    "modelscope": "https://modelscope.cn/organization",
}


class Lab(Section):
    authors: Words = ()
    aliases: Words = ()
    families: Words = ()  # model names that are also ordinary words, and so count only with a version
    orgs: Orgs = ()
    affiliations: Words = ()  # by default, the lab's name
    products: Words = ()  # its services, as in "deployed on Taobao"
    companies: Words = ()  # the legal names under which it files with CAC, in full


class Arxiv(Section):
    categories: Annotated[Words, AfterValidator(_category_names)] = ("cs.AI", "cs.CL", "cs.LG", "cs.CV", "stat.ML")
    keywords: Words = ("LLM", "agent", "RL", "MoE", "long-context")
    interests: dict[str, float] = {}  # word -> weight in the ranking, over the built-in ones
    top: NonNegativeInt = 20
    mentions: Literal["count", "all"] = "count"  # of the papers that only use a lab's model
    roster: dict[str, Lab] = {}

    def lab_named(self, typed: str) -> str:
        """The roster's name for a lab that the user named, in any case, by its name or one of its models'."""
        by_model = {word.lower(): name for name, lab in self.roster.items() for word in (*lab.aliases, *lab.families)}
        if name := (by_model | {name.lower(): name for name in self.roster}).get(typed.strip().lower()):
            return name
        raise InputError(f"There is no lab {typed!r} in arxiv.roster. It has: {', '.join(self.roster) or 'none'}.")


class ArxivSource(BaseSource):
    kind: Literal["arxiv"]
    category: CategoryName = Category.RESEARCH


class LabSource(BaseSource):
    kind: Literal["github", "huggingface", "modelscope"]
    category: CategoryName = Category.RESEARCH
    orgs: Orgs = ()
    org: Orgs = ()  # another spelling of `orgs`
    paths: Words = ("README.md", "MODEL_CARD.md")  # on GitHub, the files whose commits are news

    @model_validator(mode="after")
    def _has_orgs(self) -> Self:
        if not self.followed:
            raise ValueError("name the organisations to follow, such as orgs: [deepseek-ai]")
        if self.kind != "github" and "paths" in self.model_fields_set:
            raise ValueError("paths is for the kind github; remove it")
        return self

    @property
    def addresses(self) -> dict[str, str]:
        """Each followed organisation, by its page."""
        return {f"{_ORGANISATIONS_AT[self.kind]}/{org}": org for org in self.followed}

    @property
    def followed(self) -> tuple[str, ...]:
        return tuple({org.lower(): org for org in (*self.org, *self.orgs)}.values())
