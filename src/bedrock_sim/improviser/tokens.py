"""A question as tokens: words, marks, and values such as numbers and dates."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from functools import cache, lru_cache
from itertools import groupby, pairwise
from typing import Any

from .words import UNITS, VALUES, WORDS, fold, index, is_in, listed, meaning, senses, senses_of

SPELLINGS = str.maketrans({"_": " ", "'": "['’]", "e": "[eé]", "i": "[iî]", "u": "[uû]"})
NUMBERS, MONTHS, WEEKDAYS = (
    {word: int(number) for word, [number] in index(table).items()} for table in ("numbers", "months", "weekdays")
)
CAPITAL = re.compile(r"(?!I\b)[A-ZÀ-Þ]")
TAGGED = {"unit": UNITS.keys(), "month": MONTHS.keys()}
Turns = tuple[tuple[str, str], ...]  # each with its label


@cache
def pattern() -> re.Pattern[str]:
    # A group at the end names the kind, and costs nothing where the pattern does not fit.
    whole = "|".join(f"(?:{part})(?P<{kind}>)" for kind, part in WORDS["patterns"].items())
    known = [*index("groups"), *index("same"), *index("points_to"), *index("suggests"), *UNITS, *VALUES]
    idioms = [word for word in known if re.fullmatch(r".+[_'].*\w", word)]
    for name, words in {"IDIOM": idioms, "MONTH": [*MONTHS], "WEEKDAY": [*WEEKDAYS]}.items():
        # Longer words come first. Grouping by the first letter lets most be skipped.
        groups = groupby(sorted(set(words), reverse=True), key=lambda word: word[0])
        endings = {first: "|".join(word[1:] for word in group).translate(SPELLINGS) for first, group in groups}
        choices = "|".join(f"[{first}{first.upper()}](?ai:{rest})" for first, rest in endings.items())
        whole = whole.replace(name, rf"(?:{choices})\b")
    return re.compile(rf"(\s*+)(?:{whole})")


def read_date(plain: str) -> str | None:
    """None for a date that has no year, does not exist, or is not on the weekday that is given with it."""
    numbers, words = [*map(int, re.findall(r"\d+", plain))], re.findall("[a-z]+", plain)
    months = [MONTHS[word] for word in words if word in MONTHS]
    with suppress(ValueError, IndexError):
        day = date(numbers[1], months[0], numbers[0]) if months else date(numbers[0], numbers[1], numbers[2])
        return str(day) if all(WEEKDAYS[word] == day.weekday() for word in words if word in WEEKDAYS) else None
    return None


def read_time(plain: str) -> str | None:
    """None for a time that does not exist, and for one such as 7:30, which may be in either half of the day."""
    hour, minute, *_ = [*map(int, re.findall(r"\d+", plain) or ["12"]), 0]
    is_clear = hour < 24 and minute < 60 and not re.fullmatch(r"[1-9]:\d\d|(1[3-9]|2\d).*(a\.?m.?|morning)", plain)
    if half := re.search(r"(a\.?m|morning)|p\.?m|evening|afternoon|night", plain):
        hour = hour % 12 + (0 if half[1] else 12)
    return f"{hour:02}:{minute:02}" if is_clear else None


def read_number(plain: str) -> float:
    spelled = sum(NUMBERS.get(word, 0) for word in re.split("[-_]", plain))
    if plain[0].isalpha():
        return 0.5 if plain == "half_an" else 12 * max(1, spelled - 12) if plain.endswith("_dozen") else spelled
    digits = re.sub(r",(?=\d{3})|[a-z_]", "", plain).replace(",", ".")
    return (float(digits) if "." in digits else int(digits)) * (spelled or 1)  # 5 million


READERS = {"date": read_date, "time": read_time, "number": read_number, "ordinal": read_number}


class Word:
    """`plain` is the vocabulary's spelling. `tags` holds its kind, and the vocabulary's groups that it is in."""

    def __init__(self, kind: str, text: str) -> None:
        plain = fold(f"°{text}" if kind == "scale" else text).replace(" ", "_")  # 18C is 18°C
        kind = "number" if plain in NUMBERS else "word" if kind in ("small_word", "scale") else kind
        value: Any = READERS[kind](plain) if kind in READERS else text[1:-1].strip() if kind == "quote" else text
        if value is None or is_in(plain, "vague_days"):
            kind, value = "vague", text
        self.text, self.plain, self.kind, self.value = text, plain, kind, value
        self.is_value = kind not in ("word", "mark")
        self.name = f"<{kind}>" if self.is_value else plain  # in clues
        self.tags = {kind, *index("groups").get(plain, ()), *(tag for tag in TAGGED if plain in TAGGED[tag])}
        self.senses = senses(plain) | listed("suggests", plain) if kind == "word" or plain in index("same") else set()
        if self.senses and ("-" in text or "_" in text) and not plain.startswith("un-"):
            self.senses |= senses_of(plain)
        groups = self.tags | {f"-{plain[-length:]}" for length in (1, 2, 3)}
        self.group = next(filter(groups.__contains__, WORDS["word_classes"]), "other")
        self.sort, self.vector = meaning(plain)
        case = "upper" if text[1:].isupper() else "capital" if CAPITAL.match(text) else "lower"
        self.case = case if kind == "word" else "spelled" if plain.isalpha() else kind


word_of = lru_cache(maxsize=4096)(Word)


class Token(Word):
    """A word at its place in a question."""

    def __init__(self, kind: str, text: str, space: str = "", turn: str = "") -> None:
        word = word_of(kind, text)
        self.__dict__ = vars(word).copy()
        self.word = word
        self.space, self.turn, self.place, self.clause = space, turn, "" if turn == "open" else turn, 0
        self.before = self.after = self
        self.is_order = False  # whether it stands where an order's verb does: "Could you cancel", not "Did you cancel"

    def is_in(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    @property
    def before_article(self) -> "Token":
        """The token before this one, past any article: "cancel", for the "order" of "cancel the order"."""
        return self.before.before if self.before.is_in("articles") else self.before


@lru_cache(maxsize=32)
def tokenize(*turns: tuple[str, str]) -> list[Token]:
    """Each turn has a label and a text. Each token knows its neighbours, and beyond either end are only full stops."""
    tokens = [Token("mark", ".")]
    for turn, text in turns:
        found = pattern().finditer(text.strip())
        tokens += [Token(str(part.lastgroup), part[0].lstrip(), part[1], turn) for part in found]
        tokens.append(Token("mark", ".", turn=turn))
    for before, token in pairwise(tokens):
        before.after, token.before = token, before
        token.clause = before.clause + ("clause_ends" in token.tags)
        token.is_order = before.is_in("request_ends", "clause_ends") or (before.is_order and "polite" in before.tags)
        token.place += "order" if token.is_order else ""
        if token.case == "capital" and before.plain in ".!?":
            token.case = "opening"
    return tokens[1:-1] or tokens[1:]


def is_greeting(tokens: list[Token]) -> bool:
    return any("greetings" in token.tags for token in tokens) and not any(token.senses for token in tokens)


def written(tokens: Iterable[Token]) -> str:
    return "".join([token.space + token.text for token in tokens]).strip()
