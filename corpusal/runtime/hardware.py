"""The cores and GPUs of this machine, found without loading torch into this process."""

import json
import os
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from functools import cache
from importlib import metadata

from corpusal.runtime.progress import note
from corpusal.runtime.subprocesses import python_command

# Its last line is a JSON list: for each visible GPU, why torch cannot compute on it, or "".
_TRY_GPUS = """
import json, os, torch

def fault(number):
    try:
        float(torch.ones(2, device=f"cuda:{number}").sum())
    except Exception as error:
        return str(error).strip().partition("\\n")[0] or repr(error)
    return ""

print(json.dumps([fault(n) for n, _ in enumerate(os.environ["CUDA_VISIBLE_DEVICES"].split(","))]))
"""
_TRY_SECONDS = 300
_MOST_SHARING = 4  # processes on one GPU


@dataclass(frozen=True)
class Allowance:
    """What one call may compute on. `gpus` are names for CUDA_VISIBLE_DEVICES."""

    threads: int = 1
    gpus: tuple[str, ...] = ()


@dataclass(frozen=True)
class GpuRoom:
    """The least memory that any of some GPUs has. The default means no GPU, or an unknown one."""

    memory: int = 0  # bytes
    free: int = 0  # bytes that no process held when it was asked
    processes: int = 1  # that may compute on it at once

    @classmethod
    def least(cls, rooms: Iterable["GpuRoom"]) -> "GpuRoom":
        return cls(*map(min, zip(*map(astuple, rooms), strict=True)))

    def sharing(self, need: int | None) -> int:
        """How many calls fit on one GPU if each needs `need` bytes. None is the whole GPU.

        The number is a power of two, since Dask adds the shares up as floats.
        """
        fitting = min(self.free // need, self.processes, _MOST_SHARING) if need else 1
        return 1 << max(fitting, 1).bit_length() - 1


def measure_gpus(names: Sequence[str], processes: int) -> GpuRoom:
    """The GPUs' room by nvidia-smi. `processes` is the limit for all the GPUs together."""
    rooms = []
    query = "--query-gpu=memory.total,memory.free,compute_mode,mig.mode.current"
    for name in names:
        try:
            answer = _nvidia_smi(f"--id={name}", query, "--format=csv,noheader,nounits")
            total, free, mode, mig = (each.strip() for each in answer.split(","))
            # In an exclusive mode a second process fails. Under MIG the figures are not its own.
            most = processes // len(names) if mode == "Default" else 1
            room = GpuRoom(int(total) << 20, int(free) << 20, max(most, 1))
        except (OSError, subprocess.SubprocessError, ValueError):
            return GpuRoom()
        rooms.append(GpuRoom() if mig == "Enabled" else room)
    return GpuRoom.least(rooms)


def count_cores() -> int:
    """Cores that this process may use, given its affinity and its container's quota."""
    from joblib import cpu_count

    return int(cpu_count())


def find_gpus() -> tuple[str, ...]:
    """The GPUs that torch can compute on. A note counts the GPUs that it cannot use."""
    if not (listed := _listed_gpus()):
        return ()
    faults = _try_gpus(tuple(python_command(_TRY_GPUS)), listed)
    usable = tuple(name for name, fault in zip(listed, faults, strict=True) if not fault)
    if len(usable) < len(listed):
        note(
            f"torch cannot use {len(listed) - len(usable)} of the {len(listed)} GPUs that"
            f" nvidia-smi lists ({next(filter(None, faults))}), so the work goes to"
            f" {'the others' if usable else 'the CPU'}. Install a torch that suits the GPU and its"
            " driver, or leave the GPU out of CUDA_VISIBLE_DEVICES."
        )
    return usable


def cpu_has_bfloat16() -> bool:
    """In a worker: whether the CPU has bfloat16 instructions. Without them float32 is faster."""
    import torch

    probe = getattr(torch.cpu, "_is_avx512_bf16_supported", None)  # private, so it may go
    return bool(probe and probe() and torch.backends.mkldnn.is_available())  # type: ignore[no-untyped-call]


def gpu_has_bfloat16() -> bool:
    """In a worker: whether the GPU has bfloat16 instructions. A T4 or V100 only emulates them."""
    import torch

    return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)


@cache
def _try_gpus(command: tuple[str, ...], names: tuple[str, ...]) -> list[str]:
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ",".join(names)}
    try:
        run = subprocess.run(
            command, env=environment, capture_output=True, errors="replace", timeout=_TRY_SECONDS
        )
    except subprocess.TimeoutExpired:
        return [f"no answer in {_TRY_SECONDS} s"] * len(names)
    if run.returncode:
        return [run.stderr.strip().rpartition("\n")[2] or f"exit code {run.returncode}"] * len(
            names
        )
    return list(json.loads(run.stdout.splitlines()[-1]))


def _listed_gpus() -> tuple[str, ...]:
    try:
        if metadata.version("torch").endswith("+cpu"):
            return ()
        present = _nvidia_smi("--query-gpu=uuid", "--format=csv,noheader")
    except (metadata.PackageNotFoundError, OSError, subprocess.SubprocessError):
        return ()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is None:
        return tuple(present.split())
    names = (name.strip() for name in visible.split(","))
    return tuple(name for name in names if name.isdigit() or name.startswith(("GPU-", "MIG-")))


def _nvidia_smi(*arguments: str) -> str:
    command = ["nvidia-smi", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout
