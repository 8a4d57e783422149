"""Settings are dataclasses, so each default is written once: a keyword in Python, and an option on the command line."""

from dataclasses import field
from typing import Any


def setting(default: object, help: str) -> Any:
    return field(default=default, metadata={"help": help})
