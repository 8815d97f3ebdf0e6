"""Other people's software against ours. docs/contributing.md says how to turn these on."""

import os
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress

import pytest

from helpers import define_tool, generate, show
from support import ROOT


@pytest.mark.skipif("PEERS_PYTHON" not in os.environ, reason="PEERS_PYTHON is not set")
@pytest.mark.parametrize("framework", ["strands", "pydantic_ai", "langchain", "genkit"])
def test_a_framework_completes_a_loop_against_course_serve(framework, served, go_live):
    go_live(served)
    command = [os.environ["PEERS_PYTHON"], ROOT / "tests/frameworks/loops.py", framework]
    assert "Drizzle in Paris" in subprocess.check_output(command, text=True, timeout=120)


@pytest.fixture
def llama_url():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        "llama-server",
        "--model",
        os.environ["SMOLLM2_GGUF"],
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--jinja",
    ]
    with subprocess.Popen([*command, "--temp", "0", "--offline"], stderr=subprocess.DEVNULL) as server:
        for _ in range(300):
            with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
                break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
        server.terminate()


@pytest.mark.skipif("SMOLLM2_GGUF" not in os.environ, reason="SMOLLM2_GGUF is not set")
def test_a_real_model_makes_a_round_trip(llama_url, monkeypatch):
    for name, value in {"COURSE_BACKEND": "local", "COURSE_LOCAL_URL": llama_url, "COURSE_MODEL": "smollm2"}.items():
        monkeypatch.setenv(name, value)
    cities = []

    @define_tool
    def get_weather(city: str) -> str:
        """The weather in a city."""
        cities.append(city)
        return "It is raining."

    options = {"system": "Answer in one short sentence.", "tool_choice": "get_weather", "max_tokens": 200}
    result = generate("What is the weather in Paris?", tools=[get_weather], **options)
    print(repr(show(result)))
    assert len(cities) == 1 and "Paris" in cities[0]
    assert result.text.strip() and "a local model" in repr(show(result))
