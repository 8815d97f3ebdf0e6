"""Three things to play with: toolChoice, a history, and the stop reasons."""

import ipywidgets

from bedrock_rules import DEFAULT_MODEL, STOP_REASONS, Json
from bedrock_rules.request import blocks_of
from bedrock_sim import call, scripted, turn

from ..backend import get_model_id
from ..clock import get_current_datetime_schema
from ..converse import Tools, chat, make_request, send, tool_config
from .panel import Panel, button, dropdown, row, text_box
from .rendering import View, note, pretty, stack
from .views import error_view, show

MODELS = [DEFAULT_MODEL, *(f"global.anthropic.claude-{name}" for name in ("sonnet-5-5", "opus-5-5", "fable-5-1"))]


def request_view(request: Json) -> View:
    """The request as JSON, with each schema folded away so that it fits beside its reply."""
    config = request["toolConfig"]
    tools = [{"toolSpec": {"name": tool["toolSpec"]["name"], "…": "…"}} for tool in config["tools"]]
    lines = [
        f"{key}={pretty(value, None)}" for key, value in {**request, "toolConfig": {**config, "tools": tools}}.items()
    ]
    return note("Request", "\n\n".join(lines).replace('"…": "…"', "…"), code=True, raw=request)


def playground(tools: Tools | None = None, prompt: str = "What time is it?", tool_choice: str = "auto") -> Panel:
    """Pick a model, a choice and a prompt, and see the request beside its reply. Each Send is one request."""
    specs = tool_config(tools or [get_current_datetime_schema], None)["tools"]

    def exchange() -> View:
        request = make_request(
            [{"role": "user", "content": [{"text": question.value}]}], None, specs, choice.value, model.value
        )
        try:
            reply = show(send(request))
        except Exception as error:
            reply = error_view(error)
        return stack(request_view(request), reply, side_by_side=True)

    def ask() -> None:
        panel.refresh(exchange)

    model = dropdown("Model", list(dict.fromkeys([get_model_id(), *MODELS])))
    names = [(f"tool: {spec['toolSpec']['name']}", spec["toolSpec"]["name"]) for spec in specs]
    choice = dropdown("toolChoice", [("auto", "auto"), ("any", "any"), *names], value=tool_choice)
    question = text_box("Prompt", prompt, ask)
    panel = Panel([row(model, choice), row(question, button("Send", ask, primary=True))])
    ask()
    return panel


def history_lab(messages: list[Json]) -> Panel:
    """Untick blocks to drop them from a copy of the history, and see what breaks. Nothing is sent."""
    boxes = {
        (block.message, block.position): ipywidgets.Checkbox(
            True,
            description=f"{block.message}.{block.position} {block.kind}",
            indent=False,
            layout={"width": "auto", "margin": "2px 16px 2px 2px"},
        )
        for block in blocks_of(messages)
    }

    def remainder() -> View:
        copies = [
            {**message, "content": [block for at, block in enumerate(message["content"]) if boxes[index, at].value]}
            for index, message in enumerate(messages)
        ]
        return show([message for message in copies if message["content"]])

    panel = Panel([row(*boxes.values())])
    for box in boxes.values():
        box.observe(lambda _: panel.refresh(remainder), "value")
    panel.refresh(remainder)
    return panel


EXAMPLES: dict[str, list[str | Json]] = {
    "end_turn": ["It is noon."],
    "tool_use": ["Let me look.", call("get_current_datetime", date_format="%H:%M")],
    "max_tokens": ["Let me look.", call("get_current_datetime")],
    "stop_sequence": ["The time is "],
    "guardrail_intervened": ["Sorry, the model cannot answer this question."],
}


def stop_reason_lab() -> Panel:
    """A scripted reply for each stopReason."""

    def example() -> View:
        with scripted(turn(*EXAMPLES.get(reason.value, []), stop_reason=reason.value)):
            return show(chat([{"role": "user", "content": [{"text": "What time is it?"}]}]))

    reason = dropdown("stopReason", list(STOP_REASONS), value="max_tokens")
    panel = Panel([row(reason)])
    reason.observe(lambda _: panel.refresh(example), "value")
    panel.refresh(example)
    return panel
