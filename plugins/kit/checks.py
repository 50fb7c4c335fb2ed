"""Which checks each kind of component must pass."""

from collections.abc import Callable, Mapping
from typing import Any

import attrs

from il_nlg.core import InputError, PluginError, get_registry, unknown
from il_nlg.plugins.kit.checking import interface, learning, outputs, tasks
from il_nlg.plugins.kit.trial import Trial

Invariant = Callable[[Trial], None]
FOR_EVERY_KIND = (interface.has_its_interface, interface.spells_its_hooks_right)
_TRAINS = (learning.learns, learning.repeats_whatever_the_batches_and_threads)
INVARIANTS: dict[str, tuple[Invariant, ...]] = {
    "strategy": (
        learning.stops_after_its_epochs,
        learning.improves_on_a_poor_clone,
        *_TRAINS,
        learning.survives_saving,
    ),
    "learner": (
        tasks.remembered_roll_outs_equal_plain_ones,
        learning.follows_costs,
        learning.leaves_the_earlier_policy_unchanged,
        *_TRAINS,
        learning.survives_saving,
    ),
    "loss": (tasks.judges_each_state_alone, tasks.expert_beats_chance, *_TRAINS),
    "expert": (tasks.expert_acts_after_any_mistake, tasks.expert_beats_chance, *_TRAINS),
    "aligner": (tasks.labels_each_word_with_a_slot, *_TRAINS),
    "system": (
        tasks.copies_of_states_are_independent,
        tasks.features_are_blind_to_the_reference,
        tasks.draws_from_the_states,
        tasks.remembered_roll_outs_equal_plain_ones,
        tasks.expert_acts_after_any_mistake,
        tasks.expert_beats_chance,
        *_TRAINS,
        learning.survives_saving,
    ),
    "decoder": (
        outputs.rivals_greedy_decoding,
        outputs.decodes_each_input_alone,
        learning.survives_saving,
    ),
    "metric": (outputs.prefers_references_to_babble,),
    "checker": (outputs.doubts_babble_more_than_references, outputs.judges_alike_once_loaded),
    "teacher": (outputs.answers_with_a_text_or_passes,),
}


@attrs.frozen
class Check:
    """Call it: it raises PluginError if the component fails. Its `str` suits a pytest id."""

    _trial: Trial
    _invariant: Invariant

    def __str__(self) -> str:
        component = self._trial.component
        return f"{component.kind} {component.name}: {self._invariant.__name__}"

    def __call__(self) -> None:
        try:
            self._invariant(self._trial)
        except Exception as error:
            ours = isinstance(error, AssertionError | InputError | PluginError)
            raise PluginError(f"{self}: {error if ours else repr(error)}") from error


def checks_for(
    name: str,
    kind: str | None = None,
    data: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> list[Check]:
    """The checks of every component called `name`. `data` replaces the demo corpus."""
    components = get_registry().components(kind)
    trials = [
        Trial(found, data, dict(settings or {})) for found in components if found.name == name
    ]
    if not trials:
        raise InputError(unknown(kind or "plugin", name, {found.name for found in components}))
    return [
        Check(trial, invariant)
        for trial in trials
        for invariant in (*FOR_EVERY_KIND, *INVARIANTS.get(trial.component.kind, ()))
    ]
