"""From a responder's blocks to a whole response: ids, signatures, limits and usage."""

import hashlib
import string
from dataclasses import dataclass, field

from bedrock_rules import Json
from bedrock_rules.request import Request
from bedrock_rules.signatures import Prefix, encode, sign
from bedrock_rules.tokens import CHARACTERS_PER_TOKEN, tokens

from .caching import NOTHING_CACHED, PromptCache
from .errors import ServiceError
from .guardrails import Intervention

ID_CHARACTERS = ((string.ascii_letters + string.digits) * 5)[:256].encode()  # one for each byte


@dataclass
class Turn:
    """What the model says. Ids, signatures and the stop reason are filled in where they are missing."""

    blocks: list[Json]
    stop_reason: str | None = None
    usage: Json | None = None
    failure: ServiceError | None = None  # after the blocks, in place of the reply's end
    why: list[list[str]] = field(default_factory=list)  # the improviser's reasons for each call
    intervention: Intervention | None = None


def new_id(request: Request, position: int, block: Json) -> str:
    seed = encode([len(request.messages), request.messages[-1:], position, block]).encode()
    # The earlier ids count, or a trimmed history could be given one that it already holds.
    seed += "".join(call.body["toolUseId"] for call in request.blocks["toolUse"]).encode()
    return "tooluse_" + hashlib.shake_128(seed).digest(22).translate(ID_CHARACTERS).decode()


def complete(block: Json, position: int, request: Request) -> Json:
    if "toolUse" in block:
        return {"toolUse": {"toolUseId": new_id(request, position, block), **block["toolUse"]}}
    thought = block.get("reasoningContent", {}).get("reasoningText")
    if thought is not None and "signature" not in thought:
        signature = sign(thought["text"], Prefix(request).before(len(request.messages)))
        return {"reasoningContent": {"reasoningText": {**thought, "signature": signature}}}
    return block


def cost(block: Json) -> int:
    if "citationsContent" in block:  # the quoted source is not output
        return sum(map(cost, block["citationsContent"].get("content", ())))
    return tokens(block.get("text", block))


def cut_at_stop_sequence(turn: Turn, sequences: list[str]) -> Turn:
    for position, block in enumerate(turn.blocks):
        if ends := [block["text"].index(stop) for stop in sequences if stop in block.get("text", "")]:
            kept = block["text"][: min(ends)]
            return Turn(turn.blocks[:position] + ([{"text": kept}] if kept else []), "stop_sequence")
    return turn


def cut_at_max_tokens(turn: Turn, left: int) -> Turn:
    for position, block in enumerate(turn.blocks):
        if cost(block) > left:
            kept = turn.blocks[:position]
            if left and "text" in block:
                kept.append({"text": block["text"][: left * CHARACTERS_PER_TOKEN]})
            elif left and "toolUse" in block:
                kept.append({"toolUse": {**block["toolUse"], "input": {}}})
            return Turn(kept, "max_tokens")
        left -= cost(block)
    return turn


def input_usage(request: Request, cache: PromptCache) -> Json:
    return cache.use(request) if request.cache_points else {"inputTokens": request.input_tokens}


def finish(turn: Turn, request: Request, cache: PromptCache) -> Json:
    limit = request.config.get("maxTokens", request.model.max_tokens)
    blocks = [complete(block, position, request) for position, block in enumerate(turn.blocks)]
    usage, intervention = turn.usage, turn.intervention
    is_final = usage or intervention  # a real model has applied the limits itself, and a guardrail has none
    turn = Turn(blocks, turn.stop_reason)
    if not is_final:
        turn = cut_at_stop_sequence(turn, request.config.get("stopSequences", []))
    written = sum(map(cost, turn.blocks))
    if not is_final and written > limit:
        turn = cut_at_max_tokens(turn, limit)
    if not usage:
        usage = input_usage(request, cache) | {"outputTokens": min(written, limit)}
    elif request.cache_points:
        usage = NOTHING_CACHED | usage
    cached = usage.get("cacheReadInputTokens", 0) + usage.get("cacheWriteInputTokens", 0)
    calls = any("toolUse" in block for block in turn.blocks)
    response = {
        "output": {"message": {"role": "assistant", "content": turn.blocks}},
        "stopReason": turn.stop_reason or ("tool_use" if calls else "end_turn"),
        "usage": {"totalTokens": usage["inputTokens"] + cached + usage["outputTokens"], **usage},
        "metrics": {"latencyMs": 0},
    }
    return response | intervention.report(request.raw.get("guardrailConfig", {})) if intervention else response
