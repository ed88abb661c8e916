"""The provenance and outputs of a project that has format version 1. embedding/store/format1.py has its vectors."""

import re
from pathlib import Path
from typing import Any

from wordbreadth.storage.atomic import write_text
from wordbreadth.storage.ownership import register_output
from wordbreadth.storage.paths import (
    FIGURES_DIRECTORY,
    PROJECT_STORE,
    PROVENANCE_PATH,
    REPORT_PATH,
    TABLES_DIRECTORY,
    StorePaths,
)
from wordbreadth.storage.serialization import read_json

_MTIME_TOLERANCE_SECONDS = 60  # a directory copied without its timestamps has its files in any order
_OUTPUT_NAME = re.compile(
    r"provenance\.json|report\.html|(ranking|dropped|pair_tests|cross_lingual|scan|error_rates|gap_precision|"
    r"gap_rejection|timing|meaning_frequency|calibration|layer_sweep|alignment|calibration_qq|power)\.(tsv|tex|png|pdf)"
)


def read_format1_provenance(paths: StorePaths) -> dict[str, Any] | None:
    """Return the provenance of the last run that stored format 1, if its shards are still there."""
    if not paths.format1_shards.is_dir():
        return None
    for path in (paths.format1_provenance, paths.provenance):
        if path.exists() and "keys" in read_json(path):
            return read_json(path)
    return None


def is_migration_pending(paths: StorePaths) -> bool:
    """Return whether the files of format 1 are still the project's results, as no later run has finished."""
    if read_format1_provenance(paths) is None:
        return False
    return not paths.provenance.exists() or "keys" in read_json(paths.provenance)


def list_unregistered_outputs() -> list[Path]:
    """Return the project's outputs that are as format 1 left them. It had no ownership ledger."""
    if not _has_unmigrated_outputs():
        return []
    marker_times = [marker.stat().st_mtime for marker in PROJECT_STORE.format1_markers.iterdir()]
    finish_time = max(marker_times) + _MTIME_TOLERANCE_SECONDS
    paths = [PROVENANCE_PATH, REPORT_PATH, *TABLES_DIRECTORY.glob("*"), *FIGURES_DIRECTORY.glob("*")]
    outputs = [path for path in paths if path.exists() and _OUTPUT_NAME.fullmatch(path.name)]
    return [path for path in outputs if path.stat().st_mtime <= finish_time]


def migrate_outputs() -> None:
    """Register those outputs, and copy the provenance before a later run replaces it."""
    if not _has_unmigrated_outputs():
        return
    for path in list_unregistered_outputs():
        register_output(path, path)
    write_text(PROJECT_STORE.format1_provenance, PROVENANCE_PATH.read_text("utf-8"))


def _has_unmigrated_outputs() -> bool:
    if PROJECT_STORE.format1_provenance.exists() or not any(PROJECT_STORE.format1_markers.glob("*")):
        return False
    return read_format1_provenance(PROJECT_STORE) is not None
