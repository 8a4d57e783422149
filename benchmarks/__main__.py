"""Time latentsvo beside its peers, and print one table. The exit status is 1 if a side or a check failed."""

import argparse
import importlib
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

from benchmarks.harness import SIZES, Check, Row, Setup, Skip
from latentsvo._base.environment import cores
from latentsvo.files.render import FORMATS, render

PACKAGE = Path(__file__).parent
TOPICS = [name for name in (path.stem for path in sorted(PACKAGE.glob("[!_]*.py"))) if name != "harness"]
COLUMNS = ("work", "latentsvo", "memory", "peer", "peer's time", "peer's memory", "speed-up", "target", "check")


def main() -> int:
    options = parse_options()
    for name in [name for name in os.environ if name.startswith("OPENBLAS_")]:
        del os.environ[name]  # they can hold BLAS, and so the peers, to slow code or one thread
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package does not compile its source at every start
    print(hardware(), end="\n\n", file=sys.stdout if options.format in ("table", "markdown") else sys.stderr)
    lines: list[dict[str, str]] = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        os.environ["LATENTSVO_CACHE"] = str(folder / "cache")
        for topic in options.topics or TOPICS:
            for size in options.size:
                lines += run_topic(
                    topic, Setup(size, folder, options.corpus and options.corpus.resolve()), options.only
                )
    print(render([dict.fromkeys(COLUMNS) | line for line in lines], options.format), end="")
    return int(any("FAILED" in line["check"] for line in lines))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"any of {', '.join(TOPICS)} (default: all)")
    parser.add_argument("--size", nargs="+", choices=SIZES, default=["usual"], help="default: usual")
    parser.add_argument("--only", default="", metavar="TEXT", help="run the rows whose work contains this text")
    parser.add_argument("--corpus", type=Path, metavar="FOLDER", help="CoNLL-U files, for the rows that read a corpus")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep prepared inputs here, and reuse them")
    parser.add_argument("--format", choices=FORMATS, default="markdown")
    options = parser.parse_args()
    if unknown := [topic for topic in options.topics if topic not in TOPICS]:
        parser.error(f"unknown topic {unknown[0]!r}; choose from {', '.join(TOPICS)}")
    return options


def hardware() -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    memory = psutil.virtual_memory().total / 1e9
    return f"{names[0]}, {cores()} cores, {memory:.0f} GB, Python {platform.python_version()}"


def run_topic(topic: str, setup: Setup, only: str) -> Iterator[dict[str, str]]:
    try:
        rows = list(importlib.import_module(f"benchmarks.{topic}").rows(setup))
    except Skip as reason:
        yield {"work": topic, "check": f"skipped: {reason}"}
        return
    except Exception as error:
        traceback.print_exc()
        yield {"work": topic, "check": f"FAILED: {error!r:.100}"}
        return
    for number, row in enumerate(rows):
        if only.lower() in row.work.lower():
            corpus = setup.corpus and str(setup.corpus)
            request = {"topic": topic, "size": setup.size, "folder": str(setup.folder), "corpus": corpus, "row": number}
            yield from run_row(row, request)


def run_row(row: Row, request: dict[str, Any]) -> Iterator[dict[str, str]]:
    """A line for each peer. Our side comes last, since it may have to reach what they reached."""
    outcomes = []
    results: dict[str, Any] = {}
    for number, peer in enumerate(row.peers):
        outcomes.append(run_side(f"{row.work}: {peer.name}", request | {"peer": number, "peers": results}))
        if "result" in outcomes[-1]:
            results[peer.name] = outcomes[-1]["result"]
    ours = run_side(f"{row.work}: latentsvo", request | {"peer": None, "peers": results})
    if "note" in ours:
        yield {"work": row.work, "check": ours["note"]}
        return
    first = {"work": row.work, "latentsvo": duration(ours["seconds"]), "memory": megabytes(ours["peak_bytes"])}
    if not row.peers:
        yield first | {"check": verdict(row.check, ours["result"], None)}
    for peer, theirs in zip(row.peers, outcomes, strict=True):
        line = first | {"peer": f"{peer.name} (timed on {peer.sample})" if peer.sample else peer.name}
        if "note" in theirs:
            yield line | {"check": theirs["note"]}
            continue
        seconds = theirs["seconds"] * peer.scale
        speed_up = seconds / ours["seconds"]
        if row.target and not peer.shown_only:
            line["target"] = f"{figure(row.target)}x, {'met' if speed_up >= row.target else 'missed'}"
        yield line | {
            "peer's time": duration(seconds),
            "peer's memory": megabytes(theirs["peak_bytes"]),
            "speed-up": f"{figure(speed_up)}x",
            "check": verdict(peer.check or row.check, ours["result"], theirs["result"]),
        }


def run_side(title: str, request: dict[str, Any]) -> dict[str, Any]:
    """Either the side's result, seconds and peak_bytes, or a note of why there are none."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "side.json")
        file.write_text(json.dumps(request))
        command = [sys.executable, "-m", "benchmarks._side", str(file)]
        status = subprocess.call(command, cwd=PACKAGE.parent, stdout=sys.stderr)
        outcome: dict[str, Any] = {"note": f"FAILED: exit status {status}"} if status else json.loads(file.read_text())
    print(f"{title}: {outcome.get('note') or duration(outcome['seconds'])}", file=sys.stderr)
    return outcome


def verdict(check: Check, ours: Any, theirs: Any) -> str:
    try:
        passed, evidence = check(ours, theirs)
    except Exception as error:
        traceback.print_exc()
        passed, evidence = False, f"{error!r:.100}"
    return evidence if passed else f"FAILED: {evidence}"


def figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def duration(seconds: float) -> str:
    return f"{figure(seconds)} s" if seconds >= 0.1 else f"{figure(1000 * seconds)} ms"


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"


if __name__ == "__main__":
    sys.exit(main())
