"""`wordbreadth run`: Snakemake with this workflow and a profile, showing progress in place of Snakemake's log."""

import os
import signal
import subprocess
import sys
import time
from argparse import SUPPRESS, ArgumentParser, Namespace
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import psutil

from wordbreadth.cli.streams import print_output
from wordbreadth.config.yaml_file import read_config_text
from wordbreadth.errors import InputError
from wordbreadth.pipeline.project import (
    BUNDLE_DIRECTORY,
    ERROR_PREFIX,
    format_run_summary,
    list_job_errors,
    lock_project,
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Any other argument goes to Snakemake: see `snakemake --help`."
    parser.add_argument(
        "--configfile", "--configfiles", action="extend", nargs="+", metavar="FILE", help="default: config.yaml"
    )
    parser.add_argument("--directory", "-d", default=".", metavar="DIR", help="the project directory")
    parser.add_argument("--profile", default="cpu", help="cpu (the default), gpu, slurm, or your own directory")
    parser.add_argument("--cores", "-c", nargs="?", const="all", metavar="N", help="default: all")
    parser.add_argument("--dry-run", "--dryrun", "-n", action="store_true", help="only list what would run")
    parser.add_argument("--printshellcmds", "-p", action="store_true", help="show Snakemake's log of each job")
    parser.add_argument("--snakefile", "-s", default=BUNDLE_DIRECTORY / "workflow" / "Snakefile", help=SUPPRESS)


def run_command(arguments: Namespace) -> None:
    directory, extra_arguments = Path(arguments.directory), arguments.snakemake_arguments
    _check_repeated_options(extra_arguments)
    for path in arguments.configfile or directory.glob("config.yaml"):
        read_config_text(Path(path))
    command = _build_snakemake_command(arguments)
    if arguments.dry_run:
        sys.exit(subprocess.call(command))

    lock_project(directory).release()  # the workflow acquires it; this only fails sooner
    # Jobs on a cluster cannot write to this terminal, so there Snakemake's log is the only progress.
    has_executor = any(argument.startswith(("--executor", "-e")) for argument in extra_arguments)
    is_local = arguments.profile in ("cpu", "gpu") and not has_executor
    shows_log = not is_local or arguments.printshellcmds or "--verbose" in extra_arguments
    start_time = time.time()
    process = subprocess.Popen(command, stderr=None if shows_log else subprocess.PIPE, text=True, errors="replace")
    log = _wait_for_snakemake(process)
    if process.returncode:
        planning_errors = [line for line in log.splitlines() if line.startswith(ERROR_PREFIX)]
        sys.exit("\n".join(list_job_errors(directory, start_time) or planning_errors) or log or process.returncode)
    if not shows_log:  # with another target, an earlier report's findings may be stale
        print_output(format_run_summary(directory, start_time if extra_arguments else 0))


def _check_repeated_options(snakemake_arguments: list[str]) -> None:
    """Of an option that has values, Snakemake would keep only the last occurrence."""
    seen_options = set()
    for argument, next_argument in pairwise([*snakemake_arguments, "--"]):
        option, separator, _ = argument.partition("=")
        if option.startswith("-") and (separator or not next_argument.startswith("-")):
            if option in seen_options:
                raise InputError(f"{option} is given more than once; give it once, with all of its values")
            seen_options.add(option)


def _build_snakemake_command(arguments: Namespace) -> list[str]:
    command = [sys.executable, "-P", "-m", "wordbreadth.cli.snakemake_main", *arguments.snakemake_arguments]
    # The workflow has its own lock. Snakemake's would outlive a killed run, and block the next.
    command += ["--rerun-incomplete", "--nolock"]
    command += ["--snakefile", os.fspath(arguments.snakefile), "--directory", arguments.directory]
    command += ["--profile", _resolve_profile(arguments.profile)]
    if arguments.cores:
        command += ["--cores", arguments.cores]
    if arguments.configfile:
        command += ["--configfile", *arguments.configfile]
    if arguments.dry_run:
        command.append("--dry-run")
    if arguments.printshellcmds:
        command.append("--printshellcmds")
    return command


def _resolve_profile(name: str) -> str:
    """Return a bundled profile's directory if `name` names one, and no directory of the user's."""
    bundled = BUNDLE_DIRECTORY / "config" / "profiles" / Path(name).name
    is_bundled_name = name.rstrip("/") in (bundled.name, f"config/profiles/{bundled.name}")
    return os.fspath(bundled) if is_bundled_name and bundled.is_dir() and not Path(name).exists() else name


def _wait_for_snakemake(process: subprocess.Popen[str]) -> str:
    """Return its captured log. After a signal, it is given the time to cancel its jobs, on a cluster too."""
    signal.signal(signal.SIGTERM, lambda *_: _interrupt_snakemake(process))
    try:
        return process.communicate()[1] or ""
    except KeyboardInterrupt:
        process.communicate()
        raise


def _interrupt_snakemake(process: subprocess.Popen[str]) -> None:
    """Act as Ctrl-C does. On SIGTERM, Snakemake would let its jobs continue, and can deadlock."""
    jobs = [child for child in psutil.Process().children(recursive=True) if child.pid != process.pid]
    process.send_signal(signal.SIGINT)
    for job in jobs:
        with suppress(psutil.NoSuchProcess):
            job.terminate()
    raise KeyboardInterrupt
