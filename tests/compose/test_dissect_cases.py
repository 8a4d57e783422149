"""The results that DISSECT itself gives on composition and regression."""

import json

import numpy as np
import pytest

from latentsvo import InputError, Space
from latentsvo.compose import (
    Dilation,
    FullAdditive,
    LeastSquares,
    LexicalFunction,
    Multiplicative,
    Ridge,
    WeightedAdditive,
)
from latentsvo.factorize.regression import RidgePath

ON_SPACES = {"scale", "scale.peripheral", "similarity"}  # tested with the spaces


def learner(given):
    settings = given["learner"]
    if settings["kind"] == "lstsq":
        return LeastSquares(settings["intercept"])
    return Ridge(settings.get("lambda_grid", settings.get("lambda")), settings["intercept"])


def space(tensors):
    values = np.array(list(tensors.values()), float)
    return Space(values.reshape(len(values), -1), tensors, element_shape=values.shape[1:])


def tensors(space):
    return dict(zip(space.rows, space.matrix.reshape(-1, *space.element_shape), strict=True))


def pairs(u, v):
    """The rows of two matrices as examples and their argument spaces."""
    labels = [str(row) for row in range(len(u))]
    return [(label,) * 3 for label in labels], (Space(u, labels), Space(v, labels))


def trained(model, given):
    examples, arguments = pairs(given["u"], given["v"])
    return model.train(examples, arguments, Space(given["p"], arguments[0].rows))


def composed(model, given):
    return {"p": model.compose(*pairs(given["u"], given["v"])).matrix}


def weighted_additive(given):
    return WeightedAdditive(**{name: given[name] for name in ("alpha", "beta") if given[name] is not None})


def train_full_additive(given):
    model = trained(FullAdditive(learner=learner(given)), given)
    found = {"A": model.A, "B": model.B, "intercept": model.c, "fitted": composed(model, given)["p"]}
    return found | ({"p_new": model.apply(given["u_new"], given["v_new"])} if "u_new" in given else {})


def regress(given):
    method, X, Y = learner(given), np.array(given["X"], float), np.array(given["Y"], float)
    found = {"W": method.fit(X, Y).T, "chosen_lambda": method.solve(X, Y).penalty}
    if isinstance(method, Ridge):
        path, grid = RidgePath(X, Y, method.intercept), np.array(method.lambdas)
        found |= {"gcv": path.scores(grid), "hat_trace": len(X) - path.residual_freedom(grid)}
    return found


def train_lexical(given):
    model = LexicalFunction(learner=learner(given), min_samples=given.get("min_samples", 1))
    model.train(given["triples"], space(given["args"]), space(given["phrases"]))
    found = {"functions": tensors(model.function_space)}
    if "compose" in given:
        found["composed"] = tensors(model.compose(given["compose"], space(given["args"])))
    return found


def compose_lexical(given):
    model = LexicalFunction(space(given["functions"]), given["intercept"])
    return {"composed": tensors(model.compose(given["triples"], space(given["args"])))}


def train_in_two_steps(given):
    nouns = space(given["nouns"])
    first = LexicalFunction(learner=learner(given)).train(given["vo_triples"], nouns, space(given["sentences"]))
    second = LexicalFunction(learner=learner(given)).train(given["v_triples"], nouns, first.function_space)
    verb_objects = second.compose(given["compose_vo"], nouns)
    return {
        "vo_functions": tensors(first.function_space),
        "verb_tensors": tensors(second.function_space),
        "composed_vo": tensors(verb_objects),
        "composed_svo": tensors(LexicalFunction(verb_objects, second.intercept).compose(given["compose_svo"], nouns)),
    }


OPERATIONS = {
    "weighted_additive.train": lambda given: vars(trained(WeightedAdditive(), given)),
    "weighted_additive.compose": lambda given: composed(weighted_additive(given), given),
    "multiplicative.compose": lambda given: composed(Multiplicative(), given),
    "dilation.train": lambda given: {"lambda": trained(Dilation(), given).lambda_},
    "dilation.compose": lambda given: composed(Dilation(given["lambda"]), given),
    "full_additive.train": train_full_additive,
    "full_additive.compose": lambda given: composed(FullAdditive(given["A"], given["B"]), given),
    "regression": regress,
    "lexical_function.train": train_lexical,
    "lexical_function.compose": compose_lexical,
    "lexical_function.train_3d": train_in_two_steps,
}


@pytest.fixture(scope="module")
def cases(data):
    return json.loads((data / "dissect" / "cases.json").read_bytes())["cases"]


def assert_close(found, expected, place):
    if isinstance(expected, dict):
        assert list(found) == list(expected), place
        for label in expected:
            assert_close(found[label], expected[label], f"{place} {label}")
    else:
        assert np.shape(found) == np.shape(expected), place
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-7, err_msg=place)


def test_every_case_is_run_here_or_with_the_spaces(cases):
    assert {case["op"] for case in cases} == set(OPERATIONS) | ON_SPACES
    assert (sum(case["op"] in OPERATIONS for case in cases), len(cases)) == (86, 114)


@pytest.mark.parametrize("operation", OPERATIONS)
def test_results_are_those_of_dissect(cases, operation):
    for case in (case for case in cases if case["op"] == operation):
        if "error" in case["expected"]:
            with pytest.raises(InputError):
                OPERATIONS[operation](case["input"])
            continue
        found = OPERATIONS[operation](case["input"])
        for name, expected in case["expected"].items():
            assert_close(found[name], expected, f"{case['id']} {name}")
