"""What only a finished sentence shows: reasons to reject it, and reasons to doubt it."""

from collections.abc import Iterator, Mapping, Sequence

import attrs

from il_nlg.plugins.decoders.faithful.act_profiles import ActProfile
from il_nlg.plugins.decoders.faithful.evidence import NEEDS_EVIDENCE, NEEDS_NAME, Evidence
from il_nlg.plugins.decoders.faithful.word_rules import WordRules
from il_nlg.plugins.nlg import DONT_CARE, NO, UNKNOWN, YES, Slot, is_placeholder
from il_nlg.plugins.systems.generation import Request

ENOUGH = {YES: NEEDS_EVIDENCE, NO: NEEDS_EVIDENCE, DONT_CARE: NEEDS_NAME, UNKNOWN: NEEDS_NAME}
"""What the beam must demand of these values for us to vouch for them."""


@attrs.frozen
class SentenceChecks:
    evidence: Mapping[Slot, Evidence]
    word_rules: WordRules
    profiles: Mapping[str, ActProfile]
    rejects_fragments: bool

    def new_codes(self, request: Request) -> list[int]:
        """The places of the new values that could only be said in another code's words."""
        profile = self.profiles.get(request.frame.act)
        codes = profile.codes if profile else {}
        return [
            place
            for place, slot in enumerate(request.slots)
            if slot.verbatim and slot.attribute in codes and not codes[slot.attribute].is_open
        ]

    def rejects(self, request: Request, words: Sequence[str]) -> bool:
        """Whether the sentence can't do without an attribute that its frame lacks."""
        profile = self.profiles.get(request.frame.act)
        if not profile:
            return False
        unsayable = {item.attribute for item in request.unsayable}
        lacking = (profile.always | unsayable) - {item.attribute for item in request.items}
        for attribute in lacking & profile.codes.keys():
            if not profile.codes[attribute].words.isdisjoint(words):
                return True
        return bool(lacking - unsayable) and self.rejects_fragments and self._is_fragment(words)

    def _is_fragment(self, words: Sequence[str]) -> bool:
        first, last = self.word_rules.first, self.word_rules.last
        if not first:
            return False
        return all(map(is_placeholder, words)) or words[0] not in first or words[-1] not in last

    def doubts(self, request: Request, words: Sequence[str]) -> Iterator[str]:
        admits_ignorance = UNKNOWN in map(self.word_rules.hedges.get, words)
        for slot in request.frame.slots:
            unmarked = slot.value == UNKNOWN and not admits_ignorance
            if unmarked or self.evidence[slot].alone < ENOUGH.get(slot.value, 0):
                yield f"training showed no clear wording for {slot}, so it is not checked"
        if profile := self.profiles.get(request.frame.act):
            yield from profile.doubts([*request.items, *request.unsayable])
