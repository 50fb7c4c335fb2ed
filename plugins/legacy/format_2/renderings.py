"""In format 2 a rendering had no case, space or limit, and times were always in lower case."""

from il_nlg.core import StoredModel

NAMED_STYLES = ("long", "medium", "full", "short")


def upgrade(stored: StoredModel) -> None:
    values = stored.parts["system"].values
    if "vocabulary" in values or "lexicon" in values:
        kinds = values.get("copying", values).get("kinds", {})
        for renderings in kinds.get("renderings", {}).values():
            renderings[:] = [_upgraded(*rendering) for rendering in renderings]


def _upgraded(kind: str, pattern: str, language: str) -> list[object]:
    if kind == "date" and pattern in NAMED_STYLES:
        from babel.dates import get_date_format

        pattern = get_date_format(pattern, language).pattern  # type: ignore[arg-type]
    return [kind, pattern, language, "lower" if kind == "time" else "", " ", None]
