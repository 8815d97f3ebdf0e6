"""Set up the course and run it: `python run.py`, `python run.py test` or `python run.py COMMAND`."""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "installed"


def fingerprint() -> str:
    """What the install depends on. The folder counts, since an editable install points at it."""
    import tomllib  # only once the version is known to have it

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needs = [project[key] for key in ("dependencies", "optional-dependencies", "scripts")]
    return hashlib.sha256(ascii([needs, (ROOT / "requirements.txt").read_text("utf-8"), ROOT]).encode()).hexdigest()


def install() -> None:
    if PYTHON.exists() and STAMP.exists() and STAMP.read_text() == fingerprint():
        return
    print("Installing the course into .venv. This takes a minute or two, once.", flush=True)
    whole = STAMP.exists() and PYTHON.exists()  # an install that was cut short may have left half a package
    STAMP.unlink(missing_ok=True)
    try:
        venv.create(VENV, with_pip=True, clear=not whole, symlinks=os.name != "nt")
        subprocess.run([PYTHON, "-m", "pip", "install", "-q", "-r", "requirements.txt"], cwd=ROOT, check=True)
    except (subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"The install failed: {error}\nCheck your connection (Debian also needs python3-venv) and run again.")
    STAMP.write_text(fingerprint())


def main(arguments: "list[str]") -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"The course needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    if sys.getfilesystemencoding() == "ascii":  # or .venv could not find a checkout whose path has an accent
        os.execve(sys.executable, [sys.executable, __file__, *arguments], os.environ | {"PYTHONUTF8": "1"})
    install()
    if not arguments or (arguments[0].startswith("-") and arguments[0] != "--help"):
        arguments = ["start", *arguments]
    if arguments[0] == "test":
        if not (ROOT / "tests").is_dir():
            sys.exit("This student copy has no tests. `python run.py doctor` checks the install.")
        os.chdir(ROOT)
        command = ["pytest", "-n", "auto", "--dist", "loadscope", "--nbval", "--nbval-current-env"]
        command += ["--nbval-sanitize-with", "src/coursekit/sanitize.cfg", "tests", "lessons", "solutions"]
        command += arguments[1:]
    else:
        command = ["coursekit", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, [str(PYTHON), "-m", *command])
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the child to handle
    sys.exit(subprocess.call([PYTHON, "-m", *command]))


if __name__ == "__main__":
    main(sys.argv[1:])
