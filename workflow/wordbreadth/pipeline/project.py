"""The project directory around a run: its lock, what Snakemake cannot see for itself, and what the run reported.

`wordbreadth run` imports this module, so it must not import pandas.
"""

import uuid
from collections.abc import Iterable
from pathlib import Path

from filelock import BaseFileLock

from wordbreadth.errors import InputError
from wordbreadth.storage.atomic import write_text
from wordbreadth.storage.format1 import list_unregistered_outputs, migrate_outputs
from wordbreadth.storage.locks import create_lock, is_soft_lock, try_acquire
from wordbreadth.storage.ownership import is_owned
from wordbreadth.storage.paths import LOGS_DIRECTORY, PROJECT_LOCK_PATH, PROJECT_STORE, RESULTS_DIRECTORY
from wordbreadth.storage.serialization import read_json, write_json

ERROR_PREFIX = "wordbreadth: "
_PACKAGE_DIRECTORY = Path(__file__).parents[1]
# The directory with workflow/ and config/. A wheel has it inside the package, and a checkout around it.
BUNDLE_DIRECTORY = _PACKAGE_DIRECTORY / "bundle"
if not BUNDLE_DIRECTORY.is_dir():
    BUNDLE_DIRECTORY = _PACKAGE_DIRECTORY.parents[1]


def lock_project(directory: Path = Path()) -> BaseFileLock:
    """Return the acquired lock, or raise `InputError`. Unlike Snakemake's own lock, it ends with its process."""
    path = directory.absolute() / PROJECT_LOCK_PATH
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = create_lock(path)
    if not try_acquire(lock):
        advice = f"; if that run was killed, delete {path}" if is_soft_lock(lock) else ""
        raise InputError(f"another run is still going in {directory.absolute()}{advice}")
    return lock


def start_run(needed_paths: Iterable[Path]) -> BaseFileLock:
    """Lock the project, and record the stored paths that `clean` must keep."""
    lock = lock_project()
    write_json(PROJECT_STORE.needed_paths, {"paths": list(map(str, needed_paths))})
    return lock


def initialize_project(output: Path) -> None:
    """Write the marker that every stage depends on, after migrating the outputs of format 1."""
    migrate_outputs()
    write_text(output, uuid.uuid4().hex)


def check_outputs_are_owned(paths: Iterable[Path]) -> None:
    """Raise `InputError` if a run would replace a file of the user's."""
    unregistered = list_unregistered_outputs()
    foreign_paths = [path for path in paths if path.exists() and not is_owned(path) and path not in unregistered]
    if foreign_paths:
        raise InputError(
            f"this run would replace {', '.join(map(str, foreign_paths))}, which wordbreadth did not write or you "
            "have edited; move or rename that, and run again"
        )


def list_job_errors(directory: Path, start_time: float) -> list[str]:
    """Return the errors for the user in the logs that were written since `start_time`."""
    errors = set()
    for log in (directory / LOGS_DIRECTORY).rglob("*.log"):
        if log.stat().st_mtime >= start_time:
            text = "\n" + log.read_text("utf-8", "replace")
            if message := text.partition(f"\n{ERROR_PREFIX}")[2].strip():
                errors.add(ERROR_PREFIX + message)
    return sorted(errors)


def format_run_summary(directory: Path, start_time: float) -> str:
    """Return the findings in brief, or nothing if the report is older than `start_time`."""
    path = directory / PROJECT_STORE.findings
    if not path.exists() or path.stat().st_mtime < start_time:
        return ""
    location = f"Results are in {directory.absolute() / RESULTS_DIRECTORY}: report.html, tables/ and figures/"
    return "\n".join(["", *read_json(path)["lines"], location])
