import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

ROOT = Path(__file__).parents[1]
PEERS = os.environ.get("PEERS_PYTHON")  # a Python that has nbgrader, Genkit and this course
Task = Callable[[], object]


def seconds(task: Task) -> float:
    start = time.perf_counter()
    task()
    return time.perf_counter() - start


def race(*tasks: Task, rounds: int = 7) -> list[float]:
    """Median times. The tasks take turns, so that a busy moment costs them all alike."""
    laps = [[seconds(task) for task in tasks] for _ in range(rounds + 1)]
    return [median(times) for times in zip(*laps[1:], strict=True)]


def python(
    *arguments: object, cwd: Path | None = None, check: bool = True, executable: str = sys.executable
) -> Callable[[], str]:
    command = [executable, *map(str, arguments)]
    env = os.environ | {"PATH": os.path.dirname(executable) + os.pathsep + os.environ["PATH"]}
    return lambda: subprocess.run(command, cwd=cwd, env=env, check=check, capture_output=True, text=True).stdout


def report(what: str, ours: float, peer: str, theirs: float) -> None:
    print(f"  {what}: {ours * 1000:.2f} ms; {peer}: {theirs * 1000:.2f} ms; ratio {ours / theirs:.3f}", flush=True)
