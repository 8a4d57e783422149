"""Results go to standard output; progress and notes go to standard error."""

import logging
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from latentsvo._base import progress
from latentsvo.cli.options import Format
from latentsvo.files.render import printable, render

_SECONDS_BETWEEN_LINES = 5


def show(rows: Sequence[Mapping[str, Any]], format: Format) -> None:
    sys.stdout.write(render(rows, format))
    sys.stdout.flush()


def bulk_format() -> Format:
    """The default for rows that are read back: nothing is rounded unless a person is looking."""
    return Format.table if sys.stdout.isatty() else Format.tsv


def note(text: str) -> None:
    print("\n".join(map(printable, text.split("\n"))), file=sys.stderr, flush=True)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


@contextmanager
def reporting() -> Iterator[None]:
    """Show the library's progress and notes."""
    logger, handler = logging.getLogger("latentsvo"), _Notes()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    progress.display = _step
    try:
        yield
    finally:
        progress.display = None
        logger.setLevel(logging.NOTSET)
        logger.removeHandler(handler)


@contextmanager
def _step(title: str, total: float | None) -> Iterator[progress.Advance]:
    """A bar on a terminal, and elsewhere a line every few seconds. Either way, one line stays at the end."""
    started = last_line = time.monotonic()
    done, last_note = 0.0, ""
    with _bar(title, total) if sys.stderr.isatty() else nullcontext() as move_bar:

        def advance(amount: float = 1, note: str = "") -> None:
            nonlocal done, last_note, last_line
            done, last_note = done + amount, note or last_note
            if move_bar:
                move_bar(amount, last_note)
            elif total and done < total and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
                last_line = time.monotonic()
                _line(title, f"{done / total:.0%}", last_note)

        yield advance
    _line(title, f"{time.monotonic() - started:.1f} s", last_note)


def _line(title: str, state: str, detail: str) -> None:
    note(f"{title}: {state}" + (f" ({detail})" if detail else ""))


@contextmanager
def _bar(title: str, total: float | None) -> Iterator[progress.Advance]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    name, detail = (TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[note]}"))
    columns = name, BarColumn(), TimeElapsedColumn(), detail
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(printable(title), total=total, note="")
        yield lambda amount=1, note="": bar.update(task, advance=amount, note=printable(note))
