"""Which tools to call next."""

import re

from bedrock_rules import Json

from .arguments import fill, invent, resolve, schema_of
from .situation import Situation
from .words import concepts, group

Call = tuple[str, Json]


def clues(tool: Json, situation: Situation) -> tuple[frozenset[str], frozenset[str]]:
    """The question's concepts that are in the tool's name, and those in the first sentence of its description."""
    summary = re.split(r"\.\s", tool.get("description", ""))[0]
    vague = group("cues", "vague") | concepts(" ".join(map(str, schema_of(tool)["required"]))) - concepts(tool["name"])
    asked = situation.concepts
    if re.search(r"\d\s*[*×+^]\s*[\d(]|\d\s+[-/x]\s+\d", situation.question):
        asked |= {"calculate"}
    return asked & concepts(tool["name"]) - vague, asked & concepts(summary) - vague


def is_named(tool: Json, situation: Situation) -> bool:
    """Whether the question spells out the tool's name. An ordinary word could be there by chance."""
    name = tool["name"]
    return name in situation.question and not (name.islower() and name.isalpha())


def score(tool: Json, situation: Situation) -> float:
    if is_named(tool, situation):
        return 100
    in_name, in_summary = clues(tool, situation)
    # A tool that acts needs its verb in the question: asking about bookings must not cancel one.
    unasked = concepts(tool["name"]) & group("cues", "risky") - situation.concepts
    return 0 if unasked else 3 * len(in_name) + len(in_summary) + len(in_name) / (len(concepts(tool["name"])) or 1)


def ranked(situation: Situation) -> list[Json]:
    return sorted(situation.tools, key=lambda tool: -score(tool, situation))


def relevant(situation: Situation) -> list[Json]:
    """The best match, and each further tool whose name covers a new part of the question."""
    chosen: list[Json] = []
    covered: set[str] = set()
    for tool in ranked(situation):
        in_name, in_summary = clues(tool, situation)
        if score(tool, situation) and (not chosen or in_name - covered or is_named(tool, situation)):
            chosen.append(tool)
            covered |= in_name | in_summary
    return chosen


def provider(argument: str, situation: Situation) -> Call | None:
    """A call that might supply a missing argument, because the tool's name mentions it."""
    for tool in situation.tools:
        harmless = not concepts(tool["name"]) & group("cues", "risky")
        if harmless and tool["name"] not in situation.called and concepts(argument) & concepts(tool["name"]):
            inputs, missing = fill(tool, situation)
            if not missing:
                return tool["name"], inputs[0]
    return None


def listed(missing: list[str], tool: Json) -> str:
    """The names of the missing arguments, each with its choices if it has any."""
    schema = schema_of(tool)
    choices = {name: resolve(schema["properties"].get(name), schema)["enum"] for name in missing}
    return ", ".join(f"{name} ({' / '.join(map(str, enum))})" if enum else name for name, enum in choices.items())


def wanted_calls(situation: Situation) -> tuple[list[Call], str]:
    """The calls that can be made now, and a question about the first argument that is missing."""
    calls: list[Call] = []
    question = ""
    if any(result.body.get("status") == "error" for result in situation.results):
        return calls, question
    for tool in relevant(situation):
        if tool["name"] in situation.called:
            continue
        inputs, missing = fill(tool, situation)
        if not missing:
            calls += [(tool["name"], arguments) for arguments in inputs]
        elif first := provider(missing[0], situation):
            calls.append(first)
        else:
            question = question or situation.say("missing", tool=tool["name"], arguments=listed(missing, tool))
    return [call for index, call in enumerate(calls) if call not in calls[:index]], question


def forced_calls(situation: Situation) -> list[Call]:
    name = situation.request.choice.get("tool", {}).get("name")
    allowed = [tool for tool in ranked(situation) if name in (None, tool["name"])]
    if not allowed:
        return []
    tool = next((tool for tool in allowed if tool["name"] not in situation.called), allowed[0])
    inputs, missing = fill(tool, situation)
    schema = schema_of(tool)
    invented = {key: invent(schema.get("properties", {}).get(key), situation, schema) for key in missing}
    return [(tool["name"], arguments | invented) for arguments in inputs]
