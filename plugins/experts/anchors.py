"""What the aligners share: placeholders anchor themselves, and anchors grow over the gaps."""

from collections.abc import Sequence

from il_nlg.plugins.nlg import Pair, is_punctuation

FREE = -1


def anchor_placeholders(pair: Pair) -> list[int]:
    """Label each placeholder with the next slot that it can stand for."""
    waiting: dict[str, list[int]] = {}
    for index, slot in enumerate(pair.frame.slots):
        if slot.verbatim:
            waiting.setdefault(slot.placeholder, []).append(index)
    return [waiting[word].pop(0) if waiting.get(word) else FREE for word in pair.words]


def fill_gaps(words: Sequence[str], anchors: Sequence[int]) -> list[int]:
    """Split each gap after its first punctuation mark, else in the middle."""
    labels, previous = list(anchors), None
    for position in (n for n, label in enumerate(anchors) if label != FREE):
        start = cut = 0
        if previous is not None:
            start = previous + 1
            marks = (n + 1 for n in range(start, position) if is_punctuation(words[n]))
            suffixes = start + (words[start][0] in "-'’" and start < position)
            cut = next(marks, max(suffixes, (start + position) // 2))
            labels[start:cut] = [anchors[previous]] * (cut - start)
        labels[cut:position] = [anchors[position]] * (position - cut)
        previous = position
    if previous is not None:
        labels[previous:] = [anchors[previous]] * (len(labels) - previous)
    return labels
