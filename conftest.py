"""Every test, and every kernel that nbval starts, runs offline and without the user's own settings."""

import os
import runpy
from pathlib import Path

SITE = Path(__file__).with_name("tests") / "site"

for name in [name for name in os.environ if name.upper().endswith("_PROXY") or name.startswith(("AWS_", "COURSE_"))]:
    del os.environ[name]
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    PYTHONPATH=str(SITE),
)
runpy.run_path(str(SITE / "sitecustomize.py"))
