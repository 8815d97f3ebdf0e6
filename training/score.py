"""Scores the simulator's first replies to the held-out questions: python -m training.score"""

from collections import Counter
from collections.abc import Iterable

import bedrock_sim

from .cases import FOLDER, Case, are_due, read_cases

HELD_OUT = sorted(FOLDER.glob("held_out/*.jsonl"))


def score(cases: Iterable[Case]) -> Counter[str]:
    """Each case is right, declined or wrong. A wrong one may be a wrong write too."""
    client, outcomes = bedrock_sim.client(), Counter[str]()
    for case in cases:
        blocks = client.converse(**case.request)["output"]["message"]["content"]
        calls = [(block["toolUse"]["name"], block["toolUse"]["input"]) for block in blocks if "toolUse" in block]
        outcomes["right" if are_due(calls, case.due) else "wrong" if calls else "declined"] += 1
        stray = [call[0] for call in calls if not any(are_due([call], [label]) for label in case.due)]
        outcomes["wrong write"] += any(name in case.writes for name in stray)
    return outcomes


if __name__ == "__main__":
    for path in HELD_OUT:
        cases = list(read_cases(path))
        shares = [f"{outcome} {count} ({count / len(cases):.1%})" for outcome, count in score(cases).most_common()]
        print(f"{path.name}, {len(cases)} cases: {', '.join(shares)}")
