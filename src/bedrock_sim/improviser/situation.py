"""What the improviser reads from a request: the question, the tools, and the results since the question."""

from typing import NamedTuple

from bedrock_rules import Json
from bedrock_rules.pairing import exchanges
from bedrock_rules.request import Request, blocks_of

from .words import concepts, language, vocabulary

MAX_QUESTION = 2_000  # characters, counted from the end, where the ask usually is


class Result(NamedTuple):
    call: Json
    body: Json


class Situation:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.tools = [] if request.tools_off else [spec for _, spec in request.tool_specs()]
        answering = {block.message for block in request.blocks["toolResult"]}
        asked = [block for block in request.blocks["text"] if block.role == "user"]
        start = next((block.message for block in reversed(asked) if block.message not in answering), 0)
        self.question = "\n".join(block.body for block in asked if block.message == start)[-MAX_QUESTION:]
        self.concepts = concepts(self.question)
        since = exchanges(blocks_of(request.messages[start:])).values()
        self.results = [Result(call.body, result.body) for exchange in since for call, result in exchange.pairs]
        self.called = {result.call["name"] for result in self.results}

    def say(self, phrase: str, **values: object) -> str:
        return str(vocabulary()["phrases"][language(self.question)][phrase]).format(**values)
