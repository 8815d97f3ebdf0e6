"""Views of blocks, histories and loops."""

from importlib import import_module
from typing import Any

from .views import show

# Loaded on first use, since ipywidgets is slow to import.
INTERACTIVE = {
    "Lights": "room",
    "approval": "approving",
    "chat_box": "chatting",
    "history_lab": "labs",
    "live_stream": "arriving",
    "playground": "labs",
    "replay_stream": "arriving",
    "step_through": "stepping",
    "stop_reason_lab": "labs",
}
__all__ = ["show", *INTERACTIVE]


def __getattr__(name: str) -> Any:
    if name not in INTERACTIVE:
        raise AttributeError(f"helpers.widgets has no {name!r}. It has: {', '.join(__all__)}.")
    return getattr(import_module(f".{INTERACTIVE[name]}", __name__), name)
