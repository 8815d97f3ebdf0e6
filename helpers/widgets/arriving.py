"""Blocks that fill in as the events of a stream arrive."""

import time

from IPython.display import display

from bedrock_rules import Json

from ..converse import Reply
from ..streaming import StreamAssembler
from .panel import Panel, stepper
from .rendering import View, note, pretty, stack
from .views import cards_view, numbered, show

FRAME = 0.03  # seconds between redraws, however fast events come


def so_far(assembler: StreamAssembler, title: str) -> View:
    return cards_view(title, numbered(assembler.parts))


def live_stream(response: Json, delay: float = 0) -> Reply:
    """Draw the response of `converse_stream` as it arrives, pausing `delay` seconds an event, and return the reply."""
    assembler, panel, drawn = StreamAssembler(), Panel(), 0.0
    panel.display(note("Waiting for the first event"))
    shown = display(panel, display_id=True)
    for count, event in enumerate(assembler.read(response), 1):
        if time.monotonic() - drawn > FRAME:
            panel.display(so_far(assembler, f"Event {count}: {next(iter(event))}"))
            drawn = time.monotonic()
        time.sleep(delay)
    reply = assembler.reply()
    panel.display(show(reply))
    if shown:
        shown.update(panel.view)  # what a saved notebook keeps
    return reply


def replay_stream(events: list[Json]) -> Panel:
    """Step through a stream's events, each beside the blocks as they stand after it."""

    def draw(current: int) -> View:
        assembler = StreamAssembler()
        for event in events[: current + 1]:
            assembler.add(event)
        event_view = note(f"Event {current + 1} of {len(events)}", pretty(events[current]), code=True)
        return stack(event_view, so_far(assembler, "The blocks so far"), side_by_side=True)

    return stepper(len(events), draw)
