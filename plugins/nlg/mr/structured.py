"""MRs from and to JSON values, and the checks that an MR in any syntax must pass."""

import itertools
import json
import re
from collections.abc import Container, Iterable, Sequence
from typing import Any

from il_nlg.core import InputError
from il_nlg.plugins.formats.text_files import fold_name
from il_nlg.plugins.nlg.mr.types import (
    MR,
    NO,
    YES,
    Acts,
    AnyMR,
    Item,
    Triple,
    Triples,
)

MAX_LENGTH, MAX_ITEMS = 10_000, 100
_ACT_KEYS, _ITEMS_KEYS = ("act", "dialogue_act", "intent"), ("attributes", "slots")
_LIST_KEYS = ("acts", "dialogue_acts", "dialog_acts", "actions", "triples", "tripleset")
_MR_KEYS = ("mr", "meaning_representation")
_PERHAPS_MR_KEYS = ("da", "dialogue_act", "input", "source")
_OTHER_CELLS = ("id", "split", "text", "ref", "target", "output")
_WRITTEN_MR = re.compile(r"[\w?-]+\(.*\)|\w[\w ]*\[.*\]")
_ACTION_KEYS = {*_ACT_KEYS, "slot", "value", "values", "canonical_values"}
_UNPRINTABLE = re.compile("[\0-\x08\x0e-\x1b\x7f\ud800-\udfff]")


def from_json(value: Any) -> AnyMR:
    """An object is an act, or acts by name. A list holds acts or triples, and may be named."""
    if isinstance(value, dict):
        key, inner = next(iter(value.items()), ("", None))
        listed = isinstance(inner, list) and inner and not all(map(_is_plain, inner))
        if not (listed and len(value) == 1 and _key(key) in _LIST_KEYS):
            return joined(_acts(value))
        value = inner
    if not value:
        raise InputError("the MR is empty")
    if not all(isinstance(one, dict) for one in value) or "predicate" in value[0]:
        return _triples(value)
    if all(map(_is_action, value)):
        return _actions(value)
    return joined([act for one in value for act in _acts(one)])


def wrapped_mr(value: Any, attributes: Container[str]) -> Any:
    """The MR in a table's row such as `{"id": 1, "mr": "ask(day)"}`; None if this is no row."""
    for key, inner in value.items() if isinstance(value, dict) else ():
        if fold_name(key) in attributes:
            continue
        # In `{"mr": "Smith"}` it is an attribute after all.
        is_word = inner and _is_plain(inner) and not re.search(r"[(\[{=]", str(inner))
        if _key(key) in _MR_KEYS and not is_word:
            return inner
        is_alone = all(_key(other) in _OTHER_CELLS for other in value if other != key)
        if _key(key) in _PERHAPS_MR_KEYS and is_alone and _WRITTEN_MR.fullmatch(str(inner)):
            return inner
    return None


def _key(key: str) -> str:
    return fold_name(key).replace(" ", "_")


def _is_plain(value: Any) -> bool:
    return not isinstance(value, list | dict) and str(value).count(" | ") != 2


def _acts(mapping: dict[str, Any]) -> list[MR]:
    acts: list[str] = []
    pairs: list[Any] = []
    for key, value in mapping.items():
        if (name := _key(key)) in _ACT_KEYS:
            acts += _values(key, value)
        elif isinstance(value, dict):
            acts += [] if name in _ITEMS_KEYS else [key]
            pairs += value.items()
        elif name in _ITEMS_KEYS and isinstance(value, list) and all(map(_is_pair, value)):
            pairs += value
        else:
            pairs.append((key, value))
    if len(acts) < 2:
        return [checked_act("".join(acts), _items(pairs))]
    if acts != list(mapping):
        raise InputError(
            f"which attributes belong to {brief(acts[0])} and which to {brief(acts[1])} is "
            "unclear; give a list with an object for each act"
        )
    return [checked_act(act, _items(items.items())) for act, items in mapping.items()]


def _is_action(mapping: dict[str, Any]) -> bool:
    return "slot" in mapping and _ACTION_KEYS.issuperset(mapping)


def _actions(actions: Sequence[dict[str, Any]]) -> MR | Acts:
    """Dialogue corpora list an act again for each of its attributes, as `slot` and `values`."""

    def act_of(action: dict[str, Any]) -> str:
        return "".join(one for key in _ACT_KEYS for one in _values(key, action.get(key)))

    acts = []
    for act, group in itertools.groupby(actions, act_of):
        pairs = [
            (slot, action.get("values") or action.get("value"))
            for action in group
            for slot in _values("slot", action["slot"])
        ]
        acts.append(checked_act(act, [pair for pair in _items(pairs) if any(pair)]))
    return joined(acts)


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2 and isinstance(value[0], str)


def _items(pairs: Iterable[Any]) -> list[tuple[str, str]]:
    return [(key, one) for key, value in pairs for one in _values(key, value)]


def _values(key: str, value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    if any(isinstance(one, list | dict) for one in values):
        raise InputError(f"the value of {brief(key)} is nested; an act has plain values")
    return [(YES if one else NO) if isinstance(one, bool) else one or "" for one in values]


def _triples(values: Sequence[Any]) -> Triples:
    triples = []
    for number, value in enumerate(values, 1):
        if isinstance(value, dict):
            value = [value.get(field) for field in Triple._fields]
        terms = value.split(" | ") if isinstance(value, str) else _values("triples", value)
        if len(terms) != 3 or not all(map(str.strip, terms)):
            raise InputError(f"triple {number} must be a subject, a predicate and an object")
        triples.append(Triple(*(" ".join(term.split()) for term in terms)))
    _check(len(triples), "triples", "".join(map("".join, triples)))
    return Triples(tuple(triples))


def checked_act(act: str, pairs: Sequence[tuple[str, str]]) -> MR:
    """With names folded and spaces tidied, and within the limits."""
    pairs = [(fold_name(name), " ".join(value.split())) for name, value in pairs]
    items = tuple([Item(name, "" if value == "?" else value) for name, value in pairs])
    content = act + "".join([name + value for name, value in items])
    _check(len(items), "attributes", content)
    if not content.strip() or not all(name for name, _ in items):
        raise InputError("an attribute has no name" if items else "the MR is empty")
    return MR(fold_name(act), items)


def joined(acts: Sequence[MR]) -> MR | Acts:
    if len(acts) == 1:
        return acts[0]
    _check(len(acts), "acts", "")
    _check(sum(len(act.items) for act in acts), "attributes", "")
    return Acts(tuple(acts))


def _check(count: int, what: str, content: str) -> None:
    if count > MAX_ITEMS:
        raise InputError(f"{count} {what} are more than the limit of {MAX_ITEMS}")
    if len(content) > MAX_LENGTH:
        raise too_long()
    if odd := _UNPRINTABLE.search(content):
        raise InputError(f"{odd[0]!a} is not a character of text")


def too_long() -> InputError:
    return InputError(f"the MR is longer than the limit of {MAX_LENGTH:,} characters")


def brief(text: str) -> str:
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def as_json(mr: AnyMR) -> str:
    if isinstance(mr, Triples):
        return json.dumps({"triples": mr.triples}, ensure_ascii=False)
    if isinstance(mr, Acts):
        return json.dumps(
            [_object(act, {"slot", "predicate"}) for act in mr.acts], ensure_ascii=False
        )
    return json.dumps(_object(mr, set()), ensure_ascii=False)


def _object(mr: MR, also_reserved: set[str]) -> dict[str, Any]:
    """Attributes stand beside the act, unless one repeats or would be taken for something else."""
    names = [item.attribute for item in mr.items]
    reserved = {*_ACT_KEYS, *_MR_KEYS, *_PERHAPS_MR_KEYS, *also_reserved}.intersection(
        map(_key, names)
    )
    flat = len(set(names)) == len(names) and not reserved
    fields = dict(mr.items) if flat else {"attributes": mr.items}
    return {"act": mr.act, **fields} if mr.act else fields
