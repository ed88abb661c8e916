"""`wordbreadth clean`: delete what only earlier configs needed, or clear the commands' cache."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import yaml

from wordbreadth.cli.streams import print_output
from wordbreadth.config.yaml_file import read_config_text
from wordbreadth.embedding.store.shards import MARKER_SUFFIX, SHARD_SUFFIX
from wordbreadth.errors import InputError
from wordbreadth.pipeline.command_store import get_cache_store
from wordbreadth.pipeline.project import lock_project
from wordbreadth.pipeline.workflow_config import load_config
from wordbreadth.pipeline.workflow_plan import WorkflowPlan
from wordbreadth.storage.atomic import TEMPORARY_SUFFIX
from wordbreadth.storage.eviction import count_bytes, delete_files, list_command_files
from wordbreadth.storage.format1 import is_migration_pending
from wordbreadth.storage.memos import list_memos
from wordbreadth.storage.paths import PROJECT_STORE, StorePaths
from wordbreadth.storage.pins import lock_for_deletion
from wordbreadth.storage.serialization import is_stored_file, read_json

_CONFIG_PATH = Path("config.yaml")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--cache", action="store_true", help="clear the commands' cache instead")
    parser.add_argument("--dry-run", "-n", action="store_true", help="only say how much would be deleted")


def run_command(arguments: Namespace) -> None:
    if arguments.cache:
        _clean_cache(arguments.dry_run)
    else:
        _clean_project(arguments.dry_run)


def _clean_cache(dry_run: bool) -> None:
    """Delete what the commands stored: in the user's cache and, in a project's directory, in its store."""
    cache_store = get_cache_store()
    cache_files = list_command_files(cache_store, cache_store.directory) + list_memos()
    sizes = _delete_unpinned_files(cache_store, cache_files, dry_run)
    if project_files := list_command_files(PROJECT_STORE, PROJECT_STORE.commands):
        sizes += _delete_unpinned_files(PROJECT_STORE, project_files, dry_run)
    _print_summary(sizes, dry_run)


def _clean_project(dry_run: bool) -> None:
    if not PROJECT_STORE.directory.is_dir():
        raise InputError("there are no stored results in this directory; --cache clears the commands' cache")
    if is_migration_pending(PROJECT_STORE):
        raise InputError("these results are from an earlier release; run once, which migrates their vectors")
    lock = lock_project()
    try:
        _print_summary(_delete_unpinned_files(PROJECT_STORE, _list_unneeded_files(), dry_run), dry_run)
    finally:
        lock.release()


def _list_unneeded_files() -> list[Path]:
    needed_paths = _collect_needed_paths()
    files = list_command_files(PROJECT_STORE, PROJECT_STORE.commands)
    for path in PROJECT_STORE.directory.rglob("*"):
        is_needed = path.suffix != TEMPORARY_SUFFIX and not needed_paths.isdisjoint([path, *path.parents])
        if is_needed or path.is_symlink() or not path.is_file() or not is_stored_file(path):
            continue
        if path.suffix == SHARD_SUFFIX and path.with_suffix(MARKER_SUFFIX).exists():
            files.append(path.with_suffix(MARKER_SUFFIX))  # first, so that the shard never counts as lost
        files.append(path)
    return list(dict.fromkeys(files))


def _collect_needed_paths() -> set[Path]:
    """Return what this directory's config needs, and what the last run that started does."""
    store = PROJECT_STORE
    paths: set[Path] = set()
    if store.needed_paths.exists():
        paths.update(map(Path, read_json(store.needed_paths)["paths"]))
    if _CONFIG_PATH.exists():
        config = load_config(yaml.safe_load(read_config_text(_CONFIG_PATH)), [_CONFIG_PATH])
        paths.update(WorkflowPlan(config).list_stored_paths())
    if not paths:
        raise InputError("there is no config.yaml here, and no run has started; nothing was deleted")
    return paths | {store.needed_paths, store.datasets, store.findings, store.format1_provenance}


def _delete_unpinned_files(store: StorePaths, files: list[Path], dry_run: bool) -> list[int]:
    """Delete those of `files` that no running command uses, and return the size of each in bytes."""
    with lock_for_deletion(store) as is_pinned:
        unpinned_files = [path for path in files if not is_pinned(path)]
        sizes = [count_bytes([path]) for path in unpinned_files]
        try:
            delete_files([] if dry_run else unpinned_files, store.directory)
        except OSError as error:
            raise InputError(f"could not delete {error.filename}: {error.strerror}") from None
    if kept_count := len(files) - len(unpinned_files):
        print_output(f"Kept {kept_count} files that a running command uses")
    return sizes


def _print_summary(sizes: list[int], dry_run: bool) -> None:
    print_output(f"{'Would delete' if dry_run else 'Deleted'} {len(sizes)} files ({sum(sizes) / 1e6:,.0f} MB)")
