"""Fits the improviser's weights to the examples: python -m training.fit

The improviser makes four choices: whether a tool changes something, which tool is meant, which words give an argument,
and whether the whole call is right.
"""

import gc
import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from bedrock_rules import Json
from bedrock_rules.request import Request
from bedrock_sim.improviser.calls import as_input
from bedrock_sim.improviser.clues import value_clues
from bedrock_sim.improviser.confidence import call_clues
from bedrock_sim.improviser.doubts import doubts_about
from bedrock_sim.improviser.planning import closest, in_context
from bedrock_sim.improviser.reading import Claim, Reading, ranked
from bedrock_sim.improviser.situation import Situation
from bedrock_sim.improviser.tokens import Token
from bedrock_sim.improviser.tools import Slot, Tool, read_tool
from bedrock_sim.improviser.values import typed
from bedrock_sim.improviser.words import WEIGHTS

from .cases import EXAMPLES, IMPROVISER, Case, are_due, is_among, read_cases
from .regression import NOTHING, Choices

FOLDS = 3
# How much a file's cases count. Traps are rarer in a learner's questions than in these files.
IMPORTANCE = {"pinned": 4, "short": 2, "learners": 2, "decoys": 0.6, "near_misses": 0.6, "pairs": 0.6, "traps": 0.6}
# Each case is also tried without its right words, and without its right tool. Then nothing is right.
WITHOUT_WORDS, WITHOUT_TOOL = 0.3, 0.2


class Example(NamedTuple):
    case: Case
    tokens: list[Token]
    tools: tuple[Tool, ...]
    app: int
    importance: float

    @property
    def due_tool(self) -> str | None:
        """The tool of the calls that are due, if they have just one."""
        names = {name for name, _ in self.case.due}
        return names.pop() if len(names) == 1 else None


def examples_of(cases: list[Case]) -> Iterator[Example]:
    """A question is read by itself, unless it is an answer, and after the earlier ones."""
    apps: dict[str, int] = {}
    for case in cases:
        situation = Situation(Request(case.request))
        app, importance = apps.setdefault(case.app, len(apps)), IMPORTANCE.get(case.app.split()[0], 1)
        if not situation.earlier or situation.earlier[-1][0] != "open":
            yield Example(case, situation.tokens, situation.tools, app, importance)
        if situation.earlier:
            yield Example(case, in_context(situation.question, situation.earlier), situation.tools, app, importance)


def right_values(slot: Slot, labels: Json) -> list[Any]:
    for name in slot.path[:-1]:
        labels = next((label for label in labels.get(name, ()) if isinstance(label, dict)), {})
    return list(labels.get(slot.path[-1], [""]))


def is_due(claim: Claim, case: Case) -> bool:
    """Whether it has one value for all the calls, or a value for each."""
    values = [claim.span.values] if claim.slot.is_list else claim.span.values
    values = values * len(case.due) if len(values) == 1 else values
    due = [right_values(claim.slot, labels) for _, labels in case.due]
    return len(values) == len(due) and all(map(is_among, values, due))


def effect_choices(examples: Iterable[Example]) -> Choices:
    choices = Choices(penalty=0.5, min_weight=0.1)
    for case, _, tools, app, importance in {example.app: example for example in examples}.values():
        for tool in tools:
            choices.add_yes_or_no(tool.clues, tool.name in case.writes, app, importance)
    return choices


def tool_and_value_choices(examples: list[Example]) -> tuple[Choices, Choices]:
    tools, values = Choices(penalty=3, min_weight=0.1), Choices(penalty=1.5, min_weight=0.2)
    for example in (example for example in examples if example.due_tool):
        case, tokens, offered, app, importance = example
        spans = [*typed(tokens)]
        matches = sorted(ranked(tokens, spans, offered), key=lambda match: match.tool.name != example.due_tool)
        tools.add([(tools.row(match.clues, app), match is matches[0]) for match in matches], app, importance)
        reading = Reading(tokens, spans, *matches)
        for slot, claims in reading.offered.items():
            spans = [claim.span for claim in claims]
            rows = [values.row(value_clues(span, spans, slot, reading.shapes, reading.tool), app) for span in spans]
            options = [(row, is_due(claim, case)) for row, claim in zip(rows, claims, strict=True)]
            wrong = [(row, is_right) for row, is_right in options if not is_right]
            values.add([*options, (NOTHING, wrong == options)], app, importance)
            if wrong != options:
                values.add([*wrong, (NOTHING, True)], app, importance * WITHOUT_WORDS)
    return tools, values


def add_call(calls: Choices, example: Example, tools: list[Tool], importance: float) -> None:
    reading = closest(example.tokens, tools)
    if not reading.missing and not doubts_about(reading):
        made = [(reading.tool.name, as_input(arguments)) for arguments in reading.calls({})]
        calls.add_yes_or_no(call_clues(reading), are_due(made, example.case.due), example.app, importance)


def fit(cases: list[Case]) -> None:
    """Replaces the weights that are in use."""
    effects = effect_choices(examples_of(cases)).fit()
    WEIGHTS.clear()
    WEIGHTS.update(effects)
    read_tool.cache_clear()
    examples = list(examples_of(cases))
    tools, values = tool_and_value_choices(examples)

    # How far to trust a reading is learnt from the readings of apps that its weights have not seen.
    calls = Choices(penalty=10, min_weight=0.06)
    for fold in range(FOLDS):
        unseen = range(fold, len(cases), FOLDS)
        WEIGHTS.clear()
        WEIGHTS.update(effects | tools.fit(without=unseen) | values.fit(without=unseen))
        for example in (example for example in examples if example.app in unseen):
            add_call(calls, example, [*example.tools], example.importance)
            others = [tool for tool in example.tools if tool.name != example.due_tool]
            if example.due_tool and others:
                add_call(calls, example, others, WITHOUT_TOOL)
    WEIGHTS.clear()
    WEIGHTS.update(effects | tools.fit() | values.fit())
    for example in (example for example in examples if example.case.app.startswith("pinned")):
        add_call(calls, example, [*example.tools], example.importance)  # as the tests will read them
    WEIGHTS.update(calls.fit())


def save() -> None:
    text = json.dumps(WEIGHTS, indent=0, ensure_ascii=False, sort_keys=True)
    (IMPROVISER / "weights.json").write_text(text + "\n", "utf-8")
    print(f"Wrote {sum(map(len, WEIGHTS.values()))} weights")


if __name__ == "__main__":
    gc.disable()  # it would walk through millions of clues again and again
    fit(list(read_cases(*EXAMPLES)))
    save()
