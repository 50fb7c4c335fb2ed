"""The tasks."""

from il_nlg.core import Registry, hookimpl


@hookimpl
def register_components(registry: Registry) -> None:
    registry.add("system", "generation", f"{__name__}.generation.system:Generation")
    registry.add("system", "tokenwise", f"{__name__}.tokenwise:Tokenwise")
    registry.add("system", "subword", f"{__name__}.subword.subword_system:Subword")
    registry.add("system", "planning", f"{__name__}.planning.planner:Planning")
    registry.add("system", "tagging", f"{__name__}.tagging.tagger:Tagging")
    registry.add("system", "parsing", f"{__name__}.parsing.parser:Parsing")
    registry.add("corpus", "demo-parsing", f"{__name__}.parsing.demo_parsing:DemoParsing")
