"""What a user may set under `system`. The defaults are the paper's."""

from typing import Literal

import attrs

from il_nlg.core import Part, option

RowEdit = Literal["tidy", "spare", "shortened"]


@attrs.define(eq=False, slots=False)
class GenerationOptions(Part):
    order: Literal["plan-first", "alternate"] = option(
        "plan-first", "Take all content actions first, or word each attribute as it is chosen"
    )
    dictionaries: Literal["aligned", "co-occurring"] = option(
        "aligned", "An attribute's words: those aligned to it, or all that occur with it"
    )
    shared_features: bool = option(False, "Add features that all acts and attributes share")
    beam: int = option(1, "The beam's width when generating; 1 is greedy", minimum=1, maximum=200)
    faithful: bool = option(
        False, "Complete only sentences that say the MR, with no loop or loose end"
    )
    consensus: float = option(
        0.0,
        "Rerank the beam by agreement with similar MRs' texts, with this weight",
        minimum=0,
        maximum=100,
    )
    fluency: float = option(
        0.0,
        "In the beam, penalise words that seldom follow one another, by this weight",
        minimum=0,
        maximum=100,
    )
    placeholders: tuple[str, ...] = option((), "Attributes whose values are always said verbatim")
    constants: tuple[str, ...] = option((), "Attributes whose values' wording is always learned")
    lists: tuple[str, ...] = option((), "Attributes whose values are lists, split at commas")
    english: Literal["auto", "on", "off"] = option("auto", "Rules for a/an and split-off suffixes")
    prune: bool = option(False, "In a large corpus, leave out the rows that have very rare words")
    merge: bool = option(True, "Merge rows that are the same once delexicalised; changes no cost")
    traits: bool = option(False, "Let the policy see what kind of value comes, where that matters")
    renderings: bool = option(False, "Write numbers, dates and lists as the training texts do")
    checked: bool = option(False, "Make `counts` the default checker, rather than `none`")
    without: tuple[RowEdit, ...] = option((), "Edits of the training rows to skip, for ablations")

    def idle_options(self) -> dict[str, str]:
        greedy = self.beam == 1 and not self.faithful
        return dict.fromkeys(("consensus", "fluency") if greedy else (), "system.beam is 1")
