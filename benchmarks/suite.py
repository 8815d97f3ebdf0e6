"""The author's and the teacher's other commands."""

import tempfile

from .timing import ROOT, python, race, report, seconds


def main() -> None:
    python("run.py", "--help", cwd=ROOT)()  # installs, if need be
    [boto3] = race(python("-c", "import boto3"))
    with tempfile.TemporaryDirectory() as folder:
        for arguments in (["handout", f"{folder}/h.zip"], ["build", "--check"], ["test"]):
            report(f"run.py {arguments[0]}", seconds(python("run.py", *arguments, cwd=ROOT)), "import boto3", boto3)
