"""Turns a model of format 2 into one of format 3. Each file here undoes one difference."""

from il_nlg.core import StoredModel
from il_nlg.plugins.legacy.format_2 import (
    checker,
    composition,
    counts,
    faithful,
    parser_tags,
    pretrained,
    renderings,
)

# The checker comes last: it takes a copy of what the system knows of values, once that is new.
STEPS = (composition, faithful, parser_tags, pretrained, renderings, checker, counts)


def upgrade(stored: StoredModel) -> None:
    for step in STEPS:
        step.upgrade(stored)
