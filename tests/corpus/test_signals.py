"""SIGTERM, as a batch system sends it, leaves no temporary files and no workers."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

import corpora

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")

# Small blocks make a small corpus last long enough.
PROGRAM = """
from dataclasses import replace
from latentsvo.cli import main
from latentsvo.corpus import parsing
from latentsvo.corpus.readers.formats import CUTTINGS, Format
CUTTINGS[Format.CONLLU] = replace(CUTTINGS[Format.CONLLU], size=500)
parsing.PIECE_SIZE = 500
main()
"""


@pytest.mark.parametrize(
    ("arguments", "whole_group"),
    [
        ("count a.conllu -o out", False),
        ("train a.conllu -o out", True),
        ("train a.txt -o out", False),
        ("examples chef serve bread a.txt", True),
    ],
)
def test_sigterm_leaves_nothing_in_the_temporary_folder(arguments, whole_group, tmp_path):
    if "a.txt" in arguments:
        pytest.importorskip("en_core_web_sm")
    (tmp_path / "a.conllu").write_text(corpora.topical() * 20)
    (tmp_path / "a.txt").write_text("The chef served the soup.\n\n" * 50_000)
    (temporary := tmp_path / "temporary").mkdir()
    environment = os.environ | {"TMPDIR": str(temporary), "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-c", PROGRAM, *arguments.split()]
    options = {"cwd": tmp_path, "env": environment, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            while process.poll() is None and not [*temporary.glob("*/[!.]*"), *tmp_path.glob("out/*/*.json")]:
                time.sleep(0.01)
            process.terminate()
            if whole_group:  # as `timeout` does
                os.killpg(process.pid, signal.SIGTERM)
            errors = process.communicate(timeout=120)[1]  # the pipe stays open while any worker lives
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == 128 + signal.SIGTERM, errors
    assert not list(temporary.iterdir())
    assert ("resumes from there" in errors) == arguments.startswith("count")
