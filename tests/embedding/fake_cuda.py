"""A fake CUDA device: its tensors compute on the CPU, report a CUDA device, and cannot be mixed with CPU tensors."""

from collections import Counter

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only

FAKE_PROPERTY_VALUES = {
    torch.Tensor.device: torch.device("cuda", 0),
    torch.Tensor.is_cuda: True,
    torch.Tensor.is_cpu: False,
}
CPU_ONLY_FUNCTIONS = {"numpy", "__array__", "pin_memory"}
METADATA_FUNCTIONS = {"device", "_parse_to", "_has_compatible_shallow_copy_type"}
MATMUL_FUNCTIONS = {"linear", "matmul", "mm", "bmm"}


class FakeCudaTensor(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl


def _is_device(value, device_type):
    return isinstance(value, str | torch.device) and str(value).partition(":")[0] == device_type


def _replace_cuda_with_cpu(value):
    return "cpu" if _is_device(value, "cuda") else value


def _convert_to_fake_tensor(tensor):
    return tensor if isinstance(tensor, FakeCudaTensor) else tensor.as_subclass(FakeCudaTensor)


class FakeCudaMode(TorchFunctionMode):
    """In this mode, the device "cuda" creates a `FakeCudaTensor`. `call_counts` counts the operations on them."""

    def __init__(self):
        super().__init__()
        self.call_counts = Counter()

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name = getattr(function, "__name__", "")
        kwargs = kwargs or {}
        arguments = tree_leaves((args, kwargs))
        tensors = [argument for argument in arguments if isinstance(argument, torch.Tensor)]
        has_cuda_tensor = any(isinstance(tensor, FakeCudaTensor) for tensor in tensors)
        has_cuda_device = any(_is_device(argument, "cuda") for argument in arguments)
        if name in METADATA_FUNCTIONS or not (has_cuda_tensor or has_cuda_device):
            return args[0].clone() if name == "pin_memory" else function(*args, **kwargs)
        if name == "__get__" and function.__self__ in FAKE_PROPERTY_VALUES:
            return FAKE_PROPERTY_VALUES[function.__self__]
        if name == "cpu" or (name == "to" and any(_is_device(argument, "cpu") for argument in arguments)):
            return function(*args, **kwargs).as_subclass(torch.Tensor).clone()

        if name in CPU_ONLY_FUNCTIONS or str(function).startswith(("mkldnn", "onednn")):
            raise RuntimeError(f"{name} is supported only on the CPU")
        if has_cuda_tensor and any(tensor.ndim and not isinstance(tensor, FakeCudaTensor) for tensor in tensors):
            raise RuntimeError(f"{name} received both CPU and CUDA tensors")
        if name in MATMUL_FUNCTIONS and not all(tensor.is_floating_point() for tensor in tensors):
            raise RuntimeError(f"CUDA does not support {name} for integer tensors")
        self.call_counts[name] += 1
        args, kwargs = tree_map(_replace_cuda_with_cpu, (args, kwargs))
        result = function(*args, **kwargs)
        if isinstance(result, torch.Tensor) and not has_cuda_tensor:
            result = result.clone()  # a copy to the device shares no memory with its source
        return tree_map_only(torch.Tensor, _convert_to_fake_tensor, result)
