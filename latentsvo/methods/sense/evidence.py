"""The evidence that `sense` weighs: named *cues*, each a number for a triple, a pair of triples or a candidate word."""

from functools import cached_property

import numpy as np

from latentsvo._base.arrays import row_dots
from latentsvo.methods.implicit import Implicit, mean_cosines
from latentsvo.methods.learned import Learned
from latentsvo.methods.protocol import Phrases
from latentsvo.methods.sense.arguments import SENSE, Neighbours, Slot, clauses_of
from latentsvo.methods.sense.pairs import Pairs

Cues = dict[str, np.ndarray]
PARTNERS = ("partners", "close partners", "close partners' share", "alternatives")
_USUAL_PRIOR = -8
"""About the log of a middling verb's share of all clauses."""
_UNSEEN = 0.1
"""The part of a verb's arguments that is taken to be nouns that it was not seen with."""


class Evidence:
    """`heads` are rows of subject, verb and object. A negative noun is an open slot, whose cues are 0."""

    def __init__(self, learned: Learned) -> None:
        self.learned, arrays = learned, learned[SENSE]
        self.slots = {"subject": Slot(learned, "subject"), "object": Slot(learned, "object")}
        self.priors, self._implicit = arrays["verb-priors"], learned.shared(Implicit)
        self._nouns, self._company = arrays["nouns"], arrays.get("company", arrays["nouns"])
        # A model of format 1 has no vectors of verbs, and their typical objects stand in for those.
        self.verb_vectors = {
            "use": arrays.get("verbs", arrays["object-profiles"]),
            "topic": arrays.get("topics", arrays["subject-profiles"]),
            "prepositions": arrays["prepositions"],
        }
        self._transitivity = arrays.get("transitivity", np.ones(learned.n_verbs, np.float32))
        self._partners = Pairs(arrays, "partners", PARTNERS, learned.n_verbs)

    def counted(self, heads: np.ndarray) -> np.ndarray:
        """The same triples with counted nouns alone."""
        return heads

    def of_triples(self, heads: np.ndarray) -> Cues:
        """How well the words of each triple go together. Those of the implicit model are NaN for an unseen verb."""
        subjects, verbs, objects = self.counted(heads).T
        implicit, turned = self._implicit.log_odds_of(
            Phrases.of(subjects, verbs, objects), Phrases.of(objects, verbs, subjects)
        )
        both = (subjects >= 0) & (objects >= 0)
        cues = {
            "implicit": implicit,
            "implicit shortfall": _shortfall(implicit, 2),
            "rare verb": self._rarity[1][verbs],
        }
        for (name, slot), nouns in zip(self.slots.items(), (subjects, objects), strict=True):
            fits, counts, given = slot.fits(nouns, verbs), slot.counts(nouns, verbs), 1.0 * (nouns >= 0)
            cues |= {f"{name} fit": fits, f"{name} shortfall": given * _shortfall(2 * fits, 0), f"{name} given": given}
            cues |= {f"{name} count": np.log1p(counts), f"{name} seen": 1.0 * (counts > 0)}
            cues[f"rare {name}"] = given * self._rarity[0][nouns]
        company = row_dots(self._company[subjects], self._nouns[objects])
        company += row_dots(self._company[objects], self._nouns[subjects])
        return cues | {
            "both given": 1.0 * both,
            "roles": self._agency[subjects] - self._agency[objects],
            "direction": both * (implicit - turned),
            "direction shortfall": both * _shortfall(implicit - turned, 0),
            "company": both * (heads[:, 0] != heads[:, 2]) * company,  # cars do not drive cars
        }

    @cached_property
    def _rarity(self) -> list[np.ndarray]:
        """For nouns and for verbs: the log of how much rarer each is than the corpus's typical token of its class."""
        counts = [np.array(each.frequencies) + 1 for each in self.learned.words[:2]]
        return [np.average(np.log(each), weights=each) - np.log(each) for each in counts]

    @cached_property
    def _agency(self) -> np.ndarray:
        """The log of how much more often each noun is a subject than an object, and 0 for an open slot or two."""
        subjects, objects = (slot.noun_shares + 0.1 / len(slot.noun_shares) for slot in self.slots.values())
        return np.append(np.log(subjects / objects), [0, 0])

    def of_pairs(self, first: np.ndarray, second: np.ndarray) -> Cues:
        """How far each second triple is from restating the first, in each respect. 0 is not at all."""
        verbs, others = first[:, 1], second[:, 1]
        in_place = np.column_stack([first[:, 0], others, first[:, 2]])
        cosines = {name: cue[:, 0] for name, cue in self._in_context(*map(self.counted, (first, second)))[0].items()}
        cosines["use"] = row_dots(self.verb_vectors["use"][verbs], self.verb_vectors["use"][others])
        cues = {name: 1 - cosine for name, cosine in cosines.items()}
        subjects, objects = (1 - self._noun_cosines(first[:, column], second[:, column]) for column in (0, 2))
        cues |= {"nouns": (subjects + 3 * objects) / 4, "nouns squared": (subjects**2 + 3 * objects**2) / 4}
        differ, placed = verbs != others, self.counted(in_place)
        for (name, slot), nouns in zip(self.slots.items(), placed.T[::2], strict=True):
            cues[f"{name} misfit"] = differ * (nouns >= 0) * -_shortfall(slot.fits(nouns, others), 3)
        implicit, counts = (
            self._implicit.plausibilities(Phrases.of(*placed.T)),
            self.slots["object"].counts(placed[:, 2], others),
        )
        return cues | {
            "implicit misfit": differ * (first[:, ::2] >= 0).any(axis=1) * -_shortfall(implicit, 4),
            "unseen object": differ * (first[:, 2] >= 0) * (1 + counts) ** (-1 / 3),
            "common verb": differ * -_shortfall(_USUAL_PRIOR, self.priors[others] + 2),
            "alternatives": self._partners.cells(verbs, others, "alternatives"),
        }

    def _in_context(self, first: np.ndarray, second: np.ndarray) -> tuple[Cues, np.ndarray]:
        """Cosines of what two verbs expect and what they take, each with the nouns of its own triple.

        Each first triple has as many second ones, and the cues are (first, those). Also gives their log-odds.
        """
        ours, theirs = (self._implicit.expectations(Phrases.of(*heads.T)) for heads in (first, second))
        _, verbs, objects = np.vstack([first, second]).T
        profiles = self.slots["object"].profiles_with(objects, verbs)[None]
        pairs = {
            "expected subject": (ours.subject, theirs.subject),
            "expected object": (ours.object, theirs.object),
            "objects taken": np.split(profiles, [len(first)], axis=1),
        }
        cues = {
            name: mean_cosines(*(each.reshape(len(each), len(first), -1, each.shape[-1]) for each in pair))
            for name, pair in pairs.items()
        }
        cues["objects taken"] = np.nan_to_num(cues["objects taken"])
        return cues, theirs.log_odds.reshape(len(first), -1)

    def _noun_cosines(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Two open slots are alike; an open slot and a noun are unrelated."""
        cosines = ((first == second) | ((first < 0) & (second < 0))).astype(float)
        differ = (first != second) & (first >= 0) & (second >= 0)
        cosines[differ] = self.noun_likeness(first[differ], second[differ])
        return cosines

    def noun_likeness(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return row_dots(self._nouns[first], self._nouns[second])

    def of_all_verbs(self, heads: np.ndarray) -> Cues:
        """The quick cues that each verb is a paraphrase in each triple. They broadcast to (triples, verbs)."""
        subjects, verbs, objects = self.counted(heads).T
        cues = {name: vectors[verbs] @ vectors.T for name, vectors in self.verb_vectors.items()}
        for (name, slot), nouns in zip(self.slots.items(), (subjects, objects), strict=True):
            cues[f"{name} fit"] = slot.fits_of_all_verbs(nouns)
        commonness, (stems, has_particle) = (self.priors - _USUAL_PRIOR).astype(np.float32), self._stems
        return (
            cues
            | self._partners.rows(verbs)
            | {
                "commonness": commonness,
                "commonness squared": np.square(commonness),
                "other commonness": np.abs(commonness - commonness[verbs, None]),
                "other transitivity": np.abs(self._transitivity - self._transitivity[verbs, None]),
                "particle": has_particle,
                "same stem": stems == stems[verbs, None],
            }
        )

    @cached_property
    def _stems(self) -> tuple[np.ndarray, np.ndarray]:
        """For each verb, a number for its first word, and whether it has more."""
        numbers: dict[str, int] = {}
        parts = [word.partition(" ") for word in self.learned.words.verbs.words]
        return np.array([numbers.setdefault(each[0], len(numbers)) for each in parts]), np.array(
            [bool(each[1]) for each in parts]
        )

    def of_shortlist(self, heads: np.ndarray, verbs: np.ndarray) -> Cues:
        """The slow cues that each of `verbs` (triples, some) is a paraphrase in its triple."""
        counted = self.counted(heads)
        others = counted.repeat(verbs.shape[1], axis=0)
        others[:, 1] = verbs.ravel()
        cues, cues["implicit"] = self._in_context(counted, others)
        cues["object count"] = np.log1p(self.slots["object"].counts(counted[:, [2]], verbs))
        for name, slot in self.slots.items():
            cues[f"all {name}s"] = (slot.profiles[verbs] @ slot.profiles[counted[:, 1], :, None])[..., 0]
        return {name: np.nan_to_num(cue) for name, cue in cues.items()}

    def of_fillers(self, heads: np.ndarray, column: int) -> Cues:
        """The cues that each word belongs in one slot of a single triple."""
        counted = self.counted(heads)
        (subject, verb, object_), other = counted[0].tolist(), counted[0, 2 - column]
        cues = {"implicit": self._implicit.fillers(Phrases.of(*counted.T), column)}
        if column == 1:
            nouns = zip(self.slots.items(), (subject, object_), strict=True)
            return (
                cues
                | {"commonness": self.priors}
                | {f"{name} fit": slot.fits_of_all_verbs(np.array([noun]))[0] for (name, slot), noun in nouns}
            )
        slot, is_other = self.slots["object" if column else "subject"], np.arange(len(self._nouns)) == other
        wanted = np.array([slot.profiles[verb], *((other >= 0) * each[other] for each in (self._nouns, self._company))])
        return cues | {
            "counted": np.log(slot.shares_of_verb(verb) + _UNSEEN * slot.noun_shares + 1e-12),
            "commonness": np.log(slot.noun_shares + 1e-7),
            **dict(zip(("like its arguments", "related nouns", "company"), wanted @ self._nouns.T, strict=True)),
            "same noun": is_other,
            "roles": self._agency[:-2],
            **self._seen_together(verb, column, int(other)),
        }

    def _seen_together(self, verb: int, column: int, other: int) -> Cues:
        """How often the verb took each noun in one slot with `other` in the other, and with nouns like it."""
        nouns, counts = clauses_of(self.learned, verb)
        own, others = nouns[:, column // 2], nouns[:, 1 - column // 2]
        likeness = np.zeros(len(self._nouns) + 1)
        if other >= 0:
            (neighbours,), (likeness[neighbours],) = self.learned.shared(Neighbours).of(np.array([other]))
        exact, alike, close = (
            np.bincount(own + 1, each, len(likeness))[1:]
            for each in (counts * (others == other) * (other >= 0), *(np.sqrt(counts) * likeness[others] ** [[1], [3]]))
        )
        return {
            "seen together": np.log1p(exact),
            "seen with its like": np.log1p(alike / 0.02),
            "seen with its closest": np.log1p(close / 0.02),
        }


def _shortfall(value: np.ndarray | float, enough: np.ndarray | float) -> np.ndarray:
    """About how far `value` is under `enough`, as a negative number. It fades to 0 above that."""
    with np.errstate(invalid="ignore"):
        return np.asarray(-np.logaddexp(0, enough - value))
