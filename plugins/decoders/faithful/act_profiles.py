"""What the training MRs of each act have in common. An MR that differs gets a warning."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import attrs

from il_nlg.plugins.nlg import MR, Item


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


def learn_profiles(mrs: Iterable[MR]) -> dict[str, ActProfile]:
    profiles: dict[str, ActProfile] = {}
    for act, items in mrs:
        counts = Counter(item.attribute for item in items)
        profile = profiles.setdefault(act, ActProfile(set(counts), set(), set(), set()))
        profile.always.intersection_update(counts)
        profile.met.update(counts)
        profile.repeated.update(attribute for attribute, count in counts.items() if count > 1)
        profile.valued.update(bool(item.value) for item in items)
    return profiles
