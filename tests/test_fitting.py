"""Fitting the improviser's weights, which needs the `train` extra."""

import re
from collections import Counter

import pytest

from bedrock_sim.improviser.planning import understand
from bedrock_sim.improviser.tools import read_tool
from bedrock_sim.improviser.words import WEIGHTS
from training.cases import EXAMPLES, FOLDER, read_cases
from training.score import score

pytest.importorskip("scipy")
fitting = pytest.importorskip("training.fit")


def test_the_weights_are_for_the_clues_of_today():
    """Each kind of fact, by its first word, has some weight, and nothing else has."""
    examples = list(fitting.examples_of(list(read_cases(*EXAMPLES))[::25]))
    calls = fitting.Choices(1, 0)
    for example in examples:
        fitting.add_call(calls, example, example.tools, 1)
    choices = [fitting.effect_choices(examples), *fitting.tool_and_value_choices(examples), calls]

    def kinds(facts):
        counts = Counter(re.sub(r"\d+", "0", fact.split()[0]) for fact in facts if " " in fact.strip())
        return {kind for kind, count in counts.items() if count > 20}, set(counts)

    common, every = kinds(name for found in choices for name in found.numbers)
    heavy, weighed = kinds(fact for facts in WEIGHTS.values() for fact in facts)
    assert common <= weighed and heavy <= every


@pytest.fixture
def own_weights():
    shipped = dict(WEIGHTS)
    yield
    WEIGHTS.clear()
    WEIGHTS.update(shipped)
    read_tool.cache_clear()
    understand.cache_clear()


def test_a_fit_learns_what_holds_for_other_apps_too(own_weights):
    cases = list(read_cases(FOLDER / "examples/plain.jsonl"))
    unseen = [case for case in cases[-120:] if case.due]
    WEIGHTS.clear()
    read_tool.cache_clear()
    before = score(unseen)["right"]
    fitting.fit(cases[:-120])
    understand.cache_clear()
    assert score(unseen)["right"] > before + len(unseen) / 4
