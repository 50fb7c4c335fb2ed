"""Learns which single words may end a sentence, and which would invent something."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import attrs

from il_nlg.plugins.systems.generation.frames import Pair, Slot, is_placeholder
from il_nlg.plugins.systems.generation.text import SENTENCE_ENDS, is_punctuation


@attrs.frozen
class WordRules:
    last: set[str]
    """The words that may end a sentence."""
    owners: dict[str, str]
    """Words that hardly occur without some attribute, and so may not."""
    stray_values: set[str]
    """Words that are nearly always a placeholder's value: as plain words they are inventions."""
    common: set[str]
    """Words, such as `a`, that are too ordinary to count as saying a value again."""


def learn_word_rules(
    pairs: Sequence[Pair], names: Mapping[Slot, Sequence[str]], values: Counter[str]
) -> WordRules:
    """`values` counts the folded values that placeholders stood for."""
    texts = [pair.words for pair in pairs]
    counts = Counter(word for words in texts for word in words)
    ends = Counter(
        w[n] for w in texts for n in range(len(w)) if n + 1 == len(w) or w[n + 1] in SENTENCE_ENDS
    )
    last = {w for w, count in ends.items() if count >= 0.03 * counts[w] and not is_punctuation(w)}
    stray = {word for word, count in values.items() if 0 < counts[word] < 0.25 * count}
    return WordRules(
        last | set(filter(is_placeholder, counts)),
        _owners(pairs),
        stray - {word for words in names.values() for word in words},
        {word for word, count in counts.items() if count > 0.15 * len(texts)},
    )


def _owners(pairs: Sequence[Pair]) -> dict[str, str]:
    rows, everywhere = Counter[str](), Counter[str]()
    together: dict[str, Counter[str]] = defaultdict(Counter)
    for pair in pairs:
        everywhere.update(words := set(pair.words))
        for attribute in {slot.attribute for slot in pair.frame.slots}:
            rows[attribute] += 1
            together[attribute].update(words)
    # The rarest attribute comes last and so wins: it explains the word best.
    return {
        word: attribute
        for attribute in sorted(rows, key=lambda name: (-rows[name], name))
        if attribute and (base := rows[attribute] / len(pairs)) < 0.8
        for word, count in sorted(together[attribute].items())
        if 1 - count / everywhere[word] <= 0.1 * (1 - base)
        and count * -math.log(base) >= 7
        and count >= 0.05 * rows[attribute]
    }
