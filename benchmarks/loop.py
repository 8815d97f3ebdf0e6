"""A two-request tool loop against one `course serve`."""

import os
import subprocess
import sys

import boto3

from bedrock_rules import DEFAULT_MODEL
from helpers import generate

from .simulator import get_weather
from .timing import PEERS, ROOT, python, race, report

QUESTION = "What is the weather in Paris?"


def compare() -> None:
    client = boto3.client("bedrock-runtime")

    def by_hand() -> str:
        messages = [{"role": "user", "content": [{"text": QUESTION}]}]
        while True:
            response = client.converse(
                modelId=DEFAULT_MODEL, messages=messages, toolConfig={"tools": [get_weather.spec]}
            )
            messages.append(response["output"]["message"])
            if response["stopReason"] != "tool_use":
                return messages[-1]["content"][0]["text"]
            calls = [block["toolUse"] for block in messages[-1]["content"] if "toolUse" in block]
            results = [
                {"toolUseId": call["toolUseId"], "content": [{"text": get_weather(**call["input"])}]} for call in calls
            ]
            messages.append({"role": "user", "content": [{"toolResult": result} for result in results]})

    loops = {"generate": lambda: generate(QUESTION, tools=[get_weather]).text, "hand-written boto3": by_hand}
    if PEERS:
        from frameworks.loops import genkit_loop

        loops["Genkit"] = genkit_loop()
    assert all("Drizzle in Paris" in loop() for loop in loops.values())
    ours, *others = race(*loops.values(), rounds=500)
    for name, theirs in zip(list(loops)[1:], others, strict=True):
        report("generate", ours, name, theirs)


def main() -> None:
    with subprocess.Popen([sys.executable, "-m", "coursekit", "serve"], stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        before = dict(os.environ)
        os.environ["AWS_ENDPOINT_URL"] = server.stdout.readline().strip().partition("=")[2]
        os.environ.update(
            COURSE_BACKEND="bedrock", PYTHONPATH=os.pathsep.join([str(ROOT / "tests/site"), str(ROOT / "tests")])
        )
        try:
            print(
                python(
                    "-c", "from benchmarks.loop import compare; compare()", cwd=ROOT, executable=PEERS or sys.executable
                )(),
                end="",
            )
        finally:
            server.terminate()
            os.environ.clear()
            os.environ.update(before)
