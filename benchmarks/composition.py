"""Lexical functions by cross-validated ridge regression, against a loop of scikit-learn's RidgeCV."""

import numpy as np

from benchmarks.harness import LATENTSVO, Peer, Row

DIMENSIONS, EXAMPLES, NOUNS, HELD_OUT = 300, 200, 5000, 50
LAMBDAS = np.linspace(0.5, 5.5, 11)  # RidgeCV's leave-one-out takes no zero
CHECKED_WORDS = 20


def make_input(words):
    """Noun vectors; each word's arguments and noisy phrases; and, for the first words, true held-out phrases."""
    rng = np.random.default_rng(0)
    nouns = rng.standard_normal((NOUNS, DIMENSIONS)) / np.arange(1, DIMENSIONS + 1) ** 0.5  # falling, as after an SVD
    nouns /= np.linalg.norm(nouns, axis=1, keepdims=True)
    images = nouns @ rng.standard_normal((DIMENSIONS, DIMENSIONS))
    arguments = np.array([rng.choice(NOUNS - HELD_OUT, EXAMPLES, replace=False) for _ in range(words)])
    gains = rng.uniform(0.5, 1.5, (words, DIMENSIONS))
    phrases = rng.standard_normal((words, EXAMPLES, DIMENSIONS), dtype=np.float32).astype(np.float64)
    for word in range(words):
        phrases[word] += images[arguments[word]] * gains[word]
    return nouns, arguments, phrases, images[-HELD_OUT:] * gains[:CHECKED_WORDS, None]


def as_spaces(nouns, arguments, phrases):
    from latentsvo import Space

    examples = [(f"w{word:05}", f"n{noun}", f"w{word}_n{noun}") for word, row in enumerate(arguments) for noun in row]
    noun_space = Space(nouns, [f"n{noun}" for noun in range(NOUNS)])
    return examples, noun_space, Space(phrases.reshape(-1, DIMENSIONS), [example[2] for example in examples])


def held_out_error(functions, words):
    """The mean squared error of the first words' functions on nouns that no word was trained on."""
    nouns, _, _, truth = make_input(words)
    functions = np.reshape(functions, (CHECKED_WORDS, DIMENSIONS, DIMENSIONS + 1))
    predicted = nouns[-HELD_OUT:] @ functions[..., :-1].transpose(0, 2, 1) + functions[:, None, :, -1]
    return float(np.mean((predicted - truth) ** 2))


def as_accurate(ours, theirs):
    return ours <= 1.01 * theirs, f"held-out error {ours:.4f} against {theirs:.4f}"


def ridge_loop(words, threads):
    def side(clock):
        from concurrent.futures import ThreadPoolExecutor

        from sklearn.linear_model import RidgeCV
        from threadpoolctl import threadpool_limits

        nouns, arguments, phrases, _ = make_input(words)
        functions = np.empty((words, DIMENSIONS, DIMENSIONS + 1))

        def fit(word):
            ridge = RidgeCV(LAMBDAS).fit(nouns[arguments[word]], phrases[word])
            functions[word] = np.column_stack([ridge.coef_, ridge.intercept_])

        # At this size, threads inside BLAS only slow RidgeCV down.
        with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
            clock.time(lambda: list(pool.map(fit, range(words))))
        return held_out_error(functions[:CHECKED_WORDS].copy(), words)

    return side


def rows(setup):
    from latentsvo._base.environment import cores

    # Ten times the usual size would be 7 GB of functions and 5 GB of phrases.
    words = setup.pick(small=100, usual=1000, large=2500)
    work = f"Lexical functions: {words:,} words x {EXAMPLES} examples, {DIMENSIONS} dimensions, 11 lambdas"

    def in_python(clock):
        from latentsvo.compose import LexicalFunction, Ridge

        spaces = as_spaces(*make_input(words)[:3])
        model = clock.time(lambda: LexicalFunction(learner=Ridge(LAMBDAS)).train(*spaces))
        return held_out_error(model.function_space.matrix[:CHECKED_WORDS], words)

    def write_input(folder):
        examples, nouns, phrases = as_spaces(*make_input(words)[:3])
        nouns.save(folder / "nouns")
        phrases.save(folder / "phrases")
        (folder / "list").write_text("".join(" ".join(example) + "\n" for example in examples))

    def by_command(clock):
        from latentsvo.compose import load_composition

        folder = setup.cached(f"lexical-{words}", write_input)
        files = "-i", folder / "list", "-a", folder / "nouns", "-p", folder / "phrases", "-o", folder
        ridge = "-r", "ridge", "--lambda_range", ",".join(map(str, LAMBDAS))
        clock.command(LATENTSVO, "train-composition", "-m", "lexical_func", *ridge, *files)
        model = load_composition(folder / "TRAINED_COMP_MODEL.lexical_func.list")
        return held_out_error(model.function_space.matrix[:CHECKED_WORDS], words)

    threaded = Peer("RidgeCV, a thread for each core", ridge_loop(words, cores()))
    yield Row(work, in_python, [Peer("RidgeCV loop", ridge_loop(words, 1)), threaded], check=as_accurate, target=2)
    command = f"train-composition on those {words:,} words, with start, reading and saving"
    yield Row(command, by_command, [threaded], check=as_accurate)
