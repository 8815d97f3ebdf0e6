"""Building a history (lesson 02)."""

from bedrock_rules import Json

Content = str | list[Json]


def to_blocks(content: Content) -> list[Json]:
    if isinstance(content, str):
        return [{"text": content}]
    if not isinstance(content, list):
        raise TypeError("Content is a string or a list of blocks. Put one block in [ ], or pass a reply's parts.")
    return content


def add_user_message(messages: list[Json], content: Content) -> None:
    messages.append({"role": "user", "content": to_blocks(content)})


def add_assistant_message(messages: list[Json], content: Content) -> None:
    messages.append({"role": "assistant", "content": to_blocks(content)})


def without_reasoning(messages: list[Json]) -> list[Json]:
    """A copy to send once the tools have changed, since reasoning is bound to the tools it was written with."""
    copies = [
        {**message, "content": [block for block in message["content"] if "reasoningContent" not in block]}
        for message in messages
    ]
    return [message for message in copies if message["content"]]
