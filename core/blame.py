"""Puts a plugin's name on its faults."""

import contextlib
import traceback
from collections.abc import Iterator

from il_nlg.core.errors import InputError, PluginError
from il_nlg.core.registry import BUILT_IN, COMPONENT_OF


def label(component: object) -> str:
    """The kind and name under which the object's class is registered."""
    found = COMPONENT_OF.get(type(component))
    return f"{found.kind} {found.name!r}" if found else type(component).__name__


@contextlib.contextmanager
def blaming_plugins() -> Iterator[None]:
    """Turn an exception into a PluginError that names the innermost plugin that it passed."""
    try:
        yield
    except (InputError, PluginError):
        raise
    except Exception as error:
        place = ""
        for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
            owner = frame.f_locals.get("self")
            found = COMPONENT_OF.get(type(owner))
            plugin = found and found.distribution != BUILT_IN
            if not (place or frame.f_globals.get("__name__", "").startswith("il_nlg.")):
                place = f" at {frame.f_code.co_filename}:{line}"
            if culprit := label(owner) if plugin else _foreign_policy(owner):
                raise PluginError(
                    f"{culprit} failed{place}: {type(error).__name__}: {error}"
                ) from error
        raise


def _foreign_policy(owner: object) -> str:
    """The learner behind a policy whose class is not ours."""
    foreign = not type(owner).__module__.startswith("il_nlg.")
    return getattr(owner, "__dict__", {}).get("origin", "") if foreign else ""
