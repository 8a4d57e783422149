"""Putting a Model together from the arrays that its methods need."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

import latentsvo
from latentsvo._base.errors import InputError
from latentsvo.corpus.inputs import Source, to_counts
from latentsvo.corpus.settings import ReadSettings
from latentsvo.counts.settings import USUAL_PHRASES, Weights
from latentsvo.counts.tally import Tally
from latentsvo.counts.vocabulary import Vocabularies
from latentsvo.factorize.devices import backend_for
from latentsvo.files.opening import StrPath
from latentsvo.methods import catalog
from latentsvo.methods.learned import Arrays, ArraySet
from latentsvo.methods.lexicon import read_lexicon
from latentsvo.methods.material import Material
from latentsvo.methods.settings import TrainSettings
from latentsvo.model.model import Model
from latentsvo.model.trust import warn_if_too_small
from latentsvo.space.space import Space

_log = logging.getLogger(__name__)


def train(
    source: Source = None,
    methods: str | Sequence[str] | None = None,
    *,
    vectors: StrPath | Space | None = None,
    lexicon: StrPath | None = None,
    device: str = "cpu",
    weights: Weights = None,
    **settings: Any,
) -> Model:
    """Train a model.

    `source` is Counts, a Counts folder, corpus files or tables of triples; by default, the bundled counts. `methods`
    are the ones to train for; by default `catalog.DEFAULT_METHODS`, the untrained methods and, where phrases were
    counted, those that learn from phrases. `vectors` is a vector file or a Space, for the methods that can use outside
    vectors, and `lexicon` a table of related verbs. `device` is that of `KLNMF`. A list of sources is merged, each
    with one of the `weights`: ``train(["bundled", "mine"], weights=[1, 50])``.

    The other keywords are the fields of `latentsvo.methods.settings.TrainSettings`, such as ``rank`` and ``seed``,
    and of `latentsvo.corpus.settings.ReadSettings`, such as ``language`` and ``spacy_model``.
    """
    read = ReadSettings.taken_from(settings)
    return Trainer(source, methods, TrainSettings(**settings), vectors, read, device, lexicon, weights).train()


class Trainer:
    """Checks the input and counts it, then trains. It takes the arguments of `train`, and learns nothing twice."""

    def __init__(
        self,
        source: Source,
        methods: str | Sequence[str] | None,
        settings: TrainSettings,
        vectors: StrPath | Space | None = None,
        read: ReadSettings | None = None,
        device: str = "cpu",
        lexicon: StrPath | None = None,
        weights: Weights = None,
    ) -> None:
        names = [methods] if isinstance(methods, str) else methods or catalog.DEFAULT_METHODS
        self._methods = list(dict.fromkeys(map(catalog.canonical, names)))
        need_phrases = [name for name in self._methods if catalog.METHODS[name].phrases]
        backend_for(device)
        possible = self._methods + ([] if methods else [*catalog.BEYOND_CORPUS])
        _check_outside_sources(possible, vectors is not None, lexicon is not None)
        vectors = vectors if vectors is None or isinstance(vectors, Space) else Space.load(vectors)
        links = None if lexicon is None else read_lexicon(lexicon)

        sizes = {"nouns": settings.nouns, "verbs": settings.verbs, "contexts": settings.contexts}
        counts = to_counts(source, read, weights, **sizes, phrases=USUAL_PHRASES if need_phrases else None)
        counts.require_dependencies()
        counts = counts.top(settings.nouns, settings.contexts)
        self._material = Material(counts, settings, vectors, links, device)
        has_sources = self._material.outside is not None or links is not None or self._material.is_english
        if not methods and has_sources:
            self._methods += catalog.BEYOND_CORPUS
        elif not has_sources and (needy := [name for name in self._methods if name in catalog.BEYOND_CORPUS]):
            raise InputError(
                f"{needy[0]} needs a --lexicon or --vectors. For an English corpus, count it with --language en."
            )
        if not len(self._material.triples.counts):
            raise InputError(
                f"There is no noun-verb-noun triple to learn from ({counts.summary()}). A triple needs a verb whose "
                "subject and object are nouns, labelled as in Universal Dependencies or spaCy's English models."
            )
        has_phrases = self._material.has_phrases
        if need_phrases and not has_phrases:
            raise InputError(
                f"Phrase vectors are needed for {', '.join(need_phrases)}, and these counts have none. Run "
                f"`latentsvo count CORPUS --phrases {USUAL_PHRASES} -o COUNTS`, or train from the corpus itself."
            )
        if source is not None:
            warn_if_too_small(counts, self._material.held_out)
        extras = [] if methods else [*catalog.UNTRAINED_METHODS, *(catalog.PHRASE_METHODS if has_phrases else ())]
        self._wanted = catalog.needs_of(self._methods, with_speeds=True) + catalog.needs_of(extras)
        self.learned: dict[ArraySet, Arrays] = {}

    def train(self, only: Sequence[str] | None = None) -> Model:
        """The model that was asked for, or one with `only` some of its methods."""
        wanted = catalog.needs_of(only, with_speeds=True) if only else self._wanted
        return Model(*self.contents(only or self._methods, wanted))

    def contents(
        self, methods: Sequence[str], wanted: Sequence[ArraySet]
    ) -> tuple[Vocabularies, Arrays, dict[str, Any]]:
        """What a Model is made of."""
        material, counts, wanted = self._material, self._material.counts, list(dict.fromkeys(wanted))
        self.learned |= {each: each.learn(material) for each in wanted if each not in self.learned}
        arrays = {f"{each.name}-{name}": array for each in wanted for name, array in self.learned[each].items()}
        about = {
            "made_by": f"latentsvo {latentsvo.__version__}",
            "methods": list(methods),
            "parts": [each.name for each in wanted],
            "settings": vars(material.settings) | {"rank": material.rank},
            "counts": counts.about,
            "outside_vectors": material.outside is not None,
        }
        return counts.vocabularies(), arrays | self._examples, about

    @cached_property
    def _examples(self) -> Arrays:
        held_out = self._material.counts.clauses.columns[:, self._material.held_out]
        return {"held-out": held_out, "common": _common_triples(self._material.triples)}


def _check_outside_sources(methods: Sequence[str], has_vectors: bool, has_lexicon: bool) -> None:
    """Refuse a source that none of the `methods` would use, and name those that will not use the vectors."""
    able = [*catalog.UNTRAINED_METHODS, *catalog.BEYOND_CORPUS]
    unable = ", ".join(name for name in methods if name not in able)
    if has_lexicon and not {*methods} & {*catalog.BEYOND_CORPUS}:
        raise InputError(
            f"A lexicon is of use only to {', '.join(catalog.BEYOND_CORPUS)}. Add that, or leave --lexicon out."
        )
    if has_vectors and not {*methods} & {*able}:
        raise InputError(
            f"Outside vectors are of no use to {unable}, which can learn only from the corpus. "
            f"Leave --vectors out, or choose among {', '.join(able)}."
        )
    if has_vectors and unable:
        _log.warning("The outside vectors are not used by %s, which can learn only from the corpus.", unable)


def _common_triples(triples: Tally) -> np.ndarray:
    """The four commonest triples that have different verbs."""
    columns = triples.columns[:, np.argsort(-triples.counts, kind="stable")[:1000]]
    return columns[:, np.sort(np.unique(columns[0], return_index=True)[1])[:4]]
