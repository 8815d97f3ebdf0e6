"""The improviser's weights, and the examples that they are fitted to."""

import json

import pytest

from bedrock_sim.improviser.words import meaning, nearness
from training.cases import EXAMPLES, FOLDER, are_due, read_cases
from training.score import HELD_OUT, score


# The known wrong write: "Flag BW7 for repair" passes "repair" as the fault, and the label gives no fault.
@pytest.mark.parametrize(("name", "least_right", "wrong_writes"), [("everyday", 0.75, 0), ("own_apps", 0.37, 1)])
def test_it_is_seldom_wrong_on_questions_that_it_was_not_fitted_to(name, least_right, wrong_writes):
    cases = list(read_cases(FOLDER / f"held_out/{name}.jsonl"))
    outcomes = score(cases)
    assert outcomes["right"] >= least_right * len(cases)
    assert outcomes["wrong"] <= 0.05 * len(cases)
    assert outcomes["wrong write"] <= wrong_writes


def test_no_held_out_app_is_among_the_examples():
    def apps(*paths):
        return {json.dumps(case.request["toolConfig"]) for case in read_cases(*paths)}

    assert apps(*HELD_OUT).isdisjoint(apps(*EXAMPLES))


@pytest.mark.parametrize(("word", "near", "far"), [("boat", "ship", "salad"), ("doctors", "physician", "guitar")])
def test_words_with_near_meanings_have_near_vectors(word, near, far):
    assert nearness(meaning(word)[-1], {meaning(near)[-1]}) in ("close", "related")
    assert nearness(meaning(word)[-1], {meaning(far)[-1]}) == "new"


@pytest.mark.parametrize(
    ("arguments", "is_right"),
    [
        ({"city": "new-york"}, True),
        ({"city": "New York", "days": 3}, True),
        ({"city": "New York", "days": 4}, False),
        ({"city": "New York", "unit": "C"}, False),
        ({"days": 3}, False),
    ],
)
def test_a_label_lists_the_right_values(arguments, is_right):
    assert are_due([("weather", arguments)], [("weather", {"city": ["New York"], "days": ["", 3]})]) is is_right
