"""Gets a pretrained model and its tokenizer from a hub or a folder, as transformers has them."""

import contextlib
import importlib.util
import logging
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import attrs
import transformers
from huggingface_hub import try_to_load_from_cache

from il_nlg.core import InputError, warn
from il_nlg.plugins.networks.devices import INSTALL_ADVICE

FEWEST_PIECES = 10
"""Given no tokenizer's files, transformers makes one up, with next to no ordinary pieces."""
SETTINGS_FOR_CODE = ("auto_map", "implementation", "kernels", "quantization", "remote_code")
"""Parts of the names of settings that can make transformers fetch code."""


@attrs.frozen
class Source:
    """A folder, a hub name or NAME@REVISION. Its methods raise InputError."""

    name: str
    setting: str
    """Where the user named it, such as `learner.model`."""
    is_encoder_decoder: bool
    """The kind of model that is wanted."""

    def tokenizer(self) -> Any:
        with self._fetching() as source:
            self._config(source)
            try:
                tokenizer = transformers.AutoTokenizer.from_pretrained(**source)
            except Exception:
                if not (_is_installed("sentencepiece") and _is_installed("google.protobuf")):
                    problem = f"its tokenizer may need sentencepiece and protobuf: {INSTALL_ADVICE}"
                    raise self.refusal(problem) from None
                raise
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise self.refusal(f"the library `tokenizers` can't run its {type(tokenizer).__name__}")
        if len(tokenizer.get_vocab().keys() - tokenizer.get_added_vocab().keys()) < FEWEST_PIECES:
            raise self.refusal("it has no tokenizer, such as a tokenizer.json or a spiece.model")
        return tokenizer

    def model(self, auto_class: Any, is_head: Callable[[str], bool] | None = None) -> Any:
        """If the caller trains a head of its own, `is_head` tells the weights that may lack."""
        with self._fetching() as source:
            model, report = auto_class.from_pretrained(
                **source,
                config=self._config(source),
                attn_implementation="eager",
                ignore_mismatched_sizes=True,
                output_loading_info=True,
            )
        # transformers draws these at random, and only logs it.
        drawn = [*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])]
        if lacking := sorted(key for key in drawn if not (is_head and is_head(key))):
            raise self.refusal(
                f"{len(lacking)} of its weights are missing or misshapen, such as {lacking[0]!r}"
            )
        if not is_head and (unused := sorted(report["unexpected_keys"])):
            warn(
                f"{self}: its config.json has no use for {len(unused)} of its weights, "
                f"such as {unused[0]!r}"
            )
        return model.float().eval()

    def refusal(self, problem: str) -> InputError:
        return InputError(f"{self}: {problem}")

    def __str__(self) -> str:
        return f"{self.setting} {self.name!r}"

    @contextlib.contextmanager
    def _fetching(self) -> Iterator[dict[str, Any]]:
        """Gives the arguments of `from_pretrained`, and turns any failure into one line."""
        place, revision = self.name, ""
        problem = "the folder holds no usable model"
        try:
            with quietly():
                if not Path(self.name).is_dir():
                    place, _, revision = self.name.partition("@")
                    problem = (
                        "it is no folder, and could not be fetched; check the name and the network"
                    )
                    if os.environ.get("IL_NLG_MIRROR", "").startswith("offline:"):
                        problem = "it is no folder, nor cached, and IL_NLG_MIRROR forbids downloads"
                        place = _cached_folder(place, revision)
                yield {
                    "pretrained_model_name_or_path": place,
                    "revision": revision or "main",
                    "trust_remote_code": False,
                }
        except (InputError, MemoryError):
            raise
        except Exception as error:
            raise self.refusal(f"{problem} ({cause_of(error)})") from None

    def _config(self, source: dict[str, Any]) -> Any:
        settings, _ = transformers.PreTrainedConfig.get_config_dict(**source)
        if "model_type" not in settings:
            raise ValueError("it has no config.json with a model_type")
        if "quantization_config" in settings:
            raise self.refusal("its weights are quantised, and can't be fine-tuned")
        config = transformers.AutoConfig.for_model(
            **{key: value for key, value in settings.items() if names_no_code(key)}
        )
        if self.is_encoder_decoder and not config.is_encoder_decoder:
            raise self.refusal("it is no encoder-decoder model, as T5 and BART are")
        if config.is_encoder_decoder and not self.is_encoder_decoder:
            raise self.refusal("it is an encoder-decoder model, and no encoder, as BERT is")
        return config


def cause_of(error: Exception) -> str:
    """Each library on the way has errors of its own, often of many lines."""
    return " ".join(str(error).strip().split("\n")[0].split())[:200] or type(error).__name__


def names_no_code(setting: str) -> bool:
    return not setting.startswith("_") and not any(part in setting for part in SETTINGS_FOR_CODE)


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    loggers = [logging.getLogger(name) for name in ("transformers", "huggingface_hub")]
    levels = [logger.level for logger in loggers]
    transformers.logging.disable_progress_bar()
    try:
        for logger in loggers:
            logger.setLevel(logging.CRITICAL)
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


def _cached_folder(repository: str, revision: str) -> str:
    """Given a hub name, the libraries make some requests even with `local_files_only`."""
    config = try_to_load_from_cache(repository, "config.json", revision=revision or None)
    if not isinstance(config, str):
        raise FileNotFoundError("the cache has no config.json for it")
    return str(Path(config).parent)


def _is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:  # Its parent package is missing.
        return False
