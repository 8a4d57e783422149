"""Models against human judgments: the registered data sets, their scorers and the statistics."""

from latentsvo.evaluation.evaluator import evaluate, load_sets, questions
from latentsvo.evaluation.fetching import DatasetUnavailable, fetch
from latentsvo.evaluation.registry import Dataset, registered
from latentsvo.evaluation.summary import legend, summarize

__all__ = [
    "Dataset",
    "DatasetUnavailable",
    "evaluate",
    "fetch",
    "legend",
    "load_sets",
    "questions",
    "registered",
    "summarize",
]
