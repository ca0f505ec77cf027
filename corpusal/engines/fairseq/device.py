"""Where a worker computes, and in which precision. All that is particular to CUDA is here."""

from dataclasses import dataclass
from typing import Any

import torch
from numpy.typing import NDArray

from corpusal.runtime.hardware import cpu_has_bfloat16, gpu_has_bfloat16
from corpusal.runtime.worker import allowance


@dataclass(frozen=True)
class Device:
    name: str = "cpu"
    memory: int = 0  # bytes of a GPU. A CPU has 0: its batches are kept small, for its cache
    training: torch.dtype = torch.float32  # of matrix products; the weights stay in float32
    decoding: torch.dtype = torch.float32

    def upload(self, array: NDArray[Any]) -> torch.Tensor:
        """The array on this device. A copy from pinned memory does not wait for the GPU."""
        tensor = torch.from_numpy(array)
        if self.name == "cuda":
            return tensor.pin_memory().to(self.name, non_blocking=True)
        return tensor


def open_device(half_precision: bool) -> Device:
    """In a worker: its GPU, or else its cores."""
    torch.set_num_threads(allowance().threads)
    if not torch.cuda.is_available():
        return (
            Device(training=torch.bfloat16) if half_precision and cpu_has_bfloat16() else Device()
        )
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each shape of batch
    memory = torch.cuda.get_device_properties(0).total_memory
    if not half_precision:
        return Device("cuda", memory)
    # Decoding needs no wide range, and float16 has three more bits for the scores.
    training = torch.bfloat16 if gpu_has_bfloat16() else torch.float16
    return Device("cuda", memory, training, torch.float16)
