"""A real boto3 client whose requests are answered in this process."""

import io
import json
import os
from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING, Any, cast
from weakref import WeakSet

import botocore.session
from botocore import UNSIGNED
from botocore.awsrequest import AWSPreparedRequest, AWSResponse
from botocore.config import Config
from botocore.handlers import add_retry_headers
from urllib3 import HTTPResponse

from bedrock_rules.shapes import loader

from .breaks import BREAK, BREAKS, BrokenBody
from .service import ServiceError, Simulator, route

if TYPE_CHECKING:
    from mypy_boto3_bedrock_runtime import BedrockRuntimeClient

ENDPOINT = "http://simulator.invalid"  # a reserved name, which can never resolve
course_clients: WeakSet[Any] = WeakSet()  # under a script, these never retry


@cache
def session() -> botocore.session.Session:
    """A session that reads none of the user's AWS variables or files."""
    settings: Any = botocore.session.Session.SESSION_VARIABLES
    blind = {name: (None, None, default, convert) for name, (_, _, default, convert) in settings.items()}
    blind["config_file"] = blind["credentials_file"] = (None, None, os.devnull, None)
    offline = botocore.session.Session(blind)
    offline.register_component("data_loader", loader())
    return offline


class WholeBody(io.BytesIO):
    """All that botocore needs of a body. urllib3's own takes longer, and is needed only for its errors."""

    def stream(self) -> Iterator[bytes]:
        return iter(partial(self.read, 2**16), b"")


def send(simulator: Simulator, request: AWSPreparedRequest, **_: object) -> AWSResponse:
    try:
        model, stream = route(request.url)
        answer = simulator.answer({"modelId": model, **json.loads(cast(bytes, request.body) or "{}")}, stream)
    except ServiceError as error:
        answer = error.answer()
    data, _mark, code = answer.body.partition(BREAK)
    broken = BREAKS.get(code.decode())
    if broken and not data:
        raise broken.before_reply(endpoint_url=request.url)
    body: Any = WholeBody(data)
    if broken:
        body = HTTPResponse(BrokenBody(data, broken.in_stream), preload_content=False, decode_content=False)
    return AWSResponse(request.url, answer.status, cast(Any, answer.headers), body)


def client(simulator: Simulator | None = None) -> "BedrockRuntimeClient":
    """A boto3 `bedrock-runtime` client that needs no credentials and opens no socket."""
    config = Config(signature_version=UNSIGNED, proxies={}, user_agent="simulator")  # the default is built twice a call
    offline = session().create_client("bedrock-runtime", "us-east-1", endpoint_url=ENDPOINT, config=config)
    # A scripted error must reach the caller, and at once.
    offline.meta.events.unregister("needs-retry.bedrock-runtime", unique_id="retry-config-bedrock-runtime")
    offline.meta.events.unregister("request-created", add_retry_headers)
    offline.meta.events.register("before-send.bedrock-runtime", cast(Any, partial(send, simulator or Simulator())))
    course_clients.add(offline)
    return cast("BedrockRuntimeClient", offline)
