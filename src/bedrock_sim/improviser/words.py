"""Text as a set of concepts, through vocabulary.toml."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files

from bedrock_rules import Json


@cache
def vocabulary() -> Json:
    return tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))


@cache
def group(section: str, name: str) -> frozenset[str]:
    return frozenset(vocabulary()[section][name].split())


@cache
def meanings() -> dict[str, str]:
    """Each known word's concept. A filler word has none."""
    fillers = {word: "" for name in vocabulary()["filler"] for word in group("filler", name)}
    return fillers | {word: name for name, synonyms in vocabulary()["concepts"].items() for word in synonyms.split()}


def split(text: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    return re.findall(
        r"[a-z]+|\d+",
        unicodedata.normalize("NFKD", spaced.replace("’", " ")).encode("ascii", "ignore").decode().lower(),
    )


def concept(word: str) -> str:
    stem = word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word
    return meanings().get(word, meanings().get(stem, stem))


@lru_cache(maxsize=512)
def concepts(text: str) -> frozenset[str]:
    return frozenset(concept(word) for word in split(text) if not word.isdigit()) - {""}


@lru_cache(maxsize=64)
def language(text: str) -> str:
    words = split(text)
    return max(("en", "fr", "it"), key=lambda name: sum(word in group("filler", name) for word in words))
