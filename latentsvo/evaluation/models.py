"""What evaluation asks of a model, and the systems that it scores: a model's method, a function or a file of scores."""

import inspect
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from latentsvo._base.errors import InputError
from latentsvo._base.threads import one_blas_thread
from latentsvo._base.words import Triple
from latentsvo.evaluation.phrases import key, read_sides
from latentsvo.evaluation.substitutes import DEPTH, read_entries
from latentsvo.files.columns import Layout, slot_columns
from latentsvo.files.opening import StrPath
from latentsvo.files.tables import Table, read_table
from latentsvo.methods.protocol import Method

_SCORE_LAYOUTS = [
    Layout((*words, "score"), aliases={"prediction": "score", "cosine": "score"})
    for words in (slot_columns(1), slot_columns(2), (*slot_columns(1), "landmark"))
]
_ANSWER_LAYOUT = Layout(
    (*slot_columns(1), "answers"),
    ("particle", "score"),
    aliases=dict.fromkeys(("answer", "substitutes", "substitute"), "answers"),
    headerless=False,
)


class Evaluable(Protocol):
    """A model with named methods. Scores are float64, one per item, and NaN where the method has none."""

    @property
    def default_methods(self) -> Sequence[str]: ...

    def traits(self, method: str) -> type[Method]: ...

    def similarities(self, first: Sequence[Triple], second: Sequence[Triple], method: str) -> np.ndarray: ...

    def plausibilities(self, triples: Sequence[Triple], method: str) -> np.ndarray: ...

    def most_similar_many(self, triples: Sequence[Triple], topn: int, method: str) -> list[list[tuple[str, float]]]: ...


@dataclass(frozen=True)
class System:
    """One source of scores, and so of rows in the table."""

    name: str
    score: Callable[..., np.ndarray]
    """Takes one list of triples to rate, or two to compare."""
    arities: tuple[int, ...]
    """The numbers of lists that it takes."""
    conditions: bool = False
    adjectives: bool = True
    is_method: bool = False
    """Whether it is a method of the model. Only those get published figures."""
    rank: Callable[[Sequence[Triple]], list[list[str]]] | None = None
    """Gives each triple's substitutes, best first."""


ScoreFunction = Callable[..., float | Iterable[str] | Iterable[tuple[str, float]] | None]
ScoreSource = ScoreFunction | StrPath | System
OwnScores = ScoreSource | Sequence[ScoreSource] | Mapping[str, ScoreSource]


def method_system(model: Evaluable, method: str) -> System:
    def score(*sides: Sequence[Triple]) -> np.ndarray:
        # The products are many and small. On a busy machine, threads would spend ten times as long waiting.
        with one_blas_thread():
            if len(sides) == 1:
                return model.plausibilities(sides[0], method)
            return model.similarities(sides[0], sides[1], method)

    def rank(triples: Sequence[Triple]) -> list[list[str]]:
        with one_blas_thread():
            return [[verb for verb, _ in answers] for answers in model.most_similar_many(triples, DEPTH, method)]

    traits = model.traits(method)
    arities = (1, 2) if traits.can("plausibilities") else (2,)
    return System(method, score, arities, traits.conditions, traits.adjectives, is_method=True, rank=rank)


def own_systems(scores: OwnScores) -> list[System]:
    """A researcher's functions and files, named by the keys of a mapping or else after themselves."""
    if isinstance(scores, Mapping):
        return [_own_system(source, str(name)) for name, source in scores.items()]
    if isinstance(scores, str) or not isinstance(scores, Sequence):
        return [_own_system(scores)]
    return [_own_system(source) for source in scores]


def _own_system(source: ScoreSource, name: str = "") -> System:
    if isinstance(source, System):
        return source
    if isinstance(source, str | os.PathLike):
        return _file_system(source, name or Path(Path(source).name.removesuffix(".gz")).stem)
    if callable(source):
        return _function_system(source, name or getattr(source, "__name__", type(source).__name__).strip("<>"))
    raise InputError(f"Expected a function or the path of a file of scores, found a {type(source).__name__}.")


def _function_system(function: ScoreFunction, name: str) -> System:
    """A function of two triples is a similarity. One of a triple, or of its three words, rates it or ranks verbs."""
    takes = next((count for count in (2, 1, 3) if _can_take(function, count)), None)
    if takes is None:
        raise InputError(f"The function {name} must take two triples to compare, or one to rate or paraphrase.")

    def call(*question: Triple) -> Any:
        return function(*(question[0] if takes == 3 else question))

    def ask(question: tuple[Triple, ...]) -> float:
        score = call(*question)
        try:
            return np.nan if score is None else float(score)
        except (TypeError, ValueError):
            asked = " and ".join(map(str, question))
            raise InputError(f"{name} gave {score!r} for {asked}. Return one number, or None for no score.") from None

    def score_all(*sides: Sequence[Triple]) -> np.ndarray:
        return np.array(list(map(ask, zip(*sides, strict=True))), np.float64)

    def rank_all(triples: Sequence[Triple]) -> list[list[str]]:
        return [_ranking(call(triple), name, triple) for triple in triples]

    return System(name, score_all, (2,)) if takes == 2 else System(name, score_all, (1,), rank=rank_all)


def _ranking(given: Any, name: str, triple: Triple) -> list[str]:
    """A function's answers as verbs, best first. A number is a plausibility, and so no answer."""
    if given is None or isinstance(given, Real):
        return []
    try:
        answers: list[Any] = (
            [given] if isinstance(given, str) else list(given.items() if hasattr(given, "items") else given)
        )
        if not all(isinstance(answer, str) for answer in answers):
            answers = _best_first((verb, float(score)) for verb, score in answers)
        if all(isinstance(answer, str) for answer in answers) and not isinstance(given, set | frozenset):
            return answers
    except (TypeError, ValueError):
        if isinstance(given, Iterator):  # the fault may be in the function's own code
            raise
    raise InputError(f"{name} gave {given!r:.80} for {triple}. Return verbs, best first, or (verb, score) pairs.")


def _best_first(entries: Iterable[tuple[str, float]]) -> list[str]:
    """Verbs by falling score. Equal scores keep their order, and NaN is no answer."""
    return [verb for verb, score in sorted((each for each in entries if not np.isnan(each[1])), key=lambda e: -e[1])]


def _can_take(function: ScoreFunction, count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # a compiled function that does not tell
        pass
    return True


def _file_system(path: StrPath, name: str) -> System:
    """Scores are found by their words, so rows may come in any order, and one file may serve several sets."""
    table = read_table(path, _ANSWER_LAYOUT, *_SCORE_LAYOUTS)
    if "answers" in table:
        return _answer_system(table, name)
    sides = read_sides(table, {column: column for column in table.layout.required})
    scores = table.numbers("score", gaps=True)
    rows: dict[tuple[str, ...], int] = {}
    for row, question in enumerate(zip(*sides, strict=True)):
        earlier = rows.setdefault(key(question), row)
        if earlier != row and not np.isclose(scores[row], scores[earlier], rtol=1e-6, atol=0, equal_nan=True):
            raise table.error(row, f"line {table.lines[earlier]} gives these words another score. Keep one of the two.")
    scores = np.append(scores, np.nan)

    def look_up(*asked: Sequence[Triple]) -> np.ndarray:
        return np.asarray(scores[[rows.get(key(question), -1) for question in zip(*asked, strict=True)]])

    return System(name, look_up, (len(sides),))


def _answer_system(table: Table, name: str) -> System:
    """A row has one answer or several. Those of a triple are ranked by their scores, or else as they come."""
    (triples,) = read_sides(table, {column: column for column in table.positions})
    entries: dict[tuple[str, ...], list[tuple[str, float]]] = defaultdict(list)
    for triple, row in zip(triples, read_entries(table, "answers", "score"), strict=True):
        entries[key([triple])] += row
    return ranking_system(name, lambda asked: [_best_first(entries[key([triple])]) for triple in asked])


def ranking_system(name: str, rank: Callable[[Sequence[Triple]], list[list[str]]]) -> System:
    """A system that gives substitutes for all of a set's triples at once, and no scores."""
    return System(name, lambda *sides: np.full(len(sides[0]), np.nan), (), rank=rank)
