"""Device selection, parallelism, and the fastest exact matrix multiplication for each device."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import torch
from torch import Tensor

from wordbreadth.errors import InputError

# torch's default, MKL, runs at under half of oneDNN's rate on AMD CPUs. The operators are private to torch.
_HAS_ONEDNN = (
    torch.backends.mkldnn.is_available()
    and torch.backends.cpu.get_cpu_capability().startswith("AVX")
    and all(hasattr(torch.ops.mkldnn, name) for name in ("_reorder_linear_weight", "_linear_pointwise"))
)
# Below this count, oneDNN's setup for a new shape costs more than it saves.
_ONEDNN_MIN_MULTIPLICATIONS = 1 << 24
_CPU_BATCH_TOKENS = 512  # fits a core's cache
_GPU_BATCH_TOKENS = 32_768  # saturates a GPU


def choose_device(name: str | torch.device = "auto") -> torch.device:
    """Return the device `name`; "auto" is CUDA if available. Raise `InputError` if the device does not exist."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device_type = str(name).partition(":")[0]
    if device_type not in ("cpu", "cuda"):
        raise InputError(f"unknown device {name!r}; expected auto, cpu, cuda or cuda:N")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise InputError(
            f"device '{device}' was requested, but torch {torch.__version__} finds no such CUDA device; "
            "check the GPU driver and the torch build, or run on the CPU"
        )
    return device


def get_default_batch_tokens(device: torch.device) -> int:
    return _CPU_BATCH_TOKENS if device.type == "cpu" else _GPU_BATCH_TOKENS


def raise_mmap_threshold() -> None:
    """Allocate and free a large block. glibc then reuses smaller blocks instead of faulting in new pages."""
    torch.empty(30 << 20, dtype=torch.uint8)


def copy_to_device(tensor: Tensor, device: torch.device) -> Tensor:
    """Return `tensor` on `device`, without blocking the host on operations that are queued there."""
    if device.type == "cuda" and tensor.device.type == "cpu":
        with torch.cuda.device(device):  # otherwise `pin_memory` creates a CUDA context on GPU 0
            return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def prepack_weight(weight: Tensor) -> Tensor:
    """Return `weight` in the memory layout that is fastest for repeated calls of `linear`."""
    if _is_onednn_compatible(weight):
        return torch.ops.mkldnn._reorder_linear_weight(weight, 512)
    return weight


def linear(rows: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Return `rows @ weight.T + bias`, as `torch.nn.functional.linear` does."""
    if weight.is_mkldnn or (_is_onednn_compatible(rows) and len(rows) * weight.numel() >= _ONEDNN_MIN_MULTIPLICATIONS):
        return torch.ops.mkldnn._linear_pointwise(rows, weight, bias, "none", [], "")
    return torch.nn.functional.linear(rows, weight, bias)


def _is_onednn_compatible(tensor: Tensor) -> bool:
    return _HAS_ONEDNN and tensor.device.type == "cpu" and tensor.dtype in (torch.float32, torch.bfloat16)


@contextmanager
def use_full_precision() -> Iterator[None]:
    """Disable reduced-precision float32 multiplication, autocast and gradients, which the caller may have enabled."""
    backends = (torch.backends.cuda.matmul, torch.backends.mkldnn.matmul)  # type: ignore[attr-defined]
    previous_precisions = [backend.fp32_precision for backend in backends]
    for backend in backends:
        backend.fp32_precision = "ieee"
    try:
        with torch.autocast("cpu", enabled=False), torch.autocast("cuda", enabled=False), torch.no_grad():
            yield
    finally:
        for backend, precision in zip(backends, previous_precisions, strict=True):
            backend.fp32_precision = precision


def map_over_cores[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], device: torch.device
) -> list[Result]:
    """Return `function(item)` for each item, computed with one CPU core per item, or sequentially on a GPU.

    This is faster than parallelizing each small operation, and it makes rounding, and therefore the results,
    independent of the core count.
    """
    core_count = torch.get_num_threads()
    if device.type == "cuda" or core_count == 1:
        return [function(item) for item in items]
    try:
        with ThreadPoolExecutor(core_count, initializer=_initialize_worker_thread) as executor:
            return list(executor.map(function, items))
    finally:
        torch.set_num_threads(core_count)


def _initialize_worker_thread() -> None:
    torch.get_num_threads()  # triggers torch's lazy per-thread initialization, which would undo the next line
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
