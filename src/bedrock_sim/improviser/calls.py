"""The calls of a reply, each with the reasons for it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import Any, NamedTuple

from bedrock_rules import Json

from ..quoting import as_json
from ..schemas import placeholder
from .clues import relation
from .planning import closest, understand
from .reading import Reading
from .situation import Situation
from .tokens import WEEKDAYS, Token, read_date, written
from .tools import SAYS, TIMES, Slot, Tool
from .words import PHRASES, index, senses

SPELLED_CALL = re.compile(r"\s*(?:Call|Use) (?:the )?`?([\w-]+)`?(?: with (.+?)|( tool\b.*))?\.?\s*", re.DOTALL)
STRING_OR_NAME = re.compile(r'("(?:[^"\\]|\\.)*")|([\w.-]+) ?=')
WHY = PHRASES["why"]


class Call(NamedTuple):
    name: str
    input: Json
    why: list[str]


def as_input(arguments: dict[Slot, Any]) -> Json:
    whole: Json = {}
    for slot, value in arguments.items():
        parent = whole
        for name in slot.path[:-1]:
            parent = parent.setdefault(name, {})
        parent[slot.path[-1]] = value
    return whole


def calls_of(reading: Reading, extra: dict[Slot, list[Any]], reason: str = "tool", **details: str) -> Iterator[Call]:
    """`extra` has values from a result or, in a forced call, placeholders."""
    matched = [token.text for token in reading.matches]
    reason = "values" if reason == "tool" and not matched else reason
    words = {}
    for slot, (_, tokens, _), _ in reading.claims:
        beside = [it for it in (tokens[0].before, tokens[-1].after) if it in reading.left]
        used = tokens + [it for it in beside if relation(it.word, slot, reading.tool) in ("names", "points to")][:1]
        places = [*map(reading.tokens.index, used)]
        words[slot] = written(reading.tokens[min(places) : max(places) + 1])
    for arguments in reading.calls(extra):
        why = [WHY[reason].format(tool=reading.tool.name, words=", ".join(matched), **details)]
        for slot, value in arguments.items():
            source = "words" if slot not in extra else "invented" if reason == "forced" else "result"
            why.append(WHY[source].format(name=slot.name, value=as_json(value), words=words.get(slot)))
        if reading.unknown:
            why.append(WHY["ignored"].format(words=", ".join(token.text for token in reading.unknown)))
        yield Call(reading.tool.name, as_input(arguments), why)


def spelled_call(situation: Situation) -> list[Call]:
    """The wording that always works: Call book_room with guest="Ada", nights=2."""
    found = SPELLED_CALL.fullmatch(situation.question)
    tool = next((tool for tool in situation.tools if found and tool.name == found[1]), None)
    if found and tool and not (found[3] and tool.writes):
        keyed = STRING_OR_NAME.sub(lambda part: part[1] or f'"{part[2]}":', found[2] or "")  # which makes it JSON
        slots = {slot.name: slot for slot in tool.slots}
        with suppress(ValueError, KeyError, RecursionError):
            given = {slots[name]: value for name, value in json.loads(f"{{{keyed}}}").items()}
            if all(slot in given for slot in tool.slots if slot.required):
                return [Call(tool.name, as_input(given), [WHY["spelled"]])]
    return []


def fields(data: Any, names: set[str]) -> Iterator[Any]:
    """The plain values that stand under one of these names, at any depth."""
    for key, value in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield from [value] if key in names and isinstance(value, str | int | float) else fields(value, names)


def look_up(slot: Slot, reading: Reading, situation: Situation) -> list[Call]:
    """The call that may give a missing argument. Once it has been made, the call that needed its result."""
    spare = {it for it in reading.left if (it.is_value or it in reading.unknown) and not it.is_in("picks")}
    wanted = slot.named - {"code"} | (senses(reading.tool.words[-1]) if slot.label == "id" else set())
    is_in_doubt = not {*reading.doubts} <= {"left_over"} or any(it.is_in("negations", "hedges") for it in reading.left)
    is_in_doubt |= reading.tool.writes and not (spare and reading.orders and slot.label in ("id", "code"))
    for tool in situation.tools if not is_in_doubt and slot.kind not in TIMES else ():
        is_source = wanted & tool.named and all(other.name != slot.name for other in tool.slots)
        helper = closest(reading.tokens, [tool]) if is_source and not tool.writes else None
        if not helper or helper.missing or any(it.is_value or not reading.orders for it in spare & {*helper.left}):
            continue
        if tool.name not in situation.called:
            return [*calls_of(helper, {}, "needed", name=slot.name, other=reading.tool.name)]
        data = situation.data_from(tool)
        found = {*fields(data, {slot.path[-1], *({"id"} & slot.named)})}
        if slot.kind in ("place", "person", "name") and not reading.tool.writes:  # a whole result is never an id
            found |= {item for item in data if isinstance(item, str) and SAYS["proper_name"].fullmatch(item)}
        fits = all(isinstance(value, str) != (slot.kind == "number") for value in found)
        if len(found) == 1 and fits and spare.isdisjoint(helper.unknown):
            return [*calls_of(reading, {slot: [*found]})]
    return []


def dated(token: Token, today: date | None) -> str:
    """A date for a word such as "tomorrow". Until today is known, any date shows whether more is missing."""
    ahead = [int(days) for days in index("days_from_today").get(token.plain, ())]
    if token.plain in WEEKDAYS and not (today and today.weekday() == WEEKDAYS[token.plain]):  # today, or in a week?
        ahead = [(WEEKDAYS[token.plain] - today.weekday()) % 7 if today else 0]
    if not ahead or token.before.is_in("before_unclear_days"):  # people differ on what "next Friday" means
        return token.text
    day = (today or date(2000, 1, 1)) + timedelta(days=ahead[0])
    return str(day) if token.before.is_in("prepositions", "telling") else f"on {day}"


def wanted_calls(situation: Situation) -> tuple[list[Call], Reading | None]:
    """The calls to make now or, if there are none, the reading that fell short."""
    has_failed = any(result.get("status") == "error" for _, result in situation.results)
    if has_failed or not situation.tools or not situation.is_whole:
        return [], None
    if calls := spelled_call(situation):
        return [call for call in calls if call.name not in situation.called], None
    readings = understand(situation.question, situation.earlier, situation.tools)
    clocks = (tool for tool in situation.tools if not tool.writes and not tool.schema["required"])
    calendar = next((tool for tool in clocks if SAYS["calendar"].search(" ".join(tool.words))), None)
    if calendar and not any(reading.is_sure and reading.tool is not calendar for reading in readings):
        days = [*filter(read_date, re.findall(r"\b[12]\d{3}-\d\d-\d\d", as_json(situation.data_from(calendar))))]
        today = date.fromisoformat(days[0]) if len(days) == 1 else None
        question = "".join(token.space + dated(token, today) for token in situation.tokens)
        others = understand(question, situation.earlier, situation.tools)
        if others[0].is_sure and others[0].tool is not calendar and calendar.name not in situation.called:
            return [Call(calendar.name, {}, [WHY["today"].format(tool=calendar.name)])], None
        readings = others if today else readings
    for reading in (reading for reading in readings if reading.tool.name not in situation.called):
        if len(reading.missing) == 1 and (first := look_up(reading.missing[0], reading, situation)):
            return first, None
        if not reading.is_sure:
            return [], reading if reading.matches else None
        calls += calls_of(reading, {})
    return [*{repr(call[:2]): call for call in calls}.values()], None


def forced_calls(tokens: list[Token], tools: list[Tool]) -> list[Call]:
    """A call to the closest tool, with a placeholder for each required argument that the question does not give."""
    reading = closest(tokens, tools)
    empty = reading.missing + [claim.slot for claim in reading.claims if claim.score < 0]
    extra = {slot: [] if slot.is_list else [placeholder(slot.schema, reading.tool.schema)] for slot in empty}
    return [*calls_of(reading, extra, "forced")][: None if reading.is_sure else 1]
