"""The two ends of decoding: from an MR to a frame, and from the frame's words to a sentence."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from il_nlg.core import Output, States
from il_nlg.plugins.nlg.frames import Frame, Slot
from il_nlg.plugins.nlg.mr.types import MR, Item
from il_nlg.plugins.nlg.orthography import Orthography
from il_nlg.plugins.nlg.values import ValueKinds, find_items, frame_of
from il_nlg.plugins.nlg.words import UNWORDED, fold
from il_nlg.plugins.systems.generation.prepare.vocabulary import Vocabulary

Sentence = Output


class Request(NamedTuple):
    """An MR, ready for decoding."""

    frame: Frame
    items: list[Item]
    slots: list[Slot]
    """The slot of each item."""
    values: dict[str, list[str]]
    """The verbatim values, by placeholder."""
    unsayable: list[Item]
    """The items that the frame lacks. They are listed after the sentence."""


class Realiser:
    """Takes an MR's values out before decoding, and puts them into the decoded words."""

    def __init__(self, kinds: ValueKinds, vocabulary: Vocabulary, orthography: Orthography) -> None:
        self.orthography = orthography
        self._kinds, self._acts, self._slots = kinds, vocabulary.acts, set(vocabulary.slots)
        self._verbatim = {s.attribute: s for s in reversed(vocabulary.slots) if s.verbatim}
        """A slot of each attribute, for a value whose trait lost all its training rows."""

    def request(self, mr: MR) -> Request:
        return self._request(mr.act, self._kinds.items(mr), [])

    def giving_up(self, request: Request, place: int) -> Request:
        """The request without the item at this place, which becomes unsayable."""
        items = list(request.items)
        unsayable = [*request.unsayable, items.pop(place)]
        return self._request(request.frame.act, items, unsayable)

    def _request(self, act: str, items: Sequence[Item], unsayable: list[Item]) -> Request:
        kept, slots, values = [], [], defaultdict(list)
        for item in items:
            slot = self._kinds.slot(item)
            if slot.verbatim and slot not in self._slots:
                slot = self._verbatim.get(item.attribute, slot)
            if slot not in self._slots:
                unsayable.append(item)
                continue
            kept.append(item)
            slots.append(slot)
            if slot.verbatim:
                values[slot.placeholder].append(item.value)
        frame = frame_of(act if act in self._acts else self._acts[0], slots)
        if frame.slots[0] not in self._slots:
            frame = Frame(frame.act, ())
        return Request(frame, kept, slots, values, unsayable)

    def sentence(
        self, request: Request, words: tuple[str, ...], score: float, state: States | None
    ) -> Output:
        """An item is never dropped silently: the unsayable ones are listed, with a doubt."""
        words += self.orthography.final_stop(request.frame.act, words)
        text, raw = self.orthography.write(words, request.values)
        if not request.unsayable:
            return Output(text, raw, score, (), state)
        listed = ", ".join(": ".join(filter(None, item)) for item in request.unsayable)
        text, raw = f"{text} ({listed})".lstrip(), f"{raw} ( {listed} )".lstrip()
        return Output(text, raw, score, (f"{UNWORDED} {listed}",), state)

    def repeated_values(self, request: Request, text: str) -> Iterator[str]:
        """The verbatim values, folded, that the text has more often than the MR."""
        wanted = Counter(fold(item.value) for item in request.items)
        matches = find_items(request.items, fold(text))
        for item, slot, match in zip(request.items, request.slots, matches, strict=True):
            if slot.verbatim and match.exact and len(match.places) > wanted[fold(item.value)]:
                yield fold(item.value)
