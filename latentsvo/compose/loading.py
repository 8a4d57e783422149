"""Opening a saved composition model, whatever its class."""

from pathlib import Path

from latentsvo._base.errors import InputError
from latentsvo.compose.composition import KIND, Composition
from latentsvo.compose.lexical import LexicalFunction, PracticalLexicalFunction, TransitiveLexicalFunction
from latentsvo.compose.pairwise import Dilation, FullAdditive, Multiplicative, WeightedAdditive
from latentsvo.files import storage
from latentsvo.files.opening import StrPath

MODELS: tuple[type[Composition], ...] = (
    WeightedAdditive,
    Multiplicative,
    Dilation,
    FullAdditive,
    LexicalFunction,
    TransitiveLexicalFunction,
    PracticalLexicalFunction,
)


def load_composition(path: StrPath) -> Composition:
    """Open a folder that a model's `save` or ``train-composition`` wrote."""
    path = Path(path)
    if path.suffix.lower() == ".pkl" and not path.is_dir():
        if storage.kind_of(path.with_suffix("")) == KIND:
            raise InputError(f"{path}: models are folders, not pickles. Leave out the .pkl: {path.with_suffix('')}")
        raise InputError(
            f"{path} names a pickle, which can run code and is never opened. In DISSECT, export its parameters as text "
            "with io_utils.load(PATH).export('model.params'). Give weights as --alpha, --beta or --lambda, and "
            "matrices to FullAdditive or LexicalFunction in Python; or train the model again with train-composition."
        )
    with storage.opened(path, KIND) as folder:
        name = folder.manifest["model"]
        for model in MODELS:
            if model.__name__ == name:
                return model.from_folder(folder)
        raise InputError(f"{path} holds a model of the unknown class {name!r}. Upgrade latentsvo, or train it again.")
