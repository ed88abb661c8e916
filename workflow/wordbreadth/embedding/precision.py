"""Choose the fastest safe precision for a model, without importing torch or loading the model."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

from wordbreadth.config.choices import PRECISIONS
from wordbreadth.embedding.models import ModelSpec
from wordbreadth.errors import InputError

# The fastest precision that changes no ratio of two words' spreads by more than 1%, as measured by
# `wordbreadth benchmark precision`. int8 exceeds that limit, and so does XLM-R in bfloat16.
_SAFE_PRECISION_BY_MODEL = {"FacebookAI/roberta-base": "bfloat16"}
_CPU_FLAG_BY_PRECISION = {"int8": "avx2", "bfloat16": "avx512_bf16", "float16": "amx_fp16"}


def resolve_precision(spec: ModelSpec, device: str = "auto") -> ModelSpec:
    """Return `spec` with the precision "auto" replaced by the fastest safe precision on `device`."""
    if spec.precision == "auto":
        return replace(spec, precision=choose_fastest_precision(spec, device))
    if spec.precision not in PRECISIONS:
        raise InputError(f"unknown precision {spec.precision!r}; expected one of auto, {', '.join(PRECISIONS)}")
    return spec


def choose_fastest_precision(spec: ModelSpec, device: str = "auto") -> str:
    """Return the fastest precision that is safe for the model `spec` on this machine's `device`."""
    is_on_cpu = device == "cpu" or (device == "auto" and not _has_gpu())
    safe_precision = _SAFE_PRECISION_BY_MODEL.get(spec.name, "float32")
    if is_on_cpu and has_cpu_support(safe_precision):
        return safe_precision
    return "float32"


def has_cpu_support(precision: str) -> bool:
    """Return whether the CPU has instructions for matrix multiplication in the reduced `precision`."""
    return precision in _CPU_FLAG_BY_PRECISION and _CPU_FLAG_BY_PRECISION[precision] in _read_cpu_flags()


def is_mkl_faster() -> bool:
    """On AMD CPUs (sse4a) without AVX-512, MKL's float32 multiplication is a sixth faster than oneDNN's."""
    flags = _read_cpu_flags()
    return {"sse4a", "avx2"} <= flags and "avx512f" not in flags


@cache
def _read_cpu_flags() -> set[str]:
    """Return the CPU's feature flags on Linux, and an empty set on other systems."""
    try:
        with Path("/proc/cpuinfo").open() as file:
            return next((set(line.split()) for line in file if line.startswith("flags")), set())
    except OSError:
        return set()


def _has_gpu() -> bool:
    return Path("/dev/nvidiactl").exists() and os.environ.get("CUDA_VISIBLE_DEVICES") not in ("", "-1")
