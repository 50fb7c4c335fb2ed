"""Names and numbers that belong to wording, as in "within 24 hours", rather than to one input."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence, Set

from il_nlg.plugins.nlg import MR, SUBJECT, Copying, Draft
from il_nlg.plugins.nlg.cooccurrence import Cooccurrence
from il_nlg.plugins.systems.subword.mentions import copied_items, required_items

FIXED_SHARE = 0.25
"""A word is part of a context's wording if this share of the context's texts have it."""


def contexts_of(parts: Sequence[MR], copying: Copying) -> dict[str, bool]:
    """Its acts, their attributes, and their values that are put into words.

    Each comes with whether it holds a name or number, which a text might be rewording.
    """
    contexts = {}
    for act, items in parts:
        if act:
            contexts[f"{act}()"] = False
        for item in (item for item in items if item.attribute != SUBJECT):
            if copying.is_copied(item):
                contexts[f"{act}({item.attribute})"] = True
            else:
                value = item.special or item.value.lower()
                contexts[f"{act}({item.attribute}={value})"] = any(map(str.isnumeric, value))
    return contexts


def learn_fixed_words(barred: Mapping[Draft, Set[str]], copying: Copying) -> dict[str, list[str]]:
    """By context. `barred` has, for each draft, those of its words that it may not use so far."""
    # In a text that lacks a value, a number is probably that value in another form.
    whole = [one for one in barred if required_items(one.parts, copying).keys() <= set(one.words)]
    contexts = {draft: contexts_of(draft.parts, copying) for draft in whole}
    counts = Cooccurrence((contexts[draft], barred[draft]) for draft in whole)
    values_beside: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for draft in whole:
        for word in barred[draft]:
            for context in contexts[draft]:
                values_beside[context, word].update(copied_items(draft.parts, copying).keys())

    def is_fixed(word: str, context: str, may_be_reworded: bool) -> bool:
        share = counts.recall(context, word)
        if counts.together[context][word] not in values_beside[context, word].values():
            return share >= FIXED_SHARE
        # All its texts have one value in common, which it may follow from, as feet do from metres.
        return share == 1 and not may_be_reworded

    fixed = defaultdict(set)
    for draft in whole:
        for word in barred[draft]:
            shares = {
                context: counts.recall(context, word)
                for context, may_be_reworded in contexts[draft].items()
                if is_fixed(word, context, may_be_reworded)
            }
            for context in (one for one in shares if shares[one] == max(shares.values())):
                fixed[context].add(word)
    return {context: sorted(words) for context, words in sorted(fixed.items())}
