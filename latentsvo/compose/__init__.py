"""DISSECT's composition models. They compose phrases from a Space, behind the protocol of `Composition`."""

from latentsvo.compose.composition import Composition
from latentsvo.compose.lexical import LexicalFunction, PracticalLexicalFunction, TransitiveLexicalFunction
from latentsvo.compose.loading import load_composition
from latentsvo.compose.pairwise import Dilation, FullAdditive, Multiplicative, WeightedAdditive
from latentsvo.factorize.regression import LeastSquares, Ridge

__all__ = [
    "Composition",
    "Dilation",
    "FullAdditive",
    "LeastSquares",
    "LexicalFunction",
    "Multiplicative",
    "PracticalLexicalFunction",
    "Ridge",
    "TransitiveLexicalFunction",
    "WeightedAdditive",
    "load_composition",
]
