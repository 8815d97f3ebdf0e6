"""The improviser's text."""

import json

from bedrock_rules import Json

from .situation import Situation
from .words import group, split

MAX_QUOTED = 600


def result_text(result: Json) -> str:
    parts = [
        body if kind == "text" else json.dumps(body, ensure_ascii=False) if kind == "json" else f"[{kind}]"
        for item in result["content"]
        for kind, body in item.items()
    ]
    return " ".join(parts)


def final_answer(situation: Situation) -> str:
    """One line for each result, quoting it."""
    lines = []
    for call, body in situation.results:
        text = result_text(body)
        shortened = text if len(text) <= MAX_QUOTED else text[:MAX_QUOTED] + "…"
        subject = f"{call['name']}({', '.join(map(str, call['input'].values()))[:MAX_QUOTED]})".removesuffix("()")
        lines.append(
            situation.say("failed" if body.get("status") == "error" else "result", call=subject, text=shortened)
        )
    return "\n".join(lines)


def small_talk(situation: Situation) -> str:
    if not situation.concepts and set(split(situation.question)) & group("cues", "greetings"):
        return situation.say("greeting")
    return situation.say("no_match" if situation.tools else "no_tools")
