"""The default model, with small counts in place of the bundled ones."""

import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from joblib import Parallel, delayed
from test_faults import start

import latentsvo
from latentsvo import InputError
from latentsvo.files import storage
from latentsvo.model import default

JOB = "user", "run", "job"


@pytest.fixture(autouse=True)
def _small_counts(english_counts, tmp_path, monkeypatch):
    monkeypatch.setenv("LATENTSVO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(latentsvo, "BUNDLED_COUNTS", english_counts)


def parts():
    return set(latentsvo.load(default.default_folder()).about["parts"])


def test_a_command_trains_only_what_it_needs_and_only_once(cli):
    assert "Training the default model" in cli("similar", *JOB, "--method", "latent").err
    assert parts() == {"latent"}
    first, second = (cli("similar", *JOB) for _ in range(2))
    assert "(implicit, sense, informed)" in first.err
    assert (second.out, second.err) == (first.out, "")
    assert parts() == {"latent", "implicit", "sense", "informed"}
    assert "Training" not in cli("explain", *JOB).err + cli("senses", "run").err


def test_piece_by_piece_gives_the_model_that_train_gives(tmp_path):
    pieces, whole = latentsvo.load(), latentsvo.train()
    assert (pieces.methods, pieces.default_methods) == (whole.methods, whole.default_methods)
    for method in reversed(whole.methods):
        assert latentsvo.load().most_similar(*JOB, method=method) == whole.most_similar(*JOB, method=method)
    pieces.save(tmp_path / "copy")
    copy = latentsvo.load(tmp_path / "copy")
    assert all(np.array_equal(array, copy.arrays[name]) for name, array in whole.arrays.items())


@pytest.mark.parametrize("pattern", ["manifest.json", "sense-nouns*", "words*", "held-out*"])
def test_what_is_damaged_is_trained_again(pattern, cli):
    first, (file,) = cli("similar", *JOB), default.default_folder().glob(pattern)
    file.write_bytes(file.read_bytes()[:-1] + b"!")
    again = cli("similar", *JOB)
    assert (again.out, "Training" in again.err) == (first.out, True)
    assert cli("similar", *JOB).err == ""


def test_replaced_default_models_are_removed_and_nothing_else(model, tmp_path):
    def stored(name, **about):
        latentsvo.Model(model.words, model.arrays, model.about | about).save(tmp_path / "cache" / name)
        return name

    first = {"counts": {"tokens": 101_999_952}, "settings": {"rank": 300, "verbs": 1000, "iterations": 50, "seed": 0}}
    stored("model-e03d3b6b", **first), [stored(name, default_of=name) for name in ("model-0123abcd", "model-00000001")]
    (tmp_path / "cache" / "model-00000001" / "notes.txt").write_text("mine")
    kept = {
        stored("model-mine", **first),
        stored("model-20270104", counts={"tokens": 145_999_926}, default_of="model-0123abcd"),
        stored("model-20270105", **first | {"settings": first["settings"] | {"rank": 100}}),
        stored("model-ffffffff", default_of="model-ffffffff", made_by="latentsvo 99.0"),
    }
    latentsvo.load().most_similar(*JOB, method="latent")
    left = {each.name for each in (tmp_path / "cache").iterdir() if each.is_dir()}
    assert left == {*kept, "model-00000001", default.default_folder().name}
    assert [file.name for file in (tmp_path / "cache" / "model-00000001").iterdir()] == ["notes.txt"]


FIRST_QUERY = """
import sys
from pathlib import Path
import latentsvo
from latentsvo.cli import main
from latentsvo.model import default
latentsvo.BUNDLED_COUNTS, keep = Path(sys.argv.pop()), default.keep_as_default
default.keep_as_default = lambda model: (input(), keep(model))
sys.argv[1:] = ["similar", "user", "run", "job", "--method", "additive"]
main()
"""


@pytest.mark.parametrize("stop", [None, signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_two_first_queries_at_once(stop, english_counts):
    with start(FIRST_QUERY, english_counts) as first:
        assert "Training" in first.stderr.readline()
        with start(FIRST_QUERY, english_counts) as second:
            assert "Waiting" in second.stderr.readline()
            if stop:
                first.send_signal(stop)
            first_out, first_err = first.communicate("\n")
            second_out, second_err = second.communicate("\n")
    statuses = {None: 0, signal.SIGINT: 130, signal.SIGTERM: 143, signal.SIGKILL: -9}
    assert (first.returncode, first_err) == (statuses[stop], "")
    assert "execute" in second_out
    assert first_out == ("" if stop else second_out)
    assert ("Training" in second_err) == bool(stop)
    assert storage.kind_of(default.default_folder()) == "model"


@pytest.mark.parametrize("command", ["similar", "predict", "explain"])
def test_a_cache_that_cannot_be_written_still_answers(command, cli, tmp_path, monkeypatch):
    expected = cli(command, *JOB).out
    (tmp_path / "file").touch()
    monkeypatch.setenv("LATENTSVO_CACHE", str(tmp_path / "file" / "cache"))
    result = cli(command, *JOB)
    assert (result.status, result.out) == (0, expected)
    assert "Set LATENTSVO_CACHE" in result.err
    assert "once" not in result.err


def test_a_model_that_has_answered_goes_to_other_processes(model, tmp_path):
    model.save(tmp_path / "m")
    stored = latentsvo.load(tmp_path / "m")
    expected = [each.most_similar(*JOB) for each in (model, stored)]
    assert Parallel(2)(delayed(each.most_similar)(*JOB) for each in (model, stored)) == expected
    again, (path, manifest) = stored.__reduce__()
    assert path == tmp_path / "m"
    assert latentsvo.load().__reduce__()[1] == ()
    stored.save(tmp_path / "m")
    assert again(path, manifest).most_similar(*JOB) == expected[1]
    latentsvo.train(None, "additive").save(tmp_path / "m")
    with pytest.raises(InputError, match="written again"):
        again(path, manifest)


def test_a_cached_model_serves_only_its_own_counts_and_versions(counts, tmp_path):
    counts.save(tmp_path / "counts")
    folders = {default.default_folder()}
    for change in [
        (latentsvo, "BUNDLED_COUNTS", tmp_path / "counts"),
        (latentsvo, "__version__", "99"),
        (storage, "FORMAT_VERSION", 99),
    ]:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(*change)
            folders.add(default.default_folder())
    assert len(folders) == 4


@pytest.mark.parametrize(
    ("file", "constant"),
    [
        ("methods/implicit/learning.py", "_RATE = "),
        ("counts/held_out.py", "SHARE = "),
        ("methods/settings.py", "setting("),
    ],
)
def test_a_changed_constant_of_training_gets_another_default_model(file, constant, tmp_path, monkeypatch):
    before, copy = default.default_folder(), tmp_path / "latentsvo"
    shutil.copytree(Path(latentsvo.__file__).parent, copy, ignore=shutil.ignore_patterns("data", "__pycache__"))
    monkeypatch.setattr(latentsvo, "__file__", str(copy / "__init__.py"))
    assert default.default_folder() == before
    (copy / file).write_text((copy / file).read_text().replace(constant, constant + "2 * ", 1))
    assert default.default_folder() != before
