"""What a run's results were computed from."""

from contextlib import suppress
from dataclasses import asdict
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import wordbreadth
from wordbreadth.embedding.store.identity import ModelIdentity
from wordbreadth.report.run import Run
from wordbreadth.storage.serialization import FORMAT_VERSION

_LIBRARIES = (
    *("fugashi", "jinja2", "matplotlib", "numpy", "pandas", "pyarrow", "regex", "scipy", "sentencex", "simplemma"),
    *("snakemake", "tokenizers", "torch", "transformers", "unidic-lite"),
)


def build_provenance(run: Run) -> dict[str, Any]:
    """Return the content of provenance.json."""
    models = {}
    for name, path in run.model_paths.items():
        identity = ModelIdentity.from_file(path)
        models[name] = asdict(identity.spec.shorten_paths())
        models[name] |= {"digest": identity.weights, "vectors": identity.directory_name}
    return {
        "format_version": FORMAT_VERSION,
        **run.provenance,
        "models": models,
        "libraries": get_library_versions(),
        "conditions": [asdict(condition) for condition in run.conditions],
    }


def get_library_versions() -> dict[str, str]:
    """Return the version of each installed library. Under Python 3.15, fugashi and unidic-lite are absent."""
    versions = {}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    versions["wordbreadth"] = wordbreadth.__version__  # a job in a conda environment runs it from source
    return versions
