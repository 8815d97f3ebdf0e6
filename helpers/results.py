"""Running the tools that a reply asks for (lesson 05)."""

import copy
import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from bedrock_rules import Json

from .schemas import plain
from .tools import Tool

MAX_CHARACTERS = 100_000
NOT_RUN = "This call was not run, because the program was interrupted."
CUT_SHORT = "This call was interrupted while it ran. It may have taken effect: check before trying again."


def tool_result(request: Json | str, value: object, *, error: bool = False) -> Json:
    """The toolResult block for a request or its id. A dict goes as JSON, and anything else as text."""
    tool_use_id = request if isinstance(request, str) else request.get("toolUse", request)["toolUseId"]
    if isinstance(value, BaseException):
        value, error = f"{type(value).__name__}: {value}", True
    data = value if isinstance(value, str) else plain(value)
    text = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
    if len(text) > MAX_CHARACTERS:
        content: Json = {"text": f"{text[:MAX_CHARACTERS]}\n[Cut: the whole result has {len(text)} characters.]"}
    else:
        content = {"json": data} if isinstance(data, dict) else {"text": text if text.strip() else "(empty)"}
    return {"toolResult": {"toolUseId": tool_use_id, "content": [content], "status": "error" if error else "success"}}


def run_tool(request: Json, tools: dict[str, Tool]) -> Json:
    if request["name"] not in tools:
        return tool_result(request, f"There is no tool named {request['name']}. Available: {list(tools)}", error=True)
    try:
        # A copy, so that a tool which changes its arguments does not change the history.
        return tool_result(request, tools[request["name"]].run(copy.deepcopy(request["input"])))
    except Exception as error:
        return tool_result(request, error)


def by_name(tools: Sequence[object]) -> dict[str, Tool]:
    named: dict[str, Tool] = {}
    for tool in tools:
        if not isinstance(tool, Tool):
            raise TypeError(f"Only a tool made with @define_tool can be run, not {tool!r:.80}.")
        if named.setdefault(tool.name, tool) is not tool:
            raise ValueError(f"Two tools are named {tool.name}. Rename one.")
    return named


def not_run(requests: list[Json]) -> list[Json]:
    return [tool_result(request, NOT_RUN, error=True) for request in requests]


def run_into(results: list[Json], requests: list[Json], tools: dict[str, Tool]) -> None:
    """Replace `results` one by one, so that they are complete and true wherever an interrupt lands."""

    def run(index: int) -> None:
        results[index] = tool_result(requests[index], CUT_SHORT, error=True)
        results[index] = run_tool(requests[index], tools)

    if len(requests) == 1:
        run(0)
        return
    with ThreadPoolExecutor(max_workers=16) as pool:  # leaving it waits for the calls under way
        list(pool.map(run, range(len(requests))))


def run_tools(parts: list[Json], tools: Sequence[Tool]) -> list[Json]:
    """One result for each request, in order. Takes a reply's blocks, or raw toolUse dicts."""
    requests = [part.get("toolUse", part) for part in parts if "toolUse" in part or "toolUseId" in part]
    results = not_run(requests)
    run_into(results, requests, by_name(tools))
    return results
