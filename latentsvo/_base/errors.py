"""The errors that a user can mend. The command line prints them as one message."""

from collections.abc import Collection, Iterable
from numbers import Integral


class InputError(ValueError):
    """A file, word or setting that cannot be used. The message says where, why and what to do."""


class UnknownWordError(InputError, KeyError):
    """A word that is not in the vocabulary."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put the message in quotes


def missing_extra(what: str, extra: str) -> InputError:
    """`what` is as in "Pictures need Matplotlib"."""
    return InputError(f'{what}. In a clone of latentsvo, run: pip install ".[{extra}]"')


def whole(name: str, value: object, least: int, most: int = 2**32 - 1) -> int:
    """`value` as a plain int, if it is a whole number in range."""
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise InputError(f"{name} must be a whole number from {least:,} to {most:,}, not {value!r}.")
    return int(value)


def check_whole(settings: object, least: int, most: int, *names: str) -> None:
    """Pass those fields of `settings` that are not None through `whole`."""
    for name in names:
        if (value := getattr(settings, name)) is not None:
            object.__setattr__(settings, name, whole(name, value, least, most))


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"Unknown {name} {value!r}. Choose one of {', '.join(choices)}.")


def excerpt(text: str) -> str:
    """The start of a user's text, in quotes."""
    return repr(text if len(text) <= 80 else text[:77] + "...")


def either(words: Iterable[str]) -> str:
    return " or ".join(map(repr, words))
