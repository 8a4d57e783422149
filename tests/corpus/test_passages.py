"""Typed and typeset lines become the passages of the clean text."""

import textwrap

import pytest

from latentsvo.corpus.readers.passages import MAX_PASSAGE, passages

WORDS = {"well", "known", "hard", "working", "car", "pet", "carpet", "the", "rapist", "therapist", "x-ray"}
PARAGRAPHS = [
    "On Friday the baker sent Mrs. Okafor a basket of rolls, and Tom Reed carried it up the hill. Nobody in Dunmore "
    "had expected such a gift. When the bells rang, J. Smith opened the gate and I followed him into the yard.",
    "The mayor thanked Anna.",
    '"Who ordered 12 loaves?" asked the clerk. The children ate the crumbs that the baker had left on the counter of '
    "his little shop beside the River Lune.",
]


def read(text):
    return list(passages(text.splitlines(), WORDS.__contains__))


@pytest.mark.parametrize("width", [12, 15, 20, 27, 39, 40, 60, 72, 100, 121, 150, 200, 1000])
def test_any_wrapping_width(width):
    assert read("\n\n".join(textwrap.fill(paragraph, width) for paragraph in PARAGRAPHS)) == PARAGRAPHS


@pytest.mark.parametrize(
    "lines",
    [
        PARAGRAPHS,
        ["Cats chase mice.", "Owls eat voles.", "Bees make honey."],
        ["Cats chase mice", "Owls eat voles", "Bees make honey"],
        ["cats chase mice", "owls eat voles", "bees make honey"],
        ["Chapter One", "The owl ate a vole."],
        ["Council approves new bridge over the northern canal", "Storm closes three schools in the upper valley"],
    ],
)
def test_whole_lines_stay_apart(lines):
    assert read("\n".join(lines)) == lines


def test_a_title_and_invisible_characters():
    wrapped = "The cat that lived on the farm by the river\nchased a mouse."
    assert read(f"\ufeffA title\r\n{wrapped}\n\n\n\x1b[32mOwls\x1b[0m \t eat\u00a0voles") == [
        "A title",
        wrapped.replace("\n", " "),
        "Owls eat voles",
    ]


@pytest.mark.parametrize(
    ("typeset", "clean"),
    [
        ("We’ve said “it’s ‘fine’”.", "We've said \"it's 'fine'\"."),
        ("They`re ``late''.", 'They\'re "late".'),
        ("She _shut_ the _big gate_, **twice**, in my_file.", "She shut the big gate, twice, in my_file."),
        ("He left.--Nobody wept.—So it goes.", "He left. Nobody wept. So it goes."),
        ("The dog—a pug – bit him--hard.", "The dog -- a pug -- bit him -- hard."),
        ("The ofﬁce shut in 1914–18…", "The office shut in 1914-18..."),
        ("The commit-\ntee met.", "The committee met."),
        ("The commit\u00ad\ntee met.", "The committee met."),
        ("The commit¬\ntee⸺all ten⸺met.", "The committee -- all ten -- met."),
        ("The board[2] sold the mill.[14][15]", "The board sold the mill."),
        ("The com-\nmit-\ntee met.", "The committee met."),
        ("The car-\npet burned.", "The carpet burned."),
        ("A well-\nknown x-\nray.", "A well-known x-ray."),
        ("An anti-\nFrench 10-\nyear plan.", "An anti-French 10-year plan."),
        ("A zig-zag and a zig-\nzag.", "A zig-zag and a zig-zag."),
        ("Both pre-\nand post-war.", "Both pre- and post-war."),
        ("Der kleine\nHund jagt die\nKatze durchs\nDorf.", "Der kleine Hund jagt die Katze durchs Dorf."),
        ("He met Dr.\nHale.", "He met Dr. Hale."),
        ("The commit-\n\n\x0ctee met.", "The committee met."),
        ("The old dog\n\nchased a van\n\ndown the lane.", "The old dog chased a van down the lane."),
    ],
)
def test_typography_is_undone(typeset, clean):
    assert read(typeset) == [clean]


@pytest.mark.parametrize("unit", ["Cats chase mice. ", "word ", "x"])
def test_a_long_line_is_cut_at_the_best_place(unit):
    pieces = read(unit * 25_000)
    assert max(map(len, pieces)) <= MAX_PASSAGE
    assert all(piece.endswith(unit.strip()) for piece in pieces)
    assert sum(piece.count(unit.strip()) for piece in pieces) == 25_000
