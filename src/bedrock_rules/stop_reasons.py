"""Every stopReason: what it means, and what an application does next."""

from typing import NamedTuple


class StopReason(NamedTuple):
    meaning: str
    action: str


STOP_REASONS = {
    "end_turn": StopReason("The model finished its answer.", "Show the text."),
    "tool_use": StopReason("The model is waiting for tool results.", "Run the tools and send back every result."),
    "max_tokens": StopReason("The reply was cut off at maxTokens.", "Run nothing from it. Retry with a higher limit."),
    "stop_sequence": StopReason("The model wrote one of your stop sequences.", "Show the text."),
    "guardrail_intervened": StopReason("A Bedrock guardrail blocked the exchange.", "Stop and tell the user."),
    "content_filtered": StopReason("A content filter withheld the reply.", "Stop and tell the user."),
    "malformed_model_output": StopReason("The model's output could not be read.", "Discard it and retry."),
    "malformed_tool_use": StopReason("The model's tool call could not be read.", "Discard it and retry."),
    "model_context_window_exceeded": StopReason("The context window is full.", "Shorten the history, then retry."),
}
