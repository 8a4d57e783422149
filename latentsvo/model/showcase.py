"""The example queries that `run` answers."""

from contextlib import suppress

from latentsvo._base.errors import InputError
from latentsvo.model.model import Model

PAPER_QUERIES = [
    ("athlete", "run", "race"),
    ("user", "run", "command"),
    ("man", "damage", "car"),
    ("car", "damage", "man"),
]


def example_answers(model: Model) -> list[dict[str, str]]:
    """The closest verbs for the paper's four queries or, where the model lacks their words, for its corpus's own."""
    rows = []
    for queries in (PAPER_QUERIES, model.triples("common")):
        for query in queries:
            if not all(word in model for word in query):
                continue
            with suppress(InputError):
                answers = ", ".join(f"{verb} {score:.2f}" for verb, score in model.most_similar(*query, topn=5))
                rows.append({"query": " ".join(query), f"closest verbs ({model.best_method})": answers})
        if rows:
            break
    return rows
