"""All that the system learns from the training rows before any policy is fitted."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import attrs

from il_nlg.core import InputError, Instance, Row, unknown
from il_nlg.plugins.nlg import english
from il_nlg.plugins.nlg.composition import (
    Composition,
    joint,
    learn_composition,
)
from il_nlg.plugins.nlg.delexicalise import (
    Delexicaliser,
    learn_constants,
    sight_values,
    uses_of_values,
)
from il_nlg.plugins.nlg.frames import Aligner, Pair
from il_nlg.plugins.nlg.mr.types import MR
from il_nlg.plugins.nlg.orthography import Orthography, learn_orthography
from il_nlg.plugins.nlg.renderings import learn_renderings
from il_nlg.plugins.nlg.traits import learn_traits
from il_nlg.plugins.nlg.values import (
    ValueKinds,
    find_lists,
    learn_joins_and_specials,
)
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
    joints = [
        attrs.evolve(row, input=joint(row.input)) if type(row.input) is not MR else row
        for row in rows
    ]
    attributes = {item.attribute for row in joints for item in row.input.items}
    for name in {*options.placeholders, *options.constants, *options.lists} - attributes:
        raise InputError(f"system options: {unknown('attribute', name, attributes)}")
    lists = find_lists(joints) - {*options.placeholders, *options.constants} | set(options.lists)
    kinds = ValueKinds({}, lists, learn_renderings(joints) if options.renderings else {})
    composition, rows = learn_composition(rows, kinds)
    if options.renderings:
        learn_joins_and_specials(kinds, rows)
    sighted = [sight_values(row, kinds) for row in rows]
    learn_constants(kinds, sighted, options.placeholders, options.constants)
    delexicaliser = Delexicaliser(kinds, sighted)
    written = [delexicaliser.delexicalise(row) for row in sighted]
    is_english = options.english == "on" or (
        options.english == "auto" and english.looks_english([row.pair.words for row in written])
    )
    for attribute, uses in uses_of_values(written, is_english).items() if options.traits else ():
        if traits := learn_traits(uses):
            kinds.traits[attribute] = traits
    for number, row in enumerate(sighted if kinds.traits else ()):
        if any(kinds.slot(item) != kinds.plain_slot(item) for item in row.items):
            written[number] = delexicaliser.delexicalise(row)
    orthography = learn_orthography(written, is_english)

    if "tidy" not in options.without:
        written = row_edits.tidy_rows(written)
    pairs = [row_edits.pair_of(row, is_english) for row in written]
    if options.prune:
        pairs = row_edits.without_rare_words(pairs)
    if options.faithful and "shortened" not in options.without:
        pairs += list(row_edits.shortened(pairs, is_english))
    spares = () if "spare" in options.without else delexicaliser.spares(sighted)

    names = find_names(pairs)
    everything = pairs + [row_edits.pair_of(row, is_english) for row in spares]
    instances = aligned_instances(everything, aligner, names, seed)
    vocabulary = learn_vocabulary(
        ((instance.input, instance.reference.phrases) for instance in instances),
        names,
        cooccurring=options.dictionaries == "co-occurring",
    )
    if not options.merge:
        instances = [attrs.evolve(one, weight=1) for one in instances for _ in range(one.weight)]

    values: dict[str, Counter[str]] = defaultdict(Counter)
    for attribute, value in (item for one in written for item in one.values.values()):
        values[attribute][fold(value)] += 1
    shown = {
        attribute: [value for value, _ in counts.most_common(VALUES_SHOWN)]
        for attribute, counts in values.items()
    }
    mrs = [MR(one.row.input.act, one.items) for one in sighted]
    knowledge = Knowledge(kinds, shown, vocabulary, orthography, {}, composition)
    return knowledge, TrainingRows(mrs, pairs, names, values), instances


def instance_for(knowledge: Knowledge, row: Row, aligner: Aligner) -> Instance:
    """A row that training did not have, aligned as training rows are."""
    sighted = sight_values(row, knowledge.kinds)
    written = Delexicaliser(knowledge.kinds, [sighted]).delexicalise(sighted)
    pair = row_edits.pair_of(written, knowledge.orthography.english)
    names = dict(zip(knowledge.vocabulary.slots, knowledge.vocabulary.names, strict=True))
    return aligned_instances([pair], aligner, names, 0)[0]
