"""Rules that depend on the model."""

from collections.abc import Iterator

from ..finding import Finding, found
from ..models import find_model
from ..request import Request

THINKING = "additionalModelRequestFields.thinking"


def unusable_model(request: Request) -> Iterator[Finding]:
    if "modelId" in request.raw and not find_model(request.model_id):
        yield found("invalid-model", "modelId", id=request.model_id)
    elif request.model.retired:
        yield found("retired-model", "modelId")
    elif request.model.needs_profile:
        yield found("needs-profile", "modelId", id=request.model_id)


def unsupported_tools(request: Request) -> Iterator[Finding]:
    if request.tool_config and not request.model.tools:
        yield found("no-tool-support", "toolConfig")


def refused_choice(request: Request) -> Iterator[Finding]:
    if request.forced and request.model.tools and not request.model.forced_tool:
        yield found("forced-unsupported", "toolConfig.toolChoice")
    elif request.forced and request.manual_thinking:
        yield found("forced-with-thinking", "toolConfig.toolChoice")


def refused_thinking(request: Request) -> Iterator[Finding]:
    model, kind, budget = request.model, request.thinking.get("type"), request.thinking.get("budget_tokens")
    if (kind == "enabled" and not model.manual_thinking) or (kind == "disabled" and not model.thinking_off):
        yield found("thinking-type-unsupported", THINKING, kind=kind)
    elif kind == "disabled" and model.thinking_off != kind:
        yield found("thinking-between-tools", THINKING)
    elif isinstance(budget, int) and request.config.get("maxTokens", budget + 1) <= budget:
        yield found("budget-over-max-tokens", "inferenceConfig.maxTokens")


def refused_sampling(request: Request) -> Iterator[Finding]:
    config, model = request.config, request.model
    if not model.sampling:
        for key, name in (("temperature", "temperature"), ("topP", "top_p")):
            if config.get(key, 1) != 1:
                yield found("sampling-deprecated", f"inferenceConfig.{key}", name=name)
    elif request.thinking.get("type") in ("enabled", "adaptive") and config.get("temperature", 1) != 1:
        yield found("temperature-with-thinking", "inferenceConfig.temperature")
    elif "temperature" in config and "topP" in config and not model.temperature_with_top_p:
        yield found("temperature-and-top-p", "inferenceConfig")


def too_many_tokens(request: Request) -> Iterator[Finding]:
    if request.config.get("maxTokens", 0) > request.model.max_tokens:
        yield found("max-tokens-limit", "inferenceConfig.maxTokens", limit=request.model.max_tokens)
    if request.input_tokens > request.model.context:
        yield found("prompt-too-long", "messages", count=request.input_tokens, limit=request.model.context)


def prefill(request: Request) -> Iterator[Finding]:
    if request.messages and request.messages[-1]["role"] == "assistant" and not request.model.prefill:
        yield found("prefill", f"messages.{len(request.messages) - 1}")
