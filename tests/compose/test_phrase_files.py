import pytest

from latentsvo.compose.phrase_files import read_phrases
from latentsvo.compose.phrase_list import PAIR


@pytest.mark.parametrize("mark", "|,;")
@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("red|JJ car|NN red|JJ_car|NN", "red|JJ/car|NN/red|JJ_car|NN"),
        ("red|JJ\tcar|NN red|JJ_car|NN 12 seen", "red|JJ/car|NN/red|JJ_car|NN"),
        ("1|000 car 1|000_car", "1|000/car/1|000_car"),
        ("red|JJ car|NN p1", "red|JJ/car|NN/p1"),
        ("new york|NP\tcity|NN\tnyc", "new york|NP/city|NN/nyc"),
        ("# sign #_sign", "#/sign/#_sign"),
        ("red|car|red_car", "red/car/red_car"),
        ("red| car| p1", "red/car/p1"),
        ("red | car | p1", "red/car/p1"),
        ("new york|city|nyc", "new york/city/nyc"),
        ("new york|big city|new_york_big_city", "new york/big city/new_york_big_city"),
        ("word1|word2|phrase\nnew york|big city|nyc", "new york/big city/nyc"),
    ],
)
def test_a_mark_inside_labels_is_no_separator(line, words, mark, tmp_path):
    (tmp_path / "list.txt").write_text(line.replace("|", mark) + "\n")
    columns, _ = read_phrases(str(tmp_path / "list.txt"), PAIR)
    assert columns == [[word] for word in words.replace("|", mark).split("/")]
