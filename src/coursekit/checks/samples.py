"""Seeded blocks, messages and tools for the checks' cases."""

import base64
import random
import string
from collections.abc import Callable
from typing import Any

from bedrock_rules import Json

from ..judging import brief, expect


def use(name: str, /, **arguments: object) -> Json:
    suffix = "".join(random.Random(f"{name}{arguments}").choices(string.ascii_letters + string.digits, k=22))
    return {"toolUse": {"toolUseId": f"tooluse_{suffix}", "name": name, "input": arguments}}


def thought(text: str = "") -> Json:
    signature = base64.b64encode(random.Random(text).randbytes(192)).decode()
    return {"reasoningContent": {"reasoningText": {"text": text, "signature": signature}}}


def text(words: str) -> Json:
    return {"text": words}


def id_in(call: Json) -> str:
    return str(call["toolUse"]["toolUseId"])


def result(call: Json, words: str = "done") -> Json:
    return {"toolResult": {"toolUseId": id_in(call), "content": [text(words)]}}


def message(role: str, *blocks: str | Json) -> Json:
    return {"role": role, "content": [text(block) if isinstance(block, str) else block for block in blocks]}


def user(*blocks: str | Json) -> Json:
    return message("user", *blocks)


def assistant(*blocks: str | Json) -> Json:
    return message("assistant", *blocks)


def calls_in(parts: list[Json]) -> list[Json]:
    return [part for part in parts if "toolUse" in part]


def spec(name: str, *arguments: str) -> Json:
    schema = {"type": "object", "properties": {argument: {"type": "string"} for argument in arguments}}
    return {"toolSpec": {"name": name, "description": f"The {name} tool.", "inputSchema": {"json": schema}}}


def forecast(city: str) -> str:
    if city == "Atlantis":
        raise LookupError("no station in Atlantis")
    return f"{len(city) + 10} degrees in {city}"


def tool(name: str, function: Callable[..., Any], log: list[str] | None = None) -> Any:
    """A runnable tool that notes each run in `log`."""
    from helpers import Tool

    def logged(**arguments: Any) -> Any:
        if log is not None:
            log.append(name)
        return function(**arguments)

    return Tool(logged, name, f"The {name} tool.", {"type": "object"}, {})


def result_body(block: Any, call: Json) -> Json:
    """The inside of a toolResult block that answers this call."""
    expect(
        not isinstance(block, list), "A result is inside a list of its own.", "`run_tools` returns a list: use `+=`."
    )
    is_block = isinstance(block, dict) and isinstance(block.get("toolResult"), dict)
    expect(
        is_block, f"Expected a toolResult block, and got `{brief(block)}`.", 'It looks like `{"toolResult": {...}}`.'
    )
    body: Json = block["toolResult"]
    sent = body.get("toolUseId")
    expect(
        sent == id_in(call), f"The result has the id `{sent}`; expected `{id_in(call)}`.", "Copy it from the request."
    )
    return body


def every_call_answered(results: Any, parts: list[Json], what: str) -> list[Json]:
    """The inside of each result, given that there is one for each call, in order."""
    calls = calls_in(parts)
    expect(isinstance(results, list), f"{what} gave `{brief(results)}`; expected a list of result blocks.")
    if len(results) < len(calls):
        missing = next(call for call in calls if id_in(call) not in repr(results))
        mistake = "first-call-only" if len(results) == 1 and missing is not calls[0] else "call-unanswered"
        counts = (
            f"{len(results)} result{'' if len(results) == 1 else 's'} for {len(calls)} request{'s' * (len(calls) > 1)}"
        )
        expect(False, f"{what} gave {counts}: `{id_in(missing)[:12]}…` has no answer.", mistake=mistake)
    expect(len(results) == len(calls), f"{what} gave more results than there were requests.", "Answer each one once.")
    return [result_body(block, call) for block, call in zip(results, calls, strict=True)]


def is_error(body: Json, why: str) -> None:
    expect(body.get("status") == "error", f"{why}, but the result's status is not `error`.", mistake="failure-hidden")
    content = body.get("content")
    said = isinstance(content, list) and any(isinstance(item, dict) and any(item.values()) for item in content)
    expect(said, f"{why}, but the error result has no words.", mistake="failure-hidden")


def is_success(body: Json, value: str) -> None:
    expect(body.get("status") != "error", f"A call that works came back as an error: `{brief(body.get('content'))}`.")
    expect(
        value in repr(body.get("content")),
        f"The result `{brief(body.get('content'))}` lacks the tool's value, {value!r}.",
    )


PARIS, ROME, OSLO, ATLANTIS = (use("get_weather", city=city) for city in ("Paris", "Rome", "Oslo", "Atlantis"))
CLOCK = use("get_time")
SPECS = [spec("get_weather", "city"), spec("get_time")]
