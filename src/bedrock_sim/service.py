"""One request's way through the simulator: validate, respond, encode."""

import base64
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from bedrock_rules import Json, findings
from bedrock_rules.request import Request
from bedrock_rules.shapes import description

from .improviser import improvise
from .replies import Turn, finish
from .streams import events, frame

BACKEND_HEADER = "x-course-backend"
ROUTE = re.compile(r"/model/(?P<model>.+)/(?P<operation>converse|converse-stream)")


class Answer(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


class ServiceError(Exception):
    """An error that reaches the caller as Bedrock would send it."""

    def __init__(self, code: str, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        # The errors that the service model lacks are those of authentication.
        self.status = status or description()["shapes"].get(code, {}).get("error", {}).get("httpStatusCode", 403)

    def answer(self) -> Answer:
        headers = {"content-type": "application/json", "x-amzn-errortype": self.code}
        return Answer(self.status, headers, json.dumps({"message": str(self)}).encode())


def route(path: str) -> tuple[str, bool]:
    """The model that a path names, and whether it asks for a stream."""
    if not (match := ROUTE.fullmatch(path)):
        raise ServiceError("UnknownOperationException", "The simulator serves Converse and ConverseStream only.", 404)
    return unquote(match["model"]), match["operation"] == "converse-stream"


def encode(value: Json) -> bytes:
    return json.dumps(value, default=lambda blob: base64.b64encode(blob).decode()).encode()


@dataclass
class Simulator:
    respond: Callable[[Request], Turn] = improvise
    name: str = "simulator"
    any_model: bool = False  # accept ids that Bedrock does not have, such as a local model's

    def validate(self, request: Request) -> None:
        for finding in findings(request):
            if not (self.any_model and finding.rule == "invalid-model"):
                raise ServiceError(finding.error_type, finding.message)

    def answer(self, raw: Json, stream: bool) -> Answer:
        request = Request(raw)
        self.validate(request)
        response = finish(self.respond(request), request)
        if stream:
            body = b"".join(frame(kind, encode(data)) for event in events(response) for kind, data in event.items())
            return Answer(200, {"content-type": "application/vnd.amazon.eventstream", BACKEND_HEADER: self.name}, body)
        return Answer(200, {"content-type": "application/json", BACKEND_HEADER: self.name}, encode(response))
