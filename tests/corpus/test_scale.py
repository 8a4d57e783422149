"""Resuming a count, and counting on a cluster."""

import gzip
import os
import socket
import subprocess
import sys
import threading
import time

import pytest
from counted import contents, cut_small

import latentsvo
from corpora import topical
from latentsvo import Counts, InputError
from latentsvo.corpus import first_pass, runners
from latentsvo.corpus.first_pass import DIGESTS_FOLDER
from latentsvo.corpus.readers.conllu import read_conllu


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    cut_small(monkeypatch, 20_000)
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus" / "a.conllu").write_text(topical())
    (tmp_path / "corpus" / "b.conllu.gz").write_bytes(gzip.compress(topical(seed=1).encode()))
    return tmp_path / "corpus"


def parsed_blocks(monkeypatch, stop_after=None):
    """A list that grows with every block that is parsed. After `stop_after`, the count is interrupted."""
    blocks = []

    def read(block, layout):
        if stop_after is not None and len(blocks) >= stop_after:
            raise KeyboardInterrupt
        blocks.append(block)
        return read_conllu(block, layout)

    monkeypatch.setattr(first_pass, "read_conllu", read)
    return blocks


def interrupt(corpus, output, monkeypatch, after):
    done = parsed_blocks(monkeypatch, after)
    with pytest.raises(KeyboardInterrupt):
        latentsvo.count(corpus, output=output)
    return len(done)


@pytest.mark.parametrize("after", [4, 10])
def test_an_interrupted_count_resumes_and_leaves_nothing_behind(after, corpus, tmp_path, monkeypatch, cli):
    every = parsed_blocks(monkeypatch)
    expected = latentsvo.count(corpus, window=2)
    done = interrupt(corpus, tmp_path / "counts", monkeypatch, after)
    rest = parsed_blocks(monkeypatch)
    result = cli("count", corpus, "-o", tmp_path / "counts", "--window", 2)
    assert f"Resumed: {done} of {len(every)} digests" in result.err
    assert len(rest) == len(every) - done
    assert contents(Counts.load(tmp_path / "counts")) == contents(expected)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["corpus", "counts"]
    assert not list((tmp_path / "counts").glob(".*"))


def test_parts_of_a_changed_file_are_not_reused(corpus, tmp_path, monkeypatch):
    interrupt(corpus, tmp_path / "counts", monkeypatch, 6)
    file = corpus / "a.conllu"
    before = file.stat()
    file.write_text(file.read_text().replace("horse", "zebra"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))  # the same size and the same date
    parsed_blocks(monkeypatch)
    assert contents(latentsvo.count(corpus, output=tmp_path / "counts")) == contents(latentsvo.count(corpus))


def test_a_failure_stops_a_long_task_on_another_thread():
    runner, started = runners.Runner(), threading.Event()
    runner.workers, seen = 2, []

    def task(number):
        if number == 0:
            started.wait(60)
            raise InputError("bad")
        started.set()
        deadline = time.monotonic() + 60
        while not runner.is_cancelled() and time.monotonic() < deadline:
            time.sleep(0.01)
        seen.append(runner.is_cancelled())

    with pytest.raises(InputError):
        list(runner.map(task, range(2)))
    assert seen == [True]


def test_a_part_that_was_cut_short_is_read_again(corpus, tmp_path, monkeypatch):
    interrupt(corpus, tmp_path / "counts", monkeypatch, 6)
    for digest, size in zip((tmp_path / "counts" / DIGESTS_FOLDER).glob("*.arrow"), (0, 1000), strict=False):
        os.truncate(digest, size)
    parsed_blocks(monkeypatch)
    assert contents(latentsvo.count(corpus, output=tmp_path / "counts")) == contents(latentsvo.count(corpus))


def test_earlier_counts_stay_whole_until_the_new_ones_are(corpus, tmp_path, monkeypatch):
    earlier = latentsvo.count(corpus, output=tmp_path / "counts", nouns=3)
    interrupt(corpus, tmp_path / "counts", monkeypatch, 3)
    assert contents(Counts.load(tmp_path / "counts")) == contents(earlier)


@pytest.mark.parametrize("text", ["junk\n", "# nothing\n"])
def test_a_count_with_nothing_to_resume_leaves_no_folder(text, tmp_path):
    (tmp_path / "a.conllu").write_text(text)
    with pytest.raises(InputError):
        latentsvo.count(tmp_path, output=tmp_path / "counts")
    assert not (tmp_path / "counts").exists()


def test_two_counts_do_not_share_an_output(corpus, tmp_path):
    with first_pass.digests_folder(tmp_path / "counts") as folder:
        with pytest.raises(InputError, match="Another count"):
            latentsvo.count(corpus, output=tmp_path / "counts")
        assert folder.is_dir()


@pytest.mark.parametrize("size", range(1, 10))
def test_sums_are_balanced_trees_in_order(size):
    leaves = [(0, [leaf]) for leaf in range(size)]
    depth, order = runners.in_pairs(leaves, lambda a, b: (max(a[0], b[0]) + 1, a[1] + b[1]))
    assert (depth, order) == ((size - 1).bit_length(), list(range(size)))


@pytest.fixture(scope="module")
def cluster():
    """A scheduler on loopback, and two worker processes with no nanny to restart them."""
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with distributed.LocalCluster(n_workers=0, **options) as scheduler:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address, "--no-nanny"]
        command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            with distributed.Client(scheduler, set_as_default=False) as client:
                client.wait_for_workers(2, timeout=120)
                yield scheduler, client, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_gives_the_local_counts(cluster, corpus, tmp_path, cli, monkeypatch):
    expected = latentsvo.count(corpus, phrases=20)
    monkeypatch.chdir(tmp_path)  # the workers are elsewhere
    result = cli("count", "corpus", "-o", "counts", "--phrases", 20, "--scheduler", cluster[0].scheduler_address)
    assert result.status == 0, result.err
    assert contents(Counts.load("counts")) == contents(expected)
    assert not list((tmp_path / "counts").glob(".*"))


def test_a_cluster_parses_raw_text(cluster, tmp_path):
    pytest.importorskip("en_core_web_sm")
    (tmp_path / "a.txt").write_text("The cat chased a mouse.\n")
    counts = latentsvo.count(tmp_path, scheduler=cluster[0].scheduler_address)
    assert (counts.nouns.words, counts.verbs.words, counts.clauses.counts.tolist()) == (
        ["cat", "mouse"],
        ["chase"],
        [1],
    )


def test_a_bad_line_on_a_worker_is_one_message(cluster, tmp_path):
    (tmp_path / "a.conllu").write_text("junk\n")
    with pytest.raises(InputError, match=r"a\.conllu, line 1"):
        latentsvo.count(tmp_path, scheduler=cluster[0].scheduler_address)


def test_a_worker_that_cannot_see_the_corpus_says_so(cluster, tmp_path, monkeypatch):
    (tmp_path / "a.conllu").write_text(corpora.conllu("cat/NOUN/2/nsubj sleep/VERB/0/root"))
    send = runners.DaskRunner.map
    monkeypatch.setattr(runners.DaskRunner, "map", lambda *given: (tmp_path / "a.conllu").unlink() or send(*given))
    with pytest.raises(InputError, match=r"A worker cannot see .*a\.conllu"):
        latentsvo.count(tmp_path, scheduler=cluster[0].scheduler_address)


def test_a_worker_is_killed_midway(cluster, corpus):
    from distributed import SchedulerPlugin

    scheduler, client, workers = cluster
    by_address = client.run(os.getpid)

    class Killer(SchedulerPlugin):
        """Kills the worker that finishes the third task of the windows, and so holds a sum that is still needed."""

        finished = 0

        def transition(self, key, start, finish, *args, **details):
            if finish == "memory" and str(key).startswith("collect"):
                self.finished += 1
                if self.finished == 3:
                    next(each for each in workers if each.pid == by_address[details["worker"]]).kill()

    scheduler.scheduler.add_plugin(Killer(), name="killer")
    found = latentsvo.count(corpus, phrases=20, scheduler=scheduler.scheduler_address)
    assert sorted(worker.poll() is None for worker in workers) == [False, True]
    assert contents(found) == contents(latentsvo.count(corpus, phrases=20))


def test_a_scheduler_that_does_not_answer(corpus, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(runners, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:  # bound, and never listening
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            latentsvo.count(corpus, scheduler=f"127.0.0.1:{ours.getsockname()[1]}")


def test_without_dask_the_message_says_how_to_get_it(corpus, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r'pip install "\.\[cluster\]"'):
        latentsvo.count(corpus, scheduler="unused")
