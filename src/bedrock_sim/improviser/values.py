"""The stretches of a question that could be a value."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from .tokens import MONTHS, Token, written
from .tools import Slot, Tool
from .words import UNITS, VALUES, WORDS, senses

MAX_TEXT = 25  # tokens
TEXTS = {"name", "said", "phrase", "text"}
NAMING = ("verb", "synonym", "name", "like name")  # the roles of the words that name a tool
THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")  # in much of Europe, 1.000 is a thousand
Roles = dict[Token, str]


class Span(NamedTuple):
    kind: str
    tokens: list[Token]
    values: list[Any]  # several, if the question lists them


def typed(tokens: list[Token]) -> Iterator[Span]:
    """The values whose form shows their kind."""
    for token in tokens:
        clock = token.after if token.after.is_value else token.after.after
        if token.kind == "date" and clock.kind == "time":
            yield Span("datetime", [token, token.after, clock], [f"{token.value}T{clock.value}:00"])
        if token.is_value or token.group in ("unit", "language", "month"):
            yield Span(token.kind if token.is_value else token.group, [token], [token.value])
        if token.plain in VALUES or token.case == "upper":
            kind, value = VALUES.get(token.plain, ("capitals", token.text))
            yield Span(kind, [token], [int(value) if kind == "count" else value])
    for is_sum, group in groupby(tokens, lambda token: token.kind == "number" or "arithmetic" in token.tags):
        run = list(group)
        if is_sum and sum(token.kind == "number" for token in run) > 1:
            parts = [token.space + str(WORDS["operators"].get(token.plain, token.value)) for token in run]
            yield Span("expression", run, ["".join(parts).strip()])


def texts(tokens: list[Token], roles: Roles) -> Iterator[Span]:
    """A name is all in capitals, a phrase is all new words, and what is said runs from "saying" or such to the end."""
    fresh = {it for it in tokens if (it.senses and roles[it] not in ("verb", "name", "argument")) or it.kind == "code"}
    capitals = {it for it in tokens if it.case in ("capital", "upper")}
    capitals |= {it for it in fresh if it.case == "opening" and it.sort not in WORDS["never_names"]}
    solid = fresh | capitals
    for start, first in enumerate(tokens):
        is_said = "text_follows" in first.before.tags or (first.before.case == "capital" and "subjects" in first.tags)
        is_said |= first.turn == "answer" and first.before.turn != "answer"  # the whole of an answer
        is_said |= first in capitals and first.before.plain == "to" and first.before.before.is_value  # "Rename 7 to"
        may_start = first.kind != "mark" and (is_said or first in solid or "text_may_follow" in first.before.tags)
        for end, last in enumerate(tokens[start : start + MAX_TEXT] if may_start else [], start + 1):
            # Other texts may not hide a number or a day, unless it is part of a name.
            hides = last.is_value and last.kind != "code" and capitals.isdisjoint((last.before, last.after))
            if last.turn != first.turn or last.kind == "quote" or (not is_said and (hides or last.plain in ".!?")):
                break
            run, is_last = tokens[start:end], last.after.plain in ".!?" and last.kind != "mark"
            is_typed = first is last and (last.is_value or last.group == "month")
            if (is_last or last.senses or last.is_value) and not is_typed and not solid.isdisjoint(run):
                is_name = capitals.issuperset(run) and capitals.isdisjoint((first.before, last.after))
                kinds = {"name": is_name, "said": is_said and is_last, "phrase": fresh.issuperset(run)}
                yield Span(next(filter(kinds.get, kinds), "text"), run, [written(run)])


def is_grammar(token: Token, slot: Slot) -> bool:
    """Whether a short word only holds the sentence together: "in Texas" is not the state IN, nor "a grade" an A."""
    if len(token.plain) > 2 or not slot.has_codes or not token.is_in("en", "fr", "it", "joins", "negations"):
        return False
    before, after = token.before, token.after
    is_marked = token.case in ("capital", "upper") and not (token.is_order and after.plain == ",")  # "OK, what"
    is_expected = before.is_in("number", "prepositions") or before.senses & slot.named or before.turn != token.turn
    return not is_marked and not (is_expected and after.is_in("mark", "prepositions"))


def choices(tokens: list[Token], slot: Slot) -> Iterator[Span]:
    """Where the question names one of an argument's options, or names a flag: "no breakfast"."""
    for at, token in enumerate(tokens):
        for option, spellings, words in [] if is_grammar(token, slot) else slot.options:
            if token.plain in spellings or token.value == option:
                yield Span("option", [token], [option])
            elif token.senses and any(map(token.senses.intersection, words)):
                run = [it for it in tokens[at : at + len(words)] if any(map(it.senses.intersection, words))]
                yield Span("like option" if len(run) == len(words) else "part of option", run, [option])
        if slot.kind == "flag" and not slot.options and token.senses & slot.named:
            denial = [word for word in (token.before.before, token.before) if "negations" in word.tags]
            yield Span("flag", [*denial, token], [not denial and token.after.plain != "off"])


def joins_sizes(token: Token, tool: Tool) -> bool:
    """The x of "40 x 50", for a tool that takes a width and another size."""
    return token.is_in("between_sizes") and token.before.kind == token.after.kind == "number" and tool.takes_sizes


def is_like_temperature(number: Token, tool: Tool) -> bool:
    """The 12 of "seat 12C", for a tool that takes no temperature."""
    is_joined = not number.after.space and number.after.text in ("C", "F")
    return is_joined and senses("degrees").isdisjoint(tool.ranks)


def unit_of(number: Token) -> Token:
    if number.after.is_in("between_sizes") and number.after.after.kind == "number":  # both of "40 x 50 cm" are in cm
        number = number.after.after
    after = number.after.after if number.after.plain == "-" else number.after
    return number.before if number.before.plain in "$€£" else after


def as_number(span: Span, slot: Slot, tool: Tool) -> float | None:
    """The number in the argument's own unit, or None if it cannot be."""
    token, [value] = unit_of(span.tokens[0]), span.values
    measure, size = unit = UNITS.get(token.plain, ("", 1))
    needs_count = slot.required and slot.is_count
    if span.kind == "count" and not (measure or needs_count):  # most often, "a" is only an article
        return None
    if THOUSANDS.fullmatch(span.tokens[0].text) and (measure.isupper() or span.tokens[0].text.endswith("0")):
        return None
    if measure and slot.unit != unit:
        has_own_slot = any(other.unit == unit and other.kind == "number" for other in tool.slots)
        if has_own_slot or slot.label == "id" or (slot.is_positional and measure == "percent"):
            return None
        if slot.unit and (slot.unit[0] != measure or token.plain in tool.words):  # kg_to_pounds
            return None
        plain_size = 1000 if token.text == "k" else 0.01 if measure == "percent" and slot.is_fraction else 1
        value *= size / slot.unit[1] if slot.unit else plain_size
    while measure and (token.is_in("unit", "number") or token.plain == "and"):
        token = token.after  # in "2 months and 3 days before", both go back
    goes_back = measure and slot.unit and "backwards" in token.tags and token.senses.isdisjoint(slot.named)
    if goes_back and tool.writes:  # a stay of "2 nights before" is not one of -2 nights
        return None
    value = round(-value if goes_back else value, 9)
    return int(value) if value % 1 == 0 else None if slot.schema["type"] == "integer" else value


def offers(spans: list[Span], tokens: list[Token], roles: Roles, slot: Slot, tool: Tool) -> list[Span]:
    """What an argument could take: each span alone, and each list of them: "in Paris, in Rome and Oslo"."""
    found = [*choices(tokens, slot)] if slot.options or slot.kind == "flag" else []
    # "Add Ada to my contacts" does not put her in the group "friends".
    found = [span for span in found if slot.required or roles[span.tokens[-1]] not in NAMING]
    if slot.kind == "number" and slot.path[-1].lower() == "month":
        found += [Span("number", it.tokens, [MONTHS[it.tokens[0].plain]]) for it in spans if it.kind == "month"]
    for span in [span for span in spans if span.kind in slot.takes]:
        first = span.tokens[0]
        if span.kind == "datetime" and slot.has_spaced_time:
            found.append(span._replace(values=[span.values[0].replace("T", " ")[:16]]))
        elif slot.kind != "number" and span.kind == "number" and is_like_temperature(first, tool):
            found.append(Span("code", [first, first.after], [written([first, first.after])]))
        elif slot.kind != "number":
            found.append(span._replace(values=[first.text]) if span.kind == "number" else span)
        elif (value := as_number(span, slot, tool)) is not None:
            used = [first, first.after] if slot.unit and "unit" in first.after.tags else [first]
            found.append(Span(span.kind, used, [value]))
    runs: dict[str, Span] = {}
    for span in [span for span in found if span.kind not in ("text", "said")]:
        kind = "capitals" if span.kind == "ticker" else span.kind  # a known ticker goes with an unknown one
        run = runs.get(kind, span)
        gap = tokens[tokens.index(run.tokens[-1]) + 1 : tokens.index(span.tokens[0])]
        stray = (it for it in gap if not ("within_lists" in it.tags or roles[it] == "name" or it.senses & slot.named))
        if len(gap) < 5 and any("joins" in token.tags for token in gap) and not any(stray):
            span = Span(span.kind, run.tokens + span.tokens, run.values + span.values)
            is_joined = any("joins" in token.tags and token.plain != "," for token in gap)  # unlike "Miami, Florida"
            found += [span] if slot.is_list or len(span.values) > 2 or is_joined else []
        runs[kind] = span
    return found
