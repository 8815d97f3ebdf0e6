"""A simulated call, beside a boto3 call that a hook answers with a constant."""

import io
import json
from functools import partial
from itertools import product
from statistics import mean
from typing import Any

import boto3
from botocore import UNSIGNED
from botocore.awsrequest import AWSResponse
from botocore.config import Config
from urllib3 import HTTPResponse

import bedrock_sim
from bedrock_rules import DEFAULT_MODEL, Json, diagnose
from helpers import ChatSession, define_tool
from training.cases import read_cases
from training.score import HELD_OUT

from .timing import race, report, seconds

SYLLABLES = ["bel", "dor", "ka", "lin", "mu", "ros", "tav", "zen"]


@define_tool
def get_weather(city: str) -> str:
    """The weather in a city."""
    return f"Drizzle in {city}"


def conversation(length: int) -> list[Json]:
    """Real exchanges, so that every signature has to be verified."""
    session = ChatSession(tools=[get_weather])
    while len(session.messages) <= length:
        session.send("What is the weather in Oslo?")
    return session.messages


def user(text: str) -> Json:
    return {"role": "user", "content": [{"text": text}]}


def ask_once(what: str, requests: list[Json], *clients: Any) -> None:
    """Mean times. No request comes twice, so the improviser remembers none of them."""
    laps = [[seconds(partial(client.converse, **request)) for client in clients] for request in requests]
    ours, theirs = map(mean, zip(*laps, strict=True))
    report(what, ours, "constant hook", theirs)


def main() -> None:
    history, simulated = conversation(2000), bedrock_sim.client()
    request = {"modelId": DEFAULT_MODEL, "toolConfig": {"tools": [get_weather.spec]}}
    body = json.dumps(simulated.converse(**request, messages=history[:1])).encode()
    constant = boto3.client(
        "bedrock-runtime", "us-east-1", endpoint_url="http://127.0.0.1:9", config=Config(signature_version=UNSIGNED)
    )
    constant.meta.events.register(
        "before-send", lambda **_: AWSResponse("", 200, {}, HTTPResponse(io.BytesIO(body), preload_content=False))
    )
    for length in (1, 21, 201, 2001):
        calls = [partial(client.converse, **request, messages=history[:length]) for client in (simulated, constant)]
        ours, theirs = race(*calls, rounds=max(15, 1000 // length))
        report(f"{length} messages", ours, "constant hook", theirs)
    report("diagnose, 2001 messages", race(partial(diagnose, history[:2001]))[0], "constant hook", theirs)

    towns = ["".join(parts).title() for parts in product(SYLLABLES, repeat=3)]
    asked = [request | {"messages": [user(f"What is the weather in {town}?")]} for town in towns]
    ask_once("1 message, about a new town each time", asked, simulated, constant)
    for path in HELD_OUT:
        asked = [case.request for case in read_cases(path)]
        for whole in asked:  # tools come again with every request, so they are read only once
            simulated.converse(**whole | {"messages": [user("Hi")]})
        ask_once(f"the questions of {path.name}", asked, simulated, constant)
