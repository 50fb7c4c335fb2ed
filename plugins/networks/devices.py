"""Where and how torch runs. It is imported late, so that its users can be listed without it."""

import importlib.util
import os
import re
from typing import Any

from il_nlg.core import InputError, usable_cores

DEVICE_HELP = "cpu, cuda, cuda:N or mps; auto takes a CUDA GPU if there is one"
INSTALL_ADVICE = 'run pip install ".[neural]" in the clone of il-nlg'


def check_set_up(who_needs: str, device: str, *libraries: str) -> None:
    for library in libraries:
        if not importlib.util.find_spec(library):
            raise InputError(f"{who_needs} {library}: {INSTALL_ADVICE}")
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", device):
        raise InputError(f"device must be auto, cpu, cuda, cuda:N or mps, not {device!r}")


def device_for(name: str, *, strict: bool = False, kind: str = "learner") -> Any:
    """The device asked for. If it is not there: InputError or, unless `strict`, the default."""
    import torch

    present = [*(f"cuda:{number}" for number in range(torch.cuda.device_count())), "cpu"]
    if torch.backends.mps.is_available():
        present.append("mps")
    wanted = {"auto": present[0], "cuda": "cuda:0"}.get(name, name)
    if strict and wanted not in present:
        listed = ", ".join(present)
        raise InputError(f"{kind}.device: this machine has {listed}, and no {wanted!r}")
    return torch.device(wanted if wanted in present else present[0])


def uses_bfloat16(precision: str, device: Any) -> bool:
    """By default only where the processor has it. Emulated, it is slower than float32."""
    import torch
    from llvmlite.binding import get_host_cpu_features

    if precision != "auto":
        return precision == "bfloat16"
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and get_host_cpu_features().get("avx512bf16", False)


def set_threads(count: int = 0) -> None:
    """0 for all cores, or a sweep worker's share."""
    import torch

    share = os.environ.get("OMP_NUM_THREADS", "")  # A sweep sets this for each worker.
    torch.set_num_threads(count or (share.isdigit() and int(share)) or usable_cores())
