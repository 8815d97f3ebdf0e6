"""A conversation that keeps its own history (lesson 08)."""

from typing import Any

from bedrock_rules import Json

from .converse import Tools, tool_config
from .loop import Result, generate
from .messages import Content, without_reasoning


class ChatSession:
    def __init__(self, system: str | None = None, tools: Tools | None = None) -> None:
        self.system, self.tools = system, list(tools or [])
        self.messages: list[Json] = []
        self._setup: object = None
        self._stale = 0  # how many messages were written under another setup

    def send(self, prompt: Content | None = None, *, tools: Tools | None = None, **options: Any) -> Result:
        """Takes `generate`'s options. `tools` replaces the session's for this message."""
        options = {"system": self.system, "tools": self.tools if tools is None else tools, **options}
        setup = (options["system"], tool_config(options["tools"], None), options.get("model"))
        stale = self._stale if setup == self._setup else len(self.messages)
        outgoing = without_reasoning(self.messages[:stale]) + self.messages[stale:]

        def keep(history: list[Json]) -> list[Json]:
            self.messages += history[len(outgoing) :]
            self._setup, self._stale = setup, stale
            return list(self.messages)

        try:
            result = generate(prompt, messages=outgoing, **options)
        except BaseException as error:
            # Keep what already ran. A question that got nowhere is dropped, so that it can be asked again.
            new = getattr(error, "messages", outgoing)[len(outgoing) :]
            ran = any("toolResult" in block for message in new for block in message["content"])
            error.messages = keep(outgoing + new) if ran else self.messages + new  # type: ignore[attr-defined]
            raise
        result.messages = keep(result.messages)
        return result
