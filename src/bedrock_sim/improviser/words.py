"""What a word can mean. vocabulary.toml is edited directly, and training/ makes the two JSON files."""

import json
import re
import tomllib
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from importlib.resources import files

FOLDER = files(__package__)
WORDS = tomllib.loads(FOLDER.joinpath("vocabulary.toml").read_text("utf-8"))
PHRASES = tomllib.loads(FOLDER.joinpath("phrases.toml").read_text("utf-8"))
WEIGHTS: dict[str, dict[str, float]] = json.loads(FOLDER.joinpath("weights.json").read_bytes())
MEANINGS: dict[str, str] = json.loads(FOLDER.joinpath("meanings.json").read_bytes())
ENDING = re.compile(r"(?<=...)(?:ations?|ate[sd]?|ating|ions?|ing|ies|ied|ed|es|e|y|(?<![su])s)$")
Clues = tuple[list[str], list[str]]  # subjects and facts. Each fact has a weight for each subject


def weigh(clues: Clues) -> float:
    subjects, facts = clues
    return sum([sum(filter(None, map(WEIGHTS[subject].get, facts))) for subject in subjects if subject in WEIGHTS])


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    bare = ENDING.sub("", ENDING.sub("", word))  # twice, for "bookings"
    return bare[:-1] if len(bare) > 3 and bare[-1] == bare[-2] and not bare.isdigit() else bare  # "shipp" is "ship"


@cache
def index(name: str, by_stem: bool = False) -> dict[str, set[str]]:
    """For each word of a table, the keys that it is listed under."""
    keys = defaultdict(set)
    for key, words in WORDS[name].items():
        for word in words.split():
            keys[stem(word) if by_stem else word].add(key)
    return dict(keys)


VALUES = {word: key.split() for word, [key] in index("values").items()}  # a kind and a value
UNITS = {word: (value, 1.0) for word, (kind, value) in VALUES.items() if kind == "currency"}
UNITS |= {word: (key.split()[0], float(key.split()[1])) for word, [key] in index("units").items()}


def listed(name: str, word: str) -> set[str]:
    return index(name).get(word) or index(name, by_stem=True).get(stem(word), set())


def is_in(word: str, *groups: str) -> bool:
    return not index("groups").get(word, set()).isdisjoint(groups)


def fold(text: str) -> str:
    """Lower case, without accents."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.lower().replace("’", "'")))


def split(text: str) -> list[str]:
    """The words of a sentence, or of a name such as getWeather."""
    return re.findall(r"[^\W\d_]+|\d+|%", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)))


@lru_cache(maxsize=4096)
def senses(word: str) -> set[str]:
    """Two words match when they share a sense. A filler word has none."""
    found = listed("same", word) | index("units").get(word, set()) | {stem(word)}
    return set() if is_in(word, "en", "fr", "it", "about_tools") else found


def word_senses(*texts: str) -> list[set[str]]:
    """The senses of each word that has some."""
    return [*filter(None, map(senses, split(" ".join(texts))))]


def senses_of(*texts: str) -> set[str]:
    return set().union(*word_senses(*texts))


def meaning(word: str) -> tuple[str, int]:
    """Its sort, such as "places", and its vector. One text for both loads faster."""
    sort, vector = (MEANINGS.get(word) or MEANINGS.get(stem(word), "unknown 0")).split()
    return sort, int(vector, 16)


def vectors_of(*texts: str) -> set[int]:
    return {meaning(word)[-1] for word in split(" ".join(texts)) if senses(word)} - {0}


def nearness(vector: int, others: set[int]) -> str:
    """Words are near in meaning when their vectors differ in few bits."""
    distance = min(map(int.bit_count, map(vector.__xor__, others))) if vector and others else 100
    return "close" if distance < 58 else "related" if distance < 68 else "distant" if distance < 76 else "new"
