"""Evaluation with intervals and tests against SciPy's resampling, and scoring in bulk against a loop of queries."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import LATENTSVO, Clock, Peer, Row, Setup, Skip

METHODS = (
    *("baseline", "additive", "multiplicative", "categorical", "relational", "copy-subject", "copy-object"),
    *("frobenius-add", "frobenius-mult", "frobenius-outer", "latent", "implicit", "sense"),
)
_PEER_SAMPLES = 200
_PEER_ROWS = 2_000


def rows(setup: Setup) -> Iterator[Row]:
    yield from _evaluation_rows(setup)
    for triples in (1, 2):
        yield _scoring_row(setup, triples)


def _folder(setup: Setup) -> Path:
    return setup.model()


def _model(setup: Setup) -> Any:
    import latentsvo

    return latentsvo.load(_folder(setup))


def _gs2011() -> Any:
    from latentsvo.evaluation import DatasetUnavailable, load_sets

    try:
        return load_sets("gs2011")[0]
    except DatasetUnavailable:
        raise Skip("needs GS2011 under LATENTSVO_DATA") from None


def _scores(model: Any, items: Any) -> list[np.ndarray]:
    """The scores behind each row of the table, for the peers to start from."""
    from latentsvo.evaluation.measures import fill_uncovered
    from latentsvo.evaluation.models import method_system
    from latentsvo.evaluation.scorers import score_landmarks

    by_method = (score_landmarks(method_system(model, name), items.sides) for name in METHODS)
    return [fill_uncovered(scores) for each in by_method for scores in each.values()]


def _evaluation_rows(setup: Setup) -> Iterator[Row]:
    samples = setup.pick(small=200, usual=2_000, large=20_000)

    def ours(clock: Clock, column: str = "ci_low", **options: Any) -> Any:
        from latentsvo.evaluation import evaluate

        _gs2011()
        model, options = _model(setup), options or {"resamples": samples}
        evaluate(model, "gs2011", METHODS, resamples=0)
        table = clock.time(lambda: evaluate(model, "gs2011", METHODS, **options), repeat=3)
        return table[column].dropna().tolist()

    def command(clock: Clock) -> Any:
        import json

        _gs2011()
        options = ["--model", _folder(setup), "--resamples", samples, "--format", "json"]
        options += [f"--method={name}" for name in METHODS]
        table = json.loads(clock.command(LATENTSVO, "evaluate", "gs2011", *options, repeat=3))
        return [row["ci_low"] for row in table if row["method"] != "raters"]

    def bootstrap(clock: Clock) -> Any:
        from scipy.stats import spearmanr

        items = _gs2011()
        ratings, scores = items.measure, _scores(_model(setup), items)
        judgments = [np.flatnonzero(ratings.item == item) for item in ratings.units]

        def loop() -> Any:
            resampled = []
            for drawn in np.random.default_rng(0).integers(len(judgments), size=(_PEER_SAMPLES, len(judgments))):
                chosen = np.concatenate([judgments[item] for item in drawn])
                columns = np.array(scores).T  # one call ranks every system, which is SciPy's fastest way
                on_all = spearmanr(ratings.value[chosen], columns[ratings.item[chosen]])[0][0, 1:]
                resampled.append([on_all, spearmanr(ratings.means[drawn], columns[drawn])[0][0, 1:]])
            return np.quantile(resampled, [0.025, 0.975], axis=0)[0, 0].tolist()

        return clock.time(loop)

    def shuffle(clock: Clock) -> Any:
        from scipy.stats import permutation_test, rankdata

        items = _gs2011()
        ratings, ranks = items.measure, rankdata(_scores(_model(setup), items), axis=1)
        people = rankdata(ratings.value) - (len(ratings.value) + 1) / 2

        def rho(scores: np.ndarray) -> Any:
            ranked = rankdata(scores[..., ratings.item], axis=-1)
            return ranked @ people / (len(people) * ranked.std(axis=-1) * people.std())

        def test(row: np.ndarray) -> float:
            result = permutation_test(
                (row, ranks[0]),
                lambda first, second, axis: np.abs(rho(first) - rho(second)),
                permutation_type="samples",
                vectorized=True,
                n_resamples=_PEER_SAMPLES,
                alternative="greater",
                random_state=0,
            )
            return float(result.pvalue)

        return clock.time(lambda: list(map(test, ranks[1:])))

    def sampled(name: str, side: Any, whole: int) -> list[Peer]:
        return [Peer(name, side, f"{_PEER_SAMPLES} of {whole:,} samples", whole / _PEER_SAMPLES)]

    work = f"Evaluate {len(METHODS)} methods on GS2011"
    peers = sampled("SciPy spearmanr loop, given the scores", bootstrap, samples)
    yield Row(f"{work}, {samples:,} resamples, warm", ours, peers, check=_within(0.04))
    yield Row(f"{work}, {samples:,} resamples, command line", command, peers, check=_within(0.04))
    yield Row(
        f"{work}, each tested against the baseline, {5 * samples:,} shuffles",
        lambda clock: ours(clock, "p_value", against="baseline", shuffles=5 * samples, resamples=0),
        sampled("SciPy permutation_test, given the scores", shuffle, 5 * samples),
        check=_within(0.12),  # over three standard errors of a p-value from the peer's sample
    )


def _scoring_row(setup: Setup, triples: int) -> Row:
    size = setup.pick(small=10_000, usual=100_000, large=1_000_000)

    def write(path: Path) -> None:
        """Common words drawn evenly, so that hardly a row repeats. A pair's verbs are among the first hundred."""
        model, generator = _model(setup), np.random.default_rng(0)
        words = [model.nouns[:5000], model.verbs[: 1000 if triples == 1 else 100], model.nouns[:5000]] * triples
        columns = [generator.choice(each, size).tolist() for each in words]
        path.write_text("".join("\t".join(row) + "\n" for row in zip(*columns, strict=True)), encoding="utf-8")

    def file() -> Path:
        return setup.cached(f"phrases-{triples}-{size}.tsv", write)

    def ours(clock: Clock) -> Any:
        output = clock.command(LATENTSVO, "score", file(), "--model", _folder(setup), "--method", "latent")
        return [float(line.split("\t")[-3] or 0) for line in output.split("\n")[1 : _PEER_ROWS + 1]]

    def loop(clock: Clock) -> Any:
        from latentsvo import InputError

        model, lines = _model(setup), file().read_text(encoding="utf-8").split("\n")[:_PEER_ROWS]

        def score(line: str) -> Any:
            words = line.split("\t")
            try:
                if triples == 1:
                    return model.plausibility(*words, method="latent")
                return model.similarity(words[:3], words[3:], method="latent")
            except InputError:
                return 0

        return clock.time(lambda: list(map(score, lines)))

    peer = Peer("a loop of single queries", loop, f"{_PEER_ROWS:,} of {size:,} rows", size / _PEER_ROWS)
    work = f"Score {size:,} {'triples' if triples == 1 else 'pairs of triples'}, command line"
    return Row(work, ours, [peer], check=_within(1e-6))


def _within(tolerance: float) -> Any:
    def check(ours: Any, theirs: Any) -> tuple[bool, str]:
        gap = float(np.abs(np.subtract(ours, theirs)).max())
        return gap <= tolerance, f"{len(ours):,} figures within {gap:.1g}"

    return check
