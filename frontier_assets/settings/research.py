"""The `arxiv` section, and the source kinds for papers and lab releases."""

from typing import Literal

from frontier_assets.model import Category
from frontier_assets.settings.base import CategoryName, Section, Words
from frontier_assets.settings.http import BaseSource


class Lab(Section):
    authors: Words = ()
    aliases: Words = ()
    orgs: Words = ()


class Arxiv(Section):
    categories: Words = ("cs.AI", "cs.CL", "cs.LG", "cs.CV", "stat.ML")
    keywords: Words = ("LLM", "agent", "RL", "MoE", "long-context")
    roster: dict[str, Lab] = {}


class ArxivSource(BaseSource):
    kind: Literal["arxiv"]
    category: CategoryName = Category.RESEARCH


class LabSource(BaseSource):
    kind: Literal["github", "huggingface", "modelscope"]
    category: CategoryName = Category.RESEARCH
    orgs: Words = ()
