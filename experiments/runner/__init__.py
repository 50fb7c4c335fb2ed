"""Runs experiments, and reports on them.

An `experiment` file becomes a `plan` of runs. The `schedule` hands them to `workers`, which do the
`work`, and the `folder` keeps each result. The `summary` of a folder is all that a `report` needs.
"""

from il_nlg.core import Registry, hookimpl


@hookimpl
def register_components(registry: Registry) -> None:
    registry.add("command", "run", f"{__name__}.commands:run")
    registry.add("command", "report", f"{__name__}.commands:report")
    registry.add("command", "judge", "il_nlg.experiments.judging.command:command")
