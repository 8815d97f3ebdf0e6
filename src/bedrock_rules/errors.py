"""Plain explanations of the errors that boto3 raises. The texts are in errors.toml."""

import re

from .finding import table


def explain(error: BaseException) -> str | None:
    """The cause of an account, credential or quota error and the next step, if it is a known one."""
    text = f"{type(error).__name__}: {error}"
    for entry in table("errors")["error"]:
        if re.search(entry["pattern"], text, re.IGNORECASE):
            return f"Cause: {entry['cause']}\nNext: {entry['next']}"
    return None
