"""Step 4: how far to trust a call that no rule forbids. After a change to the clues, fit the weights again."""

from .reading import Reading
from .values import TEXTS
from .words import Clues, weigh

# What the clues must weigh, by the call's risk.
SURE = {"look-up": -0.3, "loose look-up": 0.9, "plain order": 0.3, "order": 1.1, "action": 2.5}
LONG = 14  # tokens
TIE = 1.5  # a tool that leads by less is not clearly the better one
SCORES = ("tool", "values", "weakest", "spare", "least")
STEPS = {name: [(step, f"{name} over {step}") for step in (-1, 0, 1, 2, 4, 6)] for name in SCORES}


def call_clues(reading: Reading) -> Clues:
    """How clear each step was, what the values are, and what is left over."""
    left, claims = {*reading.left}, reading.claims
    spare = [it.score for offered in reading.offered.values() for it in offered if left.issuperset(it.span.tokens)]
    weakest = min([claim.score for claim in claims], default=9)
    scores = {"tool": reading.lead, "values": reading.margin, "weakest": weakest, "spare": max(spare, default=-9) + 2}
    scores["least"] = min(reading.lead, reading.margin, weakest + 1)
    facts = [fact for name, score in scores.items() for step, fact in STEPS[name] if score > step]
    unknown = min(sum([token.clause in reading.central for token in reading.unknown]), 3)
    texts = sum([claim.span.kind in TEXTS for claim in claims])
    counts = {"topics": len(left.intersection(reading.matches)), "firm": len(claims) - texts}
    counts["empty"] = len(reading.tool.slots) - len(claims)
    facts += [f"{unknown} unknown, {min(count, 3)} {name}" for name, count in counts.items()]
    facts.append(f"{min(len(reading.unknown), 3)} unknown in all, {texts} texts, ordered {reading.match.is_ordered}")
    for slot, (kind, tokens, values), _ in claims:
        facts.append(f"{kind} before {reading.roles.get(tokens[-1].after)}, left {tokens[-1].after in left}")
        facts.append(f"{slot.label} is {len(values)} {kind} of sort {tokens[-1].sort}")
        facts.append(f"{slot.label} is {kind} in {tokens[0].turn} turn")
    for token in reading.left:
        where = "order" if token.is_order else "central" if token.clause in reading.central else "remark"
        facts += (f"left {token in reading.matches or token.name}", f"left {reading.shapes[token]} as {where}")
    for token in reading.unknown:
        facts += (f"left about {token.topic}", f"left {reading.roles[token]} {token.case} after {token.before.name}")
    subject = "ordered action" if reading.orders else "other action" if reading.tool.writes else "call to read"
    return ["call", subject], [*dict.fromkeys(facts + reading.match.clues[1])]


def risk(reading: Reading) -> str:
    """A look-up is loose in a long question, or if nothing points to its tool. An order has the tool's own verb."""
    if reading.tool.writes:
        # A remark may hold an optional argument in other words: "Waive the fine, she was ill".
        has_gap = reading.unknown and any(slot.options and slot not in reading.values for slot in reading.tool.slots)
        is_clear = reading.margin > 1.5 and all(it.score > (1 if it.slot.required else 3) for it in reading.claims)
        is_plain = is_clear and reading.central.isdisjoint(token.clause for token in reading.unknown)
        is_answer = reading.tokens[-1].turn == "answer"  # to our own question, so the user has seen what we understood
        is_order = (reading.orders or is_answer) and reading.lead >= TIE and not has_gap
        return "action" if not is_order else "plain order" if is_plain else "order"
    is_vague = not reading.matches and all(claim.span.kind in TEXTS for claim in reading.claims)
    is_long = len(reading.tokens) > LONG and {slot.label for slot in reading.values} != {"id"}
    return "loose look-up" if is_vague or is_long else "look-up"


def is_trusted(reading: Reading) -> bool:
    return weigh(call_clues(reading)) >= SURE[risk(reading)]
