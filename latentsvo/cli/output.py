"""Results go to standard output; progress and notes go to standard error."""

import io
import logging
import os
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from latentsvo._base import progress
from latentsvo.cli.options import Format
from latentsvo.files.render import printable, render, render_columns

_SECONDS_BETWEEN_LINES = 5


def show(rows: Sequence[Mapping[str, Any]], format: Format, notes: Sequence[str] = ()) -> None:
    sys.stdout.write(render(rows, format, notes))
    sys.stdout.flush()


@contextmanager
def written_in_full() -> Iterator[None]:
    """All that is printed inside the block is written by its end, as UTF-8, or else an OSError is raised."""
    # With PYTHONUNBUFFERED or -u, Python drops what a write leaves over. A buffer writes on, and so meets the error.
    if isinstance(getattr(sys.stdout, "buffer", None), io.RawIOBase):
        sys.stdout = open(sys.stdout.fileno(), "w", buffering=1, closefd=False)  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        yield
    finally:
        try:
            print(end="", flush=True)
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try again at its exit
            raise


def bulk_format() -> Format:
    """The default for rows that are read back: nothing is rounded unless a person is looking."""
    return Format.table if sys.stdout.isatty() else Format.tsv


def show_frame(frame: Any, format: Format | None) -> None:
    cells = {name: frame[name].to_numpy(object, na_value=None).tolist() for name in frame.columns}
    sys.stdout.write(render_columns(cells, format or bulk_format()))
    sys.stdout.flush()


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
