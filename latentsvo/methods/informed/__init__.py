"""The `informed` method: `sense`, with the cues of a lexicon and of outside vectors."""

from functools import cached_property, partial

import numpy as np

from latentsvo._base.arrays import row_dots
from latentsvo.counts.vocabulary import Vocabulary
from latentsvo.methods.learned import ArraySet, Learned, Shape, learned_by
from latentsvo.methods.protocol import RELATIONS
from latentsvo.methods.sense import Sense
from latentsvo.methods.sense.evidence import Cues, Evidence
from latentsvo.methods.sense.pairs import Pairs, pair_shapes

_SHOWN = RELATIONS[:5]
_LINKS = (*RELATIONS, "related back")

_SHAPES = {
    "nouns": Shape("all-nouns d"),
    "verbs": Shape("verbs d"),
    "more-nouns": Shape("bytes"),
    **pair_shapes("lexicon"),
}
INFORMED = ArraySet("informed", learned_by(__name__), _SHAPES)


class InformedEvidence(Evidence):
    """Nouns that have a vector and were not counted are numbered after the counted ones."""

    def __init__(self, learned: Learned) -> None:
        super().__init__(learned)
        arrays = learned[INFORMED]
        learned.require("informed-nouns", len(arrays["nouns"]) >= learned.n_nouns)
        self.vectors, self.verb_vectors["meaning"] = arrays["nouns"], arrays["verbs"]
        self.lexicon = Pairs(arrays, "lexicon", _LINKS, learned.n_verbs)
        self._stand_ins: dict[int, int] = {}

    def counted(self, heads: np.ndarray) -> np.ndarray:
        """An uncounted noun gives way to the counted one with the closest vector, a common one rather than a rare."""
        heads, n_nouns = heads.copy(), self.learned.n_nouns
        nouns = heads[:, ::2]
        for noun in set(nouns[nouns >= n_nouns].tolist()) - self._stand_ins.keys():
            rarity = np.log(np.arange(n_nouns, dtype=np.float32) + 1000)
            self._stand_ins[noun] = int(np.argmax(self.vectors[:n_nouns] @ self.vectors[noun] - 0.04 * rarity))
        nouns[nouns >= n_nouns] = [self._stand_ins[noun] for noun in nouns[nouns >= n_nouns].tolist()]
        return heads

    def of_triples(self, heads: np.ndarray) -> Cues:
        cues, (subjects, verbs, objects) = super().of_triples(heads), heads.T
        topic = row_dots(self.vectors[subjects], self.vectors[objects]) * (subjects != objects)
        return cues | {
            "subject topic": cues["subject given"]
            * row_dots(self.vectors[subjects], self.verb_vectors["meaning"][verbs]),
            "nouns' topic": cues["both given"] * np.sqrt(np.maximum(topic + 0.1, 0)),
            "topic if possible": cues["both given"] * topic * (1 + np.tanh(cues["implicit"] / 2)) / 2,
        }

    def of_pairs(self, first: np.ndarray, second: np.ndarray) -> Cues:
        verbs, others, meanings = first[:, 1], second[:, 1], self.verb_vectors["meaning"]
        links = partial(self.lexicon.cells, verbs, others)
        is_linked = np.any([links(name) for name in (*_SHOWN[1:], *_LINKS[-2:])], axis=0)
        return super().of_pairs(first, second) | {
            "meaning": (verbs != others) * (1 - row_dots(meanings[verbs], meanings[others])),
            "unlinked": 1.0 * ((verbs != others) & ~is_linked),
            "opposite": np.sqrt(links("opposite")),
        }

    def noun_likeness(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        stand_ins = self.counted(np.column_stack([first, first, second]))
        return (super().noun_likeness(*stand_ins.T[::2]) + row_dots(self.vectors[first], self.vectors[second])) / 2

    def of_all_verbs(self, heads: np.ndarray) -> Cues:
        return super().of_all_verbs(heads) | self.lexicon.rows(heads[:, 1], power=0.5)

    def of_shortlist(self, heads: np.ndarray, verbs: np.ndarray) -> Cues:
        cues = {f"is {name}": self.lexicon.cells(heads[:, [1]], verbs, name) > 0 for name in RELATIONS[:-1]}
        topics = self.verb_vectors["meaning"][verbs] @ self.vectors[heads[:, ::2]].swapaxes(1, 2)
        cues["subject topic"], cues["object topic"] = (topics * (heads[:, None, ::2] >= 0)).transpose(2, 0, 1)
        return super().of_shortlist(heads, verbs) | cues

    def of_fillers(self, heads: np.ndarray, column: int) -> Cues:
        (subject, verb, object_), meanings = heads[0].tolist(), self.verb_vectors["meaning"]
        if column == 1:
            nouns = self.vectors[[subject, object_]] * [[subject >= 0], [object_ >= 0]]
            return super().of_fillers(heads, column) | dict(
                zip(("subject topic", "object topic"), nouns @ meanings.T, strict=True)
            )
        other = heads[0, 2 - column]
        topics = np.array([(other >= 0) * self.vectors[other], meanings[verb]]) @ self.vectors[: self.learned.n_nouns].T
        cues, slot = super().of_fillers(heads, column), self.slots["object" if column else "subject"]
        # Where the other noun could fill this slot itself (cows are eaten), its topic holds its like, and not its food.
        is_either = slot.fits(self.counted(heads)[:, 2 - column], heads[:, 1])
        return cues | {"nouns' topic": topics[0], "topic of a rival": is_either * topics[0], "verb topic": topics[1]}


class Informed(Sense):
    needs = (*Sense.needs, INFORMED)
    name, evidence_class = "informed", InformedEvidence
    beyond_corpus = True
    evidence: InformedEvidence

    @cached_property
    def more_nouns(self) -> Vocabulary:
        words = self.learned[INFORMED]["more-nouns"].tobytes().decode(errors="replace").split()
        self.learned.require("informed-more-nouns", self.learned.n_nouns + len(words) == len(self.evidence.vectors))
        return Vocabulary(words, [1] * len(words), word_class="noun", language=self.learned.words.nouns.language)

    def stand_in(self, noun: int) -> int:
        return int(self.evidence.counted(np.array([[noun, 0, noun]]))[0, 0])

    def relations(self, verbs: np.ndarray, others: np.ndarray) -> list[str | None]:
        """The strongest of the links that tell a reader something."""
        weights = np.array([self.evidence.lexicon.cells(verbs, others, name) for name in _SHOWN]).T
        return [_SHOWN[row.argmax()] if row.any() else None for row in weights]
