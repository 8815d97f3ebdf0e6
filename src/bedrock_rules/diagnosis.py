"""Every fault in a history or a request, with its place, cause and fix."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .finding import Finding
from .request import Json, Request
from .rules import RULES, tools
from .shapes import MAX_BYTES, MAX_DEPTH, shape_findings, too_deep

TOO_DEEP = f"The history is nested more than {MAX_DEPTH} levels deep."


class Diagnosis(list[Finding]):
    """A list of findings that reads as a report."""

    def __repr__(self) -> str:
        return "\n\n".join(f"{number}. {finding}" for number, finding in enumerate(self, 1)) or "No faults found."


def findings(request: Request) -> Iterator[Finding]:
    """The faults of a well-shaped request, in the order in which Bedrock would meet them."""
    for rule in RULES:
        yield from rule(request)


def parse(source: str | bytes | os.PathLike[str]) -> Any:
    if isinstance(source, os.PathLike) or (isinstance(source, str) and source.lstrip("\ufeff \t\r\n")[:1] not in "[{"):
        if not os.path.isfile(source):
            raise ValueError(f"{str(source)[:80]!r} is neither JSON text nor the name of a file.")
        with Path(source).open("rb") as file:
            source = file.read(MAX_BYTES + 1)
    if len(source) > MAX_BYTES:
        raise ValueError(f"The history is larger than {MAX_BYTES // 1_000_000} MB.")
    try:
        return json.loads(source.encode() if isinstance(source, str) else source)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    except ValueError as error:
        raise ValueError(f"The history is not valid JSON ({error}). Save it with json.dump.") from None


def diagnose(history: list[Json] | Json | str | bytes | os.PathLike[str]) -> Diagnosis:
    """List the faults of a list of messages or a whole request, given as data, JSON text or a file."""
    data = parse(history) if isinstance(history, str | bytes | os.PathLike) else history
    raw = {"messages": list(data)} if isinstance(data, list | tuple) else data
    if not isinstance(raw, dict) or not isinstance(raw.get("messages"), list | tuple):
        raise ValueError("diagnose takes a list of messages, or a request with a list under 'messages'.")
    if too_deep(raw):
        raise ValueError(TOO_DEEP)
    misshapen = list(shape_findings({"modelId": "unnamed", **raw}))
    request, report = Request(raw), Diagnosis(misshapen)
    for rule in RULES:
        if rule is tools.missing_tool_config and raw.keys() == {"messages"}:
            continue  # a bare history does not say what is sent with it
        try:
            report.extend(rule(request))
        except (AttributeError, LookupError, TypeError):
            if not misshapen:  # rules count on the shape, and its faults are already listed
                raise
    return report
