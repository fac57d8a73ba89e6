"""The singular and plural spellings of an English word. A stemmer would also make "generative" find "general"."""

import re

_IRREGULAR = (
    *({"child", "children"}, {"corpus", "corpora"}, {"criterion", "criteria"}, {"matrix", "matrices"}),
    *({"index", "indexes", "indices"}, {"appendix", "appendixes", "appendices"}, {"phenomenon", "phenomena"}),
    *({"man", "men"}, {"woman", "women"}, {"person", "persons", "people"}, {"life", "lives"}),
    *({"new"}, {"news"}, {"it"}, {"its"}, {"a"}, {"as"}, {"is"}, {"us"}),
)
# A singular's ending and its plural's. A spelling that is no word costs nothing, since no text holds it.
_ENDINGS = (("(?<!s)", "s"), ("(?<=[sxzho])", "es"), ("(?<![aeiou])y", "ies"), ("sis", "ses"))


def number_forms(word: str) -> list[str]:
    """`word` is in lower case."""
    if irregular := next((forms for forms in _IRREGULAR if word in forms), None):
        return sorted(irregular)
    forms = {word}
    if len(word) > 1 and word.isascii() and word.isalpha():
        for singular, plural in _ENDINGS:
            forms.add(re.sub(f"{singular}$", plural, word))
            stem = word.removesuffix(plural) + singular.rpartition(")")[2]
            if len(stem) > 1 and re.sub(f"{singular}$", plural, stem) == word:
                forms.add(stem)
    return sorted(forms)
