"""Rules about replayed reasoning blocks."""

from collections.abc import Iterator

from ..finding import Finding, found
from ..request import Request, mapping
from ..signatures import FOREIGN, Prefix, digest, is_own, signed_parts


def bad_signatures(request: Request) -> Iterator[Finding]:
    blocks = [block for block in request.blocks["reasoningContent"] if "reasoningText" in block.body]
    if not (request.claude and blocks):
        return
    drops_stale = mapping(request.thinking.get("block_binding")).get("prefix_mismatch_behavior") == "drop_block"
    prefix = Prefix(request) if request.model.binds_reasoning and not drops_stale else None
    for block in blocks:
        text, signature = block.body["reasoningText"]["text"], block.body["reasoningText"].get("signature")
        if not signature:
            yield found("signature-missing", block.path)
        elif not is_own(signature):
            if not FOREIGN.fullmatch(signature):
                yield found("signature-invalid", block.path)
        elif not (parts := signed_parts(signature)):
            yield found("signature-invalid", block.path)
        elif parts[0] != digest(text):
            yield found("reasoning-modified", block.path)
        elif prefix and parts[1] != prefix.before(block.message):
            yield found("reasoning-bound", block.path)


def missing_thinking(request: Request) -> Iterator[Finding]:
    """With manual thinking, the turn that opened the tool loop under way must start with its reasoning."""
    if not (request.claude and request.manual_thinking):
        return
    answering = {block.message for block in request.blocks["toolResult"]}
    opening = len(request.messages)
    while opening - 1 in answering and opening >= 2:
        opening -= 2
    for first in request.messages[opening]["content"][:1] if opening < len(request.messages) else ():
        if "reasoningContent" not in first:
            kind = "tool_use" if "toolUse" in first else "text"
            yield found("thinking-missing", f"messages.{opening}.content.0", kind=kind)
