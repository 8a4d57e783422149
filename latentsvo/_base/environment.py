"""What latentsvo takes from its surroundings: environment variables, cores and memory."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from latentsvo._base.errors import InputError

_GROUPS, _OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# For versions 2 and 1 of control groups: the file with the limit, and the key in memory.stat of what is in use.
_GROUP_FILES = {"": ("memory.max", "anon"), "memory": ("memory.limit_in_bytes", "total_rss")}


def cache_folder() -> Path:
    """Where the default model and downloads are kept: ``LATENTSVO_CACHE``, or the user's cache folder."""
    if chosen := os.environ.get("LATENTSVO_CACHE"):
        return Path(chosen).expanduser()
    from platformdirs import user_cache_path

    return user_cache_path("latentsvo")


def data_folder() -> Path | None:
    """``LATENTSVO_DATA``: a folder of evaluation sets, looked in before any download."""
    chosen = os.environ.get("LATENTSVO_DATA")
    return Path(chosen).expanduser() if chosen else None


def offline() -> bool:
    """Whether ``LATENTSVO_OFFLINE`` forbids downloads."""
    return os.environ.get("LATENTSVO_OFFLINE", "").lower() not in ("", "0", "false", "no")


def cores() -> int:
    """The cores that this process may use, within any container limit."""
    from joblib import cpu_count

    return int(cpu_count())


def require_memory(size: float, purpose: str, remedy: str) -> None:
    """Refuse a job that needs `size` bytes when the machine, the container or ``ulimit`` leaves less."""
    import psutil

    rooms = [(psutil.virtual_memory().available, "")]
    rooms += [(room, " under the limit of this container or job") for room in _room_in_groups()]
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        used = process.memory_info()
        for kind, taken in [(psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)]:
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                rooms.append((limit - taken, " under the limit set by ulimit"))
    free, where = min(rooms)
    if size > free:
        needed, left = (f"{max(amount, 0) / 1e9:,.{1 if size > 1e10 else 2}f} GB" for amount in (size, free))
        raise InputError(f"{purpose} needs {needed} of memory, and {left} is free{where}. {remedy}")


def _room_in_groups() -> Iterator[int]:
    """The bytes left in each Linux control group around this process. Cached files give way, so they count as free."""
    memberships = []
    with suppress(OSError):
        memberships = [line.split(":", 2) for line in _OWN_GROUPS.read_text().splitlines()]
    for _, controller, path in memberships:
        if controller in _GROUP_FILES:
            limit_file, used = _GROUP_FILES[controller]
            group = Path(path.lstrip("/"))
            for each in (group, *group.parents):
                with suppress(OSError, ValueError, KeyError):  # no such folder in a container, or the limit is "max"
                    folder = _GROUPS / controller / each
                    usage = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
                    yield int((folder / limit_file).read_text()) - int(usage[used])
