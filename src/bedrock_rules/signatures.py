"""The simulator's reasoning signatures, which bind a block to its text and to all that came before it."""

import base64
import hashlib
import json
import re
from typing import Any

from .request import Json, Request

MARK = "SIMULATED"
FOREIGN = re.compile(r"[A-Za-z0-9+/]{200,}={0,2}")  # recorded signatures have 252 characters or more


def digest(text: str, size: int = 18) -> str:
    return base64.b64encode(hashlib.shake_128(text.encode(errors="replace")).digest(size)).decode()


def essence(block: Json) -> Any:
    """A block as the model sees it, without the fields that SDKs add or drop on the way."""
    if "toolUse" in block:
        return [block["toolUse"].get(key) for key in ("toolUseId", "name", "input")]
    if "toolResult" in block:
        result = block["toolResult"]
        return [result.get("toolUseId"), result.get("content"), result.get("status") == "error"]
    return block


def visible(blocks: list[Json]) -> list[Any]:
    return [essence(block) for block in blocks if "cachePoint" not in block and "reasoningContent" not in block]


encode = json.JSONEncoder(
    sort_keys=True, check_circular=False, default=lambda blob: base64.b64encode(blob).decode()
).encode


class Prefix:
    """A running hash of a conversation, so that checking every block takes one pass."""

    def __init__(self, request: Request) -> None:
        self.messages, self.read = request.messages, 0
        setup = [visible(request.raw.get("system", [])), visible(request.tool_config.get("tools", []))]
        self.hash = hashlib.sha256(encode(setup).encode())

    def before(self, index: int) -> str:
        for message in self.messages[self.read : index]:
            self.hash.update(encode([message["role"], visible(message["content"])]).encode())
        self.read = index
        return self.hash.hexdigest()[:24]


def seal(head: str) -> str:
    # Marked at both ends, so that a damaged signature cannot pass for one of AWS's.
    return head + digest(head, 144) + MARK


def sign(text: str, prefix: str) -> str:
    return seal(MARK + digest(text) + prefix)


def is_own(signature: str) -> bool:
    return signature.startswith(MARK) or signature.endswith(MARK)


def signed_parts(signature: str) -> tuple[str, str] | None:
    """The text digest and the prefix in one of the simulator's signatures, or None if it is damaged."""
    head = signature[: len(MARK) + 48]
    return (head[-48:-24], head[-24:]) if signature == seal(head) else None
