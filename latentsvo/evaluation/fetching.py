"""Finding a registered file: under ``LATENTSVO_DATA``, in the cache, or by download. Its checksum must match."""

import hashlib
import logging
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from latentsvo._base import environment, progress
from latentsvo._base.errors import InputError
from latentsvo.evaluation.registry import DataFile, task_data

_TIMEOUT = 10  # seconds of silence before the next address is tried


class DatasetUnavailable(InputError):
    """A registered file is not on this machine and could not be downloaded. The message says how to get it."""


def fetch(file: DataFile) -> Path:
    """The path of a copy of `file` with the registered checksum."""
    cached = environment.cache_folder() / "datasets" / file.path
    folder = environment.data_folder()
    obstacles = []
    for path in [folder / file.path, cached] if folder else [cached]:
        try:
            with path.open("rb") as stream:
                if hashlib.file_digest(stream, "sha256").hexdigest() == file.sha256:
                    return path
            obstacles.append(f"{path} has the wrong checksum")
        except FileNotFoundError:
            continue
        except OSError as error:
            obstacles.append(f"{path}: {error.strerror}")

    if environment.offline():
        obstacles.append("LATENTSVO_OFFLINE forbids downloads")
    else:
        for url in file.urls:
            if not (obstacle := _download(url, file.sha256, cached)):
                return cached
            obstacles.append(obstacle)
    raise DatasetUnavailable(
        f"{cached.name} is not available ({'; '.join(dict.fromkeys(obstacles))}). "
        f"Download {' or '.join(file.urls)} and save it as {folder / file.path if folder else cached}"
    )


def fetch_for_task(task: str) -> Path:
    """The first of a task's registered files that can be had."""
    data = task_data(task)
    logging.getLogger(__name__).info("Data: %s.", data.credit)
    for file in data.files[:-1]:
        with suppress(DatasetUnavailable):
            return fetch(file)
    return fetch(data.files[-1])


def _download(url: str, sha256: str, target: Path) -> str | None:
    """Download to a temporary name, check and rename. Returns what went wrong, if anything."""
    import pooch
    from requests import RequestException

    host = urlsplit(url).netloc
    logger = pooch.get_logger()
    was_disabled, logger.disabled = logger.disabled, True
    try:
        with progress.step(f"Downloading {target.name} from {host}"):
            downloader = pooch.HTTPDownloader(timeout=_TIMEOUT)
            pooch.retrieve(url, f"sha256:{sha256}", fname=target.name, path=target.parent, downloader=downloader)
    except RequestException as error:
        return f"no answer from {host}" if error.response is None else f"{host} answered {error.response.status_code}"
    except ValueError:
        return f"the file from {host} has the wrong checksum"
    except OSError:
        return f"cannot write to {target.parent}"
    finally:
        logger.disabled = was_disabled
    return None
