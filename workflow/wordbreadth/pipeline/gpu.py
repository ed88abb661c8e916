"""Assign a GPU to a job. Snakemake counts GPUs, but does not assign them."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path

from filelock import BaseFileLock

from wordbreadth.storage.cache import get_user_id
from wordbreadth.storage.locks import create_lock, try_acquire

_JOBS_PER_SHARED_GPU = 2
_POLL_INTERVAL_SECONDS = 0.2


@contextmanager
def reserve_gpu(is_exclusive: bool) -> Iterator[None]:
    """Wait for a free GPU and hide the others, before torch can create a context on any. With no GPU, do nothing.

    A job that requested a GPU shares it with no other such job. Other jobs spread over the GPUs, a few to each.
    """
    gpus = list_visible_gpus()
    if not gpus:
        yield
        return
    name, lock = _wait_for_slot(gpus, 1 if is_exclusive else _JOBS_PER_SHARED_GPU)
    os.environ["CUDA_VISIBLE_DEVICES"] = name
    try:
        yield
    finally:
        lock.release()


def list_visible_gpus() -> list[tuple[str, str]]:
    """Return each GPU's name in CUDA_VISIBLE_DEVICES and its UUID, as a scheduler renumbers those that a job sees."""
    if not shutil.which("nvidia-smi"):
        return []
    command = ["nvidia-smi", "--query-gpu=index,uuid", "--format=csv,noheader"]
    lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    uuids = dict(line.split(", ") for line in lines if line.count(", ") == 1)
    names = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(uuids.values())).split(",")
    return [(name, uuids.get(name, name.replace("/", "-"))) for name in names if name not in ("", "-1")]


def _wait_for_slot(gpus: list[tuple[str, str]], slots_per_gpu: int) -> tuple[str, BaseFileLock]:
    while True:
        for slot, (name, uuid) in product(range(slots_per_gpu), gpus):
            lock = create_lock(Path(tempfile.gettempdir(), f"wordbreadth-{get_user_id()}-{uuid}-{slot}.lock"))
            if try_acquire(lock):
                return name, lock
        time.sleep(_POLL_INTERVAL_SECONDS)
