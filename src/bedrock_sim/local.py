"""Replies from a real model behind an OpenAI-compatible endpoint, translated both ways."""

import json
from collections.abc import Iterator
from typing import Any

from bedrock_rules import Json
from bedrock_rules.request import Request

from .improviser.answers import result_text
from .replies import Turn
from .scripting import call
from .service import ServiceError

STOP_REASONS = {"length": "max_tokens", "content_filter": "content_filtered"}
SETTINGS = {"maxTokens": "max_tokens", "temperature": "temperature", "topP": "top_p", "stopSequences": "stop"}


def translate_message(message: Json) -> Iterator[Json]:
    texts, calls = [], []
    for block in message["content"]:
        [(kind, body)] = block.items()
        if kind == "text":
            texts.append(body)
        elif kind == "toolUse":
            function = {"name": body["name"], "arguments": json.dumps(body["input"])}
            calls.append({"id": body["toolUseId"], "type": "function", "function": function})
        elif kind == "toolResult":
            prefix = "Error: " if body.get("status") == "error" else ""
            yield {"role": "tool", "tool_call_id": body["toolUseId"], "content": prefix + result_text(body)}
        elif kind not in ("reasoningContent", "cachePoint"):
            raise ServiceError("ValidationException", f"The local backend takes text and tool blocks, not {kind}.")
    if texts or calls:
        yield {"role": message["role"], "content": "\n".join(texts), **({"tool_calls": calls} if calls else {})}


def translate(request: Request) -> Json:
    system = [
        {"role": "system", "content": block["text"]} for block in request.raw.get("system", []) if "text" in block
    ]
    params: Json = {"messages": system + [part for message in request.messages for part in translate_message(message)]}
    params |= {SETTINGS[key]: value for key, value in request.config.items() if value != []}
    specs = [spec for _, spec in request.tool_specs()]
    if "tool" in request.choice:  # some servers ignore a named choice, so offer that tool alone
        specs = [spec for spec in specs if spec["name"] == request.choice["tool"]["name"]]
    if specs:
        params["tool_choice"] = "required" if request.forced else "none" if request.tools_off else "auto"
        params["tools"] = [{"type": "function", "function": function(spec)} for spec in specs]
    return params


def function(spec: Json) -> Json:
    return {"name": spec["name"], "description": spec.get("description", ""), "parameters": spec["inputSchema"]["json"]}


class LocalModel:
    def __init__(self, url: str, model: str) -> None:
        try:
            import openai
        except ImportError:
            raise ImportError('The local backend needs the openai package: pip install ".[local]"') from None
        self.url, self.model = url, model
        # Explicit values, so that the user's own OpenAI account is never sent to this server.
        self.client = openai.OpenAI(base_url=url, api_key="unused", organization="", project="", max_retries=0)

    def complete(self, params: Json) -> Any:
        import openai

        try:
            completion = self.client.chat.completions.create(model=self.model, **params)
        except openai.APIConnectionError:
            message = f"No model server answers at {self.url}. Start it (`ollama serve`), or set COURSE_LOCAL_URL."
            raise ServiceError("ServiceUnavailableException", message) from None
        except openai.NotFoundError:
            message = (
                f"{self.url} has no model {self.model}. Run `ollama pull {self.model}`, or set COURSE_MODEL. "
                "The URL should end in /v1."
            )
            raise ServiceError("ResourceNotFoundException", message) from None
        except openai.APIError as error:
            raise ServiceError("ModelErrorException", f"The local model server said: {error.message}") from None
        if not getattr(completion, "choices", None):
            raise ServiceError("ModelErrorException", f"{self.url} did not answer like an OpenAI-compatible server.")
        return completion

    def read_call(self, name: str, text: str, cut_off: bool) -> Json:
        try:
            return call(name, **json.loads(text or "{}"))
        except (ValueError, TypeError):
            if cut_off:
                return call(name)
            message = f"{self.model} called {name} with arguments that are not a JSON object: {text[:200]!r}."
            raise ServiceError("ModelErrorException", f"{message} Try again, or use a larger model.") from None

    def force(self, params: Json) -> Turn:
        """For a model that ignored a forced choice: have the server constrain its output to a call."""
        tools = [tool["function"] for tool in params["tools"]]
        name = tools[0]["name"]
        plain = {key: value for key, value in params.items() if key not in ("tools", "tool_choice")}

        def constrained(schema: Json) -> Any:
            shape = {"type": "json_schema", "json_schema": {"name": "call", "schema": schema}}
            return self.complete({**plain, "response_format": shape}).choices[0]

        if len(tools) > 1:
            names = {"name": {"enum": [tool["name"] for tool in tools]}}
            picked = constrained({"type": "object", "properties": names, "required": ["name"]}).message.content or ""
            name = next((tool["name"] for tool in tools if json.dumps(tool["name"]) in picked), name)
        choice = constrained(next(tool["parameters"] for tool in tools if tool["name"] == name))
        block = self.read_call(name, choice.message.content, choice.finish_reason == "length")
        return Turn([block], STOP_REASONS.get(choice.finish_reason))

    def __call__(self, request: Request) -> Turn:
        params = translate(request)
        completion = self.complete(params)
        message, finish = completion.choices[0].message, completion.choices[0].finish_reason
        if request.forced and not message.tool_calls:
            return self.force(params)
        blocks = [{"text": message.content}] if (message.content or "").strip() and not request.forced else []
        for use in message.tool_calls or ():
            blocks.append(self.read_call(use.function.name, use.function.arguments, finish == "length"))
        usage = completion.usage
        counts = usage and {"inputTokens": usage.prompt_tokens, "outputTokens": usage.completion_tokens}
        return Turn(blocks, STOP_REASONS.get(finish), counts)
