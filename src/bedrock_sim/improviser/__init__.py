"""Replies from general rules about words. It calls a tool only when it can account for the whole question.

It picks a tool and gives the question's words to its arguments (reading.py). Then fixed rules may forbid the call
(doubts.py), and fitted weights must trust it (confidence.py). planning.py does this for each request in a question.
"""

import json

from bedrock_rules import Json
from bedrock_rules.request import Request
from bedrock_rules.rules.strict import strict_output

from ..quoting import as_json, quoted, shortened
from ..replies import Turn
from .calls import forced_calls, wanted_calls
from .reading import Reading
from .situation import Situation
from .tokens import is_greeting
from .tools import TIMES, Tool
from .words import PHRASES


def explain(reading: Reading, say: Json) -> str:
    """What was understood, what was not, and a wording that would work."""
    known = [f"{slot.name}={as_json(value)}" for slot, value in reading.calls({})[0].items()]
    parts = ({"understood": known} if known else {}) | reading.doubts
    if reading.doubts.keys() == {"unsure"} and reading.unknown:
        parts["unused"] = [token.text for token in reading.unknown]
    gap = "lacking" if "left_over" in parts else "missing"  # it asks only if an answer would be enough
    for slot in reading.missing if "not_asked" not in parts else ():
        options = f" ({' / '.join(map(str, slot.schema['enum']))})" if slot.schema["enum"] else ""
        parts.setdefault(gap, []).append(slot.name + options)
    if any(slot.kind in TIMES for slot in reading.missing) and any(token.kind == "vague" for token in reading.left):
        parts["in_full"] = []
    gaps = [slot.name + ("=..." if slot.kind in ("number", "flag") else '="..."') for slot in reading.missing]
    parts["wording"] = [f"Call {reading.tool.name} with {', '.join(known + gaps)}".removesuffix(" with ")]
    sentences = [say[phrase].format(words=shortened(", ".join(words))) for phrase, words in parts.items()]
    return " ".join([say["closest"].format(tool=reading.tool.name), *sentences])


def text_reply(situation: Situation, unsure: Reading | None, say: Json) -> str:
    lines = [quoted(call, result, say) for call, result in situation.results]
    lines += [explain(unsure, say)] if unsure else []
    reason = "no_tools" if not situation.tools else "no_match" if situation.is_whole else "too_long"
    return "\n".join(lines) or str(say["greeting" if is_greeting(situation.tokens) else reason])


def forced_tools(request: Request, situation: Situation) -> list[Tool]:
    """The tools that toolChoice allows. One that has been called comes again only if there is no other."""
    allowed = [tool for tool in situation.tools if request.choice.get("tool", {}).get("name") in (None, tool.name)]
    return [tool for tool in allowed if tool.name not in situation.called] or allowed


def improvise(request: Request) -> Turn:
    situation = Situation(request)
    tags = [tag for token in situation.tokens for tag in token.tags]
    say = PHRASES[max(("en", "fr", "it"), key=tags.count)]
    allowed = forced_tools(request, situation) if request.forced else []
    calls, unsure = (forced_calls(situation.tokens, allowed), None) if allowed else wanted_calls(situation)

    blocks: list[Json] = []
    thinking = request.thinking.get("type", "adaptive" if request.model.thinks_by_default else None)
    if request.manual_thinking or (thinking == "adaptive" and calls and not request.forced):
        thought = say["thought"] if request.manual_thinking else ""
        blocks.append({"reasoningContent": {"reasoningText": {"text": thought}}})
    if calls:
        if not request.forced and not situation.results:
            blocks.append({"text": say["calling"].format(tools=", ".join(dict.fromkeys(call.name for call in calls)))})
        blocks += [{"toolUse": {"name": call.name, "input": call.input}} for call in calls]
    elif outputs := strict_output(request):
        form = Tool({"name": "output", "inputSchema": {"json": outputs[0].schema}})
        blocks.append({"text": json.dumps(forced_calls(situation.tokens, [form])[0].input)})
    else:
        blocks.append({"text": text_reply(situation, unsure, say)})
    return Turn(blocks, why=[call.why for call in calls])
