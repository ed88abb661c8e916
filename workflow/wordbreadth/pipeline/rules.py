"""The functions that the Snakemake rules call. They only read, so that reading the Snakefile changes nothing."""

import shlex
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from wordbreadth.config.options import DeviceOptions
from wordbreadth.errors import InputError
from wordbreadth.pipeline.project import ERROR_PREFIX
from wordbreadth.pipeline.stages import has_lost_vectors
from wordbreadth.storage.paths import PROJECT_STORE
from wordbreadth.storage.serialization import read_json


@contextmanager
def exit_on_input_error() -> Iterator[None]:
    """Print an `InputError` as one line, where Snakemake would print a traceback."""
    try:
        yield
    except InputError as error:
        sys.exit(f"{ERROR_PREFIX}{error}")


def make_job_command(deployment_methods: Iterable[Any], device_options: DeviceOptions) -> Callable[..., str]:
    """Return the param that starts a rule's command. It takes `resources`, so Snakemake does not track it."""
    python = shlex.quote(sys.executable)
    if any(method.name == "CONDA" for method in deployment_methods):
        python = f"env PYTHONPATH={shlex.quote(str(Path(__file__).parents[2]))} python"
    options = shlex.quote(encode_json(device_options.select(DeviceOptions)))

    def get_command(wildcards: Any, resources: Any) -> str:
        command = f"{python} -P -m wordbreadth.cli.job --device-options {options}"
        return command if resources.get("gpu") is None else f"{command} --gpus {resources.get('gpu')}"

    return get_command


def encode_json(value: Any) -> str:
    """Return a param that Snakemake can compare with the last run's, and that a job can parse."""
    return to_json(value).decode()


def scale_resource(base: float, per_input_mb: float = 0) -> Callable[..., int]:
    """Return an estimate of memory in MB, or of runtime in minutes, that grows with the input and the attempt."""

    def estimate_resource(wildcards: Any, input: Any, attempt: int) -> int:
        input_mb = sum(Path(file).stat().st_size for file in input if Path(file).exists()) / 1e6
        return round((base + per_input_mb * input_mb) * attempt)

    return estimate_resource


def get_store_generation(model: str) -> int:
    """Return a number that rises when vectors are deleted. Shards are no rule's outputs, so Snakemake cannot tell."""
    path = PROJECT_STORE.get_model(model)
    if not path.exists():
        return 0
    return read_json(path).get("generation", 0) + has_lost_vectors(PROJECT_STORE, model)
