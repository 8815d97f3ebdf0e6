"""A tool's arguments, filled from the question and from earlier results."""

import re
from typing import Any

from bedrock_rules import Json
from bedrock_rules.request import mapping

from .answers import result_text
from .situation import Situation
from .spotting import SPOTTERS, WORD, numbers, proper_names, quoted
from .words import concept, concepts, group, split

MAX_NESTING = 4
PLACEHOLDERS: Json = {"boolean": False, "array": [], "null": None}


def schema_of(tool: Json) -> Json:
    return resolve(tool["inputSchema"]["json"], {})


def resolve(schema: object, root: Json) -> Json:
    """A schema without its reference or its "or null", and with keywords that are safe to read."""
    plain = mapping(schema)
    if isinstance(options := plain.get("anyOf") or plain.get("oneOf"), list):
        plain = plain | next((mapping(item) for item in options if mapping(item).get("type") != "null"), {})
    if "$ref" in plain:
        plain = plain | mapping(mapping(root.get("$defs")).get(str(plain["$ref"]).rpartition("/")[2]))
    if isinstance(plain.get("type"), list):
        plain = plain | {"type": next((kind for kind in plain["type"] if kind != "null"), "null")}
    lists: Json = {key: plain[key] if isinstance(plain.get(key), list) else [] for key in ("required", "enum")}
    return plain | lists | {"properties": mapping(plain.get("properties")), "type": str(plain.get("type", ""))}


def from_results(name: str, situation: Situation) -> list[Any]:
    """A field of that name in a result, or the whole result of a tool that is named for it."""
    for result in reversed(situation.results):
        for item in result.body["content"]:
            if name in mapping(item.get("json")):
                return [item["json"][name]]
        if concepts(name) & concepts(result.call["name"]):
            return [result_text(result.body)]
    return []


def mentioned(options: list[Any], question: str) -> list[Any]:
    """The options that the question names, in its order."""
    spoken = [concept(word) or word for word in split(question)]
    keys = [(option, [concept(word) or word for word in split(str(option))]) for option in options]
    named = [(spoken.index(key[0]), option) for option, key in keys if key and set(key) <= set(spoken)]
    return [option for _, option in sorted(named, key=lambda pair: pair[0])]


def beside(topics: frozenset[str], question: str) -> list[str]:
    """A word next to the topic: the "kitchen" of "the kitchen lights", or of "lights in the kitchen"."""
    words = [
        word for word in re.findall(WORD, question) if concepts(word) and word.lower() not in group("cues", "switch")
    ]
    for index, word in enumerate(words):
        if concepts(word) & topics:
            nearby = words[index + 1 :] + words[1:index][::-1]
            return [other for other in nearby if not concepts(other) & topics][:1]
    return []


class Filler:
    """Hands each value in the question to one argument at most."""

    def __init__(self, situation: Situation, root: Json, topic: str = "") -> None:
        self.situation, self.question, self.root, self.topic = situation, situation.question, root, topic
        self.taken: list[Any] = []

    def free(self, values: list[Any]) -> list[Any]:
        left = list(values)
        for value in self.taken:
            if value in left:
                left.remove(value)
        return left

    def numbers(self, name: str, schema: Json, required: bool) -> list[Any]:
        found = [(float(text) if "." in text else int(text), after) for text, after in numbers(self.question)]
        found = [pair for pair in found if schema["type"] == "number" or isinstance(pair[0], int)]
        labelled = [value for value, after in found if concepts(after.replace("%", "percent")) & concepts(name)]
        return self.free(labelled or [value for value, _ in found if required])

    def strings(self, name: str, schema: Json, required: bool) -> list[Any]:
        about = concepts(f"{name} {schema.get('format', '')}")
        if kind := next((kind for kind in SPOTTERS if kind in about), None):
            spotted = self.free(SPOTTERS[kind](self.question)) if required or kind != "text" else []
            if spotted or kind not in ("place", "person"):
                return spotted
        if not required:
            return []
        if re.search(r"amount|price|total", name):
            return self.free([text for text, _ in numbers(self.question)])[:1]
        names = quoted(self.question) or [name for _, name in proper_names(self.question)]
        if kind:
            return self.free(names)[:1]
        return self.free(names) or self.free(beside(about | concepts(self.topic), self.question))

    def candidates(self, name: str, schema: Json, required: bool, depth: int) -> list[Any]:
        if depth > MAX_NESTING:
            return []
        if schema["enum"]:
            return self.free(mentioned(schema["enum"], self.question))
        if schema["type"] == "object":
            inputs, missing = self.fill(schema, depth + 1)
            return [] if missing or not (required or inputs[0]) else inputs[:1]
        if schema["type"] == "array":
            items = self.candidates(name, resolve(schema.get("items"), self.root), required, depth + 1)
            return [items] if items else []
        if schema["type"] == "boolean":
            words = set(split(self.question))
            if required and words & group("cues", "switch"):
                return [not words & group("cues", "off")]
            return [True] if concepts(name) & self.situation.concepts else []
        if schema["type"] in ("integer", "number"):
            return self.numbers(name, schema, required)
        return self.strings(name, schema, required)

    def fill(self, schema: Json, depth: int = 0) -> tuple[list[Json], list[str]]:
        found: dict[str, list[Any]] = {}
        for name, child in schema["properties"].items():
            required = name in schema["required"]
            earlier = from_results(name, self.situation) if required else []
            if values := earlier or self.candidates(name, resolve(child, self.root), required, depth):
                found[name] = values
                self.taken.append(values[0])
        first = {name: values[0] for name, values in found.items()}
        missing = [str(name) for name in schema["required"] if str(name) not in first]
        # Values left over after "and" ask for parallel calls.
        listed = set(split(self.question)) & group("cues", "joins")
        for name, values in found.items():
            if listed and not isinstance(values[0], int | float) and (others := self.free(values)):
                return [first] + [first | {name: value} for value in others if value != values[0]], missing
        return [first], missing


def fill(tool: Json, situation: Situation) -> tuple[list[Json], list[str]]:
    """One input for each call to make, and the required arguments that could not be found."""
    schema = schema_of(tool)
    return Filler(situation, schema, tool["name"]).fill(schema)


def invent(raw_schema: object, situation: Situation, root: Json, depth: int = 0) -> Any:
    """A value for a forced call: from the question if it is there, and a placeholder if not."""
    schema = resolve(raw_schema, root)
    if schema["type"] == "object":
        found = Filler(situation, root).fill(schema)[0][0]
        wanted = [str(key) for key in schema["required"] if str(key) not in found and depth < MAX_NESTING]
        return found | {key: invent(schema["properties"].get(key), situation, root, depth + 1) for key in wanted}
    if schema["enum"]:
        return schema["enum"][0]
    if schema["type"] in ("integer", "number"):
        return schema.get("minimum", 1)
    return schema.get("const", schema.get("default", PLACEHOLDERS.get(schema["type"], "unknown")))
