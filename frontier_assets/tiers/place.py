"""The tier and category of each item, with the rule and the words that placed it."""

from frontier_assets.model import Category, Item, ItemKind, Placement, Rule, Tier
from frontier_assets.settings import Settings
from frontier_assets.tiers.keywords import Keywords
from frontier_assets.tiers.papers import PaperClassifier


class Classifier:
    """The config's keywords and roster, compiled once."""

    def __init__(self, settings: Settings) -> None:
        self._keywords = Keywords(settings.keywords)
        self._papers = PaperClassifier(settings.arxiv)
        self._categories = {name: source.category for name, source in settings.sources.items()}

    def place(self, item: Item) -> Placement:
        if item.kind is ItemKind.PAPER:
            return self._papers.place(item)
        # An item outlives its source's entry in the config.
        category = self._categories.get(item.source, item.placement.category)
        if item.kind is not ItemKind.NOTICE:
            return Placement(Tier.DIGEST, category, Rule.CAPTURE if item.kind is ItemKind.CAPTURE else Rule.SOURCE)
        words = self._keywords.find(f"{item.title}\n{item.content}\n{item.recognised}")
        # The docket stage gives an item this tier in the transaction that records its first change.
        if item.placement.tier is Tier.ALERT:
            return Placement(Tier.ALERT, Category.REGULATION, Rule.DOCKET, words)
        if words:
            return Placement(Tier.DIGEST, category, Rule.KEYWORD, words, score=len(self._keywords.find(item.title)))
        return Placement(Tier.ARCHIVE, category, Rule.NO_KEYWORD)
