"""What a user may set for the learner `pretrained`."""

from typing import Literal

import attrs

from il_nlg.core import option
from il_nlg.plugins.networks.devices import DEVICE_HELP

DEFAULT_MODEL = "google-t5/t5-small@df1b051c49625cf57a3d0d8d3863ed4d13564fe4"


@attrs.frozen(slots=False)
class PretrainedOptions:
    model: str = option(
        DEFAULT_MODEL, "An encoder-decoder model: a folder, a hub name, or NAME@REVISION"
    )
    batch: int = option(16, "Texts in a minibatch", minimum=1)
    rate: float = option(
        0.004, "AdamW's first step on log loss, as a share of a weight's size", minimum=0, maximum=1
    )
    passes: int = option(4, "Passes of a new policy over the texts", minimum=1)
    fewest_updates: int = option(120, "A new policy gets at least so many updates", minimum=0)
    most_updates: int = option(600, "Any fit gets at most so many updates", minimum=1)
    cost_rate: float = option(0.0003, "The step for training further", minimum=0, maximum=1)
    precision: Literal["auto", "float32", "bfloat16"] = option(
        "auto", "Of training; auto takes bfloat16 where the processor has it"
    )
    device: str = option("auto", DEVICE_HELP)
    threads: int = option(
        0, "torch's threads; 0 for all cores, or a sweep worker's share", minimum=0, maximum=256
    )
