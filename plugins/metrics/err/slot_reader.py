"""Tells which items of an MR a text fails to say, with all that people's texts have taught."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from typing import NamedTuple

from il_nlg.core import Corpus, Row
from il_nlg.plugins.metrics.err import negation
from il_nlg.plugins.metrics.err.everyday import allow_everyday_words
from il_nlg.plugins.metrics.err.patterns import patterns_for
from il_nlg.plugins.metrics.err.plain_words import (
    Meaning,
    meaning_of_item,
    name_words,
    split_words,
    without_listings,
)
from il_nlg.plugins.metrics.err.topics import TopicRegression, phrases
from il_nlg.plugins.metrics.err.variants import Unfound, learn_variants
from il_nlg.plugins.metrics.err.verbatim import Mentions, Surplus, ValueFinder
from il_nlg.plugins.metrics.err.yes_no import Utterance, YesNo
from il_nlg.plugins.metrics.spelling import Spelling
from il_nlg.plugins.nlg import NO, YES, AnyMR, Item, Triples, items_of, parts_of, protocol_of

ACT = "@act"
"""The attribute of an item that stands for an act. Its value is the act's name with `()`."""
LEFT_OUT, CONTRADICTED = "left out", "contradicted"

# The scores from which a text is taken to have a topic, tuned on validation splits.
EVIDENT = 0.23
PLAUSIBLE = 0.05
"""For a bare act, such as a goodbye, which has many wordings and few look-alikes."""
CERTAIN = 0.5
"""For a denial or a "don't care", which shares all but a word or two with its opposite."""
UNMISTAKABLE = 0.7
"""For a denial that the MR does not have."""

MOST_REWORDED = 300
"""Wordings are learned for so many values, those that texts reword most often."""
PARAPHRASED_SHARE = 0.1
"""If fewer of a value's texts lack it than this, they left it out rather than reworded it."""
COMMONEST = 0.8
"""A value that more of the rows have than this goes with any word, so no word shows it."""
DENYING_SHARE = 0.9
"""An act is a denial, whatever its name, if this share of five or more of its texts is negated."""

_DENYING_NAME = re.compile(r"no|not|no(match|offer|book|info)|fail(ure|ed)?|deny|negate|sorry")

TopicScore = Callable[[Hashable], float]
"""How surely one text has a topic."""


class Sample(NamedTuple):
    """A text, read against its MR."""

    acts: list[str]
    items: list[Item]
    mentions: Mentions
    utterance: Utterance


class SlotReader:
    def __init__(self, corpus: Corpus, mrs: Collection[AnyMR], rows: Sequence[Row]) -> None:
        """It looks out for the values of all the MRs, and learns from the rows."""
        respell, protocol = Spelling.of(corpus).respell, protocol_of(corpus)
        spell = functools.lru_cache(2**16)(lambda text: split_words(respell(text)))
        every = {item for mr in mrs for item in items_of(mr)}
        self.patterns = patterns_for(protocol, {item.attribute for item in every}, spell)
        self._finder = ValueFinder(spell, self.patterns.values)
        self._finder.look_out_for(sorted(every))
        self._denials = _denying_acts(mrs, [(row.input, spell(row.reference)) for row in rows])
        self.samples = self._learn_values(rows)
        self._reworded = set() if protocol.counted is not None else self._learn_reworded()
        texts = [phrases(*sample.utterance) for sample in self.samples]
        self._regression = TopicRegression(texts, [self._topics(sample) for sample in self.samples])
        self._yes_no = YesNo(self.patterns.signals)
        self._yes_no.learn_signals([(sample.utterance, sample.items) for sample in self.samples])
        self._yes_no.learn_exceptions([(one.utterance, _answers(one)) for one in self.samples])

    def items(self, mr: AnyMR) -> list[Item]:
        """What a text must say. An act is an item too if it denies, or has no items of its own."""
        items = items_of(mr)
        if isinstance(mr, Triples):  # one mention will do for an entity, even that in "Ely, Wales"
            within = {part for item in items for part in item.value.split(", ")[1:]}
            items = list({i.value: i for i in items if i.value not in within}.values())
        acts = (p.act for p in parts_of(mr) if p.act in self._denials or not p.items)
        return [*items, *(Item(ACT, f"{act}()") for act in acts)]

    def is_declared(self, item: Item) -> bool:
        if item.special is None:
            return meaning_of_item(item) in self.patterns.values
        return item.attribute in self._yes_no.declared

    def read(self, mr: AnyMR, text: str) -> Sample:
        parts, items = parts_of(mr), self.items(mr)
        valued = [item for item in items if item.attribute != ACT]
        mentions = self._finder.read(valued, without_listings(text, parts))
        acts = [part.act for part in parts]
        marks = negation.polarities(mentions.words, " ".join(acts))
        return Sample(acts, items, mentions, Utterance(mentions.words, marks))

    def unsaid(self, sample: Sample, studied: int | None = None) -> dict[int, str]:
        """The fault of each item that has one. A studied text gives its number, to be left out."""
        text = phrases(*sample.utterance) if studied is None else studied
        score, faults = functools.partial(self._regression.score, text=text), {}
        for number, item in enumerate(sample.items):
            if item.attribute == ACT:
                faults[number] = self._act_fault(item, sample, score)
            elif item.special in (YES, NO):
                faults[number] = self._answer_fault(item, sample)
            elif item.special is not None:
                faults[number] = self._valueless_fault(item, sample, score)
            elif number in sample.mentions.missing:
                faults[number] = "" if self._is_reworded(meaning_of_item(item), score) else LEFT_OUT
        return {number: fault for number, fault in faults.items() if fault}

    def _is_reworded(self, meaning: Meaning, score: TopicScore) -> bool:
        return meaning in self._reworded and score(meaning) >= EVIDENT * max(
            self._regression.usual(meaning), 0.5
        )

    def _act_fault(self, act: Item, sample: Sample, score: TopicScore) -> str:
        if act.value.removesuffix("()") in self._denials:
            said = score(act.value) >= CERTAIN or negation.denies(sample.utterance.words)
        else:
            said = score(act.value) >= PLAUSIBLE
        return "" if said else LEFT_OUT

    def _answer_fault(self, item: Item, sample: Sample) -> str:
        if not (said := self._yes_no.said(item.attribute, sample.items, sample.utterance)):
            return LEFT_OUT
        flipped = item.attribute in _answers(sample) and not said & {item.special, None}
        return CONTRADICTED if flipped else ""

    def _valueless_fault(self, item: Item, sample: Sample, score: TopicScore) -> str:
        """For a question, a `dont_care` or a `none`. The last two must be worded as such."""
        mentioned = item.attribute in self._yes_no.signals(sample.utterance)
        if not (mentioned or self.is_declared(item)):
            mentioned = _is_named(item, sample) or _topic_score(item, sample, score) >= EVIDENT
        if not mentioned:
            return LEFT_OUT
        if not item.special or negation.hedges(sample.utterance.words, item.special):
            return ""
        return "" if score(f"*{item.special}") >= CERTAIN else CONTRADICTED

    def strays(self, sample: Sample) -> Iterator[Surplus]:
        """A denial or a yes/no attribute that the MR lacks, and such an attribute said twice."""
        affirms = all(item.special in (None, YES) for item in sample.items)
        if affirms and self._denials and self._denials.isdisjoint(sample.acts):
            text = phrases(*sample.utterance)
            score, act = max(
                (self._regression.score(f"{act}()", text), act) for act in self._denials
            )
            if score >= UNMISTAKABLE:
                yield Surplus(f"{act}()", frozenset([ACT]))
        wanted = Counter(item.attribute for item in sample.items)
        for attribute, signals in self._yes_no.signals(sample.utterance).items():
            sure = Counter(one.words for one in signals if one.sure)
            for words, count in sure.most_common(1):
                if not wanted[attribute] or (count > 1 and attribute in _answers(sample)):
                    yield Surplus(words, frozenset([attribute]), repeated=bool(wanted[attribute]))

    def _learn_values(self, rows: Sequence[Row]) -> list[Sample]:
        """Read the texts, learn how people treat values, and read again where that matters."""
        samples = [self.read(row.input, row.reference) for row in rows]
        spell, pairs, unfound = self._finder.spell, [], []
        for row, (_, items, mentions, _) in zip(rows, samples, strict=True):
            pairs.append(([item for item in items if item.attribute != ACT], row.reference))
            for item in (items[number] for number in sorted(mentions.missing)):
                unfound.append(Unfound(item.attribute, spell(item.value), " ".join(mentions.words)))
        allow_everyday_words(self._finder, pairs, [sample.mentions for sample in samples])
        uses = Counter(item.attribute for sample in samples for item in sample.items)
        self._finder.variants = learn_variants(unfound, uses)
        return [
            self.read(row.input, row.reference)
            if sample.mentions.missing or sample.mentions.surplus
            else sample
            for row, sample in zip(rows, samples, strict=True)
        ]

    def _learn_reworded(self) -> set[Meaning]:
        """The values that people often put in their own words."""
        uses = Counter(meaning_of_item(item) for sample in self.samples for item in sample.items)
        lacking = Counter(
            meaning_of_item(item)
            for sample in self.samples
            for item in (sample.items[at] for at in sorted(sample.mentions.missing))
            if meaning_of_item(item) not in self.patterns.values
        )
        return {
            meaning
            for meaning, count in lacking.most_common(MOST_REWORDED)
            if count >= max(3, PARAPHRASED_SHARE * uses[meaning])
            and uses[meaning] <= COMMONEST * len(self.samples)
        }

    def _topics(self, sample: Sample) -> set[Hashable]:
        """What a person's text says in words that have to be learned."""
        topics: set[Hashable] = set()
        for number, item in enumerate(sample.items):
            meaning = meaning_of_item(item)
            if item.attribute == ACT:
                topics.add(item.value)
            elif number in sample.mentions.missing and meaning in self._reworded:
                topics.add(meaning)
            elif item.special not in (None, YES, NO):
                # "if you don't mind" is a topic of its own, whichever attribute it is about.
                topics |= {meaning, *_shared_topics(item), f"*{item.special}"}
        return topics


def _denying_acts(mrs: Collection[AnyMR], texts: Sequence[tuple[AnyMR, str]]) -> set[str]:
    """Acts such as `inform_no_match`, which turn the meaning of their items round."""
    acts = {part.act for mr in mrs for part in parts_of(mr)}
    denials = {act for act in acts if any(map(_DENYING_NAME.fullmatch, name_words(act)))}
    seen, negated = Counter[str](), Counter[str]()
    for mr, text in texts:
        [part, *others] = parts_of(mr)
        if part.act and not others and all(item.special in (None, YES) for item in part.items):
            seen[part.act] += 1
            negated[part.act] += negation.denies(text.split())
    return denials | {
        act for act, n in seen.items() if n >= 5 and negated[act] >= DENYING_SHARE * n
    }


def _answers(sample: Sample) -> dict[str, str]:
    """The yes or no of each attribute, unless it has another value too, as in a choice."""
    values = defaultdict(set)
    for item in sample.items:
        values[item.attribute].add(item.special)
    return {name: one for name, some in values.items() for one in (YES, NO) if some == {one}}


def _shared_topics(item: Item) -> set[Hashable]:
    """Questions for `return_date` and for `pickup_date` are worded alike, as both ask a `date`."""
    return {f"?{word}" for word in name_words(item.attribute)} if item.special == "" else set()


def _topic_score(item: Item, sample: Sample, score: TopicScore) -> float:
    """The item's own score, raised halfway to that of a topic which no other item shares."""
    others = (_shared_topics(one) for one in sample.items if one.attribute != item.attribute)
    own = score(meaning_of_item(item))
    return (own + max([own, *map(score, _shared_topics(item).difference(*others))])) / 2


def _is_named(item: Item, sample: Sample) -> bool:
    """Whether a word of the text is part of this attribute's name, and of no other's in the MR."""
    others = [one.attribute for one in sample.items if one.attribute != item.attribute]
    return any(
        len(word) > 3 and word in item.attribute and not any(word in other for other in others)
        for word in sample.utterance.words
    )
