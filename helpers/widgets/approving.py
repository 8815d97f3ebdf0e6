"""Approve and Deny buttons for actions that wait for a person."""

from collections.abc import Callable, Sequence

from bedrock_rules import Json

from ..loop import Result
from ..results import run_tools, tool_result
from ..tools import Tool
from .panel import Panel, button, row
from .rendering import View, note, pretty, stack
from .views import show

DENIED = "The user declined this action, so it was not carried out."


def decide(request: Json, tools: Sequence[Tool], approved: bool) -> Json:
    return run_tools([request], tools)[0] if approved else tool_result(request, DENIED, error=True)


def question(request: Json) -> View:
    arguments = "\n".join(f"{name}: {pretty(value, None)}" for name, value in request["input"].items())
    return note(f"Waiting for you: run {request['name']}?", arguments, "orange", code=True)


def approval(result: Result, tools: Sequence[Tool], resume: Callable[[list[Json]], Result]) -> Panel:
    """Ask about each of `result.tool_requests`, then pass all their results to `resume`."""
    waiting, results = list(result.tool_requests), []

    def answer(approved: bool) -> View:
        results.append(decide(waiting.pop(0), tools, approved))
        return question(waiting[0]) if waiting else stack(show(results), show(resume(results).steps[-1].response))

    def click(approved: bool) -> None:
        if waiting:  # a double click must not act twice
            panel.refresh(lambda: answer(approved))
        buttons.layout.display = None if waiting else "none"

    buttons = row(button("Approve", lambda: click(True), primary=True), button("Deny", lambda: click(False)))
    panel = Panel(below=[buttons] if waiting else [])
    panel.display(
        question(waiting[0]) if waiting else note("Nothing to approve: the model asked for no tool.", result.text)
    )
    return panel
