"""From the name of a device to its back end."""

import re
from typing import Any

from latentsvo._base.environment import cores
from latentsvo._base.errors import InputError, missing_extra
from latentsvo.factorize._backend import Backend


def backend_for(device: Any, small: bool = False) -> Backend:
    """The back end of a `device` as the user named it. A `small` job is not worth threads."""
    name = str(device).lower()
    if name == "cpu":
        return Backend(1 if small else cores())
    if not re.fullmatch("torch-cpu|cuda(:[0-9]{1,2})?", name):
        raise InputError(f"device must be cpu, cuda, cuda:N or torch-cpu; got {device!r}.")
    try:
        from latentsvo.factorize._torch import TorchBackend
    except ModuleNotFoundError as error:
        if error.name != "torch":
            raise
        raise missing_extra(f"The device {name} needs PyTorch", "torch") from error
    return TorchBackend(name)
