"""Labelled questions, and whether a reply's calls are the ones that are due."""

import json
import re
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

from bedrock_rules import DEFAULT_MODEL, Json

FOLDER = Path(__file__).parent
EXAMPLES = sorted(FOLDER.glob("examples/*.jsonl"))
IMPROVISER = FOLDER.parent / "src/bedrock_sim/improviser"
Calls = list[tuple[str, Json]]


class Case(NamedTuple):
    app: str
    request: Json
    due: Calls  # each argument has the list of its right values, with "" if it may be left out
    writes: list[str]  # the tools that change something


def read_cases(*paths: Path) -> Iterator[Case]:
    for path in paths:
        for number, line in enumerate(path.read_text("utf-8").splitlines()):
            app = json.loads(line)
            config = {"tools": [{"toolSpec": spec} for spec in app["tools"]]}
            for turns, due in app["cases"]:
                roles = ("user", "assistant")
                messages = [{"role": roles[at % 2], "content": [{"text": text}]} for at, text in enumerate(turns)]
                request = {"modelId": DEFAULT_MODEL, "messages": messages, "toolConfig": config}
                yield Case(f"{path.stem} {number}", request, due, app["writes"])


def comparable(value: Any) -> Any:
    """Capital letters, spaces and punctuation do not count, and nor do the T and the zero seconds of a timestamp."""
    if isinstance(value, list):
        return list(map(comparable, value))
    return (
        re.sub(r"(?<=\d)t(?=\d\d:)|(?<=\d\d:\d\d):00$|[\W_]+", "", value.lower()) if isinstance(value, str) else value
    )


def is_among(value: Any, right_values: list[Any]) -> bool:
    if isinstance(value, dict):
        return any(isinstance(label, dict) and has_arguments(value, label) for label in right_values)
    return comparable(value) in comparable(right_values)


def has_arguments(given: Json, labels: Json) -> bool:
    return all(is_among(given.get(name, ""), labels.get(name, [""])) for name in given | labels)


def are_due(calls: Calls, due: Calls) -> bool:
    return len(calls) == len(due) and any(
        all(call[0] == label[0] and has_arguments(call[1], label[1]) for call, label in zip(order, due, strict=True))
        for order in permutations(calls)
    )
