"""A toolSpec as the improviser reads it: its words, its verbs, and a slot for each argument."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache

from bedrock_rules import Json

from ..schemas import resolve
from .words import (
    UNITS,
    WORDS,
    Clues,
    index,
    is_in,
    listed,
    meaning,
    senses,
    senses_of,
    split,
    stem,
    vectors_of,
    weigh,
    word_senses,
)

MAX_NESTING = 3
MAY_WRITE = -2  # in doubt, a tool is taken to change something
TIMES = ("datetime", "date", "time")
SAYS = {name: re.compile(pattern) for name, pattern in WORDS["descriptions"].items()}
SWITCHES = {name: [*map(str.split, pair)] for names, pair in WORDS["switches"].items() for name in names.split()}


def kind_of(name: str, schema: Json, description: str) -> str:
    """A key of [takes]. The last word of a name says most: a date_format is a format."""
    if schema["enum"] or schema["type"] in WORDS["types"]:
        return "choice" if schema["enum"] else str(WORDS["types"][schema["type"]])
    stated = [kind for kind in TIMES if SAYS[kind].search(description)]
    clues = [*split(str(schema.get("format", "")).replace("-", "")), *stated, *reversed(split(name))]
    if not senses_of(name) - {"source", "target", *map(stem, split(name))}:  # a name such as `to` says too little
        clues += split(description.partition("name")[0])[:3]
    kinds = (kind for word in clues for kind in WORDS["takes"] if kind in {word, *senses(word)} or is_in(word, kind))
    return next((kind for kind in kinds if kind not in ("name", "number")), "name")


def spellings(option: str) -> set[str]:
    """An abbreviation such as EUR or g can also be written out."""
    currency = WORDS["values"].get(f"currency {option.upper()}", "").split()
    unit = UNITS.get("inch" if option == "in" else option.lower())
    same_unit = [word for word in UNITS if UNITS[word] == unit] if unit and len(option) < 3 else []
    return {"_".join(split(option)), option.lower(), *currency, *same_unit}


class Slot:
    """One argument. In a nested object, `path` has several names."""

    def __init__(self, path: tuple[str, ...], schema: Json, required: bool, root: Json) -> None:
        self.path, self.name, self.required = path, ".".join(path), required
        description, words = str(schema.get("description", "")), split(path[-1])
        self.need, self.is_list = "required" if required else "optional", schema["type"] == "array"
        self.schema = resolve(schema.get("items"), root) if self.is_list else schema
        self.kind = kind_of(path[-1], self.schema, description)
        self.takes = set(WORDS["takes"].get(self.kind, "").split())
        self.takes -= {"date"} if SAYS["day_first"].search(description) else set()
        self.named = senses_of(*words).union(*(index("same").get(word, ()) for word in [*words, "_".join(words)]))
        self.named |= {"count"} if SAYS["count"].search(description) else set()
        self.described, self.vectors = senses_of(SAYS["sample"].sub("", description)), vectors_of(*words)
        self.label = "id" if self.kind == "number" and "code" in self.named else self.kind
        nouns = [word for word in words if len(word) > 2 or word not in UNITS]  # width_cm is a width
        self.subjects = [self.label, *(f"{word}=" for word in sorted(self.named & {*WORDS["sides"]}) or nouns[-1:])]
        self.is_count = self.name.endswith("s") or not self.named.isdisjoint(("count", "party"))
        self.has_spaced_time = bool(SAYS["spaced_time"].search(description))
        self.is_positional = bool(SAYS["positional"].fullmatch(path[-1]))
        is_percent = "percent" in self.named | self.described and not SAYS["fraction"].search(description)
        self.is_fraction = self.schema["type"] == "number" and not is_percent
        stated = words + split(description)[:2] + SAYS["unit"].findall(description.lower())
        self.unit = next((UNITS[word] for word in stated if word in UNITS and word != "pounds"), None)
        self.unit = ("cents", 1.0) if {"cents", "pence"} & {*stated} else self.unit
        options = self.schema["enum"] or (SAYS["example"].findall(description) if self.kind == "name" else [])
        self.options = [(option, spellings(str(option)), word_senses(str(option))) for option in options]
        self.has_codes = self.kind != "flag" and not any(is_in(str(it).lower(), "opposites") for it in options)
        ends = ("on", "off") if options == ["on", "off"] else (True, False) if self.kind == "flag" else ()
        if ends and (switch := next(filter(SWITCHES.get, [*words, *options]), None)):
            self.options = [(end, {*side}, []) for end, side in zip(ends, SWITCHES[switch], strict=True)]


def slots_of(schema: Json, root: Json, path: tuple[str, ...] = (), needed: bool = True) -> Iterator[Slot]:
    for name in dict.fromkeys([*schema["properties"], *map(str, schema["required"])]):
        child, required = resolve(schema["properties"].get(name), root), needed and name in schema["required"]
        if child["properties"] and len(path) < MAX_NESTING and (required or not child["required"]):
            yield from slots_of(child, root, (*path, name), required)
        else:
            yield Slot((*path, name), child, required, root)


def effect_clues(name: list[str], does: list[str], slots: list[Slot]) -> Clues:
    """What tells whether a tool changes something."""
    facts = ["always", *(f"takes {slot.label}" for slot in slots), *(f"says {stem(word)}" for word in name + does)]
    for place, word in enumerate([name[0], name[-1], *does[:2]]):
        verbs = sorted(listed("groups", word) & {"action_verbs", "reading_verbs", "also_nouns"})
        facts += [f"{place} is {stem(word)}", f"{place} in {verbs}", f"{place} of sort {meaning(word)[0]}"]
    return ["effect"], facts


def verbs_of(name: list[str], does: list[str]) -> list[str]:
    verbs = [word for word in name if is_in(word, "action_verbs") or stem(word) in map(stem, does[:1])] or name
    opening = [*does[:1], "_".join(does[:2]), "_".join(name[:2])]
    return verbs[:1] + [word for word in opening if "action_verbs" in listed("groups", word)]


class Tool:
    def __init__(self, spec: Json) -> None:
        self.name = spec["name"]
        self.schema = resolve(spec["inputSchema"]["json"], {})
        self.slots = list(slots_of(self.schema, self.schema))
        self.takes = {kind for slot in self.slots for kind in slot.takes}
        self.takes_sizes = any("width" in slot.name.lower() for slot in self.slots)
        self.words, self.named = split(self.name) or [self.name], senses_of(self.name)

        # The first sentence says what the tool does. Each later one is a use or a limit.
        first, *others = SAYS["parts"].split(SAYS["opening"].sub("", spec.get("description", "")))
        does, uses = split(first), ". ".join(part for part in others if not SAYS["limit"].search(part))
        self.clues = effect_clues(self.words, does, self.slots)
        self.writes = self.words[0] != "get" and weigh(self.clues) > MAY_WRITE
        verbs = verbs_of(self.words, does) if self.writes else []
        self.removes = any(is_in(verb, "removals") for verb in verbs[:1])
        self.is_light = any(is_in(verb, "light_verbs") for verb in verbs[:1])
        self.replaces = any(is_in(verb, "replacements") for verb in verbs)
        sides = [side for pair in SWITCHES.values() if {*self.words} & {*pair[0], *pair[1]} for side in pair]
        self.opposites = {word for side in sides if {*side}.isdisjoint(self.words + does) for word in side}
        self.outline = self.writes, self.takes, self.opposites  # tools that share it differ only by their words
        # A verb stands for one line of [same] only: to make a booking is not to change one.
        lines = [[key for key in (verb, *WORDS["same"]) if key in index("same").get(verb, ())] for verb in verbs]
        roles = {  # a word has the first role that it fits
            "verb": set(map(stem, verbs)),
            "synonym": {keys[0] for keys in lines if keys} | {stem("make") for verb in verbs if is_in(verb, "makes")},
            "name": set(map(stem, self.words)),
            "like name": self.named,
            "option": set().union(*(word for slot in self.slots for *_, words in slot.options for word in words)),
            "does": senses_of(*does),
            "argument": {sense for slot in self.slots for sense in slot.named},
            "use": senses_of(SAYS["padding"].sub(" ", uses)),
            "described": {sense for slot in self.slots for sense in slot.described},
            "limit": senses_of(*others),
        }
        self.ranks = {sense: (rank, role) for rank, role in reversed([*enumerate(roles)]) for sense in roles[role]}
        self.arguments, self.vectors = roles["argument"], vectors_of(self.name, first, *(it.name for it in self.slots))


@lru_cache(maxsize=256)
def read_tool(spec: str) -> Tool:
    """From its JSON text, so that a tool which comes with every request is read once."""
    return Tool(json.loads(spec))
