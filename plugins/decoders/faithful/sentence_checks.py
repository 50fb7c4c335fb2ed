"""What only a finished sentence shows: reasons to reject it, and reasons to doubt it."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

import attrs

from il_nlg.plugins.decoders.faithful.act_profiles import ActProfile
from il_nlg.plugins.decoders.faithful.evidence import NEEDS_EVIDENCE, NEEDS_NAME, Evidence
from il_nlg.plugins.decoders.faithful.word_rules import WordRules
from il_nlg.plugins.nlg import DONT_CARE, NO, UNKNOWN, YES, Slot, is_placeholder, is_punctuation
from il_nlg.plugins.systems.generation import Realiser, Request

ENOUGH = {YES: NEEDS_EVIDENCE, NO: NEEDS_EVIDENCE, DONT_CARE: NEEDS_NAME, UNKNOWN: NEEDS_NAME}
"""What the beam must demand of these values for us to vouch for them."""


@attrs.frozen
class SentenceChecks:
    realiser: Realiser
    evidence: Mapping[Slot, Evidence]
    word_rules: WordRules
    profiles: Mapping[str, ActProfile]
    without: Collection[str]

    def rejects(self, request: Request, words: Sequence[str], text: str) -> bool:
        repeated = set(self.realiser.repeated_values(request, text)) - self.word_rules.common
        faults = {
            "repeated-values": bool(repeated),
            "punctuation": _is_ragged(words),
            "unknown-values": self._hides_ignorance(request, words),
            "fragments": self.is_fragment(request, words),
            "suffixes": self.realiser.orthography.coins_a_word(words, request.values),
        }
        return any(found for name, found in faults.items() if name not in self.without)

    def is_fragment(self, request: Request, words: Sequence[str]) -> bool:
        """Whether it is what remains of a sentence that needs an attribute which the MR lacks."""
        profile, rules = self.profiles.get(request.frame.act), self.word_rules
        attributes = {item.attribute for item in (*request.items, *request.unsayable)}
        if not profile or profile.always <= attributes or not rules.first:
            return False
        bare = all(map(is_placeholder, words))
        return "fragments" not in self.without and (
            bare or words[0] not in rules.first or words[-1] not in rules.last
        )

    def doubts(self, request: Request) -> Iterator[str]:
        for slot in request.frame.slots:
            unmarked = slot.value == UNKNOWN and not self.word_rules.marks_unknown
            if unmarked or self.evidence[slot].alone < ENOUGH.get(slot.value, 0):
                yield f"training showed no clear wording for {slot}, so it is not checked"
        if profile := self.profiles.get(request.frame.act):
            yield from profile.doubts([*request.items, *request.unsayable])

    def _hides_ignorance(self, request: Request, words: Sequence[str]) -> bool:
        """Whether a value is UNKNOWN, and the sentence has none of the words that say so."""
        due = self.word_rules.marks_unknown and any(s.value == UNKNOWN for s in request.slots)
        return due and UNKNOWN not in map(self.word_rules.hedges.get, words)


def _is_ragged(words: Sequence[str]) -> bool:
    """Whether it starts with a comma or the like, or leaves a quotation or bracket open."""
    counts = Counter(words)
    quotes = sum(counts[quote] for quote in '"„“”«»')
    return not words or is_punctuation(words[0]) or quotes % 2 == 1 or counts["("] != counts[")"]
