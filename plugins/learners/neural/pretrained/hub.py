"""Gets a pretrained model and its tokenizer from a hub or a folder, as transformers has them."""

import contextlib
import importlib.util
import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import transformers
from huggingface_hub import try_to_load_from_cache

from il_nlg.core import InputError, warn
from il_nlg.plugins.learners.neural.torch_learner import INSTALL_ADVICE

FEWEST_PIECES = 10
"""Given no tokenizer's files, transformers makes one up, with next to no ordinary pieces."""
SETTINGS_FOR_CODE = ("auto_map", "implementation", "kernels", "quantization", "remote_code")
"""Parts of the names of settings that can make transformers fetch code."""


def fetch_tokenizer(name: str) -> Any:
    with _fetching(name) as source:
        _config(name, source)
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(**source)
        except Exception:
            if not (_is_installed("sentencepiece") and _is_installed("google.protobuf")):
                problem = f"its tokenizer may need sentencepiece and protobuf: {INSTALL_ADVICE}"
                raise refusal(name, problem) from None
            raise
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise refusal(name, f"the library `tokenizers` can't run its {type(tokenizer).__name__}")
    if len(tokenizer.get_vocab().keys() - tokenizer.get_added_vocab().keys()) < FEWEST_PIECES:
        raise refusal(name, "it has no tokenizer, such as a tokenizer.json or a spiece.model")
    return tokenizer


def fetch_model(name: str) -> Any:
    with _fetching(name) as source:
        model, report = transformers.AutoModelForSeq2SeqLM.from_pretrained(
            **source,
            config=_config(name, source),
            attn_implementation="eager",
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
    # transformers draws these at random, and only logs it.
    if lacking := sorted(
        [*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])]
    ):
        problem = f"{len(lacking)} of its weights are missing or misshapen, such as {lacking[0]!r}"
        raise refusal(name, problem)
    if unused := sorted(report["unexpected_keys"]):
        warn(
            f"learner.model {name!r}: its config.json has no use for {len(unused)} of its weights, "
            f"such as {unused[0]!r}"
        )
    return model.float().eval()


def refusal(name: str, problem: str) -> InputError:
    return InputError(f"learner.model {name!r}: {problem}")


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


@contextlib.contextmanager
def _fetching(name: str) -> Iterator[dict[str, Any]]:
    """Gives the arguments of `from_pretrained`, and turns any failure into one line."""
    place, revision = name, ""
    problem = "the folder holds no usable model"
    try:
        with quietly():
            if not Path(name).is_dir():
                place, _, revision = name.partition("@")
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
        raise refusal(name, f"{problem} ({cause_of(error)})") from None


def _cached_folder(repository: str, revision: str) -> str:
    """Given a hub name, the libraries make some requests even with `local_files_only`."""
    config = try_to_load_from_cache(repository, "config.json", revision=revision or None)
    if not isinstance(config, str):
        raise FileNotFoundError("the cache has no config.json for it")
    return str(Path(config).parent)


def _config(name: str, source: dict[str, Any]) -> Any:
    settings, _ = transformers.PreTrainedConfig.get_config_dict(**source)
    if "model_type" not in settings:
        raise ValueError("it has no config.json with a model_type")
    if "quantization_config" in settings:
        raise refusal(name, "its weights are quantised, and can't be fine-tuned")
    config = transformers.AutoConfig.for_model(
        **{key: value for key, value in settings.items() if names_no_code(key)}
    )
    if not config.is_encoder_decoder:
        raise refusal(name, "it is no encoder-decoder model, as T5 and BART are")
    return config


def _is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:  # Its parent package is missing.
        return False
