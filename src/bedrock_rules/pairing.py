"""Which toolResult answers which toolUse."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from .request import Block, Json, blocks_of, mapping


def id_of(block: Block) -> str:
    return str(mapping(block.body).get("toolUseId", ""))


@dataclass
class Exchange:
    """The calls of one message, and the results in the place where their answers belong."""

    calls: list[Block] = field(default_factory=list)
    results: list[Block] = field(default_factory=list)

    @property
    def unanswered(self) -> list[Block]:
        answered = {id_of(result) for result in self.results}
        return [call for call in self.calls if id_of(call) not in answered]

    @property
    def pairs(self) -> list[tuple[Block, Block]]:
        calls = {id_of(call): call for call in self.calls}
        return [(calls[id_of(result)], result) for result in self.results if id_of(result) in calls]


def exchanges(blocks: Iterable[Block]) -> dict[int, Exchange]:
    """Exchanges by the index of the message that should hold their results."""
    by_message: defaultdict[int, Exchange] = defaultdict(Exchange)
    for block in blocks:
        if block.kind == "toolResult":
            by_message[block.message].results.append(block)
        elif block.kind == "toolUse" and block.role == "assistant":
            # Bedrock runs a server tool itself, and puts the result in the same message.
            on_server = mapping(block.body).get("type") == "server_tool_use"
            by_message[block.message + (not on_server)].calls.append(block)
    return dict(sorted(by_message.items()))


def unanswered_calls(messages: list[Json]) -> list[Json]:
    """The toolUse of every call whose result is not in the next message."""
    return [call.body for exchange in exchanges(blocks_of(messages)).values() for call in exchange.unanswered]
