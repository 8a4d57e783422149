"""Fuzz the reader of tables and phrase lists, the readers of vector files, or the reader of configuration files.

    python tests/fuzz/fuzz_readers.py tables|vectors|ini [SECONDS [SEED]]

Random files must be read or refused with InputError, and an undamaged one must read back as it was written. The first
input that fails in each way is left in the temporary folder. This is not part of the test suite.
"""

import csv
import faulthandler
import gzip
import io
import logging
import random
import shutil
import struct
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import typer

from latentsvo import InputError, Space
from latentsvo.cli.app import build_app
from latentsvo.cli.ini import apply_config
from latentsvo.compose.phrase_files import read_phrases
from latentsvo.compose.phrase_list import PAIR
from latentsvo.files.columns import Layout
from latentsvo.files.tables import read_table

WORDS = ["cat", "eat", "null", "NA", "#", "é", "猫", "red|JJ", "a;b", "a,b", "it's", "x" * 300]
DAMAGE = [
    *(bytes([byte]) for byte in b'\t\n\r \0\xff\x0b\x0c\x1c",;|#%[]=:-.e019'),
    *(text.encode() for text in ["", "\r\n", "\ufeff", "\xa0", "\x85", "\u2028", "٣", "²", '""', "```", "---"]),
    *(text.encode() for text in ["nan", "inf", "1e999", "9" * 30, "1_0", "%(", "%(alpha)s", "verb", "[DEFAULT]\n"]),
]
TRIPLES = Layout(("subject", "verb", "object"), ("count",))
SETTINGS = {"input": "list.txt", "model": "mult", "alpha": "0.5", "lambda": "2", "output_format": "dm", "log": "a.log"}


def write(rng, path, content):
    """Write a file, most often with damage. Returns whether it is whole."""
    damaged = bytearray(content)
    for _ in range(rng.choice([0, 0, 1, 1, 2, 6, 30])):
        at = rng.randrange(len(damaged) + 1)
        damaged[at : at + rng.choice([0, 1, 1, 9])] = rng.choice(DAMAGE)
    packed = gzip.compress(damaged, 1) if path.suffix == ".gz" else damaged
    is_cut = rng.random() < 0.1
    path.write_bytes(packed[: rng.randrange(len(packed) + 1)] if is_cut else packed)
    return damaged == content and not is_cut


def tables(rng, folder):
    rows = [rng.choices(WORDS, k=3) for _ in range(rng.choice([1, 2, 5, 120]))]
    path = folder / rng.choice(["table.txt", "table.gz"])
    if rng.random() < 0.3:
        rows = [[first, second, f"{first}_{second}"] for first, second, _ in rows]
        text = "".join(rng.choice("   \t").join(row) + "\n" for row in rows)
        return (
            write(rng, path, text.encode()),
            rows,
            lambda: list(map(list, zip(*read_phrases(str(path), PAIR)[0], strict=True))),
        )

    has_header, text = rng.random() < 0.6, io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    if has_header:
        rows[0][0] = rng.choice(["cat", 'a "b"', "a\nb", "a b"])
    else:  # if every row had other marks in its words, the separator would be in doubt
        rows[0] = ["cat", "eat", "NA"]
    writer = csv.writer(text, delimiter=rng.choice("\t,;|"), quoting=quoting)
    writer.writerows([TRIPLES.names] * has_header + [[*row, rng.choice([1, 25, "3.0", "1e3"])] for row in rows])

    def read():
        table = read_table(path, TRIPLES)
        assert (np.diff(table.lines) > 0).all()
        assert "count" not in table or (table.counts("count") >= 0).all()
        return list(map(list, zip(*(table.words(name).to_pylist() for name in TRIPLES.required), strict=True)))

    return write(rng, path, text.getvalue().encode()), rows, read


def vectors(rng, folder):
    height, width = rng.choice([2, 3, 40]), rng.choice([2, 3, 20])
    rows = {f"{rng.choice(WORDS)}{row}": [rng.randint(1, 99) / 8 for _ in range(width)] for row in range(height)}
    name = rng.choice(["glove.txt", "v.vec", "v.vec.gz", "v.csv", "v.bin", "v.dm", "v.sm"])
    content = f"{height} {width}\n".encode() if ".vec" in name or name == "v.bin" else b""
    for label, values in rows.items():
        if name == "v.bin":
            content += label.encode() + b" " + struct.pack(f"<{width}f", *values) + b"\n"
        elif name == "v.sm":
            content += "".join(f"{label} c{column:02} {value}\n" for column, value in enumerate(values)).encode()
        elif name == "v.csv":
            content += (",".join([f'"{label}"', *map(str, values)]) + "\n").encode()
        else:
            content += (" ".join([label, *map(str, values)]) + "\n").encode()
    is_whole = write(rng, folder / name, content)
    for suffix, labels in {"rows": rows, "cols": [f"c{column:02}" for column in range(width)]}.items():
        if name in ("v.dm", "v.sm") and rng.random() < 0.4:
            is_whole &= write(rng, folder / f"v.{suffix}", "\n".join(labels).encode())

    def read():
        space = Space.load(folder / name)
        matrix = space.matrix if isinstance(space.matrix, np.ndarray) else space.matrix.toarray()
        assert np.isfinite(matrix).all()
        return dict(zip(space.rows, matrix.tolist(), strict=True))

    return is_whole, rows, read


@cache
def command():
    return typer.main.get_command(build_app("apply-composition")).commands["apply-composition"]


def ini(rng, folder):
    keys = rng.sample(list(SETTINGS), rng.randint(0, len(SETTINGS)))
    lines = [f"{rng.choice([key, key.upper()])}{rng.choice(['=', ' = ', ': '])}{SETTINGS[key]}" for key in keys]
    text = "\n".join(["# a comment", "[DEFAULT]", "name = %(other)s", "[apply_composition]", *lines, "[other]", "a=b"])

    def read():
        context = typer.Context(command())
        apply_config(context, folder / "a.ini")
        return list(context.default_map.values())

    return write(rng, folder / "a.ini", text.encode()), [SETTINGS[key] for key in keys], read


def check(is_whole, written, read):
    try:
        found = read()
    except InputError:
        if is_whole:
            raise
        return "refused"
    assert found == written or not is_whole, "misread"
    return "read"


def main(reader, seconds=60, seed=0):
    make = {"tables": tables, "vectors": vectors, "ini": ini}[reader]
    logging.disable()
    warnings.simplefilter("error", RuntimeWarning)
    folder = Path(tempfile.mkdtemp(prefix="latentsvo-fuzz-"), "input")
    print(f"The current input is in {folder}", flush=True)
    rng, outcomes, failures, start = random.Random(seed), Counter(), set(), time.monotonic()
    while time.monotonic() < start + seconds:
        faulthandler.dump_traceback_later(120, exit=True)  # an endless loop
        folder.mkdir()
        try:
            outcomes[check(*make(rng, folder))] += 1
        except Exception as error:
            outcomes["failed"] += 1
            last = traceback.extract_tb(error.__traceback__)[-1]
            if (place := f"{Path(last.filename).name}-{last.lineno}") not in failures:
                failures.add(place)
                print(shutil.copytree(folder, folder.with_name(place)), traceback.format_exc(), flush=True)
        shutil.rmtree(folder)
    print(f"{dict(outcomes)} in {time.monotonic() - start:.0f} s, {time.process_time():.0f} s of them on the processor")
    if failures:
        sys.exit(1)
    folder.parent.rmdir()


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
