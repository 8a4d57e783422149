import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

import corpora
import latentsvo
from latentsvo.cli import main

settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _own_cache_and_no_network(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LATENTSVO_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("LATENTSVO_OFFLINE", "1")
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets. A test that asks for it is skipped where there is none."""
    folder = os.environ.get("LATENTSVO_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("LATENTSVO_DATA names no folder of data sets")
    return Path(folder)


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "topics.conllu"
    path.write_text(corpora.topical())
    return path


@pytest.fixture(scope="session")
def counts(corpus):
    return latentsvo.count(corpus)


@pytest.fixture(scope="session")
def model(counts):
    return latentsvo.train(counts, rank=6)


@pytest.fixture(scope="session")
def model_folder(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "model"
    model.save(path)
    return path


@pytest.fixture(scope="session")
def english_counts(corpus, tmp_path_factory):
    """A folder that can stand in for the bundled counts."""
    path = tmp_path_factory.mktemp("saved") / "counts"
    latentsvo.count(corpus, language="en", output=path)
    return path


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run a command in this process. Returns its `status`, `out` and `err`."""

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["latentsvo", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err)

    return run
