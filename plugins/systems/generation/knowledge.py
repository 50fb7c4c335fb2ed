"""All that the system learns from the training rows before any policy is fitted."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import attrs

from il_nlg.core import Instance, Row
from il_nlg.plugins.nlg.composition import Composition, learn_composition
from il_nlg.plugins.nlg.delexicalise import Delexicalised, Delexicaliser, match_values
from il_nlg.plugins.nlg.frames import Aligner, Pair
from il_nlg.plugins.nlg.learning import ValueLearner
from il_nlg.plugins.nlg.mr.types import MR
from il_nlg.plugins.nlg.orthography import Orthography
from il_nlg.plugins.nlg.shapes import joint
from il_nlg.plugins.nlg.values import ValueKinds, learn_joins_and_specials
from il_nlg.plugins.nlg.words import fold
from il_nlg.plugins.systems.generation.generation_options import GenerationOptions
from il_nlg.plugins.systems.generation.prepare import row_edits
from il_nlg.plugins.systems.generation.prepare.instances import Names, aligned_instances
from il_nlg.plugins.systems.generation.prepare.names import find_names
from il_nlg.plugins.systems.generation.prepare.vocabulary import Vocabulary, learn_vocabulary

VALUES_SHOWN = 5


@attrs.frozen
class Knowledge:
    """What a model file holds of the system, besides its arrays."""

    kinds: ValueKinds
    values: dict[str, list[str]]
    """Each attribute's commonest verbatim values, to show to the user."""
    vocabulary: Vocabulary
    orthography: Orthography
    pins: dict[str, list[str]] = attrs.field(factory=dict)
    composition: Composition = attrs.field(factory=Composition)


class TrainingRows(NamedTuple):
    """The prepared rows, for a decoder to learn from. No model file holds them."""

    mrs: list[MR]
    """Single acts, with their items as they are said."""
    pairs: list[Pair]
    """Without the spare rows, whose placeholders are made up."""
    names: Names
    values: dict[str, Counter[str]]
    """By attribute, the folded values that its placeholders stood for."""


def learn_knowledge(
    options: GenerationOptions, rows: Sequence[Row], aligner: Aligner, seed: int
) -> tuple[Knowledge, TrainingRows, list[Instance]]:
    """Also the rows for a decoder to learn from, and the instances for the policy."""
    learner = ValueLearner(
        verbatim=options.placeholders,
        worded=options.constants,
        lists=options.lists,
        renderings=options.renderings,
        traits=options.traits,
        english=options.english,
    )
    joints = [attrs.evolve(row, input=joint(row.input, numbered=True)) for row in rows]
    kinds = learner.learn_kinds(joints)
    composition, rows = learn_composition(rows, kinds)
    if options.renderings:
        learn_joins_and_specials(kinds, rows)
    matched = [match_values(row, kinds) for row in rows]
    written, orthography, spares = learner.learn_wording(kinds, matched)

    if "tidy" not in options.without:
        written = row_edits.tidy_rows(written)
    pairs = _edited_pairs(options, written, orthography.english)
    names = find_names(pairs)
    everything = list(pairs)
    if "spare" not in options.without:
        everything += [row_edits.pair_of(row, orthography.english) for row in spares]
    instances = aligned_instances(everything, aligner, names, seed)
    vocabulary = learn_vocabulary(
        ((instance.input, instance.reference.phrases) for instance in instances),
        names,
        cooccurring=options.dictionaries == "co-occurring",
    )
    if not options.merge:
        instances = [attrs.evolve(one, weight=1) for one in instances for _ in range(one.weight)]

    values = _count_values(written)
    shown = {
        attribute: [value for value, _ in counts.most_common(VALUES_SHOWN)]
        for attribute, counts in values.items()
    }
    mrs = [MR(one.row.input.act, one.items) for one in matched]
    knowledge = Knowledge(kinds, shown, vocabulary, orthography, composition=composition)
    return knowledge, TrainingRows(mrs, pairs, names, values), instances


def _edited_pairs(
    options: GenerationOptions, rows: Sequence[Delexicalised], is_english: bool
) -> list[Pair]:
    pairs = [row_edits.pair_of(row, is_english) for row in rows]
    if options.prune:
        pairs = row_edits.without_rare_words(pairs)
    if options.faithful and "shortened" not in options.without:
        pairs += list(row_edits.shortened(pairs, is_english))
    return pairs


def _count_values(rows: Sequence[Delexicalised]) -> dict[str, Counter[str]]:
    values: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        for attribute, value in row.values.values():
            values[attribute][fold(value)] += 1
    return values


def instance_for(knowledge: Knowledge, row: Row, aligner: Aligner) -> Instance:
    """A row that training did not have, aligned as training rows are."""
    matched = match_values(row, knowledge.kinds)
    written = Delexicaliser(knowledge.kinds, [matched]).delexicalise(matched)
    pair = row_edits.pair_of(written, knowledge.orthography.english)
    names = dict(zip(knowledge.vocabulary.slots, knowledge.vocabulary.names, strict=True))
    return aligned_instances([pair], aligner, names, 0)[0]
