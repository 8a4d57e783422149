"""The defaults of `train`."""

from dataclasses import dataclass

from latentsvo._base.errors import InputError, check_whole
from latentsvo._base.settings import setting

RANK = 300
CANDIDATES = 1_000


@dataclass(frozen=True)
class TrainSettings:
    """What `train` builds. The defaults were chosen on development sets and held-out triples: see docs/methods.md."""

    rank: int | None = setting(None, f"The number of noun factors. None: {RANK}, or fewer for a small corpus.")
    nouns: int | None = setting(None, "Use only the commonest nouns. None: all that were counted.")
    contexts: int | None = setting(None, "Use only the commonest contexts. None: all that were counted.")
    verbs: int | None = setting(None, "How many verbs a query ranks. None: all for sense and informed, else 1,000.")
    verb_rank: int | None = setting(None, "Compress the verbs' slices to a latent mode of this size.")
    weighting: str = setting("pmi", "The weight of a triple: pmi or count.")
    smoothing: float = setting(0.5, "The power of the context counts in the PPMI that is factorized.")
    iterations: int = setting(5, "The most passes of KL-NMF.")
    seed: int = setting(0, "The same seed and input give the same model.")

    def __post_init__(self) -> None:
        check_whole(self, 1, 2_000_000, "rank", "nouns", "contexts", "verbs", "verb_rank", "iterations")
        check_whole(self, 0, 2**32 - 1, "seed")
        if self.weighting not in ("pmi", "count"):
            raise InputError(f"weighting must be pmi or count, not {self.weighting!r}.")
        if not 0 < self.smoothing <= 1:
            raise InputError(f"smoothing must be above 0 and at most 1, not {self.smoothing!r}.")
