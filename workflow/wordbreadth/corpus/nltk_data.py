"""Install NLTK's corpora: from a zip on its search path, from its server, or else from conda-forge."""

import asyncio
import tarfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

from wordbreadth import progress
from wordbreadth.errors import InputError
from wordbreadth.storage.digests import hash_file

CONDA_PACKAGE = "nltk_data==2022.05.27"
_CONDA_CORPORA_DIRECTORY = "lib/nltk_data/corpora/"


def get_search_path() -> list[Path]:
    """Return the directories in which NLTK looks for corpora."""
    import nltk.data

    return [Path(root) / "corpora" for root in nltk.data.path]


def install_corpus(name: str, all_names: Sequence[str], output_directory: Path) -> None:
    """Create `output_directory / name`. The name is an NLTK package, or a directory inside one.

    conda-forge has every corpus in one large package, so that route extracts `all_names`.
    """
    package_id = name.partition("/")[0]
    archives = [directory / f"{package_id}.zip" for directory in get_search_path()]
    archive = next(filter(Path.is_file, archives), None) or _download_nltk_package(package_id, output_directory)
    if archive is None:
        _extract_conda_package(_download_conda_package(output_directory), all_names, output_directory)
        return
    with zipfile.ZipFile(archive) as zip_file:
        members = [member for member in zip_file.namelist() if member.startswith(f"{name}/")]
        zip_file.extractall(output_directory, members)


def _download_nltk_package(package_id: str, output_directory: Path) -> Path | None:
    """Return the path of the downloaded zip, or None if NLTK's server cannot be reached."""
    import nltk.data
    from nltk.downloader import Downloader, ErrorMessage

    download_directory = output_directory / "download"
    download_directory.mkdir(mode=0o700)
    downloader = Downloader(download_dir=str(download_directory))
    try:
        downloader.index()
    except OSError as error:
        progress.print_status(f"NLTK's server cannot be reached ({error})")
        return None

    nltk.data.path.append(str(download_directory))  # NLTK writes only inside its search path
    try:
        package = downloader.info(package_id)
        progress.print_status(f"Downloading {package_id} from NLTK ({package.size / 1e6:.1f} MB, once)")
        for message in downloader.incr_download(package, extract=False):
            if isinstance(message, ErrorMessage):
                raise ValueError(message.message)
    except (OSError, ValueError) as error:
        raise InputError(f"could not download {package_id!r} from NLTK: {error}") from error
    finally:
        nltk.data.path.remove(str(download_directory))
    return download_directory / package.filename


def _download_conda_package(output_directory: Path) -> Path:
    import rattler
    from rattler.package_streaming import download_to_path

    package_path = output_directory / "package.tar.bz2"

    async def download_package() -> bytes | None:
        # The data is the same on every platform.
        results = await rattler.Gateway().query(["conda-forge"], ["linux-64"], [CONDA_PACKAGE], recursive=False)
        record = next(record for records in results for record in records)
        await download_to_path(rattler.Client(), record.url, package_path)
        return record.sha256

    progress.print_status(f"Downloading {CONDA_PACKAGE} from conda-forge instead (496 MB, once)")
    try:
        expected_sha256 = asyncio.run(download_package())
    except Exception as error:
        raise InputError(
            f"could not download {CONDA_PACKAGE} ({error}); connect to the internet, or put the data on NLTK's "
            "search path"
        ) from error
    if bytes.fromhex(hash_file(package_path)) != expected_sha256:
        raise InputError(f"the download of {CONDA_PACKAGE} does not match its checksum; run again")
    return package_path


def _extract_conda_package(package_path: Path, names: Sequence[str], output_directory: Path) -> None:
    prefixes = tuple(f"{_CONDA_CORPORA_DIRECTORY}{name}/" for name in names)

    def select_member(member: tarfile.TarInfo, destination: str) -> tarfile.TarInfo | None:
        if not (member.isfile() and member.name.startswith(prefixes)):
            return None
        return tarfile.data_filter(member.replace(name=member.name.removeprefix(_CONDA_CORPORA_DIRECTORY)), destination)

    progress.print_status("Extracting the corpora and wordnets (a few minutes)")
    with tarfile.open(package_path, "r:bz2") as archive:
        archive.extractall(output_directory, filter=select_member)
