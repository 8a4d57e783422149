import io
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import corpora
import latentsvo
from latentsvo import InputError, plots

TRIPLE = ("user", "run", "command")
ODD_WORDS = {"user": "$x_1$", "command": "<b>&", "query": "запрос", "job": "任务", "file": "w" * 60}


@pytest.fixture(scope="module")
def odd_model(tmp_path_factory):
    text = corpora.topical()
    for word, odd in ODD_WORDS.items():
        text = text.replace(f"\t{word}\t", f"\t{odd}\t")
    path = tmp_path_factory.mktemp("odd") / "odd.conllu"
    path.write_text(text, encoding="utf-8")
    return latentsvo.train(path, "latent", rank=6)


@pytest.fixture
def ratings(tmp_path):
    path = tmp_path / "$my_$set.csv"
    rows = (f"user,run,command,{verb},{n}" for n, verb in enumerate(["eat", "win", "finish", "parse", "execute"]))
    path.write_text("subject,verb,object,landmark,rating\n" + "\n".join(rows))
    return path


def texts(path):
    return [element.text for element in ElementTree.parse(path).iterfind(".//{*}text")]


def marks(axes, kind):
    return [line.get_xdata()[0] for line in axes.lines if line.get_gid() == kind]


def test_each_cell_is_that_of_the_factors_that_label_it(model):
    result = model.explain(*TRIPLE)
    panels = plots.explanation(result, factors=4).axes[:3]
    rows, columns = (
        [int(label.get_text().rpartition("(")[2][:-1]) for label in labels]
        for labels in (panels[0].get_yticklabels(), panels[0].get_xticklabels())
    )
    for letter, axes, matrix in zip("YGZ", panels, result.matrices, strict=True):
        assert np.allclose(axes.collections[0].get_array(), matrix[np.ix_(rows, columns)] / matrix.max())
        strongest = next(row for row in result if row["matrix"] == letter)
        assert matrix[strongest["subject_factor"], strongest["object_factor"]] == strongest["value"] == matrix.max()
    assert panels[0].get_yticklabels()[0].get_text().startswith(result.factor_words[rows[0]][0])


def test_an_open_slot_is_shown_by_the_factors_that_matter(model):
    result = model.explain(None, "run", "command", topn=1)
    Y = result[0]
    assert Y["subject_factor"] == result.matrices[2][:, Y["object_factor"]].argmax()
    strengths = np.array([[1, 1, 1, 1], [9, 1, 1, 1], [0.1, 0.2, 0.3, 0.4]])
    assert plots._strongest(strengths, 2) == [3, 2]


def test_changing_an_explanation_leaves_the_model_alone(model):
    before = model.explain(*TRIPLE)
    before.matrices[1][:] = 0
    assert model.explain(*TRIPLE) == before


def test_each_set_has_its_figures_intervals_and_published_marks(model, ratings, tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text("subject,verb,object,label\nuser,run,job,1\nchef,eat,soup,1\nchef,run,job,0\nuser,eat,lap,0\n")
    result = latentsvo.evaluate(model, [ratings, labels], ["baseline", "latent"], resamples=50)
    result.loc[0, "paper"] = 0.23
    rated, chosen = plots.evaluation(result).axes
    np.testing.assert_array_equal(marks(rated, "measured"), result.rho_all[:3])
    np.testing.assert_array_equal(marks(rated, "published"), [0.23, np.nan, np.nan])
    np.testing.assert_array_equal(chosen.lines[0].get_xdata(), [result.ci_low[3], result.ci_high[3]])
    assert (marks(chosen, "measured"), chosen.get_xlabel()) == ([result.accuracy[3]], "accuracy")
    with pytest.raises(InputError, match="all their columns"):
        plots.evaluation(result[["method"]])


def test_the_loss_is_the_models(model, counts):
    np.testing.assert_array_equal(plots.loss(model).axes[0].lines[0].get_ydata(), model.arrays["latent-loss"])
    with pytest.raises(InputError, match="no loss"):
        plots.loss(latentsvo.train(counts, "additive"))


@pytest.mark.parametrize(("suffix", "start"), [("PNG", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
@pytest.mark.filterwarnings("error")
def test_any_words_can_be_saved_in_every_format(odd_model, tmp_path, suffix, start):
    path = tmp_path / f"picture.{suffix}"
    plots.save(plots.explanation(odd_model.explain("$x_1$", "run", "任务")), path, dpi=50)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes().startswith(start)
    assert b"/Type3" not in path.read_bytes()
    assert suffix != "svg" or "$x_1$ run 任务" in texts(path)


def test_a_character_that_no_font_has_is_reported_once(model, tmp_path, caplog):
    figure = plots.loss(model)
    figure.axes[0].title.set_text("\U0010fffd")
    plots.save(figure, tmp_path / "loss.png", dpi=30)
    assert caplog.text.count("No installed font has \U0010fffd") == 1


def test_commands_draw_and_print_what_they_would_without(cli, corpus, model_folder, ratings, tmp_path):
    picture = tmp_path / "picture.svg"
    for command, text in [(["explain", *TRIPLE], "user run command"), (["evaluate", ratings], "95% interval")]:
        drawn = cli(*command, "--model", model_folder, "--plot", picture)
        assert (drawn.status, drawn.out) == (0, cli(*command, "--model", model_folder).out)
        assert text in texts(picture)
    assert any(text.endswith("$my_$set.csv") for text in texts(picture))
    assert cli("train", corpus, "-o", tmp_path / "m", "--rank", 4, "--method", "latent", "--plot", picture).status == 0
    assert "KL divergence" in texts(picture)


@pytest.mark.parametrize("command", [["explain", *TRIPLE], ["evaluate", "held-out"], ["train", "-o", "model"]])
@pytest.mark.parametrize(
    ("name", "message"), [("a.jpg", ".png, .svg or .pdf"), ("no/a.png", "no folder"), ("b.png", "is a folder")]
)
def test_a_bad_path_is_refused_before_any_work(cli, command, name, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("latentsvo.model.default.load", None)
    monkeypatch.setattr("latentsvo.model.training.Trainer", None)
    (tmp_path / "b.png").mkdir()
    done = cli(*command, "--plot", name)
    assert (done.status, done.out) == (1, "")
    assert message in done.err


@pytest.mark.parametrize(
    "command",
    [["explain", *TRIPLE, "--method", "sense"], ["evaluate", "--items"], ["train", "-o", "m", "--method", "additive"]],
)
def test_a_picture_of_nothing_is_refused(cli, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = cli(*command, "--plot", "a.png")
    assert (done.status, "--plot" in done.err, list(tmp_path.iterdir())) == (1, True, [])


def test_a_missing_extra_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.delitem(sys.modules, "latentsvo.plots")
    monkeypatch.delitem(vars(latentsvo), "plots")
    done = cli("explain", *TRIPLE, "--plot", "a.png")
    assert (done.status, 'pip install ".[plot]"' in done.err) == (1, True)


def test_drawing_needs_no_pyplot_and_changes_no_settings(model_folder):
    script = f"""
import sys, matplotlib, latentsvo
from latentsvo import plots
matplotlib.rcParams["font.size"] = 30
assert plots.loss(latentsvo.load({str(model_folder)!r}))._repr_png_()[0][1:4] == b"PNG"
assert "matplotlib.pyplot" not in sys.modules and matplotlib.rcParams["font.size"] == 30
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_jupyter_shows_words_as_text(odd_model, ratings):
    table = latentsvo.evaluate(odd_model, ratings, scores={"<b>&": lambda first, second: len(second[1])}, resamples=0)
    explained = odd_model.explain("$x_1$", "run", "<b>&", topn=36)
    odd_model.nouns[0], first = "<b>&", odd_model.nouns[0]
    pages = [shown._repr_html_() for shown in (odd_model, table, explained)]
    odd_model.nouns[0] = first
    for page in pages:
        assert "<b>&" in "".join(ElementTree.parse(io.StringIO(page)).getroot().itertext())
    assert table.attrs["notes"][0][-30:-15].replace("'", "&#x27;") in pages[1]
    assert type(table[:]) is pd.DataFrame
    table["mine"] = 1
    assert "<th>mine</th>" in table._repr_html_()


@pytest.mark.parametrize(
    ("method", "lacking"),
    [("multiplicative", "user"), ("categorical", "run"), ("additive", "run"), ("relational", "user")],
)
def test_a_word_with_no_outside_vector_is_named_as_the_cause(counts, method, lacking):
    labels = [label for label in counts.labels() if label[:-2] != lacking]
    vectors = latentsvo.Space(np.random.default_rng(0).random((len(labels), 4)), labels)
    with pytest.raises(InputError, match=f"all zeros: the outside vectors have none for '{lacking}'\\."):
        latentsvo.train(counts, method, vectors=vectors).most_similar(*TRIPLE)


def test_a_character_outside_the_usual_font_gets_another(model, caplog, tmp_path):
    result = model.explain(*TRIPLE)
    result.words = ["の", "run", "job"]  # Matplotlib's STIX fonts have this one
    figure = plots.explanation(result)
    plots.save(figure, tmp_path / "picture.png", dpi=30)
    assert "STIXGeneral" in figure.axes[1].texts[0].get_fontfamily()
    assert not caplog.text
