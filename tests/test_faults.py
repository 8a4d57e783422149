"""Killed commands, full disks, caches that cannot be written, and limits on memory."""

import hashlib
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

import latentsvo
from latentsvo import InputError
from latentsvo._base import environment
from latentsvo.evaluation import DatasetUnavailable, fetch
from latentsvo.evaluation.registry import DataFile
from latentsvo.files import saving, storage

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="signals and resource limits are those of Linux")


def start(code, *arguments):
    """A Python process that takes Ctrl-C even if the tests run as a background job, which ignores it."""
    code = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)" + code
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], text=True, **pipes)


def write(path, value):
    saving.save(path, "model", {}, {"a": np.full(3, value), "b": np.full(3, value)})


def read(path):
    with storage.opened(path, "model") as folder:
        return {int(folder.array(name)[0]) for name in "ab"}


KILLED_WRITER = """
import itertools, os, sys
import numpy as np
from latentsvo.files import saving, storage
real, calls = getattr(os, sys.argv[2]), itertools.count()
setattr(os, sys.argv[2], lambda *given: os.kill(os.getpid(), 9) if next(calls) == int(sys.argv[3]) else real(*given))
saving.save(sys.argv[1], "model", {}, {"a": np.full(3, 2), "b": np.full(3, 2)})
"""


@pytest.mark.parametrize(
    ("before", "function", "calls"),
    [("nothing", "fsync", 1), ("empty", "replace", 1), ("model", "fsync", 1), ("model", "replace", 2)],
)
def test_a_killed_writer_loses_nothing_and_the_next_one_clears_up(before, function, calls, tmp_path):
    path = tmp_path / "m"
    if before == "empty":  # as the output of `count` is
        path.mkdir()
    if before == "model":
        write(path, 1)
    with start(KILLED_WRITER, path, function, calls) as writer:
        assert writer.wait() == -signal.SIGKILL
    assert read(path) == {1} if before == "model" else storage.kind_of(path) is None
    write(path, 3)
    assert read(path) == {3}
    assert len(list(tmp_path.rglob("*"))) == 4


FULL_DISK = """
import resource, sys
import numpy as np
from latentsvo.files import saving, storage
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
saving.save(sys.argv[1], "model", {}, {"a": np.zeros(3), "b": np.zeros(100_000)})
"""


def test_a_full_disk_leaves_the_earlier_folder(tmp_path):
    write(tmp_path / "m", 1)
    message = start(FULL_DISK, tmp_path / "m").communicate()[1].splitlines()[-1]
    assert "InputError" in message
    assert "What was there is unchanged" in message
    assert read(tmp_path / "m") == {1}
    assert len(list(tmp_path.rglob("*"))) == 4


DOWNLOAD = """
import sys
from latentsvo.evaluation.fetching import fetch
from latentsvo.evaluation.registry import DataFile
fetch(DataFile("toy.txt", sys.argv[1], (sys.argv[2],)))
"""


@pytest.mark.parametrize("stop", [None, signal.SIGINT, signal.SIGKILL])
def test_half_a_download_is_never_taken_for_the_file(stop, tmp_path, monkeypatch):
    content, halfway, stopped = b"a line\n" * 10_000, threading.Event(), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            is_first = not halfway.is_set()
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n" % len(content))
            self.wfile.write(content[:30_000] if is_first else content)
            halfway.set()
            stopped.wait(60 if stop else 0)

    monkeypatch.setenv("LATENTSVO_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("LATENTSVO_OFFLINE")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        file = DataFile("toy.txt", hashlib.sha256(content).hexdigest(), (f"http://127.0.0.1:{server.server_port}/",))
        if stop:
            with start(DOWNLOAD, file.sha256, *file.urls) as download:
                assert halfway.wait(60)
                download.send_signal(stop)
                download.communicate()
            stopped.set()
        else:  # the server hangs up, and is not tried again
            monkeypatch.setattr("latentsvo.evaluation.fetching._PAUSES", ())
            with pytest.raises(DatasetUnavailable):
                fetch(file)
        assert not (tmp_path / "datasets" / "toy.txt").exists()
        assert fetch(file).read_bytes() == content
        server.shutdown()


CAPPED = """
import resource, sys
from latentsvo._base.environment import require_memory
resource.setrlimit(getattr(resource, sys.argv[1]), (300_000_000, 300_000_000))
require_memory(1e6, "A small job", "")
require_memory(2.99e8, "A large job", "")
"""


@pytest.mark.parametrize("limit", ["RLIMIT_AS", "RLIMIT_DATA"])
def test_a_limit_on_the_process_is_respected(limit):
    message = start(CAPPED, limit).communicate()[1].splitlines()[-1]
    assert "A large job needs 0.30 GB" in message
    assert "ulimit" in message


@pytest.mark.parametrize(
    ("own", "files"),
    [
        ("0::/", {"memory.max": "50000000", "memory.stat": "anon 20000000\nfile 25000000"}),
        ("0::/a/b", {"a/memory.max": "50000000", "a/memory.stat": "anon 20000000", "a/b/memory.max": "max"}),
        ("4:memory:/a\n0::/", {"memory/memory.limit_in_bytes": "50000000", "memory/memory.stat": "total_rss 20000000"}),
    ],
)
def test_the_limit_of_a_container_is_respected(own, files, tmp_path, monkeypatch):
    for name, text in {"own": own, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(environment, "_GROUPS", tmp_path)
    monkeypatch.setattr(environment, "_OWN_GROUPS", tmp_path / "own")
    environment.require_memory(2.9e7, "A small job", "")
    with pytest.raises(InputError, match=r"0\.03 GB is free under the limit of this container"):
        environment.require_memory(4e7, "A large job", "")


@pytest.fixture(scope="module")
def full_model(corpus):
    return latentsvo.train(latentsvo.count(corpus, phrases=1_000, language="en"), rank=6)


def use_everything(model):
    for method in model.methods:
        model.most_similar("user", "run", "job", method=method)
    model.predict("user", "run", None), model.plausibilities([("user", "run", "zzz")])
    return model.explain("user", "run", "job"), model.triples("held-out"), model.triples("common"), model.losses


@pytest.mark.parametrize("damage", ["missing", "misshapen", "out of range"])
def test_damage_to_any_array_is_found_when_it_is_opened(damage, full_model):
    use_everything(full_model)
    for name, array in full_model.arrays.items():
        arrays = {key: each for key, each in full_model.arrays.items() if key != name}
        if damage == "misshapen":
            arrays[name] = array[None]
        elif damage == "out of range":
            if array.dtype.kind != "i" or array.size < 2:
                continue
            arrays[name] = array.copy()
            arrays[name].flat[:: array.size if array.itemsize > 1 else 1] = min(10**9, np.iinfo(array.dtype).max)
        with pytest.raises(InputError, match=f"is damaged \\({name} is missing, misshapen or out of range"):
            use_everything(latentsvo.Model(full_model.words, arrays, full_model.about))


def test_a_damaged_model_is_one_message(cli, model, tmp_path):
    latentsvo.Model(model.words, model.arrays | {"latent-core": np.ones((1, 1))}, model.about).save(tmp_path / "m")
    result = cli("similar", "user", "run", "job", "--model", tmp_path / "m", "--method", "latent")
    assert (result.status, result.out) == (1, "")
    assert f"{tmp_path / 'm'} is damaged" in result.err


def test_a_fault_in_the_code_is_not_called_damage(model_folder, monkeypatch):
    monkeypatch.setattr("latentsvo.methods.sense.weights", lambda: {"sense": {"shortlist": {"no such respect": 1}}})
    with pytest.raises(KeyError, match="no such respect"):
        latentsvo.load(model_folder).most_similar("user", "run", "job", method="sense")
