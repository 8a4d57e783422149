import errno
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import latentsvo
from latentsvo import Counts, InputError
from latentsvo.files import checksums, saving, storage

SAMPLES = Path(__file__).parent / "samples"


def write(path, value):
    saving.save(path, "model", {}, {"a": np.full(3, value), "b": np.full(3, value)})


def read(path):
    with storage.opened(path, "model") as folder:
        return int(folder.array("a")[0]), int(folder.array("b")[0])


def test_rewriting_keeps_foreign_files_and_drops_our_old_ones(tmp_path):
    write(tmp_path / "m", 1)
    (tmp_path / "m" / "notes.txt").write_text("mine")
    (tmp_path / "m" / "a.20270104.npy").write_text("a copy")
    for value in (2, 3):
        write(tmp_path / "m", value)
    assert read(tmp_path / "m") == (3, 3)
    assert len(list((tmp_path / "m").iterdir())) == 5
    assert (tmp_path / "m" / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("function", ["fsync", "replace"])
@pytest.mark.parametrize("calls", range(3))
def test_an_interrupted_write_leaves_the_earlier_folder_whole(function, calls, tmp_path, monkeypatch):
    write(tmp_path / "m", 1)
    real, left = getattr(os, function), iter(range(calls))

    def failing(*arguments):
        if next(left, None) is None:
            raise OSError(28, "No space left on device")
        return real(*arguments)

    monkeypatch.setattr(os, function, failing)
    with pytest.raises(InputError, match="No space left"):
        write(tmp_path / "m", 2)
    assert read(tmp_path / "m") == (1, 1)
    assert len(list(tmp_path.rglob("*"))) == 4


def test_what_a_killed_writer_left_is_cleared(tmp_path):
    (tmp_path / ".m.partial-00").mkdir()
    (tmp_path / ".m.partial-00" / ".lock").touch()
    for name in (".m.partial-old", ".m.partial-new"):  # without a lock, as a writer is for a moment
        (tmp_path / name / "unlocked").mkdir(parents=True)
    os.utime(tmp_path / ".m.partial-old", (0, 0))
    write(tmp_path / "m", 1)
    assert {path.name for path in tmp_path.iterdir()} == {"m", ".m.partial-new"}


def test_a_strangers_folder_is_never_overwritten(tmp_path):
    (tmp_path / "manifest.json").write_text("{}")
    with pytest.raises(InputError, match="not a model folder written by latentsvo"):
        write(tmp_path, 1)
    assert (tmp_path / "manifest.json").read_text() == "{}"


def edit_manifest(path, change):
    manifest = json.loads((path / "manifest.json").read_text())
    change(manifest)
    (path / "manifest.json").write_text(json.dumps(manifest | {"crc32": storage.own_checksum(manifest)}))


def test_a_changed_manifest_is_damage(model, tmp_path):
    model.save(tmp_path / "m")
    file = tmp_path / "m" / "manifest.json"
    file.write_text(file.read_text().replace('"sense"', '"sensd"'))
    with pytest.raises(InputError, match=r"manifest\.json is damaged"):
        latentsvo.load(tmp_path / "m")


def plant_a_pickle(path):
    np.save(path / "a.npy", np.array([{}], object), allow_pickle=True)
    entry = {"file": "a.npy", "bytes": (path / "a.npy").stat().st_size}
    edit_manifest(path, lambda manifest: manifest["files"].update(a=entry))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: os.truncate(path / "a.npy", 130), "a.npy is truncated"),
        (lambda path: (path / "b.npy").unlink(), "b.npy is missing"),
        (lambda path: os.truncate(path / "manifest.json", 20), "manifest.json is missing or damaged"),
        (lambda path: edit_manifest(path, lambda m: m.update(format_version=99)), "version 99.*Upgrade"),
        (lambda path: edit_manifest(path, lambda m: m.update(latentsvo="counts")), "is a counts folder"),
        (lambda path: edit_manifest(path, lambda m: m["files"].pop("a")), "is damaged"),
        (lambda path: edit_manifest(path, lambda m: m["files"]["a"].update(file="../a.npy")), "outside its folder"),
        (plant_a_pickle, "a.npy is damaged"),
        (lambda path: (path / "a.npy").write_bytes(b"PK\x03\x04".ljust(152)), "a.npy is damaged"),
        (lambda path: (path / "a.npy").write_bytes((path / "a.npy").read_bytes().replace(b")", b"(")), "is damaged"),
        (lambda path: (path / "manifest.json").write_text("[" * 100_000), "manifest.json is missing or damaged"),
    ],
)
def test_a_damaged_folder_gets_a_clear_error(damage, message, tmp_path):
    write(tmp_path / "m", 1)
    damage(tmp_path / "m")
    with pytest.raises(InputError, match=message):
        read(tmp_path / "m")


@pytest.mark.parametrize(("version", "verb", "clauses"), [(1, "run", 303), (2, "give up", 46)])
def test_each_released_format_still_opens(version, verb, clauses):
    counts = Counts.load(SAMPLES / f"counts-{version}")
    assert verb in counts.verbs.words
    assert counts.clauses.counts.sum() == clauses
    model = latentsvo.load(SAMPLES / f"model-{version}")
    assert len(model.methods) >= 5
    for method in model.methods:
        close, far = (("user", verb, "query") for verb in ("execute", "eat"))
        scores = model.similarities([("user", "invoke", "query")] * 2, [close, far], method)
        assert scores[0] > np.nan_to_num(scores[1], nan=-np.inf)


@pytest.mark.parametrize("exists", [False, True])
def test_two_writers_never_mix_their_files(exists, tmp_path, monkeypatch):
    if exists:
        (tmp_path / "m").mkdir()
    publish = saving._publish

    def overtaken(*arguments):
        monkeypatch.setattr(saving, "_publish", publish)
        write(tmp_path / "m", 2)
        publish(*arguments)

    monkeypatch.setattr(saving, "_publish", overtaken)
    with pytest.raises(InputError, match="Another command wrote"):
        write(tmp_path / "m", 1)
    assert read(tmp_path / "m") == (2, 2)
    assert len(list(tmp_path.rglob("*"))) == 4


def test_a_link_to_nowhere_is_refused_before_the_work(tmp_path):
    (tmp_path / "m").symlink_to(tmp_path / "gone")
    with pytest.raises(InputError, match="not a model folder"):
        saving.check_target(tmp_path / "m", "model")


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write("~/m", 1)
    assert read("~/m") == read(tmp_path / "m") == (1, 1)


def test_a_file_too_large_for_memory_is_not_called_damaged(tmp_path, monkeypatch):
    def no_room(file):
        raise OSError(errno.ENOMEM, "Cannot allocate memory")

    write(tmp_path / "m", 1)
    monkeypatch.setattr(storage, "mapped", no_room)
    with pytest.raises(MemoryError, match="does not fit"):
        read(tmp_path / "m")


def flip(file, place):
    """One bit, leaving the file's size and date as they were."""
    state, content = file.stat(), bytearray(file.read_bytes())
    content[place] ^= 2
    file.write_bytes(content)
    os.utime(file, ns=(state.st_atime_ns, state.st_mtime_ns))


def test_every_flipped_bit_is_found(tmp_path):
    write(tmp_path / "m", 1)
    for place in range(152):
        flip(tmp_path / "m" / "a.npy", place)
        with pytest.raises(InputError, match=r"a\.npy is damaged"):
            read(tmp_path / "m")
        flip(tmp_path / "m" / "a.npy", place)
    assert read(tmp_path / "m") == (1, 1)


def test_a_large_file_is_checked_once_for_each_state(tmp_path, monkeypatch):
    saving.save(tmp_path / "m", "model", {}, {"a": np.ones(200_000), "b": np.ones(200_000)})
    checked, checksum = [], checksums.checksum
    monkeypatch.setattr(checksums, "checksum", lambda content: checked.append(1) or checksum(content))
    monkeypatch.setattr(checksums, "_SETTLED_NS", 0)
    time.sleep(0.05)
    assert read(tmp_path / "m") == read(tmp_path / "m") == (1, 1)
    assert len(checked) == 2
    flip(tmp_path / "m" / "b.npy", -1)
    with pytest.raises(InputError, match=r"b\.npy is damaged"):
        read(tmp_path / "m")


def test_a_damaged_array_stops_only_the_methods_that_use_it(model, tmp_path):
    model.save(tmp_path / "m")
    flip(tmp_path / "m" / "implicit-verbs.npy", -1)
    loaded = latentsvo.load(tmp_path / "m")
    assert loaded.most_similar("user", "run", "job", method="latent")
    with pytest.raises(InputError, match=r"implicit-verbs\.npy is damaged"):
        loaded.plausibility("user", "run", "job")
    with pytest.raises(InputError, match="is damaged"):
        assert loaded.explain("user", "run", "job").sense


@pytest.mark.parametrize("calls", range(4))
def test_a_killed_save_leaves_nothing_once_the_next_one_is_done(calls, tmp_path):
    write(tmp_path / "m", 1)
    code = f"""
import os, sys, numpy
from latentsvo.files import saving
real, left = os.replace, iter(range({calls}))
os.replace = lambda *paths: os._exit(9) if next(left, None) is None else real(*paths)
saving._discard = lambda scratch: os._exit(9)
saving.save(sys.argv[1], "model", {{}}, dict.fromkeys("ab", numpy.full(3, 2)))
"""
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "m"], check=False).returncode == 9
    assert read(tmp_path / "m") == ((2, 2) if calls == 3 else (1, 1))
    write(tmp_path / "m", 3)
    assert len(list(tmp_path.rglob("*"))) == 4


def test_overlapping_saves_and_loads_see_whole_folders_and_leave_one(tmp_path):
    write(tmp_path / "m", 0)
    with ThreadPoolExecutor(3) as pool:
        saves = [pool.submit(write, tmp_path / "m", value) for value in range(60)]
        while not all(save.done() for save in saves):
            assert len(set(read(tmp_path / "m"))) == 1
        assert not any(save.exception() for save in saves)
    assert len(list(tmp_path.rglob("*"))) == 4


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOSYS])
def test_a_file_system_without_locks_is_not_another_count(code, corpus, tmp_path, monkeypatch):
    def unsupported(*arguments):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", unsupported)
    counts = latentsvo.count(corpus, output=tmp_path / "c")
    assert Counts.load(tmp_path / "c").summary() == counts.summary()
