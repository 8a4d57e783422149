"""Finding a registered file: under ``LATENTSVO_DATA``, in the cache, or by download. Its checksum must match."""

import hashlib
import logging
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

from latentsvo._base import environment, progress
from latentsvo._base.errors import InputError
from latentsvo.evaluation.registry import DataFile, task_data

_TIMEOUT = 10  # seconds of silence before the next address is tried
_PAUSES = (1, 3)  # seconds before the second and the third try at one address
_LONGEST_PAUSE = 20  # that a server may ask for
_BUSY = (429, 500, 502, 503, 504)


class DatasetUnavailable(InputError):
    """A registered file is not on this machine and could not be downloaded. The message says how to get it."""


class _Failure(Exception):
    """Why a download failed. If it may pass, `pause` is the least wait before another try, in seconds."""

    def __init__(self, reason: str, pause: int | None = None) -> None:
        super().__init__(reason)
        self.pause = pause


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
    host = urlsplit(url).netloc
    unfinished = target.with_name(f".partial-{os.urandom(8).hex()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with progress.step(f"Downloading {target.name} from {host}"), unfinished.open("x+b") as stream:
            _receive_patiently(url, host, stream)
            stream.seek(0)
            if hashlib.file_digest(stream, "sha256").hexdigest() != sha256:
                raise _Failure(f"the file from {host} has the wrong checksum")
        unfinished.replace(target)
    except _Failure as failure:
        return str(failure)
    except OSError as error:
        return f"cannot write to {target.parent}: {error.strerror}"
    finally:
        with suppress(OSError):
            unfinished.unlink()
    return None


def _receive_patiently(url: str, host: str, stream: IO[bytes]) -> None:
    for pause in _PAUSES:
        try:
            return _receive(url, host, stream)
        except _Failure as failure:
            if failure.pause is None or failure.pause > _LONGEST_PAUSE:
                raise
            logging.getLogger(__name__).info("Trying again, as %s.", failure)
            time.sleep(max(pause, failure.pause))
        stream.seek(0)
        stream.truncate()
    _receive(url, host, stream)


def _receive(url: str, host: str, stream: IO[bytes]) -> None:
    import requests

    try:
        response = requests.get(url, stream=True, timeout=_TIMEOUT)
    except requests.exceptions.SSLError as error:
        if not re.search("certificate|hostname", str(error), re.IGNORECASE):
            raise _Failure(f"no secure connection could be made to {host}") from error
        remedy = "if your network has certificates of its own, name their file in REQUESTS_CA_BUNDLE"
        raise _Failure(f"the certificate of {host} could not be verified: {remedy}") from error
    except requests.RequestException as error:
        proxy = "the proxy for " if isinstance(error, requests.exceptions.ProxyError) else ""
        raise _Failure(f"no answer from {proxy}{host}") from error
    except OSError as error:  # the file of certificates is missing
        raise _Failure(str(error)) from error
    with response:
        if not response.ok:
            asked = response.headers.get("Retry-After", "")
            pause = int(asked) if re.fullmatch("[0-9]{1,9}", asked) else 0
            raise _Failure(f"{host} answered {response.status_code}", pause if response.status_code in _BUSY else None)
        response.raw.enforce_content_length = True  # the default only from urllib3 2 on
        try:
            stream.writelines(response.iter_content(1 << 16))
        except requests.RequestException as error:
            raise _Failure(f"the file from {host} was cut off", pause=0) from error
