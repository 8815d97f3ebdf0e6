"""Values that can be spotted in a sentence: names, numbers, dates and the like."""

import re
from collections.abc import Callable

from .words import concept, group, split, vocabulary

WORD = r"[^\W\d_][\w'’-]*"
ISO_DATE = r"\b\d{4}-\d\d-\d\d\b"
CLOCK = r"\b(\d{1,2})(?:[:h](\d\d)\s?([ap]m)?|\s?([ap]m)|h)\b"
CODE = r"\b(?=[\w-]*\d)[A-Z][A-Z\d]*-?[A-Z\d]*\b"


def proper_names(text: str) -> list[tuple[str, str]]:
    """Each run of capitalised words, with the word before it. A sentence's first word does not count."""
    runs: list[tuple[str, str]] = []
    previous, joined = ".", False
    for word in re.findall(r"[A-Z]\w+ (?:de|del|do|upon) [A-Z]\w+|[^\W\d_][\w-]*|\d+|[^\w\s]|\n", text):
        is_name = word[0].isupper() and previous not in ".!?:\n" and not any(map(str.isdigit, word))
        is_name = is_name and word != "I" and word.lower() not in vocabulary()["months"]
        if is_name and joined:
            runs[-1] = (runs[-1][0], f"{runs[-1][1]} {word}")
        elif is_name and previous == "," and runs and len(word) == 2 and word.isupper():
            runs[-1] = (runs[-1][0], f"{runs[-1][1]}, {word}")  # San Francisco, CA
        elif is_name:
            runs.append(("".join(split(previous)) or previous, word))
        previous, joined = word, is_name
    return runs


def names_after(cue: str, text: str) -> list[str]:
    """The name that follows one of the cue's words, with those listed after it: "in Paris and Rome"."""
    runs = proper_names(text)
    start = next((index for index, (before, _) in enumerate(runs) if before in group("cues", cue)), 0)
    names = [name for _, name in runs[start : start + 1]]
    for before, name in runs[start + 1 :]:
        if before not in group("cues", "joins") and before != runs[start][0]:
            break
        names.append(name)
    return names


def places(text: str) -> list[str]:
    lower_case = re.findall(rf"\b(?:in|à) ({WORD})(?: (?:and|et|e) ({WORD}))?\W*$", text)
    return names_after("before_place", text) or [w for pair in lower_case for w in pair if w and concept(w.lower())]


def people(text: str) -> list[str]:
    return names_after("before_person", text)


def dates(text: str) -> list[str]:
    written = []
    for before, month, after, year in re.findall(
        r"(?:(\d\d?)[a-z]{0,2} )?([^\W\d]{3,9}) (?:(\d\d?)\w{0,2},? )?(\d{4})", text
    ):
        if (number := vocabulary()["months"].get("".join(split(month)))) and (before or after):
            written.append(f"{year}-{number:02}-{int(before or after):02}")
    return re.findall(ISO_DATE, text) + written


def times(text: str) -> list[str]:
    found = []
    for hour, minute, *halves in re.findall(CLOCK, text.lower()):
        half = "".join(halves)
        found.append(f"{int(hour) % 12 + 12 * (half == 'pm') if half else int(hour):02}:{minute or '00'}")
    return found


def numbers(text: str) -> list[tuple[str, str]]:
    """Each number that is not part of a date, a time or a code, with the word after it."""
    months = "|".join(vocabulary()["months"])
    rest = re.sub(rf"{ISO_DATE}|{CLOCK}|{CODE}|\d\d?\w{{0,2}} (?i:{months}) \d{{4}}", " ", text)
    rest = re.sub(WORD, lambda match: str(vocabulary()["numbers"].get(match[0].lower(), match[0])), rest)
    rest = re.sub(r"(?<=\d),(?=\d{3}\b)", "", rest)
    found = re.findall(rf"((?<![\w.])-?\d{{1,30}}(?:[.,]\d+)?)\s*({WORD}|%)?", rest)
    return [(number.replace(",", "."), after) for number, after in found]


def quoted(text: str) -> list[str]:
    return [match.strip() for match in re.findall(r"(?:[\"“«]|(?<!\w)')([^\"“”«»\n]+?)(?:[\"”»]|'(?!\w))", text)]


def free_text(text: str) -> list[str]:
    lead = "|".join(sorted(group("cues", "before_text")))
    return quoted(text) or re.findall(rf"\b(?:{lead}) (.+?)(?: (?:on|at|le|il) \d.*)?[.?!]*$", text)[:1] or [text]


def matching(pattern: str) -> Callable[[str], list[str]]:
    return lambda text: [match.strip() for match in re.findall(pattern, text)]


# Keyed by the concept in an argument's name. The first that applies wins.
SPOTTERS: dict[str, Callable[[str], list[str]]] = {
    "format": matching(r"%[a-zA-Z](?:[-/:, ]*%[a-zA-Z])*"),
    "email": matching(r"\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"),
    "zone": lambda text: re.findall(r"\b[A-Z]\w+/[A-Z]\w+|\bUTC\b", text) or places(text),
    "id": lambda text: re.findall(CODE, text) or [number for number, _ in numbers(text)],
    "expression": matching(r"\(*\d[\d.]*(?: ?\)* ?(?:\*\*|[-+*/^]) ?\(* ?\d[\d.]*\)*)+"),
    "date": dates,
    "time": times,
    "place": places,
    "person": people,
    "text": free_text,
}
