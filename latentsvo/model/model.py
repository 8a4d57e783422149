"""What `train` returns and `load` opens."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np

from latentsvo._base.arrays import descending
from latentsvo._base.errors import InputError, UnknownWordError, either, whole
from latentsvo._base.threads import in_batches
from latentsvo._base.words import SLOTS, Triple
from latentsvo.counts.settings import is_weighted
from latentsvo.counts.vocabulary import Vocabularies, Vocabulary
from latentsvo.files import saving, storage
from latentsvo.files.opening import StrPath
from latentsvo.files.render import html_table
from latentsvo.methods import catalog
from latentsvo.methods.learned import Learned, Shape
from latentsvo.methods.protocol import OPEN, Explanation, Method, Phrases
from latentsvo.methods.settings import CANDIDATES
from latentsvo.model.fields import is_blank
from latentsvo.model.lookup import Reader, Readings
from latentsvo.profiles.senses import Inventory, NoSensesError, Sense, Senses

_BATCH, _RANKINGS_AT_ONCE = 2048, 128
LITTLE = 100
_ACTIONS = {"plausibilities": "rate a single triple", "explain": "explain", "to_tucker": "give a Tucker tensor"}
_log = logging.getLogger(__name__)


class Model:
    """Answers questions about subject-verb-object triples by any of the methods that it was trained for.

    Words may be capitalised or inflected. None, ``"_"`` or a pronoun leaves a subject or object open.
    """

    def __init__(
        self, words: Vocabularies, arrays: Mapping[str, np.ndarray], about: Mapping[str, Any], source: str = "The model"
    ) -> None:
        self.words, self.arrays = words, arrays
        self._readers: dict[str, Reader] = {}
        self.about = about
        """The settings, the sets of arrays that were learned (``parts``), and the counts behind them."""
        held = {needed for needed in catalog.needs_of(catalog.METHODS) if needed.name in about["parts"]}
        self.methods = [name for name, method in catalog.METHODS.items() if held.issuperset(method.needs)]
        """The methods that this model can use."""
        self.default_methods = list(about["methods"])
        """The methods that it was trained for: the rows of its table in `evaluate`."""
        self.best_method = next(name for name in (*catalog.BEST_FIRST, *self.default_methods) if name in self.methods)
        """The method of a query that names none."""
        self._has_outside_vectors = about["outside_vectors"]
        self._learned = Learned(words, arrays, about["settings"]["verbs"], source)

    def __repr__(self) -> str:
        return f"<Model: {len(self.nouns):,} nouns, {len(self.verbs):,} verbs; {', '.join(self.methods)}>"

    def _repr_html_(self) -> str:
        settings = (f"{name} {value}" for name, value in self.about["settings"].items() if value is not None)
        facts = {
            "nouns": f"{len(self.nouns):,}: {', '.join(self.nouns[:8])}…",
            "verbs": f"{len(self.verbs):,}: {', '.join(self.verbs[:8])}…",
            "methods": ", ".join(self.methods),
            "default method": self.best_method,
            "settings": ", ".join(settings),
            "word vectors": "from outside" if self._has_outside_vectors else "from the corpus",
        }
        return html_table([{"Model": name, "": fact} for name, fact in facts.items()])

    def __reduce__(self) -> tuple[Any, ...]:
        """For joblib and other pools of processes. A stored model travels as its path."""
        if isinstance(self.arrays, storage.StoredArrays):
            return _load_again, (self.arrays.folder.absolute, self.arrays.folder.identity)
        return Model, (self.words, dict(self.arrays), self.about)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and (word in self.words.nouns or word.replace("_", " ") in self.words.verbs)

    @property
    def nouns(self) -> list[str]:
        return self.words.nouns.words

    @property
    def verbs(self) -> list[str]:
        return self.words.verbs.words

    @property
    def losses(self) -> dict[str, np.ndarray]:
        """For each set of arrays that is learned step by step, the loss after each step."""
        kept = {each.name: self._learned[each]["loss"] for each in catalog.needs_of(self.methods) if each.loss}
        return {name: loss for name, loss in kept.items() if len(loss)}

    def traits(self, method: str | None) -> type[Method]:
        return catalog.METHODS[self._choose(method)]

    @property
    def beyond_corpus(self) -> list[str]:
        """The methods that use a lexicon or outside vectors."""
        traits = {name: catalog.METHODS[name] for name in self.methods}
        return [
            name
            for name, each in traits.items()
            if each.beyond_corpus or (each.outside_vectors and self._has_outside_vectors)
        ]

    def method(self, name: str | None = None) -> Method:
        """A method with its arrays. It works on the numbers that `reader` gives."""
        return self._method(self._choose(name))

    def reader(self, method: str | None = None) -> Reader:
        """What turns typed triples into a method's numbers."""
        if (name := self._choose(method)) not in self._readers:
            self._readers[name] = Reader(self.words, partial(self._method, name), self._log_odds)
        return self._readers[name]

    def most_similar(
        self, subject: str | None, verb: str, object: str | None, topn: int = 10, method: str | None = None
    ) -> list[tuple[str, float]]:
        """The verbs closest to `verb` as it is used with this subject and object, best first. It is itself left out."""
        name = self._choose(method)
        phrase = self._query((subject, verb, object), name)
        if (seen := self.words.verbs.frequencies[phrase.heads[0, 1]]) < LITTLE:
            _log.warning("The corpus has the verb only %d times, so it says little about it.", seen)
        return self._closest(phrase, topn, name, (subject, verb, object))

    def most_similar_many(
        self, triples: Iterable[Triple], topn: int = 10, method: str | None = None
    ) -> list[list[tuple[str, float]]]:
        """`most_similar` of many triples at once, with no answers for one that has an unknown word or no verb."""
        name, (phrases, unknown, _) = self._choose(method), self.reader(method).read(triples)
        answers: list[list[tuple[str, float]]] = [[] for _ in unknown]
        usable, rank = np.flatnonzero(~unknown.any(axis=1) & (phrases.heads[:, 1] >= 0)), self._ranker(name)

        def answer(rows: np.ndarray) -> None:
            for row, scores in zip(rows.tolist(), rank(phrases[rows]), strict=True):
                answers[row] = _ranking(self.words.verbs, scores, topn)

        in_batches(answer, usable[np.argsort(phrases.heads[usable, 2], kind="stable")], _RANKINGS_AT_ONCE)
        return answers

    def relations(self, triple: Triple, others: Sequence[str], method: str | None = None) -> list[str | None]:
        """What each of some answers is to a triple's verb, where the lexicon says: "synonym" and so on."""
        verb, *verbs = self.reader(method).read([triple, *((None, each, None) for each in others)]).phrases.heads[:, 1]
        numbers = np.array([self.words.verbs.numbers.get(*each) for each in zip(others, verbs, strict=True)], np.int64)
        return self.method(method).relations(np.full_like(numbers, verb), np.where(numbers < 0, verb, numbers))

    def similarity(self, first: Triple, second: Triple, method: str | None = None) -> float:
        """How alike two triples are. For a method with a direction, that is how well `second` restates `first`."""
        name = self._choose(method)
        score = self._method(name).similarities(self._query(first, name), self._query(second, name))[0]
        if np.isnan(score):
            raise self._all_zeros(name, first, second)
        return float(score)

    def plausibility(self, subject: str | None, verb: str, object: str | None, method: str | None = None) -> float:
        """How well the verb fits its arguments. Higher is more plausible; the scale is the method's own."""
        name = self._choose(method)
        score = self._method(name, "plausibilities").plausibilities(self._query((subject, verb, object), name))[0]
        if np.isnan(score):
            raise self._all_zeros(name, (subject, verb, object))
        return float(score)

    def predict(
        self, subject: str | None, verb: str | None, object: str | None, topn: int = 10, method: str | None = None
    ) -> list[tuple[str, float]]:
        """The likeliest words for the one slot that is None or ``"_"``, with their probabilities."""
        name, triple = self._choose(method), (subject, verb, object)
        blanks = [place for place, word in enumerate(triple) if is_blank(word)]
        if len(blanks) != 1:
            raise InputError(
                f"Expected one slot to fill, found {len(blanks)}. Mark it with _; a pronoun leaves another open."
            )
        fillers = self._method(name, "plausibilities").fillers
        phrase, slot = self._query(triple, name, needs_verb=blanks != [1]), blanks[0]
        if slot != 1:  # a passive turns the triple round, so see where a noun in the blank's place would go
            is_blank_slot = phrase.heads[0, ::2] < 0
            if is_blank_slot.all():
                filled: Any = [*triple[:slot], self.nouns[0], *triple[slot + 1 :]]
                is_blank_slot = self.reader(name).read([filled]).phrases.heads[0, ::2] >= 0
            slot = slot if is_blank_slot[slot // 2] or not is_blank_slot.any() else 2 - slot
        logs, words = fillers(phrase, slot), self.words.of_slot(SLOTS[slot])
        odds = np.exp(logs - np.max(logs, initial=-1e30, where=~np.isnan(logs)))
        odds[~words.is_word[: len(odds)]] = np.nan
        return self._best(words, odds / (np.nansum(odds) or 1), topn, name, triple)

    def similarities(self, first: Iterable[Triple], second: Iterable[Triple], method: str | None = None) -> np.ndarray:
        """`similarity` of many pairs at once, with NaN for one that has an unknown word or cannot be scored."""
        first, second = list(first), list(second)
        if len(first) != len(second):
            raise InputError(f"Expected as many second triples as first ones, found {len(second)} and {len(first)}.")
        return self.scores([self.reader(method).read(side) for side in (first, second)], method)

    def plausibilities(self, triples: Iterable[Triple], method: str | None = None) -> np.ndarray:
        """`plausibility` of many triples at once, with NaN for one that has an unknown word or cannot be scored."""
        return self.scores([self.reader(method).read(triples)], method)

    def scores(self, sides: Sequence[Readings], method: str | None = None) -> np.ndarray:
        """The plausibilities of triples that `reader` has read or, given two sides, their similarities."""
        name = self._choose(method)
        score: Callable[..., np.ndarray] = self._method(name).similarities
        if len(sides) == 1:
            score = self._method(name, "plausibilities").plausibilities
        usable = np.flatnonzero(~np.any([side.unknown for side in sides], axis=(0, 2)))
        # Phrases with the same verbs share work, so they go into the same batch.
        usable = usable[np.lexsort([side.phrases.heads[usable, 1] for side in reversed(sides)])]
        scores = np.full(len(sides[0].phrases), np.nan)
        in_batches(lambda rows: scores.put(rows, score(*(side.phrases[rows] for side in sides))), usable, _BATCH)
        return scores

    def explain(
        self, subject: str | None, verb: str, object: str | None, topn: int = 5, method: str | None = None
    ) -> Explanation:
        """Why the model reads a triple as it does, as the rows of a table.

        By default, the strongest pairs of the paper's factors. Each method's `explain` says what it shows.
        """
        name, triple = self._choose(method, catalog.CLEAREST), (subject, verb, object)
        explainer, phrase = self._method(name, "explain"), self._query(triple, name)
        if result := explainer.explain(phrase, _topn(topn), lambda: self._closest(phrase, topn, name, triple)):
            result.find_sense = partial(self._sense_of, phrase, name)
            return result
        raise self._all_zeros(name, triple)

    def senses(self, verb: str, topn: int = 5) -> Senses:
        """The verb's senses, commonest first, each with at most `topn` subjects, objects and paraphrases."""
        topn, phrase = _topn(topn), self._query((None, verb, None), self.best_method)
        return Senses(self._inventory(int(phrase.heads[0, 1])), topn)

    def _inventory(self, verb: int) -> Inventory:
        able = dict.fromkeys(
            name for name in (*catalog.BEST_FIRST, *self.methods) if name in catalog.able_to("clauses")
        )
        methods = (self._method(name) for name in able if name in self.methods)
        return Inventory(verb, self.words, methods, self.most_similar_many, is_weighted(self.about["counts"]))

    def _sense_of(self, phrase: Phrases, name: str) -> Sense | None:
        subject, verb, object_ = phrase.heads[0].tolist()
        with suppress(NoSensesError):
            nouns = (self._method(name).stand_in(noun) for noun in (subject, object_))
            return self._inventory(verb).sense_of(*nouns) if max(subject, object_) >= 0 else None
        return None

    def triples(self, which: Literal["held-out", "common"]) -> list[tuple[str, str, str]]:
        """Triples of the corpus: those that training did not see, or the commonest one of a few common verbs."""
        columns = self._learned.checked({which: Shape("3 triples", below="words")})[which]
        self._learned.require(which, (columns < [[len(self.verbs)], [len(self.nouns)], [len(self.nouns)]]).all())
        return [(self.nouns[s], self.verbs[v], self.nouns[o]) for v, s, o in columns.T.tolist()]

    def to_tucker(self) -> Any:
        """The paper's model as a TensorLy Tucker tensor that approximates X: candidate verbs x subjects x objects."""
        return self._method(self._choose(catalog.CLEAREST), "to_tucker").to_tucker()

    def save(self, path: StrPath) -> None:
        """Write a model folder. An earlier one at `path` is replaced only once the new one is whole."""
        words = {name: vocabulary.to_json() for name, vocabulary in self.words._asdict().items()}
        saving.save(path, "model", {"about": self.about}, {"words": words, **self.arrays})

    @classmethod
    def load(cls, path: StrPath) -> Model:
        with storage.opened(path, "model") as folder:
            stored, about = folder.json("words"), folder.manifest["about"]
            each = [Vocabulary.from_json(stored[name]) for name in Vocabularies._fields]
            words = Vocabularies.in_language(each, about["counts"].get("language"))
            arrays = storage.StoredArrays(folder)
            if folder.manifest["format_version"] == 1 and about["settings"]["verbs"] == CANDIDATES:
                about["settings"]["verbs"] = None  # that was the default
            return cls(words, arrays, about, str(folder.path))

    def _choose(self, method: str | None, preferred: str = "") -> str:
        if method is None:
            return preferred if preferred in self.methods else self.best_method
        if (name := catalog.canonical(method)) not in self.methods:
            raise InputError(f"This model has only {', '.join(self.methods)}. Train one with --method {name}.")
        return name

    def _method(self, name: str, action: str | None = None) -> Method:
        if action and name not in (able := catalog.able_to(action)):
            raise InputError(f"The method {name} cannot {_ACTIONS[action]}. Choose one of {', '.join(able)}.")
        return self._learned.shared(catalog.METHODS[name])

    def _ranker(self, name: str) -> Callable[[Phrases], np.ndarray]:
        """What scores the verbs for some phrases, with NaN for each phrase's own."""
        method = self._method(name)

        def rank(phrases: Phrases) -> np.ndarray:
            scores = method.rank_many(phrases)
            scores[np.arange(scores.shape[1]) == phrases.heads[:, [1]]] = np.nan
            return scores

        return rank

    def _query(self, triple: Triple, name: str, needs_verb: bool = True) -> Phrases:
        """One triple as numbers. Only a lenient method takes an unknown argument, and none takes a misspelt one."""
        phrase, (unknown,), (is_altered,) = self.reader(name).read([triple])
        if needs_verb and phrase.heads[0, 1] == OPEN:
            raise InputError(f"Expected a verb between the subject and the object, found {triple[1]!r}.")
        lacking = [(str(word), slot) for word, slot, flag in zip(triple, SLOTS, unknown, strict=True) if flag]
        complaints = [self.reader(name).complaint(*each) for each in lacking]
        if lacking and (
            not catalog.METHODS[name].lenient
            or (phrase.heads[0, [0, 2]] < 0).all()
            or any(slot == "verb" or self.words.nouns.is_misspelt(word) for word, slot in lacking)
        ):
            raise UnknownWordError(" ".join(complaints))
        for complaint in complaints:
            _log.warning("%s The slot is left open.", complaint)
        typed, read = (
            " ".join(word or "_" for word in triple),
            self.reader(name).spelt(phrase, 0, catalog.METHODS[name].adjectives),
        )
        if is_altered and typed.lower() == read:
            _log.warning("Reading %r as it stands, though it has another reading.", typed)
        elif is_altered or (typed.lower() != read and not lacking):
            _log.log(logging.WARNING if is_altered else logging.INFO, "Reading %r as %r.", typed, read)
        return phrase

    def _log_odds(self, phrases: Phrases) -> np.ndarray:
        """By the model's best method that can rate a triple. Every method then reads a triple in the same way."""
        able = [name for name in (self.best_method, *self.methods) if catalog.METHODS[name].can("plausibilities")]
        return self._method(able[0]).log_odds(phrases) if able else np.zeros(len(phrases))

    def _closest(self, phrase: Phrases, topn: int, name: str, triple: Triple) -> list[tuple[str, float]]:
        scores = self._ranker(name)(phrase)[0]
        if len(scores) == 1 and np.isnan(scores[0]):
            _log.warning("There is no other verb to rank.")
        return self._best(self.words.verbs, scores, topn, name, triple)

    def _best(
        self, words: Vocabulary, scores: np.ndarray, topn: int, name: str, triple: Triple
    ) -> list[tuple[str, float]]:
        if len(scores) > 1 and np.isnan(scores).all():
            raise self._all_zeros(name, triple)
        return _ranking(words, scores, topn)

    def _all_zeros(self, name: str, *triples: Triple) -> InputError:
        phrases = " or ".join(repr(" ".join(word or "_" for word in triple)) for triple in triples)
        rows = (
            self._method(name).without_vectors(self.reader(name).read(triples).phrases)
            if self._has_outside_vectors
            else ()
        )
        if lacking := dict.fromkeys(map(self.words.word_at, rows)):
            cause = (
                f"the outside vectors have none for {either(lacking)}. "
                "Try other words, or train with vectors that cover these or without --vectors."
            )
        else:
            cause = (
                "in this corpus the verb has no such arguments, or no nouns at all. "
                "Try commoner words, another method or a larger corpus."
            )
        return InputError(f"The {name} composition of {phrases} is all zeros: {cause}")


def _load_again(path: Path, identity: dict[str, Any]) -> Model:
    model = Model.load(path)
    if cast(storage.StoredArrays, model.arrays).folder.identity != identity:
        raise InputError(f"{path} has been written again since the model was loaded. Load it again.")
    return model


def _ranking(words: Vocabulary, scores: np.ndarray, topn: int) -> list[tuple[str, float]]:
    best = islice(filter(words.is_answer, descending(scores)), _topn(topn))
    return [(words.words[number], float(scores[number])) for number in best]


def _topn(topn: int) -> int:
    return whole("The number of answers", topn, 1)
