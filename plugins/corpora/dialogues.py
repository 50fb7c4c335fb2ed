"""Annotated dialogues, each of whose system turns is a row."""

import functools
import json
import re
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs

from il_nlg.core import InputError, Row, option
from il_nlg.plugins.formats.archives import open_archive, unpacked
from il_nlg.plugins.formats.folders import split_called
from il_nlg.plugins.formats.json_files import decode_json, json_records, member
from il_nlg.plugins.formats.tables import JSON_SUFFIXES
from il_nlg.plugins.formats.text_files import (
    MAX_FILE_BYTES,
    as_text,
    blaming,
    fold_name,
    opening,
    read_bytes,
    read_text,
)
from il_nlg.plugins.kit.file_reader import RawPair, RowMaker, ShardReader

_SNIFFED_BYTES = 65_536


@attrs.frozen
class DialogueReader(ShardReader):
    domains: tuple[str, ...] = option(
        (), "Read only the dialogues that keep to these services or domains; empty for all"
    )

    @abstractmethod
    def actions(self, turn: Any) -> Iterator[tuple[str, str, list[Any]]]:
        """Each act of a turn with one of its attributes, if it has any, and that one's values."""

    @abstractmethod
    def descriptions(self, file: Path) -> Iterator[tuple[str, str]]:
        """Attributes and their descriptions, from the file that is published beside this one."""

    def dialogues(self, file: Path) -> Iterator[tuple[int, Any]]:
        return json_records(file, read_text(file, self.encoding), bulky=True)

    def rows(self, file: Path, maker: RowMaker) -> Iterator[tuple[str, Row]]:
        for attribute, description in self.descriptions(file):
            if description:
                maker.descriptions.setdefault(fold_name(attribute), description)
        return maker.rows(self._pairs(file, maker))

    def _pairs(self, file: Path, maker: RowMaker) -> Iterator[RawPair]:
        for pair in self._system_turns(file, maker):
            if not pair.mr:
                maker.left_out["turns without dialogue acts"] += 1
            elif not pair.texts[0].strip():
                maker.left_out["turns without a text"] += 1
            else:
                yield pair

    def _system_turns(self, file: Path, maker: RowMaker) -> Iterator[RawPair]:
        for line, dialogue in self.dialogues(file):
            turns, split = list[Any](), ""
            with maker.malformed.row(f"{file}:{line}"):
                if name := member(dialogue, "data_split", str, ""):
                    split = split_called(name)
                turns = member(dialogue, "turns", list) if self._is_wanted(dialogue) else []
            for number, turn in enumerate(turns, 1):
                with maker.malformed.row(place := f"{file}:{line}, turn {number}"):
                    if member(turn, "speaker", str).lower() == "system":
                        text = member(turn, "utterance", str)
                        yield RawPair(place, self._mr(turn), [text], split)

    def _is_wanted(self, dialogue: Any) -> bool:
        if not self.domains:
            return True
        own = member(dialogue, "services" if "services" in dialogue else "domains", list)
        return all(domain in (*self.domains, "general") for domain in own)

    def _mr(self, turn: Any) -> list[dict[str, Any]]:
        """Each act once, where it first appears, with all its attributes."""
        acts: dict[str, list[dict[str, Any]]] = {}
        for act, slot, values in self.actions(turn):
            if not all(isinstance(value, str | bool) for value in values):
                raise InputError(f"the values of {slot!r} must be texts")
            acts.setdefault(act, []).append({"act": act, "slot": slot, "values": values})
        return [action for actions in acts.values() for action in actions]


def _has_keys(file: Path, *keys: str) -> bool:
    """Whether this is JSON with a list of turns, and with keys that match these patterns."""
    start = opening(file, _SNIFFED_BYTES) if file.suffix.lower() in JSON_SUFFIXES else ""
    if not re.search(r'"turns"\s*:\s*\[', start):
        return False
    return all(re.search(rf'"(?:{key})"\s*:', start) for key in keys)


@attrs.frozen
class SgdReader(DialogueReader):
    """Schema-Guided Dialogue (Rastogi et al. 2020): `dialogues_001.json`... and `schema.json`."""

    @classmethod
    def recognises(cls, file: Path) -> bool:
        return _has_keys(file, "frames")

    def actions(self, turn: Any) -> Iterator[tuple[str, str, list[Any]]]:
        for frame in member(turn, "frames", list):
            for action in member(frame, "actions", list):
                act, slot = member(action, "act", str), member(action, "slot", str, "")
                yield act, slot, member(action, "values", list, [])

    def descriptions(self, file: Path) -> Iterator[tuple[str, str]]:
        if not (schema := _beside_or_above(file, "schema.json")):
            return
        for line, service in json_records(schema, read_text(schema, self.encoding), bulky=True):
            with blaming(f"{schema}:{line}"):
                if not self.domains or member(service, "service_name", str) in self.domains:
                    for slot in member(service, "slots", list):
                        yield member(slot, "name", str), member(slot, "description", str, "")


@attrs.frozen
class MultiwozReader(SgdReader):
    """MultiWOZ 2.2 (Zang et al. 2020), whose acts are apart, in `dialog_acts.json`."""

    @classmethod
    def recognises(cls, file: Path) -> bool:
        has_own_acts = _has_keys(file, "act")
        return _has_keys(file, "frames", "turn_id") and not has_own_acts

    def dialogues(self, file: Path) -> Iterator[tuple[int, Any]]:
        if not (apart := _beside_or_above(file, "dialog_acts.json")):
            raise InputError(
                f"{file}: its turns have no acts; put MultiWOZ 2.2's dialog_acts.json "
                "in this folder or the one above"
            )
        acts = _acts_by_dialogue(apart, apart.stat().st_mtime_ns, self.encoding)
        for line, dialogue in super().dialogues(file):
            with blaming(f"{file}:{line}"):
                by_turn = member(acts, member(dialogue, "dialogue_id", str), dict, {})
                for turn in member(dialogue, "turns", list):
                    annotation = member(by_turn, member(turn, "turn_id", str), dict, {})
                    turn["dialog_act"] = member(annotation, "dialog_act", dict, {})
            yield line, dialogue

    def actions(self, turn: Any) -> Iterator[tuple[str, str, list[Any]]]:
        for act in turn["dialog_act"]:
            for pair in member(turn["dialog_act"], act, list) or [["none", "none"]]:
                match pair:
                    case ["none", _]:
                        yield act, "", []
                    case [str(slot), value]:
                        yield act, slot, [value]
                    case _:
                        raise InputError(f"expected pairs of slot and value under {act!r}")


def _beside_or_above(file: Path, name: str) -> Path | None:
    places = (file.with_name(name), file.absolute().parent.parent / name)
    return next(filter(Path.is_file, places), None)


@functools.lru_cache(1)
def _acts_by_dialogue(file: Path, modified: int, encoding: str) -> Any:
    """One large file serves all of a corpus's, so it is kept until it is `modified`."""
    try:
        return decode_json(read_text(file, encoding).lstrip(), bulky=True)[0]
    except json.JSONDecodeError as error:
        raise InputError(f"{file}:{error.lineno}: not valid JSON: {error.msg.lower()}") from None


@attrs.frozen
class ConvlabReader(DialogueReader):
    """ConvLab-3's unified format: `data.zip`, or its `dialogues.json` and `ontology.json`."""

    act_domains: bool = option(True, "Name an act with its domain: hotel-inform, not inform")

    @classmethod
    def recognises(cls, file: Path) -> bool:
        return file.name == "data.zip" or _has_keys(file, "dialogue_acts|utt_idx|data_split")

    def dialogues(self, file: Path) -> Iterator[tuple[int, Any]]:
        if file.suffix.lower() != ".zip":
            return super().dialogues(file)
        if (text := self._packed(file, "dialogues.json")) is None:
            raise InputError(f"{file}: the archive has no data/dialogues.json")
        return json_records(file, text, bulky=True)

    def actions(self, turn: Any) -> Iterator[tuple[str, str, list[Any]]]:
        acts = member(turn, "dialogue_acts", dict, {})
        for kind in ("categorical", "non-categorical", "binary"):
            for action in member(acts, kind, list, []):
                domain = member(action, "domain", str, "") if self.act_domains else ""
                act = "-".join(filter(None, [domain, member(action, "intent", str)]))
                yield act, member(action, "slot", str, ""), [action.get("value", "")]

    def descriptions(self, file: Path) -> Iterator[tuple[str, str]]:
        if file.suffix.lower() == ".zip":
            text = self._packed(file, "ontology.json")
        else:
            file = file.with_name("ontology.json")
            text = read_text(file, self.encoding) if file.is_file() else None
        for line, ontology in json_records(file, text or "", bulky=True):
            with blaming(f"{file}:{line}"):
                for name, domain in member(ontology, "domains", dict).items():
                    if not self.domains or name in self.domains:
                        for attribute, slot in member(domain, "slots", dict, {}).items():
                            yield attribute, member(slot, "description", str, "")

    def _packed(self, file: Path, name: str) -> str | None:
        archive = open_archive(file, read_bytes(file), MAX_FILE_BYTES)
        if f"data/{name}" not in archive.namelist():
            return None
        return as_text(file, unpacked(file, archive, f"data/{name}"), self.encoding)
