"""Step 4: how far to trust a call that no rule forbids. After a change to the clues, fit the weights again."""

from .reading import Reading
from .values import TEXTS
from .words import Clues, weigh

SURE = {"call to read": 0.25, "ordered action": 1.8, "other action": 2.5}  # what the clues must weigh, by the risk
LONG, SURE_IF_LONG = 14, 1.0  # a look-up of more tokens is more often misread than its clues suggest
SCORES = ("tool", "values", "weakest", "least")
STEPS = {name: [(step, f"{name} over {step}") for step in (-1, 0, 1, 2, 4, 6)] for name in SCORES}


def call_clues(reading: Reading) -> Clues:
    """How clear each step was, what the values are, and what is left over."""
    left, claims = {*reading.left}, reading.claims
    weakest = min([claim.score for claim in claims], default=9)
    scores = {"tool": reading.lead, "values": reading.margin, "weakest": weakest}
    scores["least"] = min(reading.lead, reading.margin, weakest + 1)
    facts = [fact for name, score in scores.items() for step, fact in STEPS[name] if score > step]
    unknown = min(sum([token.clause in reading.central for token in reading.unknown]), 3)
    texts = sum([claim.span.kind in TEXTS for claim in claims])
    counts = {"topics": len(left.intersection(reading.matches)), "firm": len(claims) - texts}
    counts["empty"] = len(reading.tool.slots) - len(claims)
    facts += [f"{unknown} unknown, {min(count, 3)} {name}" for name, count in counts.items()]
    facts.append(f"{min(len(reading.unknown), 3)} unknown in all, {texts} texts")
    for slot, (kind, tokens, values), _ in claims:
        facts.append(f"{kind} before {reading.roles.get(tokens[-1].after)}, left {tokens[-1].after in left}")
        facts.append(f"{slot.label} is {len(values)} {kind} of sort {tokens[-1].sort}")
        facts.append(f"{slot.label} is {kind} in {tokens[0].turn} turn")
    for token in reading.left:
        where = "order" if token.is_order else "central" if token.clause in reading.central else "remark"
        facts += (f"left {token in reading.matches or token.name}", f"left {reading.shapes[token]} as {where}")
    facts += [f"left {reading.roles[token]} {token.case} after {token.before.name}" for token in reading.unknown]
    return ["call", risk(reading)], [*dict.fromkeys(facts + reading.match.clues[1])]


def risk(reading: Reading) -> str:
    """An answer to our own question counts as an order, because the user has seen what we understood."""
    is_ordered = reading.orders or reading.tokens[-1].turn == "answer"
    return "call to read" if not reading.tool.writes else "ordered action" if is_ordered else "other action"


def is_trusted(reading: Reading) -> bool:
    least = max(SURE[risk(reading)], SURE_IF_LONG if len(reading.tokens) > LONG else 0)
    return weigh(call_clues(reading)) >= least
