"""Plausible replies from a few general rules about words. It understands nothing."""

import json

from bedrock_rules import Json
from bedrock_rules.request import Request, mapping

from ..replies import Turn
from .answers import final_answer, small_talk
from .arguments import invent
from .planning import forced_calls, wanted_calls
from .situation import Situation


def thinks(request: Request, calling: bool) -> bool:
    default = "adaptive" if request.model.thinks_by_default else None
    adaptive = request.thinking.get("type", default) == "adaptive"
    return request.manual_thinking or (adaptive and calling and not request.forced)


def output_schema(request: Request) -> Json:
    text_format = request.raw.get("outputConfig", {}).get("textFormat", {})
    try:
        return mapping(json.loads(text_format["structure"]["jsonSchema"]["schema"]))
    except (KeyError, ValueError, RecursionError):
        return {}


def improvise(request: Request) -> Turn:
    situation = Situation(request)
    calls, missing = (forced_calls(situation), "") if request.forced else wanted_calls(situation)
    blocks: list[Json] = []
    if thinks(request, bool(calls)):
        text = situation.say("thought") if request.manual_thinking else ""
        blocks.append({"reasoningContent": {"reasoningText": {"text": text}}})
    if calls:
        if not request.forced and not situation.results:
            blocks.append({"text": situation.say("calling", tools=", ".join(dict.fromkeys(name for name, _ in calls)))})
        blocks += [{"toolUse": {"name": name, "input": arguments}} for name, arguments in calls]
    elif schema := output_schema(request):
        blocks.append({"text": json.dumps(invent(schema, situation, schema))})
    else:
        blocks.append({"text": "\n".join(filter(None, [final_answer(situation), missing])) or small_talk(situation)})
    return Turn(blocks)
