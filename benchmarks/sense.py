"""The default method as users meet it: the first answer, warm queries, bulk scores and the cold command."""

import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import latentsvo
from benchmarks.harness import LATENTSVO, Clock, Peer, Row, Setup

_EXAMPLE = "athlete", "run", "race"
_LOOPED = 200


def rows(setup: Setup) -> Iterator[Row]:
    def load(size: int) -> tuple[latentsvo.Model, list[tuple[str, str, str]]]:
        model = latentsvo.load(setup.model())
        triples = model.triples("held-out")
        return model, [triples[place] for place in np.resize(np.random.default_rng(0).permutation(len(triples)), size)]

    def one_query(ask: Callable, clock: Clock) -> int:
        model, triples = load(_LOOPED)
        return len(clock.time(lambda: ask(model, *triples.pop()), repeat=_LOOPED))

    def command(*options: object, clock: Clock, repeat: int = 21) -> int:
        arguments = "similar", *_EXAMPLE, *options, "--format", "json"
        return len(json.loads(clock.command(LATENTSVO, *arguments, repeat=repeat)))

    def first_answer(clock: Clock) -> int:
        with tempfile.TemporaryDirectory() as folder:
            os.environ.update(LATENTSVO_CACHE=f"{folder}/cache", NUMBA_CACHE_DIR=f"{folder}/kernels")
            command(clock=clock, repeat=1)
            return sum(file.stat().st_size for file in Path(folder).rglob("*"))

    def ten(answers: int, _: object) -> tuple[bool, str]:
        return answers == 10, f"{answers} answers"

    if setup.size == "usual":
        yield Row(
            "The first answer after an install", first_answer, check=lambda n, _: (True, f"writes {n / 1e6:.0f} MB")
        )
        yield Row("most_similar, one query", partial(one_query, latentsvo.Model.most_similar), check=ten)
        yield Row("predict, one query", partial(one_query, lambda model, s, v, _: model.predict(s, v, None)), check=ten)
        numpy = [Peer("import numpy", lambda clock: clock.command(sys.executable, "-c", "import numpy", repeat=21))]
        yield Row(
            "latentsvo similar, cold", lambda clock: command("--model", setup.model(), clock=clock), numpy, check=ten
        )

        def relational(clock: Clock) -> int:
            return command("--model", setup.model("--method", "relational"), clock=clock)

        yield Row("latentsvo similar, relational, cold", relational, check=ten)

    queries, size = setup.pick(small=(200, 5_000), usual=(2_000, 50_000), large=(20_000, 500_000))

    def ranked(method: str, at_once: bool, clock: Clock) -> list[list[str]]:
        model, triples = load(queries)
        model.most_similar(*_EXAMPLE, method=method)
        if at_once:
            answers = clock.time(lambda: model.most_similar_many(triples, method=method))
        else:
            answers = clock.time(
                lambda: [model.most_similar_many([each], method=method)[0] for each in triples[:_LOOPED]]
            )
        return [[word for word, _ in each[:3]] for each in answers[:_LOOPED]]

    def agree(ours: list[list[str]], theirs: list[list[str]]) -> tuple[bool, str]:
        return ours == theirs, f"the same first three in {sum(map(list.__eq__, ours, theirs))} of {len(theirs)}"

    for method in ("informed", "latent"):
        loop = Peer("single queries", partial(ranked, method, False), f"{_LOOPED}", queries / _LOOPED)
        work = f"most_similar_many, {method}, {queries:,} triples"
        yield Row(work, partial(ranked, method, True), [loop], check=agree, target=5)

    def plausibilities(clock: Clock) -> float:
        model, triples = load(size)
        return float((clock.time(lambda: model.plausibilities(triples)) > 0).mean())

    def similarities(clock: Clock) -> float:
        model, triples = load(size)
        return float(np.isfinite(clock.time(lambda: model.similarities(triples, triples[::-1]))).mean())

    yield Row(f"plausibilities, {size:,} triples", plausibilities, check=lambda p, _: (p > 0.5, f"{p:.0%} above zero"))
    yield Row(f"similarities, {size:,} pairs", similarities, check=lambda p, _: (p > 0.99, f"{p:.0%} have a score"))
