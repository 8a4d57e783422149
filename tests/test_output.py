"""Output that cannot be written in full is an error, however Python buffers it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="resource limits and /dev/full are those of Linux")

LIMITED = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10)); from latentsvo.cli import main; main()"


def run(arguments, stdout, unbuffered):
    command = [sys.executable, "-B", "-c", LIMITED, *map(str, arguments)]
    variables = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True, env=variables)


@pytest.mark.parametrize("unbuffered", ["1", ""])
@pytest.mark.parametrize("command", ["score", "--version"])
def test_a_file_that_cannot_grow(command, unbuffered, model_folder, tmp_path):
    (tmp_path / "rows.tsv").write_text("subject\tverb\tobject\n" + "chef\tserve\tmeal\n" * 1000)
    options = [tmp_path / "rows.tsv", "--model", model_folder] if command == "score" else []
    with (tmp_path / "out").open("w") as stream:
        done = run([command, *options], stream, unbuffered)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("Error: a file has reached the limit on its size")


@pytest.mark.parametrize("unbuffered", ["1", ""])
def test_a_full_disk_is_one_message(unbuffered):
    with Path("/dev/full").open("w") as stream:
        done = run(["--version"], stream, unbuffered)
    [line] = done.stderr.splitlines()
    assert (done.returncode, line[:23]) == (1, "Error: no space is left")


@pytest.mark.parametrize("unbuffered", ["1", ""])
def test_a_reader_that_has_had_enough_gets_no_message(unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as stream:
        assert run(["--version"], stream, unbuffered).stderr == ""
