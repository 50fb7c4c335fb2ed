"""What the training rows of each act have in common. An MR that differs gets a doubt."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import attrs

from il_nlg.plugins.nlg import Item, Pair, Slot, is_placeholder, is_punctuation
from il_nlg.plugins.nlg.cooccurrence import Cooccurrence
from il_nlg.plugins.systems.generation import TrainingRows

OWN_PRECISION, OWN_RECALL = 0.9, 0.25
"""A word is a code's own if this share of its texts have the code, and this share of the code's
texts have the word."""


@attrs.frozen
class Codes:
    """An attribute that an act only ever had with constants, as in `reason=wx`."""

    words: set[str]
    """The words that belong to one of them, such as "bad" and "weather"."""
    is_open: bool
    """Whether some text says a code with no word but the code, which shows how to say any."""


@attrs.frozen
class ActProfile:
    always: set[str]
    """The attributes that every MR has."""
    met: set[str]
    """The attributes that at least one MR has."""
    repeated: set[str]
    """The attributes that some MR has more than once, or as a list."""
    valued: set[bool]
    """Whether attributes have values, lack them as in a question, or both."""
    codes: dict[str, Codes] = attrs.field(factory=dict)
    """By attribute."""

    def doubts(self, items: Sequence[Item]) -> Iterator[str]:
        counts = Counter(item.attribute for item in items)
        if lacking := sorted(self.always - counts.keys()):
            yield f"every training row of this kind had {', '.join(lacking)}"
        for attribute, count in counts.items():
            if attribute not in self.met:
                yield f"training never had this act with {attribute}"
            elif count > 1 and attribute not in self.repeated:
                yield f"training never had this act with more than one {attribute}"
        for attribute, value in items:
            if attribute in self.met and bool(value) not in self.valued:
                yield f"training never had this act with anything like {attribute}={value}"


def learn_profiles(rows: TrainingRows) -> dict[str, ActProfile]:
    """By act."""
    profiles: dict[str, ActProfile] = {}
    for act, items in rows.mrs:
        counts = Counter(item.attribute for item in items)
        profile = profiles.setdefault(act, ActProfile(set(counts), set(), set(), set()))
        profile.always.intersection_update(counts)
        profile.met.update(counts)
        profile.repeated.update(attribute for attribute, count in counts.items() if count > 1)
        profile.valued.update(bool(item.value) for item in items)
    by_act = defaultdict(list)
    for pair in rows.pairs:
        by_act[pair.frame.act].append(pair)
    for act, pairs in by_act.items():
        for attribute, slots in _coded_attributes(pairs).items():
            # One rare constant of an attribute that is mostly verbatim is only a misspelling.
            if len(slots) > 1 or attribute not in rows.values:
                profiles[act].codes[attribute] = _codes(pairs, slots)
    return profiles


def _coded_attributes(pairs: Sequence[Pair]) -> dict[str, set[Slot]]:
    """The attributes that have constants and no verbatim value, each with its constants."""
    slots = {slot for pair in pairs for slot in pair.frame.slots}
    verbatim = {slot.attribute for slot in slots if slot.verbatim}
    constants = defaultdict(set)
    for slot in sorted(slots):
        if slot.constant and slot.attribute not in verbatim:
            constants[slot.attribute].add(slot)
    return constants


def _codes(pairs: Sequence[Pair], slots: set[Slot]) -> Codes:
    counts = Cooccurrence((slots.intersection(pair.frame.slots), pair.words) for pair in pairs)
    words, is_open = set[str](), False
    for slot in slots:
        signals = counts.signals(slot, OWN_PRECISION, OWN_RECALL)
        own = {word for word in signals if not (is_placeholder(word) or is_punctuation(word))}
        itself = set(filter(slot.suggests, counts.together[slot]))
        texts = (set(pair.words) for pair in pairs if slot in pair.frame.slots)
        is_open |= any(text & itself and not text & (own - itself) for text in texts)
        words |= own
    return Codes(words, is_open)
