"""The classifiers of the entailment task, and how they are stored as arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from scipy import linalg, special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neural_network import MLPClassifier
from sklearn.utils import gen_batches

from latentsvo._base.errors import InputError, check_choice
from latentsvo.files import storage
from latentsvo.tasks.settings import CLASSIFIERS


class Classifier(Protocol):
    def fit(self, X: np.ndarray, y: np.ndarray, /) -> Any: ...

    def predict(self, X: np.ndarray, /) -> Any: ...


class RBFNetwork(ClassifierMixin, BaseEstimator):
    """A shallow network of Gaussian `units` centred on training examples, with a linear output fitted in closed form.

    With K the units' outputs, exp(-γ |x - c|²), and Y the centred one-hot labels, the output weights solve
    (KᵀK + `alpha` K_cc) W = KᵀY: kernel ridge regression on a subset of regressors. γ is `sharpness` over the features'
    total variance.
    """

    def __init__(self, units: int = 6000, sharpness: float = 1.4, alpha: float = 0.8, random_state: int = 0):
        self.units, self.sharpness, self.alpha, self.random_state = units, sharpness, alpha, random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_, numbers = np.unique(y, return_inverse=True)
        targets = np.eye(len(self.classes_))[numbers]
        self.intercept_ = targets.mean(axis=0)
        self.centres_ = X[np.random.default_rng(self.random_state).permutation(len(X))[: self.units]]
        self.gamma_ = self.sharpness / (float(X.var(axis=0).sum()) or 1)
        gram = self.alpha * rbf_kernel(self.centres_.astype(np.float64), gamma=self.gamma_)
        moments = np.zeros((len(gram), len(self.classes_)))
        for rows, hidden in self._hidden(X):
            gram += hidden.T @ hidden
            moments += hidden.T @ (targets[rows] - self.intercept_)
        gram[np.diag_indices_from(gram)] *= 1 + 1e-8  # two units may be the same
        self.coef_ = linalg.cho_solve(linalg.cho_factor(gram.T, overwrite_a=True), moments)
        return self

    def _hidden(self, X: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        for rows in gen_batches(len(X), 4096):
            yield rows, rbf_kernel(X[rows], self.centres_, gamma=self.gamma_).astype(np.float64)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        scores = (np.vstack([hidden @ self.coef_ for _, hidden in self._hidden(X)]) + self.intercept_).clip(min=0)
        return scores / scores.sum(axis=1, keepdims=True)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


@dataclass(frozen=True)
class _Layers:
    """A stored logistic regression or ReLU network."""

    classes_: np.ndarray
    coefs_: list[np.ndarray]
    intercepts_: list[np.ndarray]
    activation = "relu"

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        for layer, (weights, bias) in enumerate(zip(self.coefs_, self.intercepts_, strict=True)):
            X = (X.clip(min=0) if layer else X) @ weights + bias
        return special.softmax(X if X.shape[1] > 1 else np.hstack([0 * X, X]), axis=1)  # two classes have one output


def named(name: str, seed: int) -> Classifier:
    check_choice("classifier", name, CLASSIFIERS)
    if name == "mlp":
        return MLPClassifier((128,), alpha=0.1, early_stopping=True, n_iter_no_change=5, random_state=seed)
    return LogisticRegression(C=0.3, max_iter=1000) if name == "logistic" else RBFNetwork(random_state=seed)


def contents(classifier: Any) -> dict[str, Any]:
    """What to store of a fitted classifier."""
    if isinstance(classifier, RBFNetwork):
        names = ("classes", "centres", "gamma", "coef", "intercept")
        return {name: np.atleast_1d(getattr(classifier, f"{name}_")) for name in names}
    if type(classifier) is LogisticRegression:
        classifier = _Layers(classifier.classes_, [classifier.coef_.T], [classifier.intercept_])
    if type(classifier) not in (MLPClassifier, _Layers) or classifier.activation != "relu":
        raise InputError(
            f"A {type(classifier).__name__} cannot be saved without pickle, which latentsvo never writes. "
            "RBFNetwork, LogisticRegression and MLPClassifier with ReLU can."
        )
    stored = {"classes": classifier.classes_}
    for layer, (weights, bias) in enumerate(zip(classifier.coefs_, classifier.intercepts_, strict=True)):
        stored |= {f"weights-{layer}": weights, f"bias-{layer}": bias}
    return stored


def stored(folder: storage.Folder) -> Any:
    """The classifier that `contents` was taken from, ready to predict."""
    if "centres" in folder:
        network = RBFNetwork()
        network.classes_, network.centres_ = folder.array("classes"), folder.array("centres")
        network.coef_, network.intercept_ = folder.array("coef"), folder.array("intercept")
        network.gamma_ = float(folder.array("gamma")[0])
        return network
    layers = range(sum(name.startswith("weights-") for name in folder.manifest["files"]))
    weights, biases = ([folder.array(f"{name}-{layer}") for layer in layers] for name in ("weights", "bias"))
    return _Layers(folder.array("classes"), weights, biases)
